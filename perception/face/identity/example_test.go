package identity_test

import (
	"fmt"
	"time"

	"example.org/edge-agent/perception/face/identity"
)

func Example() {
	calibration := identity.DefaultCalibration()
	portrait := identity.Template{1, 0, 0}
	var looks identity.Looks
	looks.Add(identity.Template{0.6, 0.8, 0}, 0.9)
	looks.Add(identity.Template{0.6, 0.64, 0.48}, 0.6)

	comparison := looks.Compare(portrait)
	match := calibration.Match(comparison, 4*365*24*time.Hour)
	fmt.Printf("distance %.2f, matches: %v\n", comparison.Distance, match.Value >= calibration.MatchThreshold())
	// Output: distance 0.88, matches: true
}
