package gallery

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.org/edge-agent/internal/daemon/facefiles"
	"example.org/edge-agent/perception/face/identity"
	"example.org/edge-agent/reasoner/csvfile"
)

// Labels names the person, and their groups, in each of some photographs.
type Labels struct {
	Files   []string
	samples []identity.Sample
}

// ReadLabels reads a folder that has a folder for each person, or a CSV file with
// the columns file and person, whose other columns are groups.
func ReadLabels(source string) (*Labels, error) {
	l, read := new(Labels), (*Labels).readTable
	if isFolder(source) {
		read = (*Labels).readFolders
	}
	if err := read(l, source); err != nil {
		return nil, err
	}
	if n := len(l.Files); n == 0 || n > identity.MaxSamples {
		return nil, fmt.Errorf("%s: it has %d labelled pictures; a calibration takes from 1 to %d", source, n, identity.MaxSamples)
	}
	return l, nil
}

// Samples labels the usable portraits among those of the Files.
func (l *Labels) Samples(portraits []Portrait) (usable []identity.Sample) {
	for i, p := range portraits {
		if sample := l.samples[i]; p.Err == nil {
			sample.Template, sample.Quality = p.Template, p.Quality
			usable = append(usable, sample)
		}
	}
	return usable
}

func (l *Labels) add(file string, sample identity.Sample) {
	l.Files, l.samples = append(l.Files, file), append(l.samples, sample)
}

func (l *Labels) readFolders(root string) error {
	people, err := os.ReadDir(root)
	if err != nil {
		return err
	}
	for _, person := range people {
		folder := filepath.Join(root, person.Name())
		if isClutter(person.Name()) || !isFolder(folder) {
			continue
		}
		files, err := Files([]string{folder}, identity.MaxSamples)
		if err != nil {
			return err
		}
		for _, file := range files {
			l.add(file, identity.Sample{Person: person.Name()})
		}
	}
	return nil
}

func (l *Labels) readTable(path string) error {
	table, err := csvfile.Load(path)
	if err != nil {
		return err
	}
	file, noFile := table.Column("file")
	person, noPerson := table.Column("person")
	if err := cmp.Or(noFile, noPerson); err != nil {
		return err
	}
	for _, row := range table.Rows {
		sample := identity.Sample{Person: csvfile.Key(row.Cells[person])}
		for i, cell := range row.Cells {
			switch required := i == file || i == person; {
			case required && cell == "":
				return table.Errorf(row, i, "is empty")
			case !required && cell != "":
				sample.Groups = append(sample.Groups, csvfile.Key(table.Header[i])+"="+csvfile.Key(cell))
			}
		}
		l.add(facefiles.Beside(path, strings.ReplaceAll(row.Cells[file], `\`, "/")), sample) // Windows writes backslashes.
	}
	return nil
}
