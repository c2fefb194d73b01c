package recording

import (
	"errors"
	"time"

	"example.org/edge-agent/drivers/audio"
	"example.org/edge-agent/frame"
)

// Writer saves one sensor's frames. Each driver's NewWriter returns one.
type Writer[F frame.Frame] interface {
	Write(*F) error
	Close() error
}

// Render makes a recording of frames that draw computes, for a benchmark or a
// test, and closes the writer.
func Render[F frame.Frame](w Writer[F], rate frame.Hertz, length time.Duration, draw func(dst *F, at frame.Time)) (err error) {
	var f F
	for i := 0.0; i < length.Seconds()*float64(rate) && err == nil; i++ {
		draw(&f, frame.Seconds(i/float64(rate)))
		err = w.Write(&f)
	}
	return errors.Join(err, w.Close())
}

// RenderSound is [Render] for a WAV file. Add gets a tenth of a second of silence at a time.
func RenderSound(path string, rate frame.Hertz, length time.Duration, add func(dst *frame.Audio)) error {
	const blockRate = 10
	return Render(audio.NewWriter(path), blockRate, length, func(dst *frame.Audio, at frame.Time) {
		*dst = frame.Audio{Time: at, Rate: rate, Samples: make([]float32, int(rate/blockRate))}
		add(dst)
	})
}
