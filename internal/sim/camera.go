package sim

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/agent"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/people"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/identity"
)

// laterLooksEvery is the analyser's pace after its first looks.
const laterLooksEvery = 750 * time.Millisecond

// camera stands in for the face analyser. It draws distances in place of running
// the networks, and turns them into evidence with the analyser's own code.
type camera struct {
	gauge
	zone        face.Zone
	calibration *identity.Calibration
	watchlist   int
	peeps       spell // a covered face shows

	// The agent may call from its console's or its uplink's goroutine.
	mu       sync.Mutex
	crossing *faceCrossing // nil between crossings
	draws    *rand.Rand
}

// faceCrossing is all that the camera holds of one crossing.
type faceCrossing struct {
	subject     *people.Traveller
	portrait    []byte
	portraitAge time.Duration
	looks       identity.Looks
	lastLook    frame.Time
	report      perception.Face
}

func (c *camera) Begin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.crossing = new(faceCrossing)
}

func (c *camera) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.crossing = nil
}

func (c *camera) SetPortrait(image []byte, age time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if x := c.crossing; x != nil && !bytes.Equal(x.portrait, image) {
		x.portrait, x.portraitAge = bytes.Clone(image), age
		kept := x.looks.Kept()
		for i := range kept {
			kept[i].Portrait = c.inOnePicture(x.subject.LikenessTo(image))
		}
		c.weigh()
	}
	return nil
}

func (c *camera) Report() perception.Face {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.crossing == nil {
		return perception.Face{}
	}
	return c.crossing.report
}

func (*camera) CanVerify() bool { return true }

func (c *camera) Listed() int { return c.watchlist }

func (c *camera) MatchThreshold() perception.LogRatio { return c.calibration.MatchThreshold() }

func (c *camera) sense(a *agent.Agent, now frame.Time) {
	if !c.delivers(a, now) {
		return
	}
	if report, ok := c.picture(now); ok {
		agent.Observe(a, report)
	}
}

func (c *camera) picture(now frame.Time) (perception.Face, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.crossing == nil {
		return perception.Face{}, false
	}
	halfWidth, shows := math.Tan(c.zone.FieldOfView*math.Pi/360), c.peeps.next(c.rand, people.HiddenShows)
	inView := func(p *body.Person) bool { return math.Abs(p.X) <= halfWidth*p.Y && math.Cos(p.Facing) > 0 }
	hides := func(near, far *body.Person) bool { return !shows && math.Abs(far.X-near.X) < people.FaceHidden }
	seen := c.look(now, func(p *body.Person) bool { return inView(p) && c.placed(p, p.Y) <= c.zone.Far }, hides)
	beyond := 0
	for i := range seen.bodies {
		if p := &seen.bodies[i]; inView(p) && c.placed(p, p.Y) > c.zone.Far && (seen.nearest == nil || !hides(seen.nearest, p)) {
			beyond, seen.second = beyond+1, cmp.Or(seen.second, p)
		}
	}

	report := &c.crossing.report
	report.Time, report.Fault = now, perception.NoFace
	report.Faces, report.Beyond = perception.Observe(seen.count, 1), perception.Observe(beyond, 1)
	report.Where, report.Range, report.Second = perception.Observation[perception.Box]{}, c.rangeOf(seen.nearest), c.rangeOf(seen.second)
	if v := c.world.visit; seen.nearest != nil && v.Arrived > 0 {
		report.Where, report.Fault = perception.Observe(headBox(seen.nearest), 1), v.Capture()
		if report.Fault == "" && c.draws.Float64() > 1/c.noise() {
			report.Fault = perception.BadLight
		}
		if report.Fault == "" && (report.Looks < identity.FirstLooks || now.Sub(c.crossing.lastLook) >= laterLooksEvery) {
			c.crossing.lastLook = now
			c.lookAt(v.Traveller)
		}
	}
	return *report, true
}

func (c *camera) rangeOf(p *body.Person) perception.Observation[frame.Metres] {
	if p == nil {
		return perception.Observation[frame.Metres]{}
	}
	return perception.Observe(c.placed(p, p.Y), 1)
}

// lookAt takes one usable picture of a traveller.
func (c *camera) lookAt(t *people.Traveller) {
	x := c.crossing
	if x.subject != nil && x.subject != t {
		x.report.Changed = true
		return
	}
	x.subject = t
	look := identity.Look{
		Nearest: c.inOnePicture(t.NearestListed),
		Quality: perception.Quality(people.PictureQuality(c.draws) / math.Sqrt(c.noise())),
	}
	if x.portrait != nil {
		look.Portrait = c.inOnePicture(t.LikenessTo(x.portrait))
	}
	x.report.Looks++
	if x.looks.Add(look) >= 0 {
		c.weigh()
	}
}

func (c *camera) inOnePicture(likeness people.Likeness) identity.Distance {
	return identity.Distance(likeness.InOnePicture(c.draws))
}

func (c *camera) weigh() {
	x := c.crossing
	if x.portrait != nil {
		x.report.Match = c.calibration.Match(&x.looks, x.portraitAge)
	}
	if c.watchlist > 0 {
		x.report.Listed, x.report.Hit = c.calibration.Listed(&x.looks, c.watchlist)
	}
}
