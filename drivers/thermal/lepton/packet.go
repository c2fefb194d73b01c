package lepton

import (
	"encoding/binary"
	"sync"
)

const (
	packetWords = 80
	packetBytes = 4 + 2*packetWords
	// namingPacket is the only one whose id holds the number of its segment.
	namingPacket = 20
)

// packet is an id, a CRC and 80 words.
type packet []byte

func (p packet) discard() bool { return p[0]&0x0F == 0x0F }
func (p packet) number() int   { return int(binary.BigEndian.Uint16(p) & 0x0FFF) }
func (p packet) segment() int  { return int(p[0] >> 4 & 7) }
func (p packet) data() []byte  { return p[4:packetBytes] }
func (p packet) intact() bool  { return binary.BigEndian.Uint16(p[2:]) == p.crc() }

// crc is CRC-16/XMODEM over the packet, with zeros for the top four bits of the
// id and for the CRC itself.
func (p packet) crc() uint16 {
	t := crcTables()
	crc := t[3][p[0]&0x0F] ^ t[2][p[1]]
	for d := p.data(); len(d) >= 8; d = d[8:] {
		crc = t[7][d[0]^byte(crc>>8)] ^ t[6][d[1]^byte(crc)] ^ t[5][d[2]] ^ t[4][d[3]] ^
			t[3][d[4]] ^ t[2][d[5]] ^ t[1][d[6]] ^ t[0][d[7]]
	}
	return crc
}

// crcTables holds, at [k][b], the CRC of the byte b followed by k zeros. With them
// crc takes eight bytes at a step ("slicing by 8").
var crcTables = sync.OnceValue(func() *[8][256]uint16 {
	const polynomial = 0x1021
	tables := new([8][256]uint16)
	for b := range 256 {
		crc := uint16(b) << 8
		for k := range tables {
			for range 8 {
				crc = crc<<1 ^ crc>>15*polynomial
			}
			tables[k][b] = crc
		}
	}
	return tables
})
