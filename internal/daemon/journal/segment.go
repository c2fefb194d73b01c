package journal

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	segmentSuffix = ".seg"
	pageSize      = 4096
)

// segment is one file of frames.
type segment struct {
	first uint64 // no record in it has a lower number, and none before it a higher
	size  int64  // readers stop here, so they see nothing that is not durable
	start int64  // a scan begins here
}

func (s segment) path(dir string) string {
	return filepath.Join(dir, fmt.Sprintf("%016d%s", s.first, segmentSuffix))
}

func listSegments(dir string) ([]segment, error) {
	entries, err := os.ReadDir(dir)
	var segments []segment
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), segmentSuffix)
		first, badName := strconv.ParseUint(name, 10, 64)
		info, gone := entry.Info()
		if ok && len(name) == 16 && first > 0 && badName == nil && gone == nil {
			segments = append(segments, segment{first: first, size: info.Size()})
		}
	}
	return segments, err
}

// pageEnd rounds an offset up to a whole page.
func pageEnd(offset int64) int64 { return (offset + pageSize - 1) &^ (pageSize - 1) }
