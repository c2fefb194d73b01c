package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/sim"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

const (
	redialAfter = time.Second
	// How long the subscriber is waited for: at the start and, while nothing
	// arrives, at the end.
	subscribesWithin = 3 * time.Second
	patience         = 15 * time.Second
)

// subscriber prints a site's summaries as a central system would get them.
type subscriber struct {
	watcher uplink.Watcher
	log     *slog.Logger
	arrived chan struct{}

	mu           sync.Mutex
	issued, seen map[string]uint64 // the latest summary of each booth, whose journal's id may change
}

func newSubscriber(cmd *cobra.Command, options *sim.Options, fail func(error)) *subscriber {
	s := &subscriber{log: options.Log, arrived: make(chan struct{}, 1), issued: map[string]uint64{}, seen: map[string]uint64{}}
	table := summaryTable{out: cmd.OutOrStdout()}
	show := table.print
	if cli.WantsJSON(cmd) {
		show = cli.NewOutput[message.Record](cmd, nil).Print
	}
	s.watcher = uplink.Watcher{Broker: options.Broker, Site: options.Site, Log: options.Log, Record: func(r message.Record) {
		if r.Summary == nil {
			return
		}
		if err := show(r); err != nil {
			fail(err)
		}
		s.note(s.seen, r.Header)
		select {
		case s.arrived <- struct{}{}:
		default:
		}
	}}
	return s
}

// start returns once the subscriber is listening or its first attempt has failed. Booths
// work without a broker, so it keeps retrying in the background until stop is called.
func (s *subscriber) start(ctx context.Context) (stop func()) {
	watching, cancel := context.WithCancel(context.WithoutCancel(ctx))
	tried, settle := context.WithTimeout(ctx, subscribesWithin)
	defer settle()
	s.watcher.Subscribed = settle
	var running sync.WaitGroup
	running.Go(func() {
		for first := true; watching.Err() == nil; first = false {
			if err := s.watcher.Run(watching); err != nil && first {
				s.log.Warn("summaries will be shown once the broker can be reached", "cause", err)
			}
			settle()
			select {
			case <-time.After(redialAfter):
			case <-watching.Done():
			}
		}
	})
	<-tried.Done()
	return func() { cancel(); running.Wait() }
}

// expect says that a summary is on its way.
func (s *subscriber) expect(header message.Header) { s.note(s.issued, header) }

func (s *subscriber) note(latest map[string]uint64, header message.Header) {
	s.mu.Lock()
	defer s.mu.Unlock()
	latest[header.Booth] = header.Seq
}

// catchUp waits for the summaries that are on their way.
func (s *subscriber) catchUp(ctx context.Context) {
	for s.behind() {
		select {
		case <-s.arrived:
		case <-ctx.Done():
			return
		case <-time.After(patience):
			s.log.Warn("the broker has every summary, but did not pass all of them on to be shown")
			return
		}
	}
}

func (s *subscriber) behind() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for booth, seq := range s.issued {
		if s.seen[booth] < seq {
			return true
		}
	}
	return false
}

// summaryTable prints each row as it comes, so its columns have fixed widths.
type summaryTable struct {
	out    io.Writer
	headed bool
}

func (t *summaryTable) print(r message.Record) error {
	const format = "%-8s %4v  %-9s  %-7s  %-22s  %5s  %5s  %s"
	table, s := cli.NewTable(t.out), r.Summary
	if !t.headed {
		t.headed = true
		table.Row(fmt.Sprintf(format, "BOOTH", "SEQ", "TRAVELLER", "ADVICE", "RISK", "TRUST", "TIME", "FIRST REASON"))
	}
	reason := ""
	if len(s.Reasons) > 0 {
		reason = s.Reasons[0].Text
	}
	risk := fmt.Sprintf("%.4f (%.4f-%.4f)", s.Risk.P, s.Risk.Interval[0], s.Risk.Interval[1])
	table.Row(fmt.Sprintf(format, r.Booth, r.Seq, cmp.Or(sim.ScenarioOf(s), "-"), s.Recommendation, risk, fmt.Sprintf("%.2f", s.Trust.P), fmt.Sprintf("%.0f s", s.Seconds), reason))
	return table.Flush()
}
