package face

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face/identity"
	"example.org/edge-agent/perception/face/raster"
)

// Portrait reads a picture of one person, as on a watchlist, and writes their
// template over dst. The picture may lie on its side or be upside down. Its errors
// say why it will not do.
func (r *Reader) Portrait(dst identity.Template, encoded []byte) (identity.Template, Capture, error) {
	return r.portrait(dst, encoded, (*Capture).Comparable)
}

// DocumentPortrait is [Reader.Portrait] for a document's, which may also be
// overexposed. Two such pictures of strangers lie nearer than others, so its template
// must only be compared with those of looks and of a watchlist.
func (r *Reader) DocumentPortrait(dst identity.Template, encoded []byte) (identity.Template, Capture, error) {
	return r.portrait(dst, encoded, func(c *Capture) bool { return c.Comparable() || c.onlyOverexposed() })
}

func (r *Reader) portrait(dst identity.Template, encoded []byte, accepts func(*Capture) bool) (identity.Template, Capture, error) {
	if err := r.image.Load(&frame.Picture{Data: encoded}); err != nil {
		return dst, Capture{}, err
	}
	// A scanned page may also show the small ghost image of its owner.
	const ghost = 0.7
	switch faces := r.findUpright(); {
	case len(faces) == 0:
		return dst, Capture{}, errors.New("no face was found, whichever way up; the picture must show a whole face")
	case len(faces) > 1 && faces[1].width() > ghost*faces[0].width():
		return dst, Capture{}, errors.New("the picture shows more than one face; crop it to one")
	case !accepts(&faces[0].Capture):
		return dst, faces[0].Capture, errors.New("the face is " + flaw(faces[0].Fault))
	default:
		// An overexposed face may be graded 0, which would make its match no evidence at all.
		faces[0].Quality = max(faces[0].Quality, leastComparable)
		return r.Template(dst, &faces[0]), faces[0].Capture, nil
	}
}

// leastComparable is the lowest grade of pose or sharpness that a photograph may have.
const leastComparable = 0.1

// Comparable reports whether a photograph can be compared. It allows a little more
// turn and blur than Usable does, since no better one can be asked for: on such
// pictures five owners in six still match, and strangers come no nearer.
func (c *Capture) Comparable() bool {
	return c.Usable() || c.Quality >= leastComparable && (c.Fault == perception.TurnedAway || c.Fault == perception.Blurred)
}

// onlyOverexposed reports whether a photograph would be comparable but for
// an overexposure that it survives.
func (c *Capture) onlyOverexposed() bool {
	g := &c.Grades
	return c.light.survivesOverexposure() && min(g.Size, g.InFrame) >= usableQuality && min(g.Pose, g.Sharpness) >= leastComparable
}

// ReadAnyWayUp is [Reader.Read] for a photograph, which it turns upright if it must.
func (r *Reader) ReadAnyWayUp(p *frame.Picture) ([]Face, error) {
	faces, err := r.Read(p)
	if err != nil || len(faces) > 0 && faces[0].level() && faces[0].presence >= surelyUpright {
		return faces, err
	}
	r.findUpright()
	return r.findAll(), nil
}

func (f *Face) level() bool { return math.Abs(cmplx.Phase(f.mesh.upright())) < mostRoll }

// The networks also fit an upright face to many that are not, and its template is
// useless. Such a fit has a presence of about 4, and seldom over 12; a true one
// has about 24, and seldom under 12.
const (
	surelyUpright = 17
	leastTurned   = 10 // to believe that a picture was the wrong way up
	mostRoll      = 50 * math.Pi / 180
)

// findUpright turns the picture to where its largest face is plainest, and
// returns the faces that it then shows.
func (r *Reader) findUpright() []Face {
	const quarters = 4
	best, bestPresence := -1, float32(0)
	for turns := range quarters {
		if faces := r.findOfAnySize(); len(faces) > 0 && faces[0].level() {
			if presence := faces[0].presence; presence >= surelyUpright {
				return faces
			} else if presence > bestPresence && (turns == 0 || presence >= leastTurned) {
				best, bestPresence = turns, presence
			}
		}
		r.image.Turn()
	}
	if best < 0 {
		return nil
	}
	for range best {
		r.image.Turn()
	}
	return r.findOfAnySize()
}

// findOfAnySize looks with a margin first. Without one the detector can miss a
// face that fills the picture, and offer a bystander's in its place.
func (r *Reader) findOfAnySize() []Face {
	r.detect(2)
	whole := r.run(r.detector, r.image.Centre(), complex(float64(max(r.image.Width, r.image.Height)), 0))
	if r.collect(func(raster.Point) raster.Affine { return whole }); len(r.detections) == 0 {
		r.lookCloser(whole)
	}
	return withoutBystanders(r.confirm())
}

// withoutBystanders leaves out the faces that the picture's edge cuts, if it is
// centred on another.
func withoutBystanders(faces []Face) []Face {
	centred := func(f Face) bool { return max(f.Box.Left, f.Box.Top) < 0.5 && min(f.Box.Right, f.Box.Bottom) > 0.5 }
	if !slices.ContainsFunc(faces, centred) {
		return faces
	}
	return slices.DeleteFunc(faces, func(f Face) bool {
		return !centred(f) && (min(f.Box.Left, f.Box.Top) < 0 || max(f.Box.Right, f.Box.Bottom) > 1)
	})
}
