package face

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/face/identity"
	"example.org/edge-agent/perception/face/nn"
	"example.org/edge-agent/perception/face/raster"
	"example.org/edge-agent/perception/face/weights"
)

// Reader runs the networks on one picture at a time. It is not safe for
// concurrent use.
type Reader struct {
	camera
	detector, landmarks, embedder, expression *nn.Program
	attacks                                   []*nn.Program

	embedding  weights.Embedder
	arena      nn.Arena
	rgb        []byte
	hints      []float32 // the detector's scores, by cell
	candidates []detection
	detections []detection
	faces      []Face
}

// NewReader plans the networks and checks that each yields what its role needs.
func NewReader(n *Networks) (*Reader, error) {
	r := &Reader{embedding: n.Embedding, faces: make([]Face, 0, MaxFaces)}
	var memory, side int
	var err error
	plan := func(file string, network *nn.Network, suits func([]nn.Shape) bool) *nn.Program {
		p, failure := network.Plan()
		if failure == nil && !suits(p.Outputs()) {
			failure = fmt.Errorf("the network yields %v, which does not suit its role", p.Outputs())
		}
		if failure != nil {
			err = cmp.Or(err, fmt.Errorf("%s: %w", file, failure))
			return nil
		}
		memory, side = max(memory, p.Memory()), max(side, p.Side())
		return p
	}
	isVector := func(out []nn.Shape) bool { return len(out) == 1 && out[0].Side == 1 && out[0].Channels > 2 }
	r.detector, r.landmarks = plan(weights.DetectorFile, n.detector, isDetector), plan(weights.LandmarksFile, n.landmarks, isMesh)
	r.embedder, r.expression = plan(weights.EmbedderFile, n.embedder, isVector), plan(weights.ExpressionFile, n.expression, isVector)
	for i, network := range n.attacks {
		r.attacks = append(r.attacks, plan(attackViews[i].file, network, isVector))
	}
	if err != nil {
		return nil, err
	}
	arena, err := n.Allocate(memory)
	r.arena, r.rgb, r.hints = nn.NewArena(arena), make([]byte, 3*side*side), make([]float32, r.cells()*r.cells())
	return r, err
}

// run shows a network the square of the given centre whose width, with its turn,
// is across. It returns the map from the network's pixels to the picture's.
func (r *Reader) run(p *nn.Program, centre raster.Point, across complex128) raster.Affine {
	toImage := square(centre, across, p.Side())
	r.image.Cut(r.rgb, p.Side(), p.Side(), toImage)
	p.Run(r.arena, r.rgb)
	return toImage
}

// Read finds the faces in a picture, largest first. They, and the picture for
// Template and Tension, are valid until the next call.
func (r *Reader) Read(p *frame.Picture) ([]Face, error) {
	if err := r.image.Load(p); err != nil {
		return nil, err
	}
	if len(r.find(true)) == 0 {
		return r.findCropped(), nil
	}
	return r.faces, nil
}

// Size returns the size of the present picture, upright.
func (r *Reader) Size() (width, height int) { return r.image.Width, r.image.Height }

// Template writes the template of a face in the present picture over dst. It is
// the mean embedding of the face and of its mirror image, which cancels much of
// what a turned head or light from one side would add.
func (r *Reader) Template(dst identity.Template, f *Face) identity.Template {
	dst, toImage := r.embed(dst, f)
	side := r.embedder.Side()
	mirror := raster.Affine{Origin: complex(float64(side), 0), X: -1, Y: 1i}
	r.image.Cut(r.rgb, side, side, mirror.Then(toImage))
	r.embedder.Run(r.arena, r.rgb)
	for i := range dst {
		dst[i] = (dst[i] + r.embedder.At(0, 0, i)) / 2
	}
	return r.normalised(dst)
}

// Embedding writes over dst what the embedder makes of the face just as it is.
func (r *Reader) Embedding(dst identity.Template, f *Face) identity.Template {
	dst, _ = r.embed(dst, f)
	return r.normalised(dst)
}

func (r *Reader) embed(dst identity.Template, f *Face) (identity.Template, raster.Affine) {
	// The least-squares similarity from the anchors to the face.
	var meanFrom, meanTo, products, squares complex128
	n := complex(float64(len(r.embedding.Anchors)), 0)
	for _, a := range r.embedding.Anchors {
		from, to := complex(a.At[0]-0.5, a.At[1]-0.5), f.mesh.middle(a.Landmarks...)
		meanFrom, meanTo = meanFrom+from/n, meanTo+to/n
		products, squares = products+cmplx.Conj(from)*to, squares+cmplx.Conj(from)*from
	}
	across := (products - n*cmplx.Conj(meanFrom)*meanTo) / (squares - n*cmplx.Conj(meanFrom)*meanFrom)
	toImage := r.run(r.embedder, meanTo-across*meanFrom, across)
	dst = dst[:0]
	for i := range r.embedder.Outputs()[0].Channels {
		dst = append(dst, r.embedder.At(0, 0, i))
	}
	return dst, toImage
}

func (r *Reader) normalised(dst identity.Template) identity.Template {
	length := 0.0
	for _, x := range dst {
		length += float64(x * x)
	}
	if r.embedding.Normalise && length > 0 {
		for i := range dst {
			dst[i] /= float32(math.Sqrt(length))
		}
	}
	return dst
}

// Tension returns the share of a face's expression that is neither neutral nor
// happy.
func (r *Reader) Tension(f *Face) float64 {
	const calmClasses = 2
	centre, across := f.mesh.bounds(f.mesh.upright())
	r.run(r.expression, centre, across)
	var calm, all float64
	for i := range r.expression.Outputs()[0].Channels {
		odds := math.Exp(min(float64(r.expression.At(0, 0, i)-r.expression.At(0, 0, 0)), 100))
		if all += odds; i < calmClasses {
			calm += odds
		}
	}
	return 1 - calm/all
}

// Wipe erases every trace of the pictures that were read.
func (r *Reader) Wipe() {
	r.wipe()
	clear(r.arena)
	clear(r.rgb)
	clear(r.hints)
	clear(r.candidates[:cap(r.candidates)])
	clear(r.detections[:cap(r.detections)])
	clear(r.faces[:cap(r.faces)])
}
