package alsa

import (
	"errors"
	"fmt"
	"math"
	"syscall"
	"unsafe"

	"example.org/edge-agent/drivers"
)

// format is a way of storing a signed little-endian sample.
type format struct {
	name        string
	code        int
	bytes, bits int // the value is in the low bits
}

// formats holds those that can be read, widest first.
var formats = []format{{"S32_LE", 10, 4, 32}, {"S24_3LE", 32, 3, 24}, {"S24_LE", 6, 4, 24}, {"S16_LE", 2, 2, 16}}

// layout is what the hardware has agreed to send.
type layout struct {
	format
	channels, rate int
}

const (
	slowestRate = 8000
	fastestRate = 192000
)

// negotiation narrows the configurations that a device offers, one parameter at
// a time, with the kernel's HW_REFINE request.
type negotiation struct {
	node   drivers.Node
	params hwParams
	err    error // other than a refusal
}

// try keeps a change if the device can still work with it.
func (n *negotiation) try(change func(*hwParams)) bool {
	params := n.params
	change(&params)
	params.requested = math.MaxUint32
	err := n.node.Ioctl(ioctlRefine, unsafe.Pointer(&params))
	if err == nil {
		n.params = params
	} else if !errors.Is(err, syscall.EINVAL) {
		n.err = err
	}
	return err == nil
}

func (n *negotiation) limit(which int, least, most uint32) bool {
	return n.try(func(p *hwParams) {
		now := &p.intervals[which]
		*now = interval{least: max(now.least, least), most: min(now.most, most)}
	})
}

// lowest settles on the lowest value in a range, if there is one.
func (n *negotiation) lowest(which int, least, most uint32) bool {
	return n.limit(which, least, most) && n.limit(which, 0, n.params.intervals[which].least)
}

func (n *negotiation) highest(which int, least, most uint32) bool {
	return n.limit(which, least, most) && n.limit(which, n.params.intervals[which].most, most)
}

func (n *negotiation) refusal(format string, args ...any) error {
	if n.err != nil {
		return n.err
	}
	return fmt.Errorf("%w: %s", drivers.ErrWrongDevice, fmt.Sprintf(format, args...))
}

// negotiate configures a device. The kernel converts nothing, so the format,
// rate and channels must be the hardware's own.
func negotiate(node drivers.Node, rate, channel int) (l layout, err error) {
	n := &negotiation{node: node, params: anyParams()}
	offer := func(formats ...format) bool {
		return n.try(func(p *hwParams) {
			var mask [8]uint32
			for _, f := range formats {
				mask[f.code/32] |= p.masks[maskFormat][f.code/32] & (1 << (f.code % 32))
			}
			p.masks[maskFormat] = mask
		})
	}
	if !offer(formats...) {
		return l, n.refusal("it offers no 16, 24 or 32-bit little-endian samples")
	}
	if !n.limit(intervalChannels, uint32(channel), math.MaxUint32) {
		return l, n.refusal("it has no channel %d", channel)
	}
	if !n.lowest(intervalRate, uint32(rate), fastestRate) && !n.highest(intervalRate, slowestRate, fastestRate) {
		return l, n.refusal("it offers no rate from %d to %d Hz", slowestRate, fastestRate)
	}
	for _, l.format = range formats {
		if offer(l.format) {
			break
		}
	}
	// Left to itself, the kernel takes the fewest channels, the shortest period
	// and the longest buffer. These two limits are optional: one wake-up for each
	// block, and a buffer of half a second.
	n.limit(intervalPeriodTime, 1e6/blocksPerSecond, math.MaxUint32)
	n.limit(intervalBufferTime, 0, 500_000)

	n.params.requested = math.MaxUint32
	if err := node.Ioctl(ioctlParams, unsafe.Pointer(&n.params)); err != nil {
		return l, fmt.Errorf("setting its format: %w", err)
	}
	l.channels, l.rate = int(n.params.intervals[intervalChannels].least), int(n.params.intervals[intervalRate].least)
	return l, nil
}
