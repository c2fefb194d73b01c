package gallery

import (
	"errors"
	"path/filepath"
	"time"

	"example.org/edge-agent/perception/face/identity"
)

// Watchlist makes a list of the usable portraits, each labelled with its file.
func Watchlist(portraits []Portrait, embedder string, built time.Time) (*identity.Watchlist, error) {
	list := identity.NewWatchlist(embedder, built.UTC().Truncate(time.Second))
	for _, p := range portraits {
		if p.Err != nil {
			continue
		}
		if err := list.Add(filepath.ToSlash(p.File), p.Template); err != nil {
			return nil, err
		}
	}
	if list.Len() == 0 {
		return nil, errors.New("no photograph could be used, so nothing was written")
	}
	return list, nil
}
