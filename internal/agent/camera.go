package agent

import (
	"sync"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face"
)

// Faces is what the booth needs of a face analyser, besides its reports.
type Faces interface {
	Begin()
	Reset()
	SetPortrait(image []byte, age time.Duration) error
	Report() perception.Face
	CanVerify() bool
	// Listed returns how many faces are on the watchlist that it searches.
	Listed() int
	MatchThreshold() perception.LogRatio
}

// camera is the face analyser under a lock of its own. A picture takes it so
// long that it works outside the agent's lock, where no call or summary waits.
// The agent's lock is always taken first.
type camera struct {
	mu sync.Mutex
	*face.Analyser
	listed int
}

func (c *camera) Listed() int { return c.listed }

// look reports whether the picture was analysed.
func (c *camera) look(f *frame.Picture) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, fresh, err := c.Analyse(f)
	return fresh, err
}

func (c *camera) Begin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Analyser.Begin()
}

func (c *camera) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Analyser.Reset()
}

func (c *camera) SetPortrait(image []byte, age time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.Analyser.SetPortrait(image, age)
}

func (c *camera) Report() perception.Face {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.Analyser.Report()
}
