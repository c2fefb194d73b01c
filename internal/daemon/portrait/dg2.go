package portrait

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// Tags of ICAO Doc 9303, part 10.
const (
	tagDG2       = 0x75
	tagGroup     = 0x7f61
	tagTemplate  = 0x7f60
	tagRecord    = 0x5f2e // ISO/IEC 19794-5
	tagDataBlock = 0x7f2e // ISO/IEC 39794-5
)

// imageIn39794 leads from a data block to its first image: through the face image
// data block, its representations, the first of them, its image, the base choice
// and the two-dimensional block.
var imageIn39794 = []uint32{0xa1, 0x65, 0xa1, 0x30, 0xa1, 0xa0, 0xa0, 0x80}

const recordMagic = "FAC\x00"

var errCutShort = errors.New("it is cut short")

// unwrap returns the first picture in a chip's data group 2, or in the facial
// record from one. Anything else is returned as it is.
func unwrap(data []byte) (picture []byte, err error) {
	switch {
	case bytes.HasPrefix(data, []byte(recordMagic)):
		picture, err = imageOfRecord(data)
	case len(data) > 1 && data[0] == tagDG2 && data[1] > 0x80: // No portrait is short enough for a length of one byte.
		picture, err = imageOfDG2(data)
	default:
		return data, nil
	}
	if err != nil {
		return nil, fmt.Errorf("damaged DG2: %w", err)
	}
	return picture, nil
}

func imageOfDG2(data []byte) ([]byte, error) {
	template, err := descend(data, tagDG2, tagGroup, tagTemplate)
	if err != nil {
		return nil, err
	}
	block, err := descend(template, tagRecord)
	if err != nil {
		block, err = descend(template, tagDataBlock)
	}
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(block, []byte(recordMagic)):
		return imageOfRecord(block)
	}
	return descend(block, imageIn39794...)
}

// imageOfRecord reads a record of ISO/IEC 19794-5:2005.
func imageOfRecord(record []byte) ([]byte, error) {
	const header, faceInformation, featurePoint, imageInformation = 14, 20, 8, 12
	if len(record) < header+faceInformation {
		return nil, errCutShort
	}
	if version := string(record[4:7]); version != "010" {
		return nil, fmt.Errorf("its facial record is of version %q, and passports have \"010\"", version)
	}
	face := record[header:]
	// A length that overshoots is forgiven: the picture's decoder tells if it is whole.
	end := int(min(int64(binary.BigEndian.Uint32(face)), int64(len(face))))
	start := faceInformation + featurePoint*int(binary.BigEndian.Uint16(face[4:])) + imageInformation
	if start >= end {
		return nil, errors.New("its facial record holds no picture")
	}
	return face[start:end], nil
}

// descend returns the value at the end of a path of tags, taking the first of each.
func descend(data []byte, path ...uint32) ([]byte, error) {
	for _, want := range path {
		for found := false; !found; {
			if len(data) == 0 {
				return nil, fmt.Errorf("it lacks the element %X", want)
			}
			tag, value, rest, ok := nextElement(data)
			if !ok {
				return nil, errCutShort
			}
			if data, found = rest, tag == want; found {
				data = value
			}
		}
	}
	return data, nil
}

// nextElement reads BER with definite lengths. Chips do not always give a length
// in its shortest form, which encoding/asn1 demands.
func nextElement(data []byte) (tag uint32, value, rest []byte, ok bool) {
	at := 1
	tag = uint32(data[0])
	for more := tag&0x1f == 0x1f; more && at < len(data); at++ {
		tag, more = tag<<8|uint32(data[at]), data[at] >= 0x80
	}
	if at == len(data) {
		return 0, nil, nil, false
	}
	length, rest := uint64(data[at]), data[at+1:]
	if length >= 0x80 {
		digits := int(length - 0x80)
		if digits == 0 || digits > min(4, len(rest)) {
			return 0, nil, nil, false
		}
		length = 0
		for _, b := range rest[:digits] {
			length = length<<8 | uint64(b)
		}
		rest = rest[digits:]
	}
	if length > uint64(len(rest)) {
		return 0, nil, nil, false
	}
	return tag, rest[:length], rest[length:], true
}
