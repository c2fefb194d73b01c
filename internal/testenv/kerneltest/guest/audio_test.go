//go:build guest

package guest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/audio/alsa"
	"example.org/edge-agent/drivers/devnode"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/sensors"
)

// hardware is a kind of microphone. The loopback card captures only in the
// format that is being played into it, so a player makes it imitate one.
type hardware struct {
	name                        string
	format, bytes, shift        int
	significant, channels, rate int
}

var (
	usb = hardware{"S16_LE", 2, 2, 16, 16, 1, 16000}
	i2s = hardware{"S32_LE", 10, 4, 0, 24, 2, 48000}
)

// player shares no code with the driver: it lays out hw_params by offset.
type player struct {
	hardware
	file *os.File
}

func newPlayer(t *testing.T, h hardware) player {
	file, err := os.OpenFile("/dev/snd/pcmC1D0p", os.O_WRONLY, 0)
	check(t, err)
	t.Cleanup(func() { file.Close() })
	params := make([]byte, 600+strconv.IntSize/8)
	put := func(at int, value uint32) { binary.LittleEndian.PutUint32(params[at:], value) }
	put(4, 1<<3)
	put(36+h.format/32*4, 1<<(h.format%32))
	put(68, 1)
	put(512, math.MaxUint32)
	for i := range 12 {
		put(264+12*i, math.MaxUint32)
	}
	for i, value := range map[int]int{2: h.channels, 3: h.rate, 5: 1024, 7: 64} {
		put(260+12*i, uint32(value))
		put(264+12*i, uint32(value))
	}
	check(t, ioctl(file, 0xC0004111|uintptr(len(params))<<16, unsafe.Pointer(&params[0])))
	check(t, ioctl(file, 0x4140, nil))
	return player{h, file}
}

func ioctl(file *os.File, request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, file.Fd(), request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}

// play sends samples on the last channel, and a constant on any other.
func (p player) play(t *testing.T, samples []float32) {
	var raw []byte
	for _, sample := range append(samples, make([]float32, 4096)...) {
		for channel := range p.channels {
			word := int32(0.25 * (1 << 31))
			if channel == p.channels-1 {
				word = int32(float64(sample) * (1 << 31))
			}
			raw = append(raw, binary.LittleEndian.AppendUint32(nil, uint32(word>>p.shift))[:p.bytes]...)
		}
	}
	_, err := p.file.Write(raw)
	check(t, err)
}

func loadCards(t *testing.T) { load(t, "snd-aloop", "enable=1,1 id=Decoy,Booth pcm_substreams=1,1") }

type listener struct {
	*testing.T
	*alsa.Microphone
	block frame.Audio
}

func listen(t *testing.T, options alsa.Options) *listener {
	path, err := alsa.Find("booth", 1)
	check(t, err)
	node, err := devnode.Open(path)
	check(t, err)
	t.Cleanup(func() { node.Close() })
	microphone, err := alsa.New(node, drivers.NewRealClock(), options)
	check(t, err)
	l := &listener{T: t, Microphone: microphone}
	l.hear(1) // This starts the capture.
	return l
}

func (l *listener) hear(blocks int) (samples []float32) {
	for range blocks {
		check(l.T, l.Read(&l.block))
		samples = append(samples, l.block.Samples...)
	}
	return samples
}

// expectExactly plays 0.2 s of random samples, and demands the same bits back.
func (l *listener) expectExactly(p player) {
	random, want := rand.New(rand.NewPCG(1, 2)), make([]float32, p.rate/5)
	for i := range want {
		want[i] = float32(int32(random.Uint32())>>(32-p.significant)) / float32(int32(1)<<(p.significant-1))
	}
	want[0], want[1] = -1, 1-1/float32(int32(1)<<(p.significant-1))
	p.play(l.T, slices.Clone(want))
	got := l.hear(15)
	if start := slices.Index(got, -1); start < 0 || !slices.Equal(got[start:][:len(want)], want) {
		l.Fatalf("%s: the samples differ from those played", l.Microphone)
	}
}

func TestAudioIsBitExactInEveryFormat(t *testing.T) {
	loadCards(t)
	for _, h := range []hardware{usb, i2s, {"S24_3LE", 32, 3, 8, 24, 2, 44100}, {"S24_LE", 6, 4, 8, 24, 1, 8000}} {
		t.Run(h.name, func(t *testing.T) {
			p := newPlayer(t, h)
			l := listen(t, alsa.Options{Channel: h.channels, KeepDC: true})
			if l.expectExactly(p); l.block.Rate != frame.Hertz(h.rate) || !strings.Contains(l.String(), h.name) || l.Lost() != 0 {
				t.Errorf("got %s at %v, lost %d", l.Microphone, l.block.Rate, l.Lost())
			}
		})
	}
}

func TestAudioOverrunLeavesACountedGap(t *testing.T) {
	loadCards(t)
	p := newPlayer(t, usb)
	l := listen(t, alsa.Options{KeepDC: true})
	before := l.block.Time
	time.Sleep(time.Second)
	l.hear(1)
	if gap := l.block.Time.Sub(before); l.Overruns() != 1 || gap < time.Second || l.Lost() < 49 || l.Lost() > 55 {
		t.Errorf("%d overruns, a gap of %v, %d blocks lost", l.Overruns(), gap, l.Lost())
	}
	l.expectExactly(p)
	before = l.block.Time
	if n := testing.AllocsPerRun(49, func() { _ = l.Read(&l.block) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
	if took := l.block.Time.Sub(before); (took - time.Second).Abs() >= 20*time.Millisecond { // one block
		t.Errorf("50 blocks took %v", took)
	}
}

func TestAudioLosesItsOffsetAndKeepsItsTone(t *testing.T) {
	loadCards(t)
	p := newPlayer(t, i2s)
	l := listen(t, alsa.Options{})
	tone := make([]float32, p.rate/2)
	for i := range tone {
		tone[i] = float32(0.3 + 0.2*math.Sin(2*math.Pi*200*float64(i)/float64(p.rate)))
	}
	p.play(t, tone)
	l.hear(15)
	// Mixed with the other channel, the tone has half its amplitude.
	if got := l.hear(1); math.Abs(float64(slices.Max(got))-0.1) > 0.001 || math.Abs(float64(slices.Min(got))+0.1) > 0.001 {
		t.Errorf("it swings from %v to %v", slices.Min(got), slices.Max(got))
	}
}

func TestAudioMistakesAreExplained(t *testing.T) {
	if _, err := alsa.Find("", 0); !errors.Is(err, drivers.ErrUnplugged) {
		t.Errorf("with no card: %v", err)
	}
	loadCards(t)
	for _, name := range []string{"", "Loopback", "USB"} {
		if _, err := alsa.Find(name, 1); !strings.Contains(fmt.Sprint(err), `"Booth"`) {
			t.Errorf("%q: %v", name, err)
		}
	}
	newPlayer(t, usb)
	rig, stop := supervise(t, sensors.Config{Audio: &sensors.AudioConfig{Driver: sensors.ALSA, Card: "Booth", Device: 1, Channel: 2}})
	awaitHealth(t, rig, frame.AudioSensor, frame.Failed, sensors.Unsuitable)
	stop()
	listen(t, alsa.Options{})
	rig, _ = supervise(t, sensors.Config{Audio: &sensors.AudioConfig{Driver: sensors.ALSA, Card: "Booth", Device: 1}})
	awaitHealth(t, rig, frame.AudioSensor, frame.Failed, sensors.Busy)
}

func TestMicrophoneIsUnpluggedAndReturns(t *testing.T) {
	loadCards(t)
	rig, _ := supervise(t, sensors.Config{Audio: &sensors.AudioConfig{Driver: sensors.ALSA, Card: "Booth", Device: 1}})
	awaitHealth(t, rig, frame.AudioSensor, frame.Working, "")
	// This returns only once the driver has let go of the device.
	check(t, os.WriteFile("/sys/bus/platform/drivers/snd_aloop/unbind", []byte("snd_aloop.1"), 0))
	awaitHealth(t, rig, frame.AudioSensor, frame.Failed, sensors.Missing)
	check(t, os.WriteFile("/sys/bus/platform/drivers/snd_aloop/bind", []byte("snd_aloop.1"), 0))
	awaitHealth(t, rig, frame.AudioSensor, frame.Working, sensors.Missing)
}
