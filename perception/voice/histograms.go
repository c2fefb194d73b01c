package voice

import (
	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/voice/internal/dsp"
	"example.org/edge-agent/perception/voice/internal/track"
)

// cell is one bin of a histogram, with the sum of its values.
type cell struct{ count, sum float64 }

func (c *cell) add(value float64) { c.count, c.sum = c.count+1, c.sum+value }

func (c *cell) mean() float64 { return c.sum / c.count }

// pitches is a histogram that also keeps each cell's mean, so that a steady
// pitch comes out exactly.
type pitches struct {
	cells [(track.Bins + 8) * cellsPerBin]cell
	total float64
}

const cellsPerBin = 3

func (p *pitches) add(pitch float64) {
	p.cells[min(max(int((track.Bin(pitch)+4)*cellsPerBin), 0), len(p.cells)-1)].add(pitch)
	p.total++
}

func (p *pitches) quantile(share float64) float64 {
	left := share * p.total
	for _, cell := range &p.cells {
		if left -= cell.count; left < 0 {
			return cell.mean()
		}
	}
	return 0
}

// harmonicity is the mean HNR, which as in Praat leaves out the frames that are
// faint beside the highest peak. That peak may be yet to come, so the frames are
// kept apart by their own, with a cell for each decibel.
type harmonicity struct {
	cells [128]cell
	top   int
}

func (h *harmonicity) add(correlation, peak float64) {
	// Even white noise has some period at which its correlation is about a half.
	correlation = min(max(correlation, 0.5), 0.99999)
	place := func(size float64) int { return min(max(int(dsp.Level(float32(size*size)))+120, 0), len(h.cells)-1) }
	h.top = max(h.top, place(peak))
	h.cells[place(peak/(2-correlation))].add(float64(dsp.Level(float32(correlation / (1 - correlation)))))
}

func (h *harmonicity) mean() frame.Decibels {
	const faint = 20 // decibels
	var all cell
	for _, c := range h.cells[max(h.top-faint, 0):] {
		all.count, all.sum = all.count+c.count, all.sum+c.sum
	}
	return frame.Decibels(all.mean())
}
