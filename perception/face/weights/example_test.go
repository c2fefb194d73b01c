package weights_test

import (
	"fmt"

	"example.org/edge-agent/perception/face/weights"
)

func ExampleSources() {
	for _, source := range weights.Sources() {
		fmt.Println(source.File)
	}
	// Output:
	// mediapipe-face_detection-0.4.1657300184.tgz
	// mediapipe-face_mesh-0.4.1657299874.tgz
	// vladmandic-face-api-1.7.15.tgz
	// human_face_feat_mbf_s8_v1.espdl
	// human_face_feat_mfn_s8_v1.espdl
	// 2.7_80x80_MiniFASNetV2.pth
	// 4_0_0_80x80_MiniFASNetV1SE.pth
}
