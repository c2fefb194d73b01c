package render

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
)

func TestEveryResolutionSeesTheSameHeat(t *testing.T) {
	people := []body.Person{body.Adult(rand.New(rand.NewPCG(1, 1)), body.Kiosk)}
	var means []float64
	for _, side := range []int{3, 6, 40} {
		var image frame.Thermal
		camera := NewThermal(ThermalOptions{Width: 3 * side, Height: 4 * side})
		camera.ScaleNoise(0)
		camera.Render(&image, 0, people)
		var mean float64
		for _, pixel := range image.Pixels {
			mean += float64(pixel) / float64(len(image.Pixels))
		}
		if means = append(means, mean); mean < 23 || math.Abs(mean-means[0]) > 0.05 {
			t.Errorf("means %v", means)
		}
	}
}

func TestThermalIsSeededAndFreeOfAllocation(t *testing.T) {
	people := []body.Person{body.Child(rand.New(rand.NewPCG(1, 1)), body.Kiosk)}
	var a, b frame.Thermal
	c := NewThermal(ThermalOptions{Seed: 7})
	c.Render(&a, 0, people)
	if NewThermal(ThermalOptions{Seed: 7}).Render(&b, 0, people); !slices.Equal(a.Pixels, b.Pixels) {
		t.Error("one seed gave two images")
	}
	if allocations := testing.AllocsPerRun(3, func() { c.Render(&a, 0, people) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
