package sensors

import (
	"context"
	"sync"

	"example.org/edge-agent/frame"
)

// feed carries one sensor's frames from its driver, past its monitor, to the
// merger. Only the goroutine that reads the driver may call its methods, except
// for deliver, health and those that only update the monitor.
type feed[F frame.Frame] struct {
	kind   *kind[F]
	pool   []F
	merger *merger
	input  *input
	log    *faultLog
	// timed is set when frames carry times from before they arrive, so that the
	// merger must wait for them.
	timed bool

	filling int // the slot that the driver owns

	mu        sync.Mutex
	monitor   *Monitor[F]
	announced frame.Condition
}

func newFeed[F frame.Frame](r *Rig, driver Driver, timed bool) *feed[F] {
	f := &feed[F]{merger: &r.merger, timed: timed, monitor: NewMonitor[F](driver)}
	f.kind = f.monitor.kind
	f.log, f.pool = newFaultLog(r.log, f.kind.Sensor.String()), make([]F, f.kind.slots)
	f.input = r.merger.addInput(f.kind.Kind, timed)
	f.input.deliver = f.deliver
	return f
}

func (f *feed[F]) deliver(slot int, at frame.Time, to Sink) {
	lent := &f.pool[slot]
	stamp, _ := f.kind.parts(lent)
	*stamp = at
	f.kind.deliver(to, lent)
	f.kind.wipe(lent)
}

func (f *feed[F]) wipeAll() {
	for slot := range f.pool {
		f.kind.wipe(&f.pool[slot])
	}
}

// target returns the frame for the driver to fill.
func (f *feed[F]) target() *F { return &f.pool[f.filling] }

// submit passes on the frame that the driver has filled, if it is fit, and
// finds the next to fill. It returns the sensor's condition.
func (f *feed[F]) submit(ctx context.Context) frame.Condition {
	at, _ := f.kind.parts(f.target())
	admitted := false
	condition := f.update(*at, func(m *Monitor[F]) { admitted = m.Admit(f.target()) })
	if admitted && f.merger.push(f.input, entry{at: *at, slot: f.filling}, f.timed) {
		f.refill(ctx)
		return condition
	}
	// A frame refused any sooner is the first of a source that nobody was
	// waiting for, which is no fault of the sensor's.
	if admitted && f.merger.clock != nil && f.merger.clock.Now().Sub(*at) > maxLag {
		f.lose(1)
	}
	f.kind.wipe(f.target())
	return condition
}

// refill takes the next slot to fill.
func (f *feed[F]) refill(ctx context.Context) {
	for ctx.Err() == nil {
		if slot, unseen, ok := f.merger.claim(f.input); ok {
			if f.filling = slot; unseen {
				f.kind.wipe(f.target())
				f.overflowed()
			}
			return
		}
		select {
		case <-f.input.freed:
		case <-ctx.Done():
		}
	}
}

func (f *feed[F]) overflowed() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.kind.newestOnly {
		f.monitor.health.Dropped++
	} else {
		f.monitor.Lose(1)
	}
}

func (f *feed[F]) lose(frames uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.monitor.Lose(frames)
}

func (f *feed[F]) fail(at frame.Time, err error) {
	f.update(at, func(m *Monitor[F]) { m.Fail(err) })
}

// update lets change work on the monitor, and announces any new condition.
func (f *feed[F]) update(at frame.Time, change func(*Monitor[F])) frame.Condition {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(f.monitor)
	h := &f.monitor.health
	f.log.note(at, h.Condition, h.Fault)
	if h.Condition != f.announced {
		f.announced = h.Condition
		awaited := f.timed && (h.Condition != frame.Failed || f.merger.clock == nil)
		f.merger.push(f.input, entry{at: at, kind: conditionEntry, condition: h.Condition}, awaited)
	}
	return h.Condition
}

func (f *feed[F]) health() Health {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.monitor.Health()
}
