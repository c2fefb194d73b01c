package advance

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"example.org/edge-agent/internal/common/textfile"
	"example.org/edge-agent/uplink/message"
)

// read takes in a message, and reports whether it was a whole batch. Of any
// other it keeps the flags that can be made out.
func (p *packer) read(payload []byte) (whole bool) { return p.readWith(payload, nil) }

// load is read for a file.
func (p *packer) load(text []byte) (whole bool) {
	var raw json.RawMessage
	var extras savedExtras
	if whole = p.readWith(text, &raw); raw == nil {
		return whole
	} else if err := json.Unmarshal(raw, &extras); err != nil {
		p.refuseClearances(errors.New("its file is damaged"))
		return false
	}
	if whole {
		p.batchFaults = extras.batchFaults
	}
	p.Unheld = extras.Unheld
	erased := packer{}
	erased.salvage(extras.Erased)
	p.erased = append(p.erased, erased.adverse...)
	return whole
}

// readWith visits the entries one at a time. Decoded all at once, a message of
// empty ones would take thirty times its size.
func (p *packer) readWith(payload []byte, extras *json.RawMessage) (whole bool) {
	payload = textfile.TrimBOM(payload)
	in := json.NewDecoder(bytes.NewReader(payload))
	var done int64 // the end of the last entry
	err := eachIn(in, '{', func(int) error {
		token, err := in.Token()
		switch name, _ := token.(string); {
		case err != nil:
			return err
		case name == "version":
			return ignoreType(in.Decode(&p.version))
		case name == "booth" && extras != nil:
			return in.Decode(extras)
		case name != "entries":
			return in.Decode(new(json.RawMessage))
		}
		return eachIn(in, '[', func(n int) error {
			var members entryMembers
			from := in.InputOffset()
			if err := ignoreType(in.Decode(&members)); err != nil {
				return err
			}
			done = in.InputOffset()
			if err := p.take(members, payload[from:done]); err != nil && p.Fault == "" {
				p.complain(fmt.Errorf("entry %d: %w", n, err))
			}
			return nil
		})
	})
	switch _, end := in.Token(); {
	case err != nil:
		err = fmt.Errorf("it is not a batch in JSON, at about byte %d", in.InputOffset())
	case p.version == 0 || !errors.Is(end, io.EOF):
		err = errors.New("it needs a version, and nothing after its closing brace")
	case done == 0 && extras == nil && flagPattern.Match(payload):
		err = errors.New("it has flags outside its entries")
	default:
		return true
	}
	p.Fault = ""
	p.refuseClearances(err)
	p.salvage(payload[done:])
	return false
}

// ignoreType passes over a value of the wrong type, after which a decoder can go on.
func ignoreType(err error) error {
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType {
		return nil
	}
	return err
}

// eachIn has read consume each member of an object, or element of a list.
func eachIn(in *json.Decoder, open json.Delim, read func(n int) error) error {
	if token, err := in.Token(); err != nil || token == nil {
		return err
	} else if token != open {
		return fmt.Errorf("%q is missing", open)
	}
	for n := 1; in.More(); n++ {
		if err := read(n); err != nil {
			return err
		}
	}
	_, err := in.Token()
	return err
}

// salvage takes whatever stands between two braces for an entry.
func (p *packer) salvage(text []byte) {
	for piece := range bytes.FieldsFuncSeq(text, func(c rune) bool { return c == '{' || c == '}' }) {
		if len(piece) >= 2*len(message.Hash{}) {
			var members entryMembers
			_ = json.Unmarshal(fmt.Appendf(nil, "{%s}", piece), &members) // If it fails, the entry is malformed.
			_ = p.take(members, piece)                                    // The batch has a fault already.
		}
	}
}

// entryMembers is an entry as it was written.
type entryMembers struct {
	Reference member[message.Hash]
	Expires   member[time.Time]
	Level     member[message.AdvanceLevel]
	Leaked    member[[message.MaxLeaked + 1]*string] // The decoder passes over any more.
}

// member never fails to decode, so that one bad member hides no other.
type member[T any] struct {
	value T
	times int
	bad   bool
}

func (m *member[T]) UnmarshalJSON(text []byte) error {
	m.times++
	m.bad = decodeMember(text, &m.value) != nil || m.times > 1
	return nil
}

// decodeMember spares a string with no escapes a second pass of the decoder.
func decodeMember[T any](text []byte, value *T) error {
	if into, ok := any(value).(encoding.TextUnmarshaler); ok && text[0] == '"' && bytes.IndexByte(text, '\\') < 0 {
		return into.UnmarshalText(text[1 : len(text)-1])
	}
	return json.Unmarshal(text, value)
}

var (
	flagPattern      = regexp.MustCompile(`(?i)level\W+flagged`)
	referencePattern = regexp.MustCompile(`[[:xdigit:]]{64}`)

	errEntry  = errors.New("it needs a reference, expires, and the level cleared or flagged, once each")
	errLeaked = fmt.Errorf("it may list %d leaked attributes of %d bytes", message.MaxLeaked, message.MaxName)
)

// take adds an entry. One with a fault is a flag if it plainly says so, and is
// otherwise kept as malformed.
func (p *packer) take(m entryMembers, text []byte) (fault error) {
	e := packedEntry{reference: m.Reference.value, expires: min(max(m.Expires.value.Unix(), 0), forever)}
	var leaked []string
	for i, name := range m.Leaked.value {
		if m.Leaked.bad || name != nil && (i == message.MaxLeaked || len(*name) > message.MaxName) {
			fault = errLeaked
		} else if name != nil {
			leaked = append(leaked, *name)
		}
	}
	if m.Expires.bad || m.Expires.value.IsZero() {
		e.expires, fault = forever, errEntry
	}
	unnamed, level := m.Reference.bad || e.reference == message.Hash{}, m.Level.value
	if unnamed || m.Level.bad || level != message.AdvanceCleared && level != message.AdvanceFlagged {
		fault = errEntry
	}
	switch {
	case strings.EqualFold(string(level), string(message.AdvanceFlagged)), fault != nil && len(text) > 2*len(e.reference) && flagPattern.Match(text):
		e.level = levelFlagged
	case fault == nil:
		e.level = levelCleared
	default:
		leaked = nil
	}
	if !unnamed {
		p.add(e, leaked)
		return fault
	}
	for _, digits := range referencePattern.FindAll(text, -1) {
		if e.reference.UnmarshalText(digits) == nil {
			p.add(e, leaked)
		}
	}
	return fault
}
