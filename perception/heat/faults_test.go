//go:build !race

package heat_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/heat"
)

func fill(value float64, every int) func(*frame.Thermal) bool {
	return func(image *frame.Thermal) bool {
		for i := 0; i < len(image.Pixels); i += every {
			image.Pixels[i] = frame.Celsius(value)
		}
		return true
	}
}

func TestBrokenImagesAreUnknown(t *testing.T) {
	for fault, spoil := range map[string]func(*frame.Thermal) bool{
		"NaN": fill(math.NaN(), 1), "infinite": fill(math.Inf(1), 1), "flat": fill(25, 1), "saturated": fill(140, 1), "zero kelvin": fill(-273.15, 1),
		"empty":     func(image *frame.Thermal) bool { *image = frame.Thermal{Time: image.Time}; return true },
		"cut short": func(image *frame.Thermal) bool { image.Pixels = image.Pixels[:10]; return true },
	} {
		l := newLane(1, mlx90640, heat.Options{})
		l.admit()
		l.Wait(2)
		l.Spoil, l.Watch = spoil, func() {
			if l.Report != (perception.Heat{Time: l.Frame.Time}) {
				t.Fatalf("%s: %+v", fault, l.Report)
			}
		}
		l.Wait(3)
	}
}

func TestDeadPixelsAndDroppedFrames(t *testing.T) {
	for _, sensor := range []render.ThermalOptions{lepton3, mlx90640} {
		l := newLane(1, sensor, heat.Options{})
		l.Spoil = func(image *frame.Thermal) bool { return fill(math.NaN(), 7)(image) && l.Rand.IntN(3) > 0 }
		p := l.admit()
		if l.Wait(6); l.Visits != 1 || !near(l.Report.Skin, p.Skin, 1.5) || l.Report.Present.Quality > 0.8 {
			t.Errorf("%s: %d visits, %+v", name(sensor), l.Visits, l.Report)
		}
	}
}

func TestASaturatedFaceHasNoTemperature(t *testing.T) {
	l := newLane(1, lepton3, heat.Options{})
	l.Spoil = func(image *frame.Thermal) bool {
		for i, pixel := range image.Pixels {
			image.Pixels[i] = min(pixel, 33)
		}
		return true
	}
	l.admit()
	if l.Wait(4); !l.Report.Present.Value || l.Report.Skin.Known() || l.Report.Warming.Known() || l.Report.Canthus.Known() {
		t.Errorf("%+v", l.Report)
	}
}

func TestSlowSensors(t *testing.T) {
	for _, sensor := range []render.ThermalOptions{lepton2, mlx90640, amg88xx} {
		for _, every := range []int{9, 18, 36} { // frames: about 1, 2 and 4 seconds
			l := newLane(1, sensor, heat.Options{})
			l.Spoil = func(*frame.Thermal) bool { return l.Frames%every == 0 }
			l.Wait(20)
			l.admit()
			l.Wait(20)
			present := l.Report.Present
			if every <= 18 && (l.Visits != 1 || !present.Value) || present.Known() && !present.Value {
				t.Errorf("%s, every %d frames: %d visits, then %+v", name(sensor), every, l.Visits, present)
			}
		}
	}
}

func TestAFrozenImageDoesNotSayThatNobodyIsThere(t *testing.T) {
	l := newLane(1, mlx90640, heat.Options{})
	if l.Wait(7); !l.Report.Present.Known() {
		t.Fatal("the empty room is unknown")
	}
	frozen := slices.Clone(l.Frame.Pixels)
	l.Spoil = func(image *frame.Thermal) bool { copy(image.Pixels, frozen); return true }
	if l.Wait(4); l.Report.Present.Known() {
		t.Errorf("%+v", l.Report.Present)
	}
}

func TestAnySizeOfNoise(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	analyser := heat.New(heat.Options{Reference: &heat.Reference{X: 0.99, Y: 0.01, Temperature: 36}})
	var image frame.Thermal
	for range 60 {
		image.Width, image.Height = 1+rng.IntN(1<<rng.IntN(9)), 1+rng.IntN(1<<rng.IntN(8))
		image.Pixels = make([]frame.Celsius, image.Width*image.Height)
		for look := range 30 {
			for i := range image.Pixels {
				// Something warm arrives at the top left.
				if image.Pixels[i] = 22 + frame.Celsius(rng.Float32()/4); look > 3 && i%image.Width < 12 && i/image.Width < 15 {
					image.Pixels[i] += 12
				}
			}
			image.Time += frame.Seconds(0.1)
			r := analyser.Analyse(&image)
			for _, x := range []float64{r.Face.Value.Left, r.Face.Value.Bottom, float64(r.Present.Quality), float64(r.Skin.Value / 50)} {
				if !(x >= 0 && x <= 1) {
					t.Fatalf("%dx%d: %+v", image.Width, image.Height, r)
				}
			}
		}
	}
}

func TestOptionsValidation(t *testing.T) {
	if err := (heat.Options{Zone: heat.Zone{Far: 0.8}, Reference: &heat.Reference{X: 0.5, Y: 0.5, Temperature: 37}}).Validate(); err != nil {
		t.Error(err)
	}
	for want, options := range map[string]heat.Options{
		"zone far is 1, want 2 to 10 (metres)":                   {Zone: heat.Zone{Reach: 2, Far: 1}},
		"zone right is 0.2, want 0.55 to 1 (of the image)":       {Zone: heat.Zone{Left: 0.5, Right: 0.2}},
		"field_of_view is NaN, want 10 to 170 (degrees)":         {FieldOfView: math.NaN()},
		"reference temperature is 98.6, want 30 to 45 (Celsius)": {Reference: &heat.Reference{X: 0.5, Y: 0.5, Temperature: 98.6}},
		"reference x is 26, want 0.01 to 0.99 (of the image)":    {Reference: &heat.Reference{X: 26, Y: 0.5, Temperature: 37}},
	} {
		if err := options.Validate(); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
