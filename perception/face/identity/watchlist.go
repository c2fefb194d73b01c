package identity

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"
)

// MaxWatchlist is the most templates that a watchlist may hold.
const MaxWatchlist = 10_000

// watchlistVersion is the version of the stored form: a line of JSON, then the
// templates as little-endian float32.
const watchlistVersion = 1

// Template is an embedder's description of one face.
type Template []float32

// Distance returns how far t is from u, which must be as long.
func (t Template) Distance(u Template) Distance {
	return Distance(math.Sqrt(float64(t.squaredDistance(u, math.MaxFloat32))))
}

func (t Template) length() float64 {
	var squares float64
	for _, x := range t {
		squares += float64(x) * float64(x)
	}
	return math.Sqrt(squares)
}

// squaredDistance may stop early once it has passed limit.
func (t Template) squaredDistance(u Template, limit float32) (sum float32) {
	for ; len(t) >= 4 && len(u) >= 4 && sum <= limit; t, u = t[4:], u[4:] {
		a, b, c, d := t[0]-u[0], t[1]-u[1], t[2]-u[2], t[3]-u[3]
		sum += (a*a + b*b) + (c*c + d*d)
	}
	for i := 0; i < len(t) && sum <= limit; i++ {
		sum += (t[i] - u[i]) * (t[i] - u[i])
	}
	return sum
}

// Watchlist is a set of labelled templates from one embedder.
type Watchlist struct {
	watchlistHeader
	templates []float32
}

type watchlistHeader struct {
	Version  int       `json:"version"`
	Embedder string    `json:"embedder"`
	Built    time.Time `json:"built"`
	Width    int       `json:"template_length"`
	Labels   []string  `json:"labels"`
}

// NewWatchlist returns an empty list for the named embedder's templates.
func NewWatchlist(embedder string, built time.Time) *Watchlist {
	return &Watchlist{watchlistHeader: watchlistHeader{Version: watchlistVersion, Embedder: embedder, Built: built}}
}

// Len returns the number of templates. A nil list has none.
func (w *Watchlist) Len() int {
	if w == nil {
		return 0
	}
	return len(w.Labels)
}

// Add appends a copy of a template.
func (w *Watchlist) Add(label string, t Template) error {
	switch {
	case w.Len() == MaxWatchlist:
		return fmt.Errorf("a watchlist holds at most %d templates", MaxWatchlist)
	case len(t) == 0 || w.Len() > 0 && len(t) != w.Width:
		return fmt.Errorf("a template of %d numbers does not fit the list", len(t))
	}
	w.Width, w.Labels, w.templates = len(t), append(w.Labels, label), append(w.templates, t...)
	return nil
}

// Nearest returns the index of the template nearest to t, and its distance.
func (w *Watchlist) Nearest(t Template) (index int, distance Distance) {
	best := float32(math.MaxFloat32)
	for i := range w.Len() {
		if d := t.squaredDistance(w.template(i), best); d < best {
			index, best = i, d
		}
	}
	return index, Distance(math.Sqrt(float64(best)))
}

// Lookalikes counts the entries that would hit another entry. Unless people are
// listed twice, their share is the false alarm rate for people like those listed.
func (w *Watchlist) Lookalikes(within Distance) (count int) {
	limit, alike := float32(within*within), make([]bool, w.Len())
	for i := range alike {
		for j, t := 0, w.template(i); j < i; j++ {
			if t.squaredDistance(w.template(j), limit) <= limit {
				alike[i], alike[j] = true, true
			}
		}
	}
	for _, is := range alike {
		if is {
			count++
		}
	}
	return count
}

func (w *Watchlist) template(i int) Template { return w.templates[i*w.Width:][:w.Width] }

// MarshalBinary returns the stored form.
func (w *Watchlist) MarshalBinary() ([]byte, error) {
	header, err := json.Marshal(w.watchlistHeader)
	if err != nil {
		return nil, err
	}
	return binary.Append(append(header, '\n'), binary.LittleEndian, w.templates)
}

// ParseWatchlist reads the stored form. It keeps no reference to data.
func ParseWatchlist(data []byte) (*Watchlist, error) {
	w := new(Watchlist)
	header, body, _ := bytes.Cut(data, []byte("\n"))
	switch err := json.Unmarshal(header, &w.watchlistHeader); {
	case err != nil:
		return nil, fmt.Errorf("not a watchlist: %w", err)
	case w.Version != watchlistVersion:
		return nil, fmt.Errorf("the watchlist has version %d; this release reads version %d", w.Version, watchlistVersion)
	case w.Len() > MaxWatchlist:
		return nil, fmt.Errorf("the watchlist has %d templates; the limit is %d", w.Len(), MaxWatchlist)
	case w.Width < 0 || w.Width > len(body) || int64(len(body)) != 4*int64(w.Len())*int64(w.Width):
		return nil, errors.New("the watchlist's templates do not agree with its header")
	}
	w.templates = make([]float32, len(body)/4)
	_, err := binary.Decode(body, binary.LittleEndian, w.templates)
	return w, err
}
