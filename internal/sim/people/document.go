package people

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"example.org/edge-agent/drivers/document"
	"example.org/edge-agent/frame"
)

// Chip is a reader's verdict on a document's chip.
type Chip string

// The verdicts on a chip.
const (
	ChipPassed     Chip = "passed"
	ChipFailed     Chip = "failed"
	ChipUnreadable Chip = "unreadable"
	ChipAbsent     Chip = "absent"
)

// Document is a passport or an identity card, genuine or not.
type Document struct {
	Zone   frame.Document
	Issued time.Time
	// Portrait stands in for the picture: random bytes that no other has.
	Portrait []byte

	likeness Likeness // of the bearer to the portrait
	borrowed bool     // the portrait is someone else's
	chip     Chip     // what a perfect scan finds
	flawed   bool     // in its security features
	wornZone bool
}

// Scan is what the reader made of one try.
type Scan struct {
	Document       *Document
	MRZ            string // empty when no zone was found
	Chip           Chip
	FeaturesPassed bool
}

type forger struct{ wrongDigits, flawed probability }

const (
	year      = 365 * 24 * time.Hour
	mrzDate   = "060102"
	validFor  = 10*year + 30*24*time.Hour // so that the oldest has a month left
	specimens = "UTO"                     // the issuer that ICAO 9303 keeps for examples
)

// genuineDocument draws a document whose portrait shows its bearer.
func genuineDocument(r *rand.Rand, today time.Time) *Document {
	age := portraitYears.draw(r)
	issued := today.Add(-time.Duration(age * float64(year)))
	d := &Document{
		Zone: frame.Document{
			Code: "P", Issuer: specimens, Checked: true,
			Number: fmt.Sprintf("%c%c%07d", 'A'+r.IntN(26), 'A'+r.IntN(26), r.IntN(1e7)),
			Birth:  issued.AddDate(-18, 0, -r.IntN(55*365)).Format(mrzDate),
			Expiry: issued.Add(validFor).Format(mrzDate),
		},
		Issued:   issued,
		Portrait: fmt.Appendf(nil, "portrait-%016x", r.Uint64()),
		likeness: ownLikeness(r, ageingPerYear*age),
		chip:     ChipPassed,
		flawed:   wornFeatures.happens(r),
		wornZone: wornZone.happens(r),
	}
	if identityCard.happens(r) {
		d.Zone.Code = "I"
	}
	switch {
	case withoutChip.happens(r):
		d.setChip(ChipAbsent)
	case brokenChip.happens(r):
		d.setChip(ChipUnreadable)
	}
	return d
}

func (d *Document) setChip(chip Chip) {
	if d.chip == ChipPassed {
		d.likeness.usual += printedPortrait
	}
	d.chip = chip
}

func (d *Document) forge(r *rand.Rand) {
	maker := pick(r, forgers)
	d.setChip(pick(r, forgedChips))
	d.Zone.Checked = !maker.wrongDigits.happens(r)
	d.flawed = maker.flawed.happens(r)
}

// scan puts the document on the reader, after so many earlier tries.
func (d *Document) scan(r *rand.Rand, earlier int, clumsiness float64) Scan {
	fumbles, lifts := fumblesFirstScan, liftsEarly
	if earlier > 0 {
		fumbles, lifts = fumblesLaterScan, liftsEarlyAgain
	}
	if (fumbles * probability(clumsiness)).happens(r) || d.wornZone && wornZoneFail.happens(r) {
		return Scan{Document: d}
	}
	fails := glareFailsPage
	if d.flawed {
		fails = flawShows
	}
	scan := Scan{Document: d, MRZ: document.FormatMRZ(d.Zone), Chip: d.chip, FeaturesPassed: !fails.happens(r)}
	if misreadCharacter.happens(r) {
		scan.Misread()
	} else if d.chip != ChipAbsent && lifts.happens(r) {
		scan.Chip = ChipUnreadable
	}
	return scan
}

// Misread gets one digit of the document's number wrong.
func (s *Scan) Misread() {
	number := []byte(s.Document.Zone.Number)
	number[len(number)-1] ^= 1
	s.MRZ = strings.Replace(s.MRZ, s.Document.Zone.Number, string(number), 1)
	// The zone is the key to the chip.
	if s.Chip != ChipAbsent {
		s.Chip = ChipUnreadable
	}
}
