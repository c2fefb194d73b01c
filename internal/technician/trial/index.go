package trial

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/edge-agent/internal/daemon/facefiles"
	"example.org/edge-agent/reasoner/csvfile"
)

// Clip is a row of a trial's index: the table that lists its clips.
type Clip struct {
	File     string
	Portrait string // of the person shown; may be empty unless it is an attack
	Person   string // the same for all clips of one person
	Attack   string // its kind, or empty for a live person
}

var (
	indexNames = []string{"index.tsv", "index.csv"}
	noAttack   = []string{"", "no", "none", "false", "0", "live", "bona_fide", "_"}
	anyAttack  = []string{"yes", "true", "1", "x", "attack"}
)

// ReadClips reads an index file, or the one in a folder.
func ReadClips(source string) ([]Clip, error) {
	path, err := findIndex(source)
	if err != nil {
		return nil, err
	}
	table, err := csvfile.Load(path)
	if err != nil {
		return nil, err
	}
	var c columns
	if err := c.find(table); err != nil {
		return nil, err
	}
	clips := make([]Clip, len(table.Rows))
	for i, row := range table.Rows {
		if clips[i], err = c.read(table, row, path); err != nil {
			return nil, err
		}
		if slices.Contains(clips[:i], clips[i]) {
			return nil, table.Errorf(row, c.file, "repeats an earlier row, which would count twice")
		}
	}
	if !slices.ContainsFunc(clips, func(c Clip) bool { return c.Portrait != "" }) {
		return nil, fmt.Errorf("%s: no clip has a portrait", path)
	}
	nameByPortrait(clips)
	return clips, nil
}

func findIndex(source string) (string, error) {
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		return source, nil //nolint:nilerr // Reading it says what is wrong.
	}
	for _, name := range indexNames {
		if _, err := os.Stat(filepath.Join(source, name)); err == nil {
			return filepath.Join(source, name), nil
		}
	}
	return "", fmt.Errorf("%s: the folder has no %s", source, strings.Join(indexNames, " or "))
}

// columns holds the number of each column of the index, or -1 if it is absent.
type columns struct{ file, portrait, person, attack int }

func (c *columns) find(table *csvfile.Table) error {
	var errs []error
	column := func(name string, required bool) int {
		i, err := table.Column(name)
		if err == nil {
			return i
		} else if required || !errors.Is(err, csvfile.ErrNoColumn) {
			errs = append(errs, err)
		}
		return -1
	}
	*c = columns{column("file", true), column("portrait", true), column("person", false), column("attack", false)}
	return cmp.Or(errs...)
}

func (c *columns) read(table *csvfile.Table, row csvfile.Row, beside string) (clip Clip, err error) {
	key := func(column int) string {
		if column < 0 {
			return ""
		}
		return csvfile.Key(row.Cells[column])
	}
	for _, named := range []struct {
		column int
		path   *string
	}{{c.file, &clip.File}, {c.portrait, &clip.Portrait}} {
		if cell := row.Cells[named.column]; cell != "" {
			*named.path = facefiles.Beside(beside, strings.ReplaceAll(cell, `\`, "/")) // Windows writes backslashes.
			if _, err := os.Stat(*named.path); err != nil {
				return clip, table.Errorf(row, named.column, "names %q: %v", cell, errors.Unwrap(err))
			}
		}
	}
	switch clip.Person, clip.Attack = key(c.person), key(c.attack); {
	case slices.Contains(noAttack, clip.Attack):
		clip.Attack = ""
	case slices.Contains(anyAttack, clip.Attack):
		clip.Attack = "unnamed"
	}
	switch {
	case clip.File == "":
		err = table.Errorf(row, c.file, "is empty")
	case clip.Attack != "" && clip.Portrait == "":
		err = table.Errorf(row, c.portrait, "is empty; an attack needs the portrait of the person whom it shows")
	}
	return clip, err
}

// nameByPortrait gives every clip a person. Those with one portrait are one
// person, and a clip with neither is a person of its own.
func nameByPortrait(clips []Clip) {
	owners := map[string]string{}
	for _, c := range clips {
		if c.Portrait != "" && c.Person != "" {
			owners[c.Portrait] = c.Person
		}
	}
	for i, c := range clips {
		clips[i].Person = cmp.Or(c.Person, owners[c.Portrait], c.Portrait, c.File)
	}
}
