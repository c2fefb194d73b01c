package heat_test

import (
	"fmt"
	"math/rand/v2"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/heat"
)

func Example() {
	camera, analyser := render.NewThermal(render.ThermalOptions{}), heat.New(heat.Options{})
	people := []body.Person{body.Adult(rand.New(rand.NewPCG(1, 1)), body.Entrance)}

	var image frame.Thermal
	var report perception.Heat
	for i := range 6 * 9 {
		people[0].WalkTo(body.Kiosk, 1.0/9)
		camera.Render(&image, frame.Seconds(float64(i)/9), people)
		report = analyser.Analyse(&image)
	}
	fmt.Println("present", report.Present.Value, "bodies", report.Bodies.Value, "fever known", report.Fever.Known())
	// Output: present true bodies 1 fever known false
}
