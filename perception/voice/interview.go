package voice

import (
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
)

const (
	replyGap     = time.Second // of silence, which ends a reply
	longestReply = 20 * time.Second
)

// interview is the questions and answers of one crossing.
type interview struct {
	listening   bool
	asked       frame.Time
	first, last frame.Time // the reply's spoken frames
	reply       totals

	answer   perception.Answer
	ready    bool
	baseline perception.Answer
}

// Listen says that a question finished playing at t, and resumes hearing. When
// the reply has been followed by a second of silence, or has run for 20 seconds,
// [Analyser.Answer] returns it. Silence gives no answer.
func (a *Analyser) Listen(t frame.Time) {
	a.Resume(t)
	a.interview = interview{listening: true, asked: t, baseline: a.interview.baseline}
}

// Answer returns a finished reply, once.
func (a *Analyser) Answer() (answer perception.Answer, ok bool) {
	iv := &a.interview
	answer, ok = iv.answer, iv.ready
	iv.answer, iv.ready = perception.Answer{}, false
	return answer, ok
}

func (a *Analyser) followReply(m *moment) {
	iv := &a.interview
	if !iv.listening || m.time < iv.asked && m.real || iv.reply.spoken == 0 && !m.speaking {
		return
	}
	if iv.reply.spoken == 0 {
		iv.first = m.time
	}
	if m.speaking {
		iv.last = m.time
	}
	iv.reply.add(m)
	if m.real && (m.time.Sub(iv.last) >= replyGap || m.time.Sub(iv.first) >= longestReply) {
		a.endReply(m.time)
	}
}

func (a *Analyser) endReply(now frame.Time) {
	iv := &a.interview
	speech := iv.reply.summary(a.levels.noise())
	iv.reply = totals{}
	// A cough has no pitch, and a beep has only one.
	spoken := speech.Pitch.Known() && (speech.PitchRange.Value > 0.02 || speech.Jitter.Value > 0.001)
	if !iv.listening || !spoken || !a.gate.holds(&speech) {
		return
	}
	answer := perception.Answer{Time: now, Speech: speech, Slurring: Slurring(&speech)}
	answer.Delay = perception.Observe(iv.first.Sub(iv.asked), max(speech.Pitch.Quality, 0.5*speech.SNR.Quality))
	if iv.baseline.Speech.Pitch.Known() {
		answer.Change, answer.Arousal = Compare(&iv.baseline.Speech, &speech)
		answer.Change.Delay = delayChange(iv.baseline.Delay, answer.Delay)
	} else {
		iv.baseline = answer
		a.gate.narrow(speech.Loudness.Value)
	}
	iv.answer, iv.ready, iv.listening = answer, true, false
}
