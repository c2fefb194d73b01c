package perceive

import (
	"context"
	"fmt"

	"example.org/edge-agent/drivers/audio"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/voice"
)

// VoiceHeader names the cells of a sound recording's row.
var VoiceHeader = []string{"FILE", "SPEECH", "PITCH", "LEVEL", "SNR", "JITTER", "SHIMMER", "HNR", "SYLLABLES", "QUALITY", "AROUSAL"}

type voiceSummary struct {
	File          string              `json:"file"`
	Seconds       float64             `json:"seconds"`
	SpeechSeconds float64             `json:"speech_seconds"`
	Noise         *float64            `json:"noise_db"`
	SNR           *float64            `json:"snr_db"`
	Clipping      *float64            `json:"clipping"`
	Pitch         *float64            `json:"pitch_hz"`
	PitchRange    *float64            `json:"pitch_range_semitones"`
	Loudness      *float64            `json:"loudness_db"`
	Centroid      *float64            `json:"centroid_hz"`
	Tilt          *float64            `json:"tilt_db"`
	MFCC          []float64           `json:"mfcc"`
	Jitter        *float64            `json:"jitter"`
	Shimmer       *float64            `json:"shimmer"`
	Harmonicity   *float64            `json:"hnr_db"`
	Rate          *float64            `json:"syllables_per_second"`
	Pauses        *float64            `json:"pauses"`
	Pausing       *float64            `json:"pause_share"`
	Slurring      *float64            `json:"slurring"`
	Arousal       *float64            `json:"arousal"`
	Change        map[string]*float64 `json:"change,omitempty"`
	// Quality is that of jitter, the most demanding measure.
	Quality float64 `json:"quality"`
	// Qualities go by the names of the fields above.
	Qualities map[string]float64 `json:"qualities"`
	Track     *voiceTrack        `json:"track,omitempty"`

	log *voiceTrack
}

// VoiceOptions say how to sum up sound recordings. The zero value hears everyone.
type VoiceOptions struct {
	Zone     voice.Zone
	baseline *perception.Speech
}

// SetBaseline has later recordings compared with the speaker in this one.
func (o *VoiceOptions) SetBaseline(ctx context.Context, path string) error {
	speech, _, err := o.analyse(ctx, path, nil)
	if err != nil {
		return err
	}
	if !speech.Pitch.Known() {
		return fmt.Errorf("%s: no voice to take as a baseline", path)
	}
	o.baseline = &speech
	return nil
}

// Voice sums up one recording.
func (o *VoiceOptions) Voice(ctx context.Context, path string, detail Detail) (Summary, error) {
	var each func(perception.Voice)
	log := &voiceTrack{[]float64{}, []float64{}, []bool{}, []*float64{}}
	if detail.Track || detail.Charts {
		each = log.add
	}
	speech, seconds, err := o.analyse(ctx, path, each)
	s := summariseVoice(&speech, o.baseline)
	if s.File, s.Seconds, s.log = path, rounded(seconds), log; detail.Track {
		s.Track = log
	}
	return s, err
}

func (o *VoiceOptions) analyse(ctx context.Context, path string, each func(perception.Voice)) (speech perception.Speech, seconds float64, err error) {
	file, err := audio.OpenFile(path)
	if err != nil {
		return speech, 0, err
	}
	analyser := voice.New(voice.Options{Zone: o.Zone, Everyone: o.Zone == voice.Zone{}, Each: each})
	err = eachFrame(ctx, file, func(block *frame.Audio) {
		analyser.Analyse(block)
		seconds += float64(len(block.Samples)) / float64(block.Rate)
	})
	analyser.Flush()
	return analyser.Speech(), seconds, err
}

func roundedIfKnown[T ~float64 | ~int](o perception.Observation[T]) *float64 {
	if !o.Known() {
		return nil
	}
	return new(rounded(float64(o.Value)))
}

func qualified[T ~float64 | ~int](qualities map[string]float64, name string, o perception.Observation[T]) *float64 {
	qualities[name] = rounded(float64(o.Quality))
	return roundedIfKnown(o)
}

func summariseVoice(s, baseline *perception.Speech) *voiceSummary {
	q := map[string]float64{"mfcc": rounded(float64(s.Cepstrum.Quality))}
	summary := &voiceSummary{
		Quality:       rounded(float64(s.Jitter.Quality)),
		Qualities:     q,
		SpeechSeconds: rounded(s.Duration.Seconds()),
		Noise:         qualified(q, "noise_db", s.Noise),
		SNR:           qualified(q, "snr_db", s.SNR),
		Clipping:      qualified(q, "clipping", s.Clipping),
		Pitch:         qualified(q, "pitch_hz", s.Pitch),
		PitchRange:    qualified(q, "pitch_range_semitones", s.PitchRange),
		Loudness:      qualified(q, "loudness_db", s.Loudness),
		Centroid:      qualified(q, "centroid_hz", s.Centroid),
		Tilt:          qualified(q, "tilt_db", s.Tilt),
		Jitter:        qualified(q, "jitter", s.Jitter),
		Shimmer:       qualified(q, "shimmer", s.Shimmer),
		Harmonicity:   qualified(q, "hnr_db", s.Harmonicity),
		Rate:          qualified(q, "syllables_per_second", s.Rate),
		Pauses:        qualified(q, "pauses", s.Pauses),
		Pausing:       qualified(q, "pause_share", s.Pausing),
		Slurring:      qualified(q, "slurring", voice.Slurring(s)),
	}
	if s.Cepstrum.Known() {
		for _, coefficient := range s.Cepstrum.Value {
			summary.MFCC = append(summary.MFCC, rounded(coefficient))
		}
	}
	if baseline != nil {
		c, arousal := voice.Compare(baseline, s)
		summary.Arousal, summary.Change = qualified(q, "arousal", arousal), map[string]*float64{}
		for name, change := range map[string]perception.Observation[perception.Deviation]{
			"pitch": c.Pitch, "pitch_range": c.PitchRange, "loudness": c.Loudness, "centroid": c.Centroid, "tilt": c.Tilt,
			"timbre": c.Timbre, "jitter": c.Jitter, "shimmer": c.Shimmer, "hnr": c.Harmonicity, "rate": c.Rate, "pausing": c.Pausing,
		} {
			summary.Change[name] = roundedIfKnown(change)
		}
	}
	return summary
}

func (s *voiceSummary) Rows() [][]string {
	return [][]string{{
		s.File, fmt.Sprintf("%.1f s", s.SpeechSeconds), cellOf("%.0f Hz", s.Pitch), cellOf("%.1f dB", s.Loudness), cellOf("%.0f dB", s.SNR),
		cellOf("%.4f", s.Jitter), cellOf("%.3f", s.Shimmer), cellOf("%.1f dB", s.Harmonicity), cellOf("%.1f/s", s.Rate),
		fmt.Sprintf("%.2f", s.Quality), cellOf("%+.1f", s.Arousal),
	}}
}
