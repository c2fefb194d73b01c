package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/analyst"
	"example.org/edge-agent/internal/booth/judge"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/learn"
	"example.org/edge-agent/reasoner/sheet"
)

// loadCases reads journals, JSON Lines of cases, or CSV.
func loadCases(cmd *cobra.Command, net *reasoner.Network, paths []string) (learn.Cases, error) {
	if len(paths) > 1 || analyst.IsJournal(paths[0]) {
		return journalCases(cmd, net, paths)
	}
	if slices.Contains([]string{".jsonl", ".json", ".ndjson"}, strings.ToLower(filepath.Ext(paths[0]))) {
		return listedCases(cmd, net, paths[0])
	}
	s, err := sheet.Load(paths[0])
	if err != nil {
		return learn.Cases{}, err
	}
	cases, ignored, err := learn.FromSheet(net, s)
	if _, missing := s.Column("journal"); err != nil && missing == nil {
		err = errors.Join(err, errors.New("a journal's CSV has no findings; export it as JSON Lines with --evidence"))
	}
	if len(ignored) > 0 {
		cmd.PrintErrf("%s: these columns name no node, and are not used: %q\n", s.Name, ignored)
	}
	return cases, err
}

func journalCases(cmd *cobra.Command, net *reasoner.Network, paths []string) (learn.Cases, error) {
	crossings, err := loadCrossings(cmd, paths)
	if err != nil {
		return learn.Cases{}, err
	}
	model, err := judge.NewModel(net)
	if err != nil {
		return learn.Cases{}, err
	}
	*net = *model.Network() // with any node that it lacked
	cases, err := analyst.Cases(model, crossings)
	if errors.Is(err, analyst.ErrNoLot) {
		cmd.PrintErrf("the scores cover only the referred, and the model cannot learn what it misses: %v\n", err)
		return cases, nil
	}
	return cases, err
}

func listedCases(cmd *cobra.Command, net *reasoner.Network, path string) (learn.Cases, error) {
	list, err := readCases(cmd, path, net, nil)
	if err != nil {
		return learn.Cases{}, err
	}
	return learn.Cases{Count: list.Len(), Enter: list.Enter}, nil
}
