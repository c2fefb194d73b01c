package netfile

import "strings"

// syntax is what sets the plain-text formats apart for the scanner.
type syntax struct {
	marks         string // characters that are tokens by themselves
	blanks        string // characters that only separate, besides white space
	comment       string // begins a comment that ends with the line
	blockComments bool   // /* and */, where comment also begins with a slash
	escapes       bool   // a backslash in a string quotes the next character
}

// class is the kind of a character, and of the token that it begins.
type class uint8

const (
	classWord    class = iota
	classComment       // may begin one, and is otherwise part of a word
	classBlank
	classMark
	classQuote
	classEnd
)

type token struct {
	class class
	text  string
	line  int
}

// is reports whether the token is the given mark or keyword.
func (t token) is(text string) bool {
	return len(t.text) == len(text) && t.class != classQuote && strings.EqualFold(t.text, text)
}

func (t token) isName() bool { return t.class == classWord || t.class == classQuote }

func (t token) unexpected(wanted string) error {
	if t.class == classEnd {
		return errorAt(t.line, "the file ends where %s should be", wanted)
	}
	return errorAt(t.line, "found %.40q where %s should be", t.text, wanted)
}

// scanner splits text into words, quoted strings and marks.
//
// Like a bufio.Scanner, it keeps the first error, and has no more text after that. A
// reader may so go on for a few tokens without checking, but each of its loops must end
// when err is set, and it must check err before it uses a node's index.
type scanner struct {
	syntax
	classes [256]class
	rest    string
	line    int
	err     error
}

func newScanner(text string, syntax syntax) *scanner {
	s := &scanner{syntax: syntax, rest: text, line: 1}
	for _, c := range []byte(" \t\n\f\v\x1a" + syntax.blanks) {
		s.classes[c] = classBlank
	}
	for _, c := range []byte(syntax.marks) {
		s.classes[c] = classMark
	}
	s.classes['"'], s.classes[syntax.comment[0]] = classQuote, classComment
	return s
}

// fail ends the scan with err, unless that is nil or the scan has failed already.
func (s *scanner) fail(err error) {
	if err != nil && s.err == nil {
		s.err, s.rest = err, ""
	}
}

// take consumes and returns the next n bytes.
func (s *scanner) take(n int) string {
	taken := s.rest[:n]
	s.rest, s.line = s.rest[n:], s.line+strings.Count(taken, "\n")
	return taken
}

// takeThrough consumes all up to and including end, or else all that is left.
func (s *scanner) takeThrough(end string) {
	_, after, _ := strings.Cut(s.rest, end)
	s.take(len(s.rest) - len(after))
}

// skip passes blanks and comments.
func (s *scanner) skip() {
	for {
		rest, i := s.rest, 0
		for ; i < len(rest) && s.classes[rest[i]] == classBlank; i++ {
			if rest[i] == '\n' {
				s.line++
			}
		}
		if s.rest = rest[i:]; i == len(rest) || s.classes[rest[i]] != classComment {
			return
		}
		end := s.commentEnd(s.rest)
		if end == "" {
			return
		}
		s.takeThrough(end)
	}
}

// commentEnd returns what ends the comment with which a text begins, if it does.
func (s *scanner) commentEnd(text string) string {
	switch {
	case strings.HasPrefix(text, s.comment):
		return "\n"
	case s.blockComments && strings.HasPrefix(text, "/*"):
		return "*/"
	}
	return ""
}

func (s *scanner) next() token {
	s.skip()
	if s.rest == "" {
		return token{class: classEnd, line: s.line}
	}
	rest, class, size := s.rest, s.classes[s.rest[0]], 1
	switch class {
	case classQuote:
		return s.quoted()
	case classWord, classComment:
		for class = classWord; size < len(rest); size++ {
			if next := s.classes[rest[size]]; next != classWord && (next != classComment || s.commentEnd(rest[size:]) != "") {
				break
			}
		}
	}
	s.rest = rest[size:]
	return token{class, rest[:size], s.line}
}

func (s *scanner) quoted() token {
	line := s.line
	var text []byte
	for i := 1; i < len(s.rest); i++ {
		c := s.rest[i]
		if c == '"' {
			s.take(i + 1)
			return token{classQuote, string(text), line}
		}
		if c == '\\' && s.escapes && i+1 < len(s.rest) {
			i++
			if c = s.rest[i]; c == 'n' {
				c = '\n'
			}
		}
		text = append(text, c)
	}
	s.rest = ""
	return token{class: classEnd, line: line}
}

// accept consumes the next token if it is the given mark or keyword.
func (s *scanner) accept(text string) bool {
	rest, line := s.rest, s.line
	if s.next().is(text) {
		return true
	}
	s.rest, s.line = rest, line
	return false
}

// until is the condition of a loop that ends at the given mark, which it consumes, or
// at an error.
func (s *scanner) until(mark string) bool { return s.err == nil && !s.accept(mark) }

// expect consumes the given marks or keywords.
func (s *scanner) expect(texts ...string) {
	for _, text := range texts {
		if t := s.next(); !t.is(text) {
			s.fail(t.unexpected(`"` + text + `"`))
		}
	}
}

func (s *scanner) name() string {
	t := s.next()
	if !t.isName() {
		s.fail(t.unexpected("a name"))
	}
	return t.text
}

// family reads "(child | parents)", in which the bar is optional, and links them.
func (s *scanner) family(b *builder) (node int, err error) {
	s.expect("(")
	line := s.line
	var names []string
	for len(names) == 0 || s.until(")") {
		names = append(names, s.name())
		if s.accept("|") && len(names) > 1 {
			s.fail(errorAt(line, "a table is for one node, not %d", len(names)))
		}
	}
	if s.err != nil {
		return 0, s.err
	}
	return b.link(line, names[0], names[1:])
}

// numbers reads into list up to a semicolon, passing over any brackets.
func (s *scanner) numbers(list *numbers) {
	list.values, list.lines = list.values[:0], list.lines[:0]
	for s.err == nil {
		switch t := s.next(); {
		case t.class == classWord:
			s.fail(list.add(t.line, t.text))
		case t.is(";"):
			return
		case !t.is("(") && !t.is(")"):
			s.fail(t.unexpected(`a number or ";"`))
		}
	}
}
