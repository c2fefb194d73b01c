package weights

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// pickled is a value in a Python pickle, as inert data: a call is only recorded,
// as a list of the function's name and its arguments.
type pickled struct {
	text   string
	number int
	items  []*pickled // of a tuple, a list or a call; a dictionary's keys and values by turns
}

// unpickler reads what PyTorch writes of protocol 2, whose codes Python's
// pickletools describes. It panics with a runtime error on a damaged stream.
type unpickler struct {
	rest  []byte
	stack []*pickled
	marks []int
}

func (u *unpickler) bytes(n int) (taken []byte) {
	taken, u.rest = slices.Clip(u.rest)[:n], u.rest[n:]
	return taken
}

// number reads a little-endian integer, which is signed if it has four bytes.
func (u *unpickler) number(size int) int {
	var b [4]byte
	copy(b[:], u.bytes(size))
	return int(int32(binary.LittleEndian.Uint32(b[:])))
}

func (u *unpickler) line() string { return string(u.bytes(bytes.IndexByte(u.rest, '\n') + 1)) }

func (u *unpickler) push(p pickled) { u.stack = append(u.stack, &p) }

func (u *unpickler) top() *pickled { return u.stack[len(u.stack)-1] }

func (u *unpickler) pop(n int) []*pickled {
	items := slices.Clone(u.stack[len(u.stack)-n:])
	u.stack = u.stack[:len(u.stack)-n]
	return items
}

func (u *unpickler) popToMark() []*pickled {
	mark := u.marks[len(u.marks)-1]
	u.marks = u.marks[:len(u.marks)-1]
	return u.pop(len(u.stack) - mark)
}

func (u *unpickler) extend(items []*pickled) { u.top().items = append(u.top().items, items...) }

// next reads one whole pickle.
func (u *unpickler) next() (*pickled, error) {
	memo := map[int]*pickled{}
	for {
		switch code := u.number(1); code {
		case '.': // STOP
			return u.pop(1)[0], nil
		case 0x80: // PROTO
			u.bytes(1)
		case '(': // MARK
			u.marks = append(u.marks, len(u.stack))
		case 'N', 0x88, 0x89, ')', ']', '}': // None, True, False, and an empty tuple, list and dictionary
			u.push(pickled{})
		case 'K': // BININT1
			u.push(pickled{number: u.number(1)})
		case 'M': // BININT2
			u.push(pickled{number: u.number(2)})
		case 'J': // BININT
			u.push(pickled{number: u.number(4)})
		case 0x8a: // LONG1
			u.push(pickled{text: string(u.bytes(u.number(1)))})
		case 'X': // BINUNICODE
			u.push(pickled{text: string(u.bytes(u.number(4)))})
		case 'c': // GLOBAL
			u.push(pickled{text: u.line() + u.line()})
		case 't': // TUPLE
			u.push(pickled{items: u.popToMark()})
		case 0x85, 0x86, 0x87: // TUPLE1 to TUPLE3
			u.push(pickled{items: u.pop(code - 0x84)})
		case 'R': // REDUCE
			u.push(pickled{items: u.pop(2)})
		case 'a': // APPEND
			u.extend(u.pop(1))
		case 's': // SETITEM
			u.extend(u.pop(2))
		case 'e', 'u': // APPENDS, SETITEMS
			u.extend(u.popToMark())
		case 'b': // BUILD, whose attributes are not needed
			u.pop(1)
		case 'Q': // BINPERSID, whose argument stands for the object
		case 'q': // BINPUT
			memo[u.number(1)] = u.top()
		case 'r': // LONG_BINPUT
			memo[u.number(4)] = u.top()
		case 'h': // BINGET
			u.stack = append(u.stack, memo[u.number(1)])
		case 'j': // LONG_BINGET
			u.stack = append(u.stack, memo[u.number(4)])
		default:
			return nil, fmt.Errorf("not a PyTorch model: pickle code %#x is not supported", code)
		}
	}
}
