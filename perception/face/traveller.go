package face

import (
	"math"
	"time"

	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face/identity"
)

// traveller holds a crossing's templates, and what they say.
type traveller struct {
	calibration *identity.Calibration
	watchlist   *identity.Watchlist

	// The templates' memory outlives a crossing; their contents do not.
	fresh, portrait identity.Template
	kept            [identity.KeptLooks]identity.Template
	evidence
}

type evidence struct {
	person
	portraitQuality perception.Quality
	portraitAge     time.Duration
	changed         bool
	// The watchlist's word on those who stood here before a change.
	earlier listing
}

// person is what is known of whoever stands at the kiosk now.
type person struct {
	looks   identity.Looks
	entries [identity.KeptLooks]int // of the watchlist, nearest to each kept look
	seen    int                     // looks accepted
	tension float64                 // summed over them
	doubted bool                    // the last look seemed to be someone else
}

type listing struct {
	evidence perception.Observation[perception.LogRatio]
	entry    int // from 1, if there was a hit
}

// see takes in the fresh template, and reports whether it was accepted. One that
// is unlike all the kept looks is set aside, and a second in a row, or a plain
// stranger, is a change of person.
func (t *traveller) see(quality perception.Quality) bool {
	nearest, c := identity.Distance(math.Inf(1)), t.calibration
	for i := range t.looks.Kept() {
		nearest = min(nearest, t.fresh.Distance(t.kept[i]))
	}
	if unlike := c.Threshold + (c.Impostor.Mean-c.Threshold)/3; t.seen > 0 && nearest > unlike {
		if !t.doubted && nearest < c.Impostor.Mean {
			t.doubted = true
			return false
		}
		t.earlier, t.person, t.changed = t.listing(), person{}, true
	}
	t.seen, t.doubted = t.seen+1, false
	entry, distance := t.watchlist.Nearest(t.fresh)
	if slot := t.looks.Add(identity.Look{Portrait: t.toPortrait(t.fresh), Nearest: distance, Quality: quality}); slot >= 0 {
		t.kept[slot], t.entries[slot] = append(t.kept[slot][:0], t.fresh...), entry
	}
	return true
}

func (t *traveller) toPortrait(look identity.Template) identity.Distance {
	return t.portrait.Distance(look[:len(t.portrait)])
}

func (t *traveller) setPortrait(portrait identity.Template, quality perception.Quality, age time.Duration) {
	t.portrait, t.portraitQuality, t.portraitAge = portrait, quality, age
	kept := t.looks.Kept()
	for i := range kept {
		kept[i].Portrait = t.toPortrait(t.kept[i])
	}
}

// listing returns the watchlist's strongest word on anyone in this crossing.
func (t *traveller) listing() listing {
	evidence, hit := t.calibration.Listed(&t.looks, t.watchlist.Len())
	l := t.earlier
	if !l.evidence.Known() || evidence.Value > l.evidence.Value {
		l.evidence = evidence
	}
	if hit {
		best, kept := 0, t.looks.Kept()
		for i := range kept {
			if kept[i].Nearest < kept[best].Nearest {
				best = i
			}
		}
		l.entry = t.entries[best] + 1
	}
	return l
}

// describe writes the evidence so far into a report.
func (t *traveller) describe(r *perception.Face) {
	l := t.listing()
	r.Looks, r.Changed, r.Listed, r.Hit, r.Entry = t.seen, t.changed, l.evidence, l.entry > 0, l.entry
	r.Match = perception.Observation[perception.LogRatio]{}
	// While it is in doubt who stands there, the earlier looks vouch for nobody.
	if len(t.portrait) > 0 && !t.doubted {
		r.Match = t.calibration.Match(&t.looks, t.portraitAge)
		r.Match.Quality = min(r.Match.Quality, t.portraitQuality)
	}
	if t.tension > 0 { // Expressions were read.
		r.Tension = perception.Observe(t.tension/float64(t.seen), min(perception.Quality(t.seen)/identity.FirstLooks, 1))
	}
}

func (t *traveller) wipe() {
	for _, template := range t.kept {
		clear(template)
	}
	clear(t.fresh)
	clear(t.portrait)
	t.portrait, t.evidence = t.portrait[:0], evidence{}
}
