package booth

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/uplink/message"
)

type logRatio = perception.LogRatio

func TestACleanTravellerIsAskedForNothingButTheDocument(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{})
	l.give(l.goodScan())
	l.wait(100 * time.Millisecond)
	l.expect(message.Decided, message.Proceed, "document_verified", "face_matched")
	l.expectPrompts(PromptProceed)
}

func TestNothingMoreIsAskedOnceNothingCouldHelp(t *testing.T) {
	for reason, spoil := range map[string]func(*lane, *Scan){
		"document_expired": func(_ *lane, s *Scan) { s.Lookup.InDate = judge.Failed },
		"advance_flagged":  func(_ *lane, s *Scan) { s.Lookup.Advance = judge.Flagged },
		"face_unavailable": func(l *lane, _ *Scan) { l.give(Health{frame.CameraSensor, frame.Failed}) },
	} {
		l := newLane(t)
		l.arrive(Declaration{})
		l.match = 0
		scan := l.goodScan()
		spoil(l, &scan)
		l.give(scan)
		l.wait(time.Second)
		l.expect(message.Decided, message.Refer, reason)
		l.expectPrompts(PromptWait)
	}
}

func everything(s *Settings) { s.Always = RoutineChecks() }

func TestRoutineChecksSuitTheTraveller(t *testing.T) {
	l := newLane(t, everything)
	l.arrive(Declaration{})
	l.give(l.goodScan())
	l.wait(time.Minute)
	l.expect(message.Decided, message.Proceed) // without having answered anything
	l.expectPrompts("look_at_camera", "question_origin", "question_purpose", "question_stay", "stand_still", "turn_around", "question_implant", PromptProceed)

	l.arrive(Declaration{Seated: true, CannotSpeak: true})
	l.give(l.goodScan())
	l.wait(time.Minute)
	l.expect(message.Decided, message.Proceed)
	l.expectPrompts("look_at_camera", "stand_still", "question_implant", PromptProceed)
}

func TestTheMicrophoneOpensOnlyOnceAQuestionHasBeenPlayed(t *testing.T) {
	l := newLane(t, func(s *Settings) { s.Always, s.Questions = []Check{"question"}, []string{"only"} })
	l.arrive(Declaration{})
	l.give(l.goodScan())
	l.wait(time.Second)
	question := l.Status().Prompt.ID
	l.give(Playback{l.id(), question, true})
	l.wait(12 * time.Second) // longer than an answer is waited for
	if s := l.Status(); !s.Muted || s.Listening {
		t.Fatalf("while playing: %+v", s)
	}
	l.give(Playback{l.id(), question, false})
	if s := l.Status(); s.Muted || !s.Listening {
		t.Fatalf("once played: %+v", s)
	}
	l.give(Spoken{Slurring: sure[perception.Deviation](-1)})
	if record := l.expect(message.Decided, message.Proceed); !record.Evidence.Findings.Cues.Slurring.Known() {
		t.Error("the answer was not measured")
	}
}

func usualStay(s *Settings) { s.LeastStay = DefaultSettings().LeastStay }

func TestAdvisoryCuesPromptACheckButDoNotReferOrDelay(t *testing.T) {
	l := newLane(t, usualStay)
	l.object = 5
	l.arrive(Declaration{})
	l.give(l.goodScan())
	l.wait(time.Second)
	if s := l.Status(); s.Stage != message.ConcealedObjects {
		t.Fatalf("status %+v", s)
	}
	l.wait(9 * time.Second)
	l.expect(message.Decided, message.Proceed, "object_echo")
}

func TestChangingOnlyTheWeakCuesNeverChangesTheRecommendation(t *testing.T) {
	type scene struct {
		people int
		match  logRatio
		lasts  time.Duration
	}
	rapid.Check(t, func(t *rapid.T) {
		var scenes [3]scene
		for i := range scenes {
			scenes[i] = scene{
				rapid.SampledFrom([]int{1, 1, 1, 2, 0}).Draw(t, "people"), rapid.SampledFrom([]logRatio{9, 9, 4.1, 3, -9}).Draw(t, "match"),
				time.Duration(rapid.IntRange(1, 16).Draw(t, "half seconds")) * time.Second / 2,
			}
		}
		listed := sure(logRatio(rapid.SampledFrom([]float64{-3, -3, -1, 2}).Draw(t, "listed")))
		cross := func(withCues bool) message.Summary {
			l := newLane(t, usualStay)
			l.face.Listed = listed
			if withCues {
				l.sway = frame.Metres(rapid.Float64Range(0, 0.05).Draw(t, "sway"))
				l.warming = frame.Celsius(rapid.Float32Range(-1, 2).Draw(t, "warming"))
				l.object = logRatio(rapid.Float64Range(-9, 9).Draw(t, "object"))
				l.face.Tension = sure(rapid.Float64Range(0, 1).Draw(t, "tension"))
			}
			l.arrive(Declaration{})
			if withCues {
				cue := sure(perception.Deviation(rapid.Float64Range(-3, 9).Draw(t, "voice")))
				l.give(Spoken{Arousal: cue, Slurring: cue})
			}
			l.give(l.goodScan())
			for i := 0; len(l.records) == 0; i++ {
				s := scenes[min(i, len(scenes)-1)]
				l.people, l.match = s.people, s.match
				l.wait(s.lasts)
			}
			return l.records[0].Summary
		}
		if without, with := cross(false), cross(true); with.Recommendation != without.Recommendation || with.Seconds != without.Seconds {
			t.Fatalf("%s after %v s becomes %s after %v s", without.Recommendation, without.Seconds, with.Recommendation, with.Seconds)
		}
	})
}

func TestRandomReferralsTakeTheirShare(t *testing.T) {
	l := newLane(t, func(s *Settings) { s.RandomReferrals = 0.25 })
	referred := 0
	for range 200 {
		l.arrive(Declaration{})
		l.give(l.goodScan())
		l.wait(100 * time.Millisecond)
		if s := l.records[len(l.records)-1].Summary; s.Recommendation == message.Refer && s.Reasons[0].Code == RandomReferral {
			referred++
		}
	}
	if referred < 30 || referred > 70 {
		t.Errorf("%d of 200", referred)
	}
}

func TestABoothKnowsWhenNobodyCouldProceed(t *testing.T) {
	all, noCamera := [frame.NumSensors]bool{true, true, true, true, true}, [frame.NumSensors]bool{true, true}
	for name, c := range map[string]struct {
		edit   func(*Settings)
		fitted [frame.NumSensors]bool
		reason string
	}{
		"default":        {func(*Settings) {}, all, ""},
		"no camera":      {func(*Settings) {}, noCamera, "face_unavailable"},
		"advisory radar": {func(s *Settings) { s.Required = append(s.Required, message.ConcealedObjects) }, all, "radar_not_refitted"},
		"strict":         {func(s *Settings) { s.Impacts[message.Impairment] = 100 }, all, "impairment_over_limit"},
		"sceptical":      {func(s *Settings) { s.MinTrust = 0.9999 }, all, "low_trust"},
	} {
		reasons := newLane(t, c.edit).WhyNobodyProceeds(c.fitted)
		if (len(reasons) > 0) != (c.reason != "") || len(reasons) > 0 && reasons[0].Code != c.reason {
			t.Errorf("%s: %v", name, reasons)
		}
	}
}
