package weights_test

import (
	"encoding/json"
	"image/png"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception/face/nn"
	"example.org/edge-agent/perception/face/weights"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func planFile(data []byte) (*nn.Program, nn.Arena) {
	program := must(must(nn.Parse(data)).Plan())
	return program, nn.NewArena(make([]byte, program.Memory()))
}

func planStandard(tb testing.TB, file string) (*nn.Program, nn.Arena) {
	return planFile(must(os.ReadFile(filepath.Join(testenv.Weights(tb, file), file))))
}

func readChip(path string) (rgb []byte) {
	file := must(os.Open(path))
	defer file.Close()
	chip := must(png.Decode(file))
	for y := range chip.Bounds().Dy() {
		for x := range chip.Bounds().Dx() {
			r, g, b, _ := chip.At(x, y).RGBA()
			rgb = append(rgb, byte(r>>8), byte(g>>8), byte(b>>8))
		}
	}
	return rgb
}

func TestEmbeddingsAgreeWithONNXRuntime(t *testing.T) {
	var reference struct {
		Images map[string]struct {
			Faces []struct {
				Chip      string
				Embedding []float64 `json:"embedding_faceapi_u8_ort"`
			}
		}
	}
	if err := json.Unmarshal(must(os.ReadFile(testenv.RefData(t, "faces", "reference.json"))), &reference); err != nil {
		t.Fatal(err)
	}
	program, arena := planStandard(t, weights.EmbedderFile)
	names := slices.Sorted(maps.Keys(reference.Images))
	if testing.Short() {
		names = names[:1]
	}
	worst, compared := 0.0, 0
	for _, name := range names {
		for _, face := range reference.Images[name].Faces {
			program.Run(arena, readChip(testenv.RefData(t, "faces", face.Chip)))
			for i, want := range face.Embedding {
				worst, compared = max(worst, math.Abs(float64(program.At(0, 0, i))-want)), compared+1
			}
		}
	}
	t.Logf("%s: the worst of %d numbers is %.1e away", nn.Instructions(), compared, worst)
	if compared == 0 || !(worst <= 1e-3) {
		t.Error("that is over 1e-3")
	}
}

// The expected numbers are ONNX Runtime's, in float32, on bench/face_graphs.py's
// graphs. Of an embedding they are every 43rd.
func TestEightBitNetworksAgreeWithONNXRuntime(t *testing.T) {
	const chipSide, every = 150, 43
	chip := readChip(testenv.RefData(t, "faces", "chips", "cc0_60cm.png"))
	for file, want := range map[string][]float64{
		weights.MBFFile:        {0.065, -0.056, 0.038, -0.086, -0.287, 0.013, 0.317, 0.066, -0.007, -0.432, 0.303, 0.547},
		weights.MFNFile:        {-0.369, 1.125, -2.076, 1.383, 0.331, -0.385, -1.747, -0.787, -0.610, 0.075, 0.811, -1.528},
		weights.AttackNearFile: {-4.443, 2.793, 1.648},
		weights.AttackWideFile: {-2.597, 0.623, 1.974},
	} {
		program, arena := planStandard(t, file)
		var rgb []byte
		for side, i := program.Side(), 0; i < side*side; i++ {
			rgb = append(rgb, chip[3*(i/side*chipSide/side*chipSide+i%side*chipSide/side):][:3]...)
		}
		program.Run(arena, rgb)
		var off, size float64
		for i, x := range want {
			if len(want) < program.Outputs()[0].Channels {
				i *= every
			}
			off, size = math.Hypot(off, float64(program.At(0, 0, i))-x), math.Hypot(size, x)
		}
		if t.Logf("%s is off by %.3f of its size", file, off/size); !(off <= 0.1*size) {
			t.Error("that is over a tenth")
		}
	}
}

// TestOnARM runs the tests above, and the engine's own, as the boards would.
func TestOnARM(t *testing.T) {
	if testenv.Race {
		return // The emulated builds have no race detector, so this would only repeat.
	}
	testenv.RefData(t)
	testenv.Weights(t)
	for _, c := range []struct{ arch, emulator, core, instructions, packages string }{
		{"arm64", "qemu-aarch64", "cortex-a76", "NEON with dot product", ". ../nn"}, // The engine's tests try every set.
		{"arm64", "qemu-aarch64", "cortex-a53", "NEON", "."},
		{"arm", "qemu-arm", "cortex-a7", "Go", "."},
	} {
		args := []string{"test", "-trimpath", "-v", "-short", "-vet=off", "-run", "Agree|Overflow", "-exec", testenv.Program(t, c.emulator)}
		cmd := exec.CommandContext(t.Context(), "go", append(args, strings.Fields(c.packages)...)...)
		cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+c.arch, "GOARM=7", "QEMU_CPU="+c.core, "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), c.instructions+": the worst") {
			t.Errorf("%s: %v\n%s", c.core, err, out)
		}
	}
}

func BenchmarkNetwork(b *testing.B) {
	for _, file := range []string{
		weights.DetectorFile, weights.LandmarksFile, weights.MBFFile, weights.AttackNearFile, weights.AttackWideFile,
		weights.ExpressionFile, weights.MFNFile, weights.EmbedderFile,
	} {
		b.Run(strings.TrimSuffix(file, ".net"), func(b *testing.B) {
			program, arena := planStandard(b, file)
			rgb := make([]byte, 3*program.Side()*program.Side())
			_, _ = rand.NewChaCha8([32]byte{}).Read(rgb)
			b.Log("instructions:", nn.Instructions())
			testenv.Median(b, func() { program.Run(arena, rgb) })
			b.ReportMetric(float64(program.Memory())/(1<<20), "arena-MiB")
		})
	}
}
