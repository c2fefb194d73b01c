package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// unknownKey describes a key that has no place, with the likely fix.
func unknownKey(key, name string, known []string) string {
	problem := fmt.Sprintf("unknown key %.80q", key)
	const longest = 40
	if len(name) <= longest && len(known) > 0 {
		edits := func(to string) int { return levenshtein.ComputeDistance(strings.ToLower(name), to) }
		nearest := slices.MinFunc(known, func(a, b string) int { return edits(a) - edits(b) })
		if edits(nearest) <= max(2, len(nearest)/3) {
			return problem + suggestion(strings.TrimSuffix(key, name)+nearest)
		}
	}
	return problem + "; the keys here are " + strings.Join(known, ", ")
}

func suggestion(key string) string { return fmt.Sprintf("; did you mean %q?", key) }
