package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/central"
	"example.org/edge-agent/internal/cli"
	"example.org/edge-agent/internal/config"
	"example.org/edge-agent/internal/journal"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

func journalCommand() *cobra.Command {
	group := cli.Group("journal", "Read, check and deliver a booth's journal",
		journalListCommand(), journalShowCommand(), journalVerifyCommand(), journalReplayCommand(), journalExportCommand(), journalDeliverCommand())
	group.AddCommand(journalCausesCommand())
	group.PersistentFlags().StringP("config", "c", defaultConfig, "the booth's config `file`")
	group.PersistentFlags().String("state", "", "the booth's state `folder`, if not the config's")
	return group
}

// journalConfig returns the config that a journal command's flags name. With
// only a state folder, no file is read.
func journalConfig(cmd *cobra.Command) (cfg *config.Config, err error) {
	path, _ := cmd.Flags().GetString("config")
	dir, _ := cmd.Flags().GetString("state")
	if cfg = config.Default(); dir == "" || cmd.Flags().Changed("config") {
		if cfg, err = config.Load(path); err != nil {
			return nil, err
		}
	}
	cfg.StateDir = cmp.Or(dir, cfg.StateDir)
	return cfg, nil
}

// openJournal opens for reading the journal that a command's flags name. The
// agent may be running.
func openJournal(cmd *cobra.Command) (*journal.Log, error) {
	cfg, err := journalConfig(cmd)
	if err != nil {
		return nil, err
	}
	return journal.Inspect(central.JournalDir(cfg.StateDir))
}

// recordCells are a record's number, time, kind, crossing and gist.
func recordCells(r message.Record) []string {
	when := r.Time.Format(time.RFC3339)
	if !r.Clock {
		when = "after " + when
	}
	var crossing, gist string
	switch {
	case r.Summary != nil:
		s := r.Summary
		crossing, gist = s.Crossing, fmt.Sprintf("%s (%s), risk %.3g, trust %.2f", s.Recommendation, s.Ended, s.Risk.P, s.Trust.P)
	case r.Outcome != nil:
		crossing, gist = r.Outcome.Crossing, fmt.Sprintf("%s by %s", r.Outcome.Decision, r.Outcome.Officer)
	default:
		gist = r.Alert.Code + ": " + r.Alert.Text
	}
	return []string{strconv.FormatUint(r.Seq, 10), when, string(r.Kind), crossing, gist}
}

// parseForRow leaves out the two thirds of a summary that [recordCells] does not show.
func parseForRow(stored journal.Record) (message.Record, error) {
	if shown, _, cut := bytes.Cut(stored.Public, []byte(`,"consensus":{`)); cut {
		return message.ParseRecord(append(bytes.Clone(shown), '}'))
	}
	return stored.Message()
}

func journalListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List records, oldest first", Args: cobra.NoArgs}
	chosen := selectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cli.WantsJSON(cmd) {
			return exportLines(cmd, chosen, false)
		}
		const page = 1000 // rows that are aligned together
		table, rows := cli.NewTable(cmd.OutOrStdout(), "SEQ", "TIME", "KIND", "CROSSING", "WHAT"), 0
		err := chosen.each(cmd, func(stored journal.Record) error {
			r, err := parseForRow(stored)
			if err != nil {
				return err
			}
			table.Row(recordCells(r)...)
			if rows++; rows%page == 0 {
				return table.Flush()
			}
			return nil
		})
		return cmp.Or(table.Flush(), err)
	}
	return cmd
}

func journalShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show SEQ|CROSSING",
		Short: "Print a record, or a crossing's records, with the evidence behind them",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			log, err := openJournal(cmd)
			if err != nil {
				return err
			}
			records, err := findRecords(log, args[0])
			for _, r := range records {
				text := bytes.NewBuffer(r.WithEvidence())
				if !cli.WantsJSON(cmd) {
					compact := text.Bytes()
					text = new(bytes.Buffer)
					err = errors.Join(err, json.Indent(text, compact, "", "  "))
				}
				_, unwritten := fmt.Fprintln(cmd.OutOrStdout(), text)
				err = errors.Join(err, unwritten)
			}
			return err
		},
	}
}

// findRecords returns the record with a number, or else a crossing's records.
func findRecords(log *journal.Log, name string) ([]journal.Record, error) {
	if seq, err := strconv.ParseUint(name, 10, 64); err == nil && name[0] != '0' {
		for r, err := range log.Records(seq, nil) {
			if err != nil {
				return nil, err
			} else if r.Seq == seq {
				return []journal.Record{r.Clone()}, nil
			}
			break
		}
	}
	records, err := log.Crossing(name, journal.Everything)
	if extent := log.Extent(); err == nil && len(records) == 0 {
		err = fmt.Errorf("no record or crossing %q; the journal runs from %d to %d", name, extent.First, extent.Last)
	}
	return records, err
}

func journalVerifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check every record's hash, the chain, the sequence and the cited models",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			log, err := openJournal(cmd)
			if err != nil {
				return err
			}
			audit, err := log.Verify(cmd.Context())
			if err != nil {
				return err
			}
			out := cli.NewOutput(cmd, func(t *cli.Table, a journal.Audit) {
				t.Row("journal", a.Journal+" of "+log.Address().String())
				t.Row("records", fmt.Sprintf("%d intact, from %d to %d; delivered up to %d; %d erased", a.Records, a.First, a.Last, a.Delivered, a.Tombstones))
				t.Row("chain", a.Chain.String())
				for _, gap := range a.Gaps {
					t.Row("declared gap", fmt.Sprintf("%d to %d", gap.From, gap.To))
				}
			})
			if err := errors.Join(out.Print(audit), out.Flush()); err != nil || audit.OK {
				return err
			}
			return errors.New(strings.Join(audit.Problems, "\n"))
		},
	}
}

func journalDeliverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deliver",
		Short: "Send the undelivered records of a stopped agent, or of a dead board's card",
		Long:  "Send the undelivered records of a stopped agent, or of a dead board's card.\nThe broker's settings come all from the flags or, with none, all from the config.",
		Args:  cobra.NoArgs,
	}
	broker := brokerFlags(cmd)
	cmd.Flags().BoolVar(&broker.TrustAcks, "trust-acks", false, "do not wait to read each record back")
	cmd.Flags().BoolVar(&broker.SendEvidence, "send-evidence", false, "add to each record the evidence behind it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := journalConfig(cmd)
		if err != nil {
			return err
		}
		if *broker == (uplink.Broker{}) {
			broker = &cfg.Broker
		}
		if err := checkBrokerFlags(*broker); err != nil {
			return err
		}
		delivery, err := central.Deliver(cmd.Context(), cfg.StateDir, *broker)
		if err != nil {
			return err
		}
		out := cli.NewOutput(cmd, func(t *cli.Table, d central.Delivery) {
			t.Row(fmt.Sprintf("Sent %d records of %s/%s; all up to %d are delivered.", d.Sent, d.Site, d.Booth, d.Delivered))
			if d.ReadOnly {
				t.Row("The folder cannot be written, so it will not remember this.")
			}
			for _, seq := range d.TooLarge {
				t.Row(fmt.Sprintf("Record %d is too large for the broker.", seq))
			}
			for _, gap := range d.Missing {
				t.Row(fmt.Sprintf("Records %d to %d are damaged or missing.", gap.From, gap.To))
			}
		})
		return errors.Join(out.Print(delivery), out.Flush())
	}
	return cmd
}
