// Package massmap adds up belief masses by set, for the combination rules of package
// fusion and the exact beliefs of package imprecise. Go's own map would allocate, and its
// random order would change the rounding of sums from run to run.
package massmap

import "math/bits"

// Key is one or two sets, as bit masks.
type Key [2]uint64

// Item is a key with the mass added to it so far.
type Item struct {
	Key  Key
	Mass float64
	slot uint32
}

// Map is a hash table that, unlike a map, keeps the order of insertion, never
// grows, and is emptied in time proportional to its content.
type Map struct {
	items []Item
	slots []int32 // an index into items plus one, or zero
	shift int
	full  bool
}

// BytesPerKey bounds the memory that each unit of capacity takes.
const BytesPerKey = 48

// New returns a map with room for so many keys.
func New(capacity int) *Map {
	width := bits.Len(uint(2*capacity - 1))
	return &Map{items: make([]Item, 0, capacity), slots: make([]int32, 1<<width), shift: 64 - width}
}

// Add adds mass to a key. A key for which there is no room is dropped, and
// [Map.Overflowed] then says so.
func (m *Map) Add(key Key, mass float64) {
	const golden = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio, as in Fibonacci hashing
	slot := int((key[0] + bits.RotateLeft64(key[1]*golden, 32)) * golden >> m.shift)
	for ; m.slots[slot] != 0; slot = (slot + 1) & (len(m.slots) - 1) {
		if item := &m.items[m.slots[slot]-1]; item.Key == key {
			item.Mass += mass
			return
		}
	}
	if len(m.items) == cap(m.items) {
		m.full = true
		return
	}
	m.items = append(m.items, Item{key, mass, uint32(slot)})
	m.slots[slot] = int32(len(m.items))
}

// Items returns the content, oldest first. It is valid until the next change.
func (m *Map) Items() []Item { return m.items }

// Overflowed reports whether a key was dropped since the last Reset.
func (m *Map) Overflowed() bool { return m.full }

// Reset empties the map.
func (m *Map) Reset() {
	for _, item := range m.items {
		m.slots[item.slot] = 0
	}
	m.items, m.full = m.items[:0], false
}
