package face

import (
	"bytes"
	"testing"
)

func TestAFaceWithEnoughContrastIsEmbeddedAsItIs(t *testing.T) {
	for contrast, kept := range map[float64]bool{0.2: true, 0.064: true, 0.05: false, 0: false} {
		cut := []byte{10, 8, 5, 60, 40, 30, 250, 240, 230}
		stretched := bytes.Clone(cut)
		light{contrast: contrast, colour: [3]float64{60, 40, 30}}.stretchContrast(stretched)
		if bytes.Equal(stretched, cut) != kept {
			t.Errorf("at a contrast of %v: %v", contrast, stretched)
		}
	}
}
