package console

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"
)

// longestToken is more than any name or value that members is asked about: a zone
// of 512 bytes, or a name, with every character escaped.
const longestToken = 4 << 10

// members yields the name of each member in a text, at any depth, with its value if
// that is a short string or a bare word. It goes on where a JSON decoder would stop, and
// holds little in memory, so that it can find a verdict in a body that is malformed,
// cut short or too large.
func members(text io.Reader) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		in := tokens{Reader: bufio.NewReader(text)}
		defer func() { clear(in.token[:cap(in.token)]) }()
		name, named, last := "", false, ""
		for {
			token, quoted, ok := in.next()
			switch {
			case token == ":" && !quoted:
				name, named = last, true
			case named:
				if named = false; !yield(name, token) {
					return
				}
			}
			if last = token; !ok {
				return
			}
		}
	}
}

// tokens splits a text into strings, bare words and punctuation.
type tokens struct {
	*bufio.Reader
	token []byte
}

const (
	space       = " \t\r\n"
	punctuation = ":,{}[]"
)

// next returns the next token, or what there is of it and false at the text's end.
func (t *tokens) next() (token string, quoted, ok bool) {
	t.token = t.token[:0]
	for {
		c, err := t.ReadByte()
		switch {
		case err != nil:
			return string(t.token), false, false
		case strings.IndexByte(space+punctuation+`"`, c) < 0:
			t.keep([]byte{c})
		case len(t.token) > 0:
			_ = t.UnreadByte() // It follows a read.
			return string(t.token), false, true
		case c == '"':
			token, ok = t.quoted()
			return token, true, ok
		case strings.IndexByte(punctuation, c) >= 0:
			return string(c), false, true
		}
	}
}

func (t *tokens) keep(part []byte) {
	t.token = append(t.token, part[:min(len(part), longestToken-len(t.token))]...)
}

// quoted reads the rest of a string. One that is too long gives "".
func (t *tokens) quoted() (text string, closed bool) {
	t.keep([]byte{'"'})
	for escapes := 0; !closed; {
		part, err := t.ReadSlice('"')
		t.keep(part)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			t.keep([]byte{'"'})
			break
		}
		content := bytes.TrimSuffix(part, []byte(`"`))
		plain := len(bytes.TrimRight(content, `\`))
		if plain > 0 {
			escapes = 0
		}
		if escapes += len(content) - plain; err == nil {
			closed, escapes = escapes%2 == 0, 0
		}
	}
	if len(t.token) < longestToken && json.Unmarshal(t.token, &text) != nil {
		text = strings.Trim(string(t.token), `"`) // as with a raw line end in a zone
	}
	return text, closed
}
