package mlx90640

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/emulation"
	"example.org/edge-agent/drivers/internal/reg16"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/testenv"
)

// vector is a subpage and its temperatures; 0 marks the other subpage's pixels.
type vector struct {
	Name       string
	EEPROM     *EEPROM
	Frame      Subpage
	Emissivity float64
	Vdd, Ta    float64
	To         [Pixels]float64
}

type vectorFile struct {
	EEPROM     *EEPROM
	Cases      []vector
	Frames     []Subpage
	AfterFirst [Pixels]float64 `json:"to_after_frame0"`
	Merged     [Pixels]float64 `json:"to_after_frame1"`
}

func load(t testing.TB, name string) (file vectorFile) {
	text, err := os.ReadFile(testenv.RefData(t, "devices", "mlx90640", name+".json"))
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func decode(t testing.TB, e *EEPROM) *Calibration {
	c, err := e.Decode()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func compare(t *testing.T, name string, got []frame.Celsius, want *[Pixels]float64) {
	t.Helper()
	worst := 0.0
	for p := range want {
		worst = max(worst, math.Abs(float64(got[p])-want[p]))
	}
	if t.Logf("%s: within %.4f C", name, worst); !(worst <= 0.01) {
		t.Fail()
	}
}

func TestReferenceVectors(t *testing.T) {
	example, other := load(t, "melexis_example"), load(t, "signaloid_real")
	vectors := load(t, "derived_branches").Cases
	vectors = append(vectors, vector{"example", example.EEPROM, example.Frames[0], 1, 3.3044, 33.882, example.AfterFirst})
	for _, v := range other.Cases {
		v.Name, v.EEPROM = "second sensor", other.EEPROM
		vectors = append(vectors, v)
	}
	for _, v := range vectors {
		var picture [Pixels]frame.Celsius
		c := decode(t, v.EEPROM)
		c.Convert(&picture, &v.Frame, v.Emissivity)
		compare(t, v.Name, picture[:], &v.To)
		if k := c.conditions(&v.Frame, 1); math.Abs(25+float64(k.dT)-v.Ta) > 0.001 || math.Abs(3.3+float64(k.dV)-v.Vdd) > 0.0001 {
			t.Errorf("%s: conditions %+v", v.Name, k)
		}
		if !v.Frame.valid() {
			t.Errorf("%s: taken as invalid", v.Name)
		}
	}
}

func TestRealSubpagesThroughTheBus(t *testing.T) {
	example := load(t, "melexis_example")
	b := newBench(t)
	b.EEPROM = *example.EEPROM
	b.Edit = func(s *Subpage) { copy(s[:memoryWords], example.Frames[s.number()][:]) }
	b.open(Options{}).read()
	compare(t, "merged", b.image.Pixels, &example.Merged)
}

func slope(p int) frame.Celsius { return 20 + frame.Celsius(p/Width+p%Width)/4 }

func slopeScene(_ frame.Time, pixels []frame.Celsius) {
	for p := range pixels {
		pixels[p] = slope(p)
	}
}

type bench struct {
	*testing.T
	*Emulator
	array *Array
	image frame.Thermal
}

func newBench(t *testing.T) *bench {
	b := &bench{T: t, Emulator: NewEmulator(new(drivers.VirtualClock), slopeScene)}
	t.Cleanup(func() {
		if b.Violation != nil {
			t.Error(b.Violation)
		}
	})
	return b
}

func (b *bench) open(options Options) *bench {
	b.Helper()
	var err error
	if b.array, err = b.Open(options); err != nil {
		b.Fatal(err)
	}
	return b
}

// read returns the time between the last picture and the next.
func (b *bench) read() time.Duration {
	b.Helper()
	last := b.image.Time
	if err := b.array.Read(&b.image); err != nil {
		b.Fatal(err)
	}
	return b.image.Time.Sub(last)
}

func (b *bench) readSlopes(count int, tolerance float64) {
	b.Helper()
	for range count {
		b.read()
		for p, got := range b.image.Pixels {
			if !(math.Abs(float64(got-slope(p))) <= tolerance) {
				b.Fatalf("pixel %d is %v, want %v", p, got, slope(p))
			}
		}
	}
}

const oneCount = 0.2 // C, at the most

func TestRateSuitsTheBus(t *testing.T) {
	for busClock, want := range map[frame.Hertz]time.Duration{100e3: time.Second, 400e3: time.Second / 4, 1e6: time.Second / 4} {
		b := newBench(t)
		b.BusClock, b.Emissivity = busClock, 0.9
		b.open(Options{Emissivity: 0.9}).readSlopes(3, oneCount)
		if gap := b.read(); (gap-want).Abs() > want/8 || b.array.Lost() != 0 {
			t.Errorf("at %v Hz: a picture after %v, lost %d", busClock, gap, b.array.Lost())
		}
	}
	for fps, want := range map[frame.Hertz]string{8: "raise the I2C clock", 3: "cannot make", 64: "cannot make"} {
		if _, err := newBench(t).Open(Options{FPS: fps}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v fps: got %v", fps, err)
		}
	}
}

func TestEmulatorNoticesAnEEPROMWrite(t *testing.T) {
	e := NewEmulator(new(drivers.VirtualClock), slopeScene)
	if err := reg16.New(e, DefaultAddress, 1).Write(eepromStart+12, 0); err != nil || e.Violation == nil {
		t.Errorf("got %v, %v", err, e.Violation)
	}
}

func TestBadEEPROMsAreRefused(t *testing.T) {
	fill := func(from int, value uint16) func(*EEPROM) {
		return func(e *EEPROM) {
			for i := from; i < len(e); i++ {
				e[i] = value
			}
		}
	}
	for name, spoil := range map[string]func(*EEPROM){
		"zeros": fill(0, 0), "ones": fill(0, 0xFFFF), "ones after 20 words": fill(20, 0xFFFF),
		"pixels cut off": fill(500, 0xFFFF), "five dead pixels": fill(memoryWords-5, 0),
		"no sensitivity": func(e *EEPROM) { e[33] = 0 },
	} {
		b := newBench(t)
		spoil(&b.EEPROM)
		if _, err := b.Open(Options{}); !errors.Is(err, drivers.ErrWrongDevice) || b.ram[wordControl] != controlAtPowerUp {
			t.Errorf("%s: got %v, control %#x", name, err, b.ram[wordControl])
		}
	}
}

func TestBadPixelsAreRepairedInBothPatterns(t *testing.T) {
	for _, interleaved := range []uint16{0, 1 << 11} {
		// Inside, on edges, in corners, and touching.
		for _, bad := range [][]int{{100, 5, 0, 767}, {33, 62, 64, 95}, {200, 233, 300, 302}} {
			b := newBench(t)
			b.EEPROM[10] = interleaved
			b.EEPROM[64+bad[0]] = 0
			for _, p := range bad[1:] {
				b.EEPROM[64+p] |= 1
			}
			b.Edit = func(s *Subpage) {
				for _, p := range bad {
					s[p] = 5000
				}
			}
			if b.open(Options{}).readSlopes(1, 0.5+oneCount); b.array.subpage.chess() != (interleaved == 0) {
				t.Error("it runs in the pattern that it was not calibrated in")
			}
		}
	}
	if got := alongRow(10, 20, 31, 32); got != 30 {
		t.Errorf("the flatter side gives %v", got)
	}
	if got := median(9, unknown, 1, 2, 100); got != 5.5 {
		t.Errorf("median %v", got)
	}
}

func TestSpoiltSubpagesNeverMakeAPicture(t *testing.T) {
	for name, spoil := range map[string]func(*bench, *Subpage){
		"invalid pixel":     func(_ *bench, s *Subpage) { s[s.number()*Width] = invalid },
		"invalid auxiliary": func(_ *bench, s *Subpage) { s[Pixels+63] = invalid },
		"no gain":           func(_ *bench, s *Subpage) { s[wordGain] = 0 },
		"torn":              func(b *bench, _ *Subpage) { b.BusClock = 100e3 },
	} {
		b := newBench(t).open(Options{})
		b.readSlopes(1, oneCount)
		healthy, measured := b.ram, 0
		b.Edit = func(s *Subpage) {
			copy(s[:memoryWords], healthy[:])
			b.BusClock = 400e3
			if measured++; measured == 1 {
				s[100], s[101] = 5000, 5000
				spoil(b, s)
			}
		}
		if b.readSlopes(3, oneCount); b.array.Lost() == 0 {
			t.Errorf("%s: nothing was counted", name)
		}
	}
}

func TestMissedSubpageIsNotPairedWithItself(t *testing.T) {
	b := newBench(t).open(Options{})
	b.readSlopes(1, oneCount)
	measured := 0
	b.Edit = func(s *Subpage) {
		if measured++; measured == 2 {
			s[wordNumber] ^= 1
			b.status[0] ^= 1
		}
	}
	if gap := b.read(); gap < 350*time.Millisecond || b.array.Lost() != 1 {
		t.Errorf("a picture after %v, lost %d", gap, b.array.Lost())
	}
}

func TestImpossibleReadingIsUnknown(t *testing.T) {
	b := newBench(t)
	b.Edit = func(s *Subpage) { s[40] = 0x8000 }
	if b.open(Options{}).read(); !isUnknown(b.image.Pixels[40]) || isUnknown(b.image.Pixels[41]) {
		t.Errorf("got %v", b.image.Pixels[40:42])
	}
}

func TestRestartedChipIsConfiguredAgain(t *testing.T) {
	b := newBench(t).open(Options{})
	b.readSlopes(1, oneCount)
	b.Restart()
	if b.readSlopes(2, oneCount); b.read() > 300*time.Millisecond {
		t.Error("it stayed at its default rate")
	}
}

func TestWarmUpIsMarkedAndBeginsAgainAfterARestart(t *testing.T) {
	b := newBench(t).open(Options{FPS: 0.5})
	for _, stage := range []string{"power-up", "a restart"} {
		began := b.clock.Now()
		for b.read(); b.image.Settling; {
			b.read()
		}
		if took := b.image.Time.Sub(began); took < 4*time.Minute || took > 4*time.Minute+5*time.Second {
			t.Errorf("it settled %v after %s", took, stage)
		}
		b.Restart()
	}
}

func TestLastingCheckerboardIsAFault(t *testing.T) {
	b := newBench(t).open(Options{})
	b.scene = func(_ frame.Time, pixels []frame.Celsius) {
		for p := range pixels {
			pixels[p] = frame.Celsius(20 + 3*b.ram.number())
		}
	}
	for range checkerPictures - 1 {
		b.read()
	}
	if err := b.array.Read(&b.image); !strings.Contains(fmt.Sprint(err), "checkered") {
		t.Errorf("got %v", err)
	}
}

func TestFaultsAreReportedAndSurvived(t *testing.T) {
	for fault, want := range map[emulation.Fault]error{
		emulation.Unplugged: drivers.ErrUnplugged, emulation.Silent: drivers.ErrSilent, emulation.Garbled: drivers.ErrGarbled,
	} {
		b := newBench(t).open(Options{})
		b.readSlopes(1, oneCount)
		b.Fault = fault
		if err := b.array.Read(&b.image); !errors.Is(err, want) {
			t.Errorf("fault %d: got %v", fault, err)
		}
		if _, err := b.Open(Options{}); fault != emulation.Silent && !errors.Is(err, want) {
			t.Errorf("fault %d: opening gave %v", fault, err)
		}
		b.Fault = emulation.Healthy
		b.open(Options{}).readSlopes(2, oneCount)
	}
}

func TestReadAllocatesNothing(t *testing.T) {
	b := newBench(t)
	b.EEPROM[100] = 0
	b.open(Options{}).read()
	if n := testing.AllocsPerRun(5, func() { _ = b.array.Read(&b.image) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzEEPROMAndSubpage(f *testing.F) {
	f.Add([]byte{0x42, 0x10}, []byte{1, 2, 3, 4})
	part := NewEmulator(new(drivers.VirtualClock), slopeScene)
	f.Fuzz(func(_ *testing.T, stored, measured []byte) {
		e, s := part.EEPROM, part.ram
		reg16.Decode(e[10:][:min(len(stored)/2, 800)], stored)
		reg16.Decode(s[Pixels:][:min(len(measured)/2, 66)], measured)
		if c, err := e.Decode(); err == nil {
			var picture [Pixels]frame.Celsius
			c.Convert(&picture, &s, 1)
			c.repair(&picture)
		}
	})
}

// BenchmarkSubpage takes the maker's example if it is there, and else the emulator's.
func BenchmarkSubpage(b *testing.B) {
	part := NewEmulator(new(drivers.VirtualClock), slopeScene)
	example := vectorFile{EEPROM: &part.EEPROM}
	for number := range uint16(2) {
		part.ram[wordNumber] = number
		part.measure()
		example.Frames = append(example.Frames, part.ram)
	}
	if os.Getenv("EDGE_AGENT_REFDATA") != "" {
		example = load(b, "melexis_example")
	}
	c := decode(b, example.EEPROM)
	var picture [Pixels]frame.Celsius
	for i := 0; b.Loop(); i++ {
		c.Convert(&picture, &example.Frames[i%2], 1)
	}
}

func ExampleEmulator() {
	emulator := NewEmulator(new(drivers.VirtualClock), func(_ frame.Time, pixels []frame.Celsius) { pixels[0] = 34 })
	array, err := emulator.Open(Options{})
	if err != nil {
		panic(err)
	}
	var image frame.Thermal
	err = array.Read(&image)
	fmt.Printf("%d x %d, %.0f C, %v\n", image.Width, image.Height, image.Pixels[0], err)
	// Output: 32 x 24, 34 C, <nil>
}
