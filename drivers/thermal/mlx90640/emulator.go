package mlx90640

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/emulation"
	"example.org/edge-agent/drivers/internal/reg16"
	"example.org/edge-agent/frame"
)

const controlAtPowerUp = 0x1901

// Emulator imitates an MLX90640, and is its I2C bus. Transfers take as long as
// BusClock says, and a subpage that ends during one tears it.
type Emulator struct {
	Fault      emulation.Fault
	BusClock   frame.Hertz // 400 kHz by default
	Emissivity float64     // of the scene; 1 by default
	// EEPROM is that of an imaginary part. Change it before the first transfer.
	EEPROM EEPROM
	// Edit, if set, may alter each subpage's RAM once it has been measured.
	Edit func(*Subpage)
	// Violation is the first write to anywhere but status and control.
	Violation error

	clock       drivers.Clock
	scene       emulation.ThermalScene
	noise       emulation.Noise
	calibration *Calibration

	ram       Subpage
	status    [1]uint16
	due       frame.Time // the end of the running subpage
	view      [Pixels]frame.Celsius
	unpowered bool
}

// NewEmulator returns an array that has just been powered, and that looks at scene.
func NewEmulator(clock drivers.Clock, scene emulation.ThermalScene) *Emulator {
	e := &Emulator{BusClock: 400e3, Emissivity: 1, clock: clock, scene: scene}
	// Round figures, of the size that the datasheet's example has.
	for word, value := range map[int]uint16{
		16: 0x4210, 17: 0xFFC0, 32: 0x8895, 33: 0x3000, 48: 5600, 49: 12200, 50: 0x2154, 51: 0x9C80, 52: 0x6666, 53: 0x0188,
		54: 0x3838, 55: 0x3838, 56: 0x2452, 57: 100, 58: 0x03C0, 59: 0x0620, 60: 0xF000, 61: 0x9898, 62: 0x9898, 63: 0x2AFB,
	} {
		e.EEPROM[word] = value
	}
	for p := range Pixels {
		e.EEPROM[64+p] = (uint16(e.noise.Byte())<<8 | uint16(e.noise.Byte()) | 2) &^ 1
	}
	e.Restart()
	return e
}

// Open runs the real driver on the emulator.
func (e *Emulator) Open(options Options) (*Array, error) { return New(e, e.clock, options) }

// Restart makes the chip forget its settings, as a dip in its supply does.
func (e *Emulator) Restart() {
	e.ram = Subpage{wordVbe: 19900, wordGain: 5600, wordPTAT: 1680, wordSupply: 0xD000, wordControl: controlAtPowerUp, wordNumber: 1}
	e.status[0], e.due = 0, e.clock.Now()
	e.startSubpage()
}

func (e *Emulator) startSubpage() {
	e.due = e.due.Add(subpagePeriod(int(e.ram[wordControl] >> controlRateShift & 7)))
}

// Tx is one I2C transfer.
func (e *Emulator) Tx(address uint16, w, r []byte) error {
	if e.unpowered && e.Fault != emulation.Unplugged {
		e.Restart()
	}
	if e.unpowered = e.Fault == emulation.Unplugged; e.unpowered || address != DefaultAddress {
		e.record(address == 0, "a general call")
		return emulation.ErrNoAnswer
	}
	if len(w) < 2 || len(w)%2+len(r)%2 != 0 {
		return errors.New("mlx90640 emulator: a transfer of part of a word")
	}
	register, half := binary.BigEndian.Uint16(w), len(r)/4*2
	// Each half of a read sees the memory as it is by then.
	for i, part := range [2][]byte{r[:half], r[half:]} {
		e.advance()
		memory := e.memory(register + uint16(i*half/2))
		if len(memory) < len(part)/2 {
			return errors.New("mlx90640 emulator: no such register")
		}
		reg16.Encode(part, memory[:len(part)/2])
		emulation.I2CTransfer(e.clock, e.BusClock, w[:len(w)*i], part)
	}
	if e.Fault == emulation.Garbled {
		e.noise.Fill(r)
	}
	if len(w) > 2 {
		e.write(register, binary.BigEndian.Uint16(w[2:]))
		e.record(len(w) > 4, "a run of words")
	}
	return nil
}

func (e *Emulator) memory(from uint16) []uint16 {
	switch {
	case from >= ramStart && from < ramStart+memoryWords:
		return e.ram[from-ramStart : memoryWords]
	case from >= eepromStart && from < eepromStart+memoryWords:
		return e.EEPROM[from-eepromStart:]
	case from == regStatus:
		return e.status[:]
	case from == regControl:
		return e.ram[wordControl:wordNumber]
	}
	return nil
}

func (e *Emulator) write(register, value uint16) {
	switch register {
	case regStatus:
		e.status[0] = e.status[0]&7 | value&0x18 // The start bit does not read back.
	case regControl:
		e.ram[wordControl] = value
	default:
		e.record(true, "a register that is not for writing")
	}
}

func (e *Emulator) record(violated bool, what string) {
	if violated && e.Violation == nil {
		e.Violation = fmt.Errorf("the driver wrote %s", what)
	}
}

func (e *Emulator) advance() {
	for ; e.due <= e.clock.Now(); e.startSubpage() {
		if e.Fault == emulation.Silent {
			continue
		}
		e.ram[wordNumber] ^= 1
		e.status[0] = e.status[0]&^7 | e.ram[wordNumber] | statusNewData
		if e.Fault != emulation.Frozen {
			e.measure()
		}
	}
}

// measure runs Convert backwards.
func (e *Emulator) measure() {
	if e.calibration == nil {
		if e.calibration, _ = e.EEPROM.Decode(); e.calibration == nil {
			return
		}
	}
	e.scene(e.due, e.view[:])
	c, s := e.calibration, &e.ram
	k := c.conditions(s, e.Emissivity)
	for i := range Pixels / 2 {
		p := pixelOf(s.chess(), s.number(), i)
		radiance := (float32(fourthPower(float64(e.view[p])+zeroCelsius)) - k.background) * c.sensitivity(float32(e.view[p]))
		reading := (radiance/(k.scale*c.pixels[p].perAlpha) + k.dark(&c.pixels[p])) / k.gain
		s[p] = uint16(int16(math.Round(float64(max(math.MinInt16, min(reading, invalid-1))))))
	}
	if s[wordCP] = 0; e.noise.Strikes(e.Fault) {
		s[wordCP] = invalid
	}
	if e.Edit != nil {
		e.Edit(s)
	}
}
