package xethru

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/emulation"
	"example.org/edge-agent/drivers/uwb/xethru/protocol"
	"example.org/edge-agent/frame"
)

const (
	bootTime   = 500 * time.Millisecond
	maxBins    = 188
	timerError = 17.049 / 17 // A module set to 17 frames a second makes 17.049.
	// outputBytes is how much a module holds for a host that does not read.
	outputBytes = 16 << 10
)

// Scene fills in dst.Bins with the echoes at dst.Time. The rest of dst is set.
type Scene func(dst *frame.Radar)

// Emulator imitates a module that runs XEP, and is its serial port.
type Emulator struct {
	Fault emulation.Fault
	// UART makes the baud rate matter: a mismatch turns every byte to noise.
	UART bool
	// Timeout is how long Read waits for nothing.
	Timeout time.Duration
	// Violation is the first thing asked of the module that it must never be
	// asked: a forbidden command, a stream that is unlawful or too fast, or
	// anything at all between a reset and its restart.
	Violation error

	clock    drivers.Clock
	scene    Scene
	noise    emulation.Noise
	splitter protocol.Splitter
	output   bytes.Buffer

	parameters           map[uint32][]byte
	hostBaud, moduleBaud int
	nextBaud             int
	baudAt, readyAt      frame.Time
	resetAt              frame.Time // 0 when none is pending
	unpowered            bool

	period    time.Duration // 0 when not streaming
	nextFrame frame.Time
	counter   uint32
	echoes    frame.Radar
	values    protocol.Floats
	payload   []byte
	packet    []byte
}

// NewEmulator returns a module that is ready, and that looks at scene.
func NewEmulator(clock drivers.Clock, scene Scene) *Emulator {
	e := &Emulator{Timeout: 100 * time.Millisecond, clock: clock, scene: scene, hostBaud: StartBaud, moduleBaud: StartBaud}
	e.initialise()
	return e
}

// Open runs the real driver on the emulator.
func (e *Emulator) Open(options Options) (*Radar, error) {
	e.hostBaud = options.Baud
	return New(e, e.clock, options)
}

// Integration returns how many pulses each sample sums, relative to the maker's
// usual 16 iterations of 300. A scene should divide its noise power by it.
func (e *Emulator) Integration() float64 {
	return get(e, protocol.PulsesPerStep) * get(e, protocol.Iterations) / (16 * 300)
}

// Streaming reports whether the transmitter is running.
func (e *Emulator) Streaming() bool { return e.period > 0 }

// Restart reboots the module, which forgets its settings.
func (e *Emulator) Restart() { e.restart(e.clock.Now()) }

func (e *Emulator) restart(at frame.Time) {
	e.initialise()
	e.moduleBaud, e.nextBaud, e.resetAt, e.readyAt = StartBaud, 0, 0, at.Add(bootTime)
	e.reply(protocol.Booting)
}

func (e *Emulator) initialise() {
	e.parameters, e.period = map[uint32][]byte{}, 0
	for _, command := range []protocol.Command{
		protocol.FPS.Set(0), protocol.PulsesPerStep.Set(10), protocol.Iterations.Set(8), protocol.Downconversion.Set(0),
		protocol.DACMin.Set(0), protocol.DACMax.Set(2047), protocol.FrameAreaOffset.Set(0), protocol.FrameArea.Set(0, 9),
		protocol.CentreFrequency.Set(approvedFrequency), protocol.TransmitPower.Set(approvedPower),
		protocol.PulseDivider.Set(approvedDivider),
	} {
		e.set(command.Arguments)
	}
}

// SetBaud sets the host's end of the line.
func (e *Emulator) SetBaud(baud int) error {
	e.hostBaud = baud
	return e.advance()
}

// Write takes commands from the host.
func (e *Emulator) Write(data []byte) (int, error) {
	if err := e.advance(); err != nil {
		return 0, err
	}
	for rest := data; len(rest) > 0 && !e.mismatched(); {
		var payload []byte
		if payload, rest = e.splitter.Next(rest); payload != nil {
			e.reply(e.handle(payload))
		}
	}
	return len(data), nil
}

// Read gives the host what the module has sent, or waits for its next frame.
func (e *Emulator) Read(data []byte) (int, error) {
	err := e.advance()
	if err == nil && e.output.Len() == 0 {
		wait := e.Timeout
		if e.Streaming() {
			wait = min(wait, e.nextFrame.Sub(e.clock.Now()))
		}
		e.clock.Sleep(wait)
		err = e.advance()
	}
	n := copy(data, e.output.Next(len(data)))
	if e.mismatched() || e.Fault == emulation.Garbled {
		e.noise.Fill(data[:n])
	}
	return n, err
}

func (e *Emulator) mismatched() bool { return e.UART && e.hostBaud != e.moduleBaud }

// advance does all that has fallen due.
func (e *Emulator) advance() error {
	if e.Fault == emulation.Unplugged {
		e.unpowered = true
		e.output.Reset()
		return fmt.Errorf("%w: the line has hung up", drivers.ErrUnplugged)
	}
	if e.unpowered {
		e.unpowered = false
		e.Restart()
	}
	now := e.clock.Now()
	if e.resetAt != 0 && now >= e.resetAt {
		e.restart(e.resetAt)
	}
	if e.nextBaud != 0 && now >= e.baudAt {
		e.moduleBaud, e.nextBaud = e.nextBaud, 0
	}
	for ; e.Streaming() && e.nextFrame <= now; e.nextFrame = e.nextFrame.Add(e.period) {
		if e.counter++; e.Fault != emulation.Silent && e.output.Len() < outputBytes {
			e.sendFrame()
		}
	}
	return nil
}

func (e *Emulator) reply(message protocol.Message) {
	e.output.Write(protocol.AppendPacket(nil, message.AppendTo(nil)))
}

func (e *Emulator) sendFrame() {
	if e.Fault != emulation.Frozen || len(e.values) != 8*len(e.echoes.Bins) {
		clear(e.echoes.Bins)
		e.echoes.Time, e.values = e.nextFrame, e.values[:0]
		e.scene(&e.echoes)
		for _, bin := range e.echoes.Bins {
			e.values = e.values.Append(real(bin))
		}
		for _, bin := range e.echoes.Bins {
			e.values = e.values.Append(imag(bin))
		}
	}
	e.payload = protocol.Frame{Counter: e.counter, Values: e.values}.AppendTo(e.payload[:0])
	e.packet = protocol.AppendNoEscape(e.packet[:0], e.payload)
	if !e.noise.Strikes(e.Fault) {
		e.output.Write(e.packet)
	}
}

func (e *Emulator) handle(payload []byte) protocol.Message {
	for _, forbidden := range []string{"\x02", "\x90\x50", "\x90\x73"} {
		if bytes.HasPrefix(payload, []byte(forbidden)) {
			e.violate("the forbidden command % X", payload)
		}
	}
	if e.resetAt != 0 {
		e.violate("% X just before its restart, when its port must be closed", payload)
	}
	command, err := protocol.ParseCommand(payload)
	switch ready := e.clock.Now() >= e.readyAt; {
	case command.Op == protocol.Ping && ready:
		return protocol.Ready
	case command.Op == protocol.Ping:
		return protocol.NotReady
	case err != nil || !ready:
		return protocol.NotRecognised
	}
	switch command.Op {
	case protocol.Reset:
		e.resetAt = e.clock.Now().Add(resetDelay)
	case protocol.Initialise:
		e.initialise()
	case protocol.SetBaud:
		e.nextBaud, e.baudAt = int(binary.LittleEndian.Uint32(command.Arguments)), e.clock.Now().Add(baudDelay)
	case protocol.SetParameter:
		e.set(command.Arguments)
	case protocol.GetParameter:
		if id := binary.LittleEndian.Uint32(command.Arguments); id == uint32(protocol.FrameArea) || id == uint32(protocol.FPS) {
			return protocol.Reply{Type: protocol.FloatItems, ID: id, Items: e.parameters[id]}
		}
		return protocol.Failed
	default:
		return protocol.NotRecognised
	}
	return protocol.Ack{}
}

func (e *Emulator) set(arguments []byte) {
	id, value := binary.LittleEndian.Uint32(arguments), slices.Clone(arguments[4:])
	e.parameters[id] = value
	switch id {
	case uint32(protocol.FrameArea):
		e.parameters[id] = e.roundArea(value)
	case uint32(protocol.FPS):
		e.period = 0
		if fps := math.Trunc(get(e, protocol.FPS)); fps > 0 {
			e.period = max(time.Duration(float64(time.Second)/fps/timerError), time.Millisecond)
			e.nextFrame = e.clock.Now().Add(e.period)
		}
	}
	if e.Streaming() {
		e.checkStream()
	}
}

// roundArea widens the area to whole bins, counted from the offset in force.
func (e *Emulator) roundArea(area protocol.Floats) protocol.Floats {
	offset := get(e, protocol.FrameAreaOffset)
	bin := func(i int, round func(float64) float64) int {
		return min(max(int(round((float64(area.At(i))-offset)/float64(BinSize))), -12), maxBins-1)
	}
	first, last := bin(0, math.Floor), bin(1, math.Ceil)
	e.echoes = frame.Radar{
		Bins: make([]complex64, max(last-first, 0)+1), Baseband: true, BinSize: BinSize, Carrier: Carrier,
		FirstBin: frame.Metres(first)*BinSize + frame.Metres(offset),
	}
	return protocol.Floats(nil).Append(float32(e.echoes.FirstBin)).Append(float32(e.echoes.Range(float64(last - first))))
}

func (e *Emulator) checkStream() {
	sweep := get(e, protocol.Iterations) * get(e, protocol.PulsesPerStep) * (get(e, protocol.DACMax) - get(e, protocol.DACMin) + 1)
	switch fastest := 0.95 * pulseRate / sweep; {
	case get(e, protocol.CentreFrequency) != approvedFrequency || get(e, protocol.TransmitPower) != approvedPower ||
		get(e, protocol.PulseDivider) != approvedDivider:
		e.violate("a stream outside the module's approval")
	case 1/e.period.Seconds() > fastest:
		e.violate("more than the %.1f frames a second that its sweep allows", fastest)
	case get(e, protocol.Downconversion) != 1:
		e.violate("an RF stream, which it cannot imitate")
	}
}

func (e *Emulator) violate(format string, args ...any) {
	if e.Violation == nil {
		e.Violation = fmt.Errorf("the module was asked for "+format, args...)
	}
}

func get[T protocol.Number](e *Emulator, parameter protocol.Parameter[T]) float64 {
	var value T
	_, _ = binary.Decode(e.parameters[uint32(parameter)], binary.LittleEndian, &value) // Its size was checked.
	return float64(value)
}
