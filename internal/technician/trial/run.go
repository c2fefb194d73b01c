package trial

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/uplink/message"
)

// report marshals to the command's JSON.
type report struct {
	Rates     []Rate   `json:"rates"`
	Crossings []Result `json:"crossings"`
}

// Run is "edge-agent trial". It runs every crossing that the clips of source give, and
// prints the error rates and the crossings that went wrong.
func Run(cmd *cobra.Command, source string, files config.Face, fps frame.Hertz, strangers int) error {
	clips, err := ReadClips(source)
	if err != nil {
		return err
	}
	kiosk, err := Open(files, fps)
	if err != nil {
		return err
	}
	crossings, err := crossAll(cmd, kiosk, Plan(clips, strangers))
	if err = errors.Join(err, kiosk.Close()); err != nil {
		return err
	}
	result := report{Rates(crossings), crossings}
	if err := cli.Print(cmd, result, result.rateRows, "ERROR", "ATTACK", "CROSSINGS", "PEOPLE", "RATE", "95% INTERVAL"); err != nil || cli.WantsJSON(cmd) {
		return err
	}
	return cli.Print(cmd, result, result.wrongRows)
}

// crossAll runs the cases. If the booth cannot use a portrait, that counts as a false
// rejection of its owner. Strangers and attacks with it test nothing, and are left out.
func crossAll(cmd *cobra.Command, kiosk *Kiosk, cases []Case) (results []Result, _ error) {
	progress := cli.NewProgress(cmd, "crossing", len(cases))
	defer progress.Close()
	for _, c := range cases {
		switch result, err := kiosk.Cross(cmd.Context(), c); {
		case err == nil:
			results = append(results, result)
		case !errors.Is(err, ErrPortrait):
			return nil, err
		case c.Role == Owner:
			results = append(results, Result{Case: c, Advice: message.Refer, Wrong: true, Reasons: []string{err.Error()}})
		default:
			cmd.PrintErrf("left out %s as %s: %v\n", c.File, c.Role, err)
		}
		progress.Step()
	}
	return results, nil
}

func (r *report) rateRows(t *cli.Table) {
	for _, rate := range r.Rates {
		t.Row(strings.ReplaceAll(rate.Error, "_", " "), cmp.Or(rate.Attack, "-"), fmt.Sprintf("%d of %d", rate.Errors, rate.Crossings), strconv.Itoa(rate.People),
			fmt.Sprintf("%.1f%%", 100*rate.Rate), fmt.Sprintf("%.1f%% to %.1f%%", 100*rate.Interval[0], 100*rate.Interval[1]))
	}
}

func (r *report) wrongRows(t *cli.Table) {
	for _, c := range r.Crossings {
		if c.Wrong {
			t.Row("wrong:", strings.TrimSpace(string(c.Role)+" "+c.Attack), c.File, c.Portrait, string(c.Advice), strings.Join(c.Reasons, ", "))
		}
	}
}
