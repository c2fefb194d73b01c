package people

import (
	"slices"
	"strings"
	"time"

	"example.org/edge-agent/perception"
)

// readerUse is the state of a traveller's use of the document reader.
type readerUse struct {
	busy        bool
	scans       int
	secondShown bool
	watched     Span // looking down at it
}

// Hear tells the traveller that the kiosk has begun to play a prompt, and
// returns how long it plays.
func (v *Visit) Hear(code string) time.Duration {
	if strings.HasPrefix(code, "question_") {
		plays := toPlayQuestion.draw(v.rand)
		if !v.leaving && answers.happens(v.rand) {
			v.after(plays, func() { v.whenBack(func() { v.answer(code) }) })
		}
		return plays
	}
	if !v.leaving {
		v.after(v.delay(toReact), func() { v.whenBack(func() { v.follow(code) }) })
	}
	return toPlayInstruction.draw(v.rand)
}

func (v *Visit) follow(code string) {
	if code == "present_document" || code == "scan_again" || code == "hold_document" {
		v.presentDocument() // which nobody who wants to cross ignores
		return
	}
	if !obeys.happens(v.rand) {
		return
	}
	switch fault := perception.CaptureFault(code); {
	case fault == perception.NoFace || slices.Contains(habits[:], fault):
		v.faceCamera(fault)
	case code == "one_at_a_time" && v.onStepBack != nil:
		v.onStepBack()
	case code == "turn_head_left" || code == "turn_head_right":
		v.turnHead(code == "turn_head_left")
	case code == "turn_around" && v.Scenario != Seated:
		v.Turn = Span{v.now, v.now.Add(v.delay(toTurnAround))}
	}
}

func (v *Visit) answer(question string) {
	reply, takes := "given", v.delay(toTapAnswer)
	switch {
	case question == "question_implant" && v.Implant:
		reply = "yes"
	case question == "question_implant":
		reply = "no"
	case v.Scenario == Silent:
		reply = "declined"
	default:
		from := v.now.Add(v.delay(toBeginAnswer))
		v.Speech = Span{from, from.Add(v.delay(toAnswer))}
		takes = v.Speech.To.Sub(v.now) + toHearSilence.draw(v.rand)
	}
	v.after(takes, func() { v.kiosk.Reply(reply) })
}

func (v *Visit) presentDocument() {
	if !v.reader.busy {
		v.place(v.Document)
	}
}

func (v *Visit) place(d *Document) {
	placing := toPlaceDocument
	if v.reader.scans > 0 {
		placing = toPlaceAgain
	}
	scan := d.scan(v.rand, v.reader.scans, v.clumsiness)
	handling, reading := v.delay(placing), toReadPage.draw(v.rand)
	if scan.MRZ != "" && scan.Chip != ChipAbsent {
		reading += toReadChip.draw(v.rand)
	}
	v.reader.busy = true
	v.reader.scans++
	v.reader.watched = Span{v.now, v.now.Add(handling)}
	if watchesReader.happens(v.rand) {
		v.reader.watched.To = v.now.Add(handling + reading)
	}
	v.after(handling+reading, func() {
		v.reader.busy = false
		if v.Second != nil && scan.MRZ != "" && !v.reader.secondShown {
			v.reader.secondShown = true
			v.place(v.Second)
		}
		v.kiosk.Scanned(scan)
	})
}
