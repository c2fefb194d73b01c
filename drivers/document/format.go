package document

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"example.org/edge-agent/frame"
)

// FormatMRZ returns a specimen zone that parses back to doc, for simulators and
// tests: a passport's when the code begins with P, and otherwise a TD1 card's.
// Unless doc.Checked is set, its last check digit is wrong. A number is cut to
// the 9 characters that a passport holds, or the 22 of a card.
func FormatMRZ(doc frame.Document) string {
	doc.Number, doc.Birth = cmp.Or(doc.FilledNumber, doc.Number), cmp.Or(doc.FilledBirth, doc.Birth)
	l, nameAt, nationalityAt := &td1, 60, 45
	if strings.HasPrefix(doc.Code, "P") {
		l, nameAt, nationalityAt = &td3, 5, 54
	}
	zone := bytes.Repeat([]byte{filler}, l.lines*l.width)
	putChecked := func(at, length int, value string) {
		copy(zone[at:at+length], value)
		zone[at+length] = checkDigit(string(zone[at : at+length]))
	}
	copy(zone[:2], doc.Code)
	copy(zone[2:5], doc.Issuer)
	copy(zone[nameAt:], "SPECIMEN<<TRAVELLER")
	copy(zone[nationalityAt:nationalityAt+3], doc.Issuer)
	putChecked(l.birth, dateLength, doc.Birth)
	putChecked(l.expiry, dateLength, doc.Expiry)
	putChecked(l.number, numberLength, doc.Number)
	if l == &td1 && len(doc.Number) > numberLength {
		zone[l.number+numberLength] = filler
		spilt := copy(zone[l.spill.from:l.spill.to-2], doc.Number[numberLength:])
		zone[l.spill.from+spilt] = checkDigit(doc.Number[:numberLength+spilt])
	}
	digit := checkDigit(gather(string(zone), l.composite))
	if !doc.Checked {
		digit = '0' + (digit-'0'+1)%10
	}
	zone[l.composite[len(l.composite)-1].to] = digit
	return string(bytes.Join(slices.Collect(slices.Chunk(zone, l.width)), []byte("\n")))
}
