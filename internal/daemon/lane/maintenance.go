package lane

import (
	"errors"
	"image/png"
	"io"
	"math"
	"slices"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face/raster"
	"example.org/edge-agent/uplink/message"
)

// longestMaintenance ends a maintenance that a technician forgot, and with it
// the live views.
const longestMaintenance = 30 * time.Minute

// maintenance is the one mode in which frames are kept and shown. The booth is
// in manual meanwhile. Its methods do nothing on nil.
type maintenance struct {
	until       frame.Time
	thermal     frame.Thermal
	picture     frame.Picture
	level       perception.Observation[frame.Decibels]
	face        perception.Face
	calibration calibration
}

func (m *maintenance) hear(f *frame.Audio) {
	if m == nil || len(f.Samples) == 0 {
		return
	}
	power := 1e-12
	for _, sample := range f.Samples {
		power += float64(sample*sample) / float64(len(f.Samples))
	}
	// The meter falls slowly enough to be read.
	const fallPerSecond = 20
	level, fall := frame.Decibels(10*math.Log10(power)), frame.Decibels(fallPerSecond*float64(len(f.Samples))/float64(f.Rate))
	m.calibration.hear(level)
	if m.level.Known() {
		level = max(level, m.level.Value-fall)
	}
	m.level = perception.Observe(level, 1)
}

func (m *maintenance) keepThermal(f *frame.Thermal) {
	if m != nil {
		m.thermal.Width, m.thermal.Pixels = f.Width, append(m.thermal.Pixels[:0], f.Pixels...)
	}
}

func (m *maintenance) keepPicture(f *frame.Picture, report perception.Face) {
	if m != nil {
		own := m.picture.Data
		clear(own) // A larger picture would leave it to the collector.
		own = append(own[:0], f.Data...)
		m.picture, m.face = *f, report
		m.picture.Data = own
	}
}

// Technician is the lane as a technician reaches it.
type Technician struct{ *Lane }

// SetMaintenance starts or ends maintenance. Nothing is shown before the journal
// says who asked.
func (l Technician) SetMaintenance(on bool, technician string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case on == (l.maintenance != nil):
		return nil
	case !on:
		return l.end("Technician " + technician + " ended maintenance.")
	}
	why := "Technician " + technician + " began maintenance."
	if _, err := l.journal.AppendAlert(message.Alert{Code: "maintenance", Text: why}); err != nil {
		return err
	}
	l.maintenance, l.manual.maintenance = &maintenance{until: l.now.Add(longestMaintenance)}, why
	l.applyManual()
	l.senses.begin(l.now)
	return nil
}

func (l Technician) end(why string) error {
	clear(l.maintenance.picture.Data)
	clear(l.maintenance.thermal.Pixels)
	l.senses.forget(l.now)
	l.maintenance, l.manual.maintenance = nil, ""
	l.applyManual()
	_, err := l.journal.AppendAlert(message.Alert{Code: "maintenance_ended", Text: why})
	return err
}

// tick is maintenance's share of a tick.
func (l Technician) tick() {
	switch m := l.maintenance; {
	case m == nil:
	case l.now < m.until:
		m.calibration.sample(l.now, &l.senses.lastHeat, &l.senses.lastRadar, &m.face)
	default:
		l.drop("Maintenance ran out of time.")
	}
}

// drop ends a maintenance, if there is one, that nobody has ended.
func (l Technician) drop(why string) {
	if l.maintenance == nil {
		return
	}
	if err := l.end(why); err != nil {
		l.log.Warn("the end of maintenance was not recorded", "error", err)
	}
}

// Calibrate starts a step of calibration. That of the empty booth also has heat
// and radar learn the room afresh.
func (l Technician) Calibrate(step console.CalibrationStep) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.maintenance == nil {
		return console.ErrNoMaintenance
	}
	if step == console.EmptyBooth {
		l.senses.relearn()
	}
	l.maintenance.calibration.start(step, l.now)
	return nil
}

// Views returns what each sensor sees now.
func (l Technician) Views() (console.Views, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	m := l.maintenance
	if m == nil {
		return console.Views{}, console.ErrNoMaintenance
	}
	views := console.Views{LevelDB: known(m.level), Calibration: m.calibration.result(l.now, fitted(l.config))}
	if heat := l.senses.lastHeat; len(m.thermal.Pixels) > 0 {
		views.Heat = &console.HeatView{Width: m.thermal.Width, Sighting: sighting(heat.Present.Value, heat.Range, heat.Face)}
		for _, pixel := range m.thermal.Pixels {
			if math.IsNaN(float64(pixel)) {
				pixel = 0
			}
			views.Heat.Tenths = append(views.Heat.Tenths, int(10*pixel))
		}
	}
	if radar := l.senses.lastRadar; l.senses.radar != nil {
		zone := l.senses.radarOptions.Zone.WithDefaults()
		views.Radar = &console.RadarView{Near: zone.Near, Far: zone.Far, Sighting: console.Sighting{Present: radar.Present.Value, Range: known(radar.Range)}}
		views.Radar.MotionDB, views.Radar.First, views.Radar.Step = l.senses.radar.Motion(nil)
	}
	if len(m.picture.Data) > 0 {
		views.Camera = &console.CameraView{
			Rotate: m.picture.Rotate, Fault: string(m.face.Fault), Sighting: sighting(m.face.Faces.Value > 0, m.face.Range, m.face.Where),
		}
	}
	return views, nil
}

func sighting(present bool, distance perception.Observation[frame.Metres], box perception.Observation[perception.Box]) console.Sighting {
	s := console.Sighting{Present: present, Range: known(distance)}
	if box.Known() {
		s.Face = &[4]float64{box.Value.Left, box.Value.Top, box.Value.Right, box.Value.Bottom}
	}
	return s
}

func known[T any](o perception.Observation[T]) *T {
	if !o.Known() {
		return nil
	}
	return &o.Value
}

// WritePicture writes the camera's latest picture as an image file, unturned.
func (l Technician) WritePicture(w io.Writer) error {
	l.mu.Lock()
	var picture frame.Picture
	m := l.maintenance
	if m != nil {
		picture = m.picture
		picture.Data = slices.Clone(m.picture.Data)
	}
	l.mu.Unlock()
	defer clear(picture.Data)
	switch {
	case m == nil:
		return console.ErrNoMaintenance
	case len(picture.Data) == 0:
		return errors.New("the camera has given no picture")
	case picture.Format == frame.Encoded:
		_, err := w.Write(picture.Data)
		return err
	}
	pixels, err := raster.RGBA(&picture)
	if err != nil {
		return err
	}
	return (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(w, pixels)
}
