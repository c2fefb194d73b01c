package netfile

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A model's hash is that of its YAML, so the spelling is fixed here and not left to a
// library's next release.

// entry is one key of a mapping that is being written.
type entry struct {
	key    label
	value  label
	nested mapping // in place of a value
}

// label is a text or, if final, its spelling in YAML.
type label struct {
	text  string
	final bool
}

func text(value string) label       { return label{text: value} }
func literal(spelling string) label { return label{spelling, true} }
func number(value float64) label    { return literal(formatNumber(value)) }

func numberList(values ...float64) label { return literal("[" + joinNumbers(values, ", ") + "]") }

func list(count int, item func(int) label) label {
	b := []byte{'['}
	for i := range count {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = item(i).appendTo(b, true)
	}
	return literal(string(append(b, ']')))
}

func texts(values []string) label {
	return list(len(values), func(i int) label { return text(values[i]) })
}

// appendTo quotes a text that would not read back as written. More is special in a
// flow, which is between brackets.
func (l label) appendTo(b []byte, inFlow bool) []byte {
	if l.final || isPlain(l.text, inFlow) {
		return append(b, l.text...)
	}
	return strconv.AppendQuote(b, l.text) // Go's escapes are also YAML's.
}

func isPlain(text string, inFlow bool) bool {
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case !unicode.IsLetter(first) && !unicode.IsDigit(first) && first != '_',
		strings.HasSuffix(text, " "), strings.HasSuffix(text, ":"), strings.Contains(text, ": "), strings.Contains(text, " #"),
		inFlow && strings.ContainsAny(text, ",:?[]{}"):
		return false
	}
	return !strings.ContainsFunc(text, func(c rune) bool { return !strconv.IsPrint(c) })
}

// mapping is entries in the order of writing.
type mapping []entry

func (m *mapping) put(key string, value label) { m.add(text(key), value) }
func (m *mapping) add(key, value label)        { *m = append(*m, entry{key: key, value: value}) }

// putText leaves out a text that is empty.
func (m *mapping) putText(key, value string) {
	if value != "" {
		m.put(key, text(value))
	}
}

func (m *mapping) nest(key string, nested mapping) {
	*m = append(*m, entry{text(key), literal("{}"), nested})
}

// appendKey writes a key up to its colon. YAML wants a very long one announced, and
// in a block its colon on a new line, which then begins with indent.
func appendKey(b []byte, key label, inFlow bool, indent string) []byte {
	const longest = 1000
	start := len(b)
	if b = key.appendTo(b, inFlow); len(b)-start > longest {
		if b = key.appendTo(append(b[:start], "? "...), inFlow); !inFlow {
			b = append(append(b, '\n'), indent...)
		}
	}
	return append(b, ':')
}

// appendBlock writes an entry to a line.
func (m mapping) appendBlock(b []byte, indent string) []byte {
	for _, e := range m {
		if b = appendKey(append(b, indent...), e.key, false, indent); len(e.nested) > 0 {
			b = e.nested.appendBlock(append(b, '\n'), indent+"  ")
		} else {
			b = append(e.value.appendTo(append(b, ' '), false), '\n')
		}
	}
	return b
}

// flow returns the mapping on one line.
func (m mapping) flow() label {
	b := []byte{'{'}
	for i, e := range m {
		if i > 0 {
			b = append(b, ", "...)
		}
		if len(e.nested) > 0 {
			e.value = e.nested.flow()
		}
		b = e.value.appendTo(append(appendKey(b, e.key, true, ""), ' '), true)
	}
	return literal(string(append(b, '}')))
}
