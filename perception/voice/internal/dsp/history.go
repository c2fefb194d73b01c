package dsp

// History holds the latest samples of a stream in one piece. It starts full of
// zeros.
type History struct {
	samples   []float32
	keep, end int
}

// NewHistory returns a history that remembers keep samples.
func NewHistory(keep int) History { return History{make([]float32, 2*keep), keep, keep} }

// Extend makes room for n more samples, at most as many as the history keeps, and
// returns it for the caller to fill.
func (h *History) Extend(n int) []float32 {
	if h.end+n > len(h.samples) {
		h.end = copy(h.samples, h.Last(h.keep))
	}
	h.end += n
	return h.Last(n)
}

// Last returns the latest n samples.
func (h *History) Last(n int) []float32 { return h.samples[h.end-n : h.end] }

// Wipe overwrites all that the history has held.
func (h *History) Wipe() {
	clear(h.samples)
	h.end = h.keep
}
