package render

import (
	"math"
	"math/cmplx"

	"example.org/edge-agent/internal/sim/body"
)

const (
	// skin is the reflection coefficient for a relative permittivity of 34 and
	// 5.1 S/m. Its phase, 3 degrees from a mirror's, is left out.
	skin  = -0.72
	metal = -1
	// slabIndex is the root of a dielectric object's relative permittivity.
	slabIndex = 1.703
)

// clothing is what lies over one side of a person's trunk.
type clothing struct {
	index, thickness, gap float64 // of the jacket, and from it to what is under it
	// If there is an object: its gap to the skin, its tilt, and its ringing.
	standoff, tilt, ringing float64
}

func drawClothing(d *traitSequence) clothing {
	return clothing{
		index: math.Sqrt(d.between(1.3, 1.8)), thickness: d.between(0.002, 0.01), gap: d.between(0.003, 0.03),
		standoff: d.between(0.001, 0.01), tilt: d.between(-0.25, 0.25), ringing: d.between(0, 2*math.Pi),
	}
}

// ray is a pulse on its way into the layers.
type ray struct {
	at        float64 // the range that its delay stands for
	amplitude float64
}

// through adds the echoes of a slab's two faces, and returns the ray behind it.
// Echoes that bounce more than once are below a tenth, and are left out.
func (r *Radar) through(in ray, index, thickness float64) ray {
	reflection := (1 - index) / (1 + index)
	passed := 1 - reflection*reflection
	r.add(in.at, complex(in.amplitude*reflection, 0))
	r.add(in.at+index*thickness, complex(-in.amplitude*passed*reflection, 0))
	return ray{in.at + index*thickness, in.amplitude * passed * passed}
}

// addLayers adds the echo of a clothed patch whose skin is at a range.
func (r *Radar) addLayers(at, amplitude float64, o clothing, object body.Object, aspect float64) {
	if object.Material == body.Nothing {
		object = body.Object{}
	}
	bare := r.through(ray{at - o.gap - o.thickness, amplitude * (1 - object.Cover)}, o.index, o.thickness)
	r.add(bare.at+o.gap, complex(bare.amplitude*skin, 0))
	if object.Cover == 0 {
		return
	}
	in := ray{at - o.standoff - object.Thickness - o.gap - o.thickness, amplitude * object.Cover}
	in = r.through(in, o.index, o.thickness)
	in.at += o.gap
	if object.Material == body.Dielectric {
		in = r.through(in, slabIndex, object.Thickness)
		r.add(in.at+o.standoff, complex(in.amplitude*skin, 0))
		return
	}
	// Flat metal is brighter than a chest when it faces the radar, and dimmer when
	// it does not. Waves that run along it and back return later, ever weaker.
	askew := math.Sin(aspect+o.tilt) / 0.2
	r.add(in.at, complex(in.amplitude*metal*(0.6+1.2*math.Exp(-askew*askew)), 0))
	length := 0.2 * math.Sqrt(object.Cover)
	for trip, share := 1.0, 0.12; trip <= 3; trip, share = trip+1, share*0.4 {
		r.add(in.at+trip*length/2, cmplx.Rect(in.amplitude*share, trip*o.ringing))
	}
}
