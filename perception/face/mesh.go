package face

import (
	"iter"
	"math"
	"math/cmplx"

	"example.org/edge-agent/perception/face/nn"
	"example.org/edge-agent/perception/face/raster"
	"example.org/edge-agent/perception/face/weights"
)

// Landmarks of MediaPipe's canonical face. Left and right are the picture's.
const (
	leftEyeOuter, leftEyeInner   = 33, 133
	rightEyeOuter, rightEyeInner = 263, 362
	upperLip, lowerLip           = 13, 14
	forehead, chin, noseBase     = 10, 152, 2
)

// The landmark network's outputs.
const meshPoints, meshScore = 0, 1

// mesh is a face's landmarks in pixels: across, down and away from the camera.
type mesh [weights.MeshPoints][3]float32

func isMesh(out []nn.Shape) bool {
	return len(out) == 2 && out[meshPoints] == nn.Shape{Side: 1, Channels: 3 * weights.MeshPoints}
}

// Landmarks yields the position of each landmark, in upright pixels.
func (f *Face) Landmarks() iter.Seq2[float64, float64] {
	return func(yield func(x, y float64) bool) {
		for _, p := range &f.mesh {
			if !yield(float64(p[0]), float64(p[1])) {
				return
			}
		}
	}
}

func (m *mesh) at(landmark int) raster.Point {
	return complex(float64(m[landmark][0]), float64(m[landmark][1]))
}

func (m *mesh) middle(landmarks ...int) (p raster.Point) {
	for _, landmark := range landmarks {
		p += m.at(landmark)
	}
	return p / complex(float64(len(landmarks)), 0)
}

func (m *mesh) distance(a, b int) float64 { return cmplx.Abs(m.at(b) - m.at(a)) }

// tilt returns the degrees by which the line from a to b leads away from the camera.
func (m *mesh) tilt(a, b int) float64 {
	return math.Atan2(float64(m[b][2]-m[a][2]), m.distance(a, b)) * 180 / math.Pi
}

// upright returns the direction of the line through the eyes.
func (m *mesh) upright() complex128 {
	return cmplx.Rect(1, cmplx.Phase(m.at(rightEyeOuter)-m.at(leftEyeOuter)))
}

// bounds returns the square around all the landmarks whose top has the given
// direction.
func (m *mesh) bounds(direction complex128) (centre raster.Point, across complex128) {
	left, top, right, bottom := math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
	for landmark := range m {
		p := m.at(landmark) * cmplx.Conj(direction)
		left, top, right, bottom = min(left, real(p)), min(top, imag(p)), max(right, real(p)), max(bottom, imag(p))
	}
	return complex((left+right)/2, (top+bottom)/2) * direction, complex(max(right-left, bottom-top), 0) * direction
}

// outline finds and assesses the landmarks of the face in a square, and reports
// whether there is one.
func (r *Reader) outline(f *Face, centre raster.Point, across complex128) bool {
	const margin = 1.5
	toImage := r.run(r.landmarks, centre, margin*across)
	if f.presence = r.landmarks.At(meshScore, 0, 0); !(f.presence > 0) {
		return false
	}
	scale := float32(toImage.Scale())
	for i := range f.mesh {
		p := toImage.Apply(complex(float64(r.landmarks.At(meshPoints, 0, 3*i)), float64(r.landmarks.At(meshPoints, 0, 3*i+1))))
		f.mesh[i] = [3]float32{float32(real(p)), float32(imag(p)), scale * r.landmarks.At(meshPoints, 0, 3*i+2)}
	}
	f.Capture = r.assess(&f.mesh)
	return true
}

// follow moves a face from the last picture into the present one without the
// detector, and reports whether it is still there.
func (r *Reader) follow(f *Face) bool {
	was, wasAcross := f.mesh.bounds(f.mesh.upright())
	if !r.outline(f, was, wasAcross) {
		return false
	}
	now, across := f.mesh.bounds(f.mesh.upright())
	x, y := middle(f.Box)
	w, h := float64(r.image.Width), float64(r.image.Height)
	f.Box = r.box(complex(x*w, y*h)+now-was, f.width()*w*cmplx.Abs(across/wasAcross))
	return true
}
