package imprecise

// Workspace is the scratch memory of an engine, which is most of what it takes. Engines
// that serve the same goroutine may share one, and be used in any order. The zero value
// is ready; it grows only when an engine is made.
type Workspace struct {
	user *plan // whose links and sources it holds

	cellLow, cellHigh []float64 // for each entry of each message, one for each state
	low, high         []float64 // the messages
	sources, links    []int32
	index, exponents  []int32 // for one step
}

// planSize is how much memory a plan needs, in entries.
type planSize struct {
	cells  float64 // of all steps
	values float64 // of all messages
	widest float64 // the cells of the largest step
}

const (
	// linksPerCell is the room for remembering how steps read their inputs.
	linksPerCell = 3
	cellBytes    = 2*8 + linksPerCell*4
)

func (d planSize) bytes() float64 {
	const valueBytes, scratchBytes = 2*8 + 4, 2 * 4
	return d.cells*cellBytes + d.values*valueBytes + d.widest*scratchBytes
}

func (w *Workspace) reserve(d planSize) {
	w.user = nil
	if cells := int(d.cells); cells > len(w.cellLow) {
		w.cellLow, w.cellHigh, w.links = make([]float64, cells), make([]float64, cells), make([]int32, linksPerCell*cells)
	}
	if values := int(d.values); values > len(w.low) {
		w.low, w.high, w.sources = make([]float64, values), make([]float64, values), make([]int32, values)
	}
	if widest := int(d.widest); widest > len(w.index) {
		w.index, w.exponents = make([]int32, widest), make([]int32, widest)
	}
}
