package yamlfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Report holds the mistakes of one file. Keys are dotted paths, such as
// "sensors.audio.path".
type Report struct {
	// Parsed is set if the file is YAML, so that its values are worth checking.
	Parsed bool

	file     string
	lines    map[string]int // of each key
	mistakes []mistake
	values   int // decoded so far
}

type mistake struct {
	line int // 0 if it has none
	key  string
	text string
}

func (r *Report) addAt(line int, key, text string) {
	r.mistakes = append(r.mistakes, mistake{line, key, text})
}

// Add notes a mistake at its key's line or, for a key that is missing, at its
// section's. A key that could not be read gets no second mistake.
func (r *Report) Add(key, problem string) {
	if slices.ContainsFunc(r.mistakes, func(m mistake) bool { return m.key == key }) {
		return
	}
	at := key
	for r.lines[at] == 0 && at != "" {
		at = at[:max(strings.LastIndex(at, "."), 0)]
	}
	if _, given := r.lines[key]; !given && r.misspelt(key) {
		return
	}
	r.addAt(r.lines[at], key, problem)
}

// misspelt reports whether an unknown key was taken for a misspelling of this one,
// which then is missing only as a consequence.
func (r *Report) misspelt(key string) bool {
	return slices.ContainsFunc(r.mistakes, func(m mistake) bool { return strings.HasSuffix(m.text, suggestion(key)) })
}

// Sound reports whether nothing is wrong in a section, or in the keys above it.
func (r *Report) Sound(section string) bool {
	return r.Parsed && !slices.ContainsFunc(r.mistakes, func(m mistake) bool {
		return strings.HasPrefix(m.key+".", section+".") || strings.HasPrefix(section, m.key+".") ||
			strings.HasPrefix(m.text, `unknown key "`+section+".")
	})
}

// Err returns an error with a line for each mistake, in the file's order, or nil.
func (r *Report) Err() error {
	slices.SortStableFunc(r.mistakes, func(a, b mistake) int { return a.line - b.line })
	var errs []error
	for _, m := range r.mistakes {
		place := r.file
		if m.line > 0 {
			place += ":" + strconv.Itoa(m.line)
		}
		if m.key != "" {
			place += ": " + m.key
		}
		errs = append(errs, fmt.Errorf("%s: %s", place, m.text))
	}
	return errors.Join(errs...)
}
