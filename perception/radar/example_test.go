package radar_test

import (
	"fmt"
	"math/rand/v2"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/radar"
)

func Example() {
	sensor, analyser := render.NewRadar(render.RadarOptions{}), radar.New(radar.Options{Zone: radar.Zone{Far: 1.2}})
	people := []body.Person{body.Adult(rand.New(rand.NewPCG(1, 1)), body.Kiosk)}

	var echoes frame.Radar
	var report perception.Radar
	for i := range 5 * 17 {
		sensor.Render(&echoes, frame.Seconds(float64(i)/17), people)
		report = analyser.Analyse(&echoes)
	}
	fmt.Printf("present %v, %v at %.1f m\n", report.Present.Value, report.Motion.Value, report.Range.Value)
	// Output: present true, standing at 0.7 m
}
