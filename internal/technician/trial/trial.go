// Package trial runs whole crossings on recorded clips, through the same agent
// that screens travellers, and counts its errors.
//
// [ReadClips] reads the table that lists the clips, and [Plan] turns them into a [Case]
// for each genuine, impostor and attack attempt. A [Kiosk] plays each case to an agent
// on a virtual clock, and [Rates] sums up the results. [Run] does all four.
package trial

import "slices"

// Role is who stands at the kiosk in a crossing.
type Role string

// The roles.
const (
	Owner    Role = "owner"    // a live person with their own portrait
	Stranger Role = "stranger" // a live person with someone else's
	Attack   Role = "attack"   // a likeness of the portrait's owner
)

// The attacks that a trial makes from the first picture of each owner's clip.
const (
	frozen      = "frozen"
	frozenNoisy = "frozen_noisy"
)

// Case is a crossing to run.
type Case struct {
	Role     Role   `json:"role"`
	Attack   string `json:"attack,omitempty"` // its kind
	File     string `json:"file"`
	Portrait string `json:"portrait"`

	person string
	freeze bool // the attack is made from the clip's first picture
}

// Plan returns the crossings of a trial. Each live clip also hands in the
// portraits of up to so many other people, who are taken in turn.
func Plan(clips []Clip, strangers int) (cases []Case) {
	var owners []Clip
	for _, c := range clips {
		if c.Portrait != "" && !slices.ContainsFunc(owners, func(o Clip) bool { return o.Person == c.Person }) {
			owners = append(owners, c)
		}
	}
	turn := 0
	for i, c := range clips {
		add := func(role Role, attack, portrait string, freeze bool) {
			cases = append(cases, Case{role, attack, c.File, portrait, c.Person, freeze})
		}
		if c.Attack != "" {
			add(Attack, c.Attack, c.Portrait, false)
			continue
		}
		if c.Portrait != "" {
			add(Owner, "", c.Portrait, false)
		}
		if slices.ContainsFunc(clips[:i], func(earlier Clip) bool { return earlier.File == c.File }) {
			continue // The rest would only repeat itself.
		}
		if c.Portrait != "" {
			add(Attack, frozen, c.Portrait, true)
			add(Attack, frozenNoisy, c.Portrait, true)
		}
		for tried, met := 0, 0; tried < len(owners) && met < strangers; tried, turn = tried+1, turn+1 {
			if other := owners[turn%len(owners)]; other.Person != c.Person {
				add(Stranger, "", other.Portrait, false)
				met++
			}
		}
	}
	return cases
}
