package booth

import (
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/booth/judge"
)

// One report may be wrong, as when a head turns faster than the heat image. So a
// verdict on liveness takes this much agreement, or disagreement, with the camera.
const (
	warmToPass    = 400 * time.Millisecond
	missingToFail = 4 * time.Second // A sensor may lose someone for a second or two.
)

// liveness is what heat and radar have said of the place where the camera sees
// the face.
type liveness struct {
	at    frame.Time // of the last report
	track int        // of the camera, which warm speaks for
	warm  time.Duration
	// missing grows while they find nobody there, and shrinks while they do.
	missing time.Duration
}

func (l *liveness) add(now frame.Time, r *Face, face *judge.Face) {
	step := min(now.Sub(l.at), longestCount)
	if r.Track != l.track {
		if l.track, l.warm = r.Track, 0; face.Liveness == judge.Passed {
			face.Liveness = ""
		}
	}
	switch l.at = now; {
	case r.NoBody && r.Distant: // Someone who has stepped back is no photograph, and no proof either.
	case r.NoBody:
		l.missing += step
	case r.Faces.Value > 0:
		l.missing = max(l.missing-step, 0)
		if r.Warm {
			l.warm += step
		}
	}
	switch {
	case face.CameraLiveness == judge.Failed:
	case r.Live.Known() && r.Live.Value:
		face.CameraLiveness = judge.Passed
	case r.Live.Known():
		face.CameraLiveness = judge.Failed
	case face.CameraLiveness == judge.Passed: // It vouches only for the face that it sees now.
		face.CameraLiveness = judge.Pending
	}
	face.LivenessDoubted = r.NoBody || l.missing > 0
	if l.missing >= missingToFail {
		face.Liveness = judge.Failed
	} else if face.Liveness == "" && l.warm >= warmToPass {
		face.Liveness = judge.Passed
	}
}
