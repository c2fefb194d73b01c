package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// lastDelivery is how long a fleet that is stopped tries to deliver its records.
const lastDelivery = 2 * time.Second

// Fleet is a site's lanes, running side by side.
type Fleet struct {
	Lanes []*Lane

	stopServing context.CancelFunc
	serving     errgroup.Group
}

// NewFleet opens so many lanes, and starts their uplinks and the console.
func NewFleet(options Options, booths int) (*Fleet, error) {
	serving, stop := context.WithCancel(context.Background())
	f := &Fleet{stopServing: stop}
	for i := range booths {
		lane, err := NewLane(options, i+1)
		if err != nil {
			return nil, errors.Join(err, f.Close())
		}
		f.Lanes = append(f.Lanes, lane)
		f.serving.Go(func() error { return lane.Agent.Run(serving) })
	}
	return f, nil
}

// Run sends so many travellers through each lane and delivers the journals. A
// negative number means no end. If ctx ends first, Run cuts the open crossings
// short, delivers what it quickly can, and returns ctx's error.
func (f *Fleet) Run(ctx context.Context, travellers int) error {
	lanes, playing := errgroup.WithContext(ctx)
	for _, lane := range f.Lanes {
		lanes.Go(func() error { return lane.Play(playing, travellers) })
	}
	err := lanes.Wait()
	if err == nil {
		return f.flush(ctx)
	}
	for _, lane := range f.Lanes {
		lane.Agent.Lane.Stop()
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastDelivery)
	defer cancel()
	_ = f.flush(last) // The journals keep what is left.
	return err
}

func (f *Fleet) flush(ctx context.Context) error {
	failures := make([]error, len(f.Lanes))
	var flushing sync.WaitGroup
	for i, lane := range f.Lanes {
		flushing.Go(func() { failures[i] = lane.Agent.Flush(ctx) })
	}
	flushing.Wait()
	if failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil }); len(failures) > 0 {
		return fmt.Errorf("%d of %d booths have undelivered records: %w", len(failures), len(f.Lanes), failures[0])
	}
	return nil
}

// Close stops the uplinks and the console, and releases the state folders.
func (f *Fleet) Close() error {
	f.stopServing()
	err := f.serving.Wait()
	for _, lane := range f.Lanes {
		err = errors.Join(err, lane.Agent.Close())
	}
	return err
}
