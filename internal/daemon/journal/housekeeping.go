package journal

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"example.org/edge-agent/uplink/message"
)

// Housekeep does a journal's periodic work until ctx ends.
func Housekeep(ctx context.Context, j *Journal, log *slog.Logger) {
	var slow sync.WaitGroup
	defer slow.Wait()
	// These two read the disk, so they must not hold up the other.
	slow.Go(func() {
		for pause := time.Second; sleep(ctx, pause); pause = 10 * time.Second {
			_, err := j.Scrub()
			if err := errors.Join(err, j.Prune()); err != nil {
				log.Warn("cannot tidy the state folder", "cause", err)
			}
		}
	})
	for j.Maintain(); sleep(ctx, time.Second); {
		j.Maintain()
	}
}

func sleep(ctx context.Context, d time.Duration) (completed bool) {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Alert logs an event, and records it if the disk allows.
func Alert(j *Journal, log *slog.Logger, alert message.Alert) {
	log.Info(alert.Text, "code", alert.Code)
	if _, err := j.AppendAlert(alert); err != nil {
		log.Error("cannot journal an alert", "code", alert.Code, "cause", err)
	}
}
