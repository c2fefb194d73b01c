package interfaces

import (
	"bufio"
	"bytes"
	"encoding/json"
	"image"
	"image/jpeg"
	"math"
	"os"
	"strings"
	"testing"

	"golang.org/x/image/draw"
)

// specimen is the passport of ICAO Doc 9303.
const specimen = "P<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<\nL898902C36UTO7408122F1204159ZE184226B<<<<<10"

func (b *booth) document(portrait []byte) string {
	body, err := json.Marshal(struct {
		MRZ      string `json:"mrz"`
		Chip     string `json:"chip"`
		Portrait []byte `json:"portrait,omitempty"`
	}{specimen, "passed", portrait})
	b.check(err)
	return string(body)
}

// handIn times a document's scan, each in a crossing of its own.
func (b *booth) handIn(document string) {
	b.measure(func() func() {
		crossing := b.begin()
		return func() { b.call("POST", "/v1/crossings/"+crossing+"/document", document) }
	})
}

// portrait returns a real photograph as a JPEG of so many thousand pixels.
func (d workdir) portrait(kilopixels int) []byte {
	d.photographs(1)
	file, err := os.ReadFile(d.path("photos/0.jpg"))
	d.check(err)
	photo, err := jpeg.Decode(bytes.NewReader(file))
	d.check(err)
	size := photo.Bounds().Size()
	scale := math.Sqrt(float64(1000*kilopixels) / float64(size.X*size.Y))
	scaled := image.NewRGBA(image.Rect(0, 0, int(scale*float64(size.X)), int(scale*float64(size.Y))))
	draw.BiLinear.Scale(scaled, scaled.Rect, photo, photo.Bounds(), draw.Src, nil)
	var encoded bytes.Buffer
	d.check(jpeg.Encode(&encoded, scaled, nil))
	return encoded.Bytes()
}

// BenchmarkAPI gives the median time of each call. Calls that write a record
// include the disk's sync.
func BenchmarkAPI(b *testing.B) {
	onJournal := func(name string, bench func(*booth)) {
		atBothSizes(b, name, 300, "crossings", func(d workdir, size int) {
			d.journal(size)
			bench(d.startBooth(""))
		})
	}
	for _, path := range []string{"/v1/state", "/v1/health", "/metrics", "/v1/crossings", "/v1/crossings/ID", "/v1/crossings/ID/network.svg"} {
		onJournal("GET "+strings.ReplaceAll(strings.TrimPrefix(path[1:], "v1/"), "/", " "), func(b *booth) {
			path := strings.Replace(path, "ID", b.cross(), 1)
			b.measure(func() func() { return func() { b.call("GET", path, "") } })
		})
	}
	onJournal("begin", func(b *booth) {
		crossing := b.begin()
		b.measure(func() func() {
			b.end(crossing)
			return func() { crossing = b.begin() }
		})
	})
	onJournal("document", func(b *booth) { b.handIn(b.document(nil)) })
	onJournal("end", func(b *booth) {
		b.measure(func() func() {
			crossing := b.begin()
			return func() { b.end(crossing) }
		})
	})
	onJournal("decision", func(b *booth) {
		b.measure(func() func() {
			path := "/v1/crossings/" + b.cross() + "/decision"
			return func() { b.call("POST", path, `{"officer": "17", "decision": "cleared"}`) }
		})
	})
	atBothSizes(b, "document with a portrait", 200, "kilopixels", func(d workdir, size int) {
		portrait := d.portrait(size)
		b := d.startBooth("face: {weights: build/weights}\nsensors: {camera: {driver: file, path: photos}}\n")
		b.handIn(b.document(portrait))
	})
	atBothSizes(b, "begin, until the events show it", 1, "streams", func(d workdir, size int) {
		b := d.startBooth("")
		var streams []*bufio.Scanner
		for range size {
			events := b.open("GET", "/v1/events", "")
			defer events.Close()
			streams = append(streams, bufio.NewScanner(events))
		}
		crossing := b.begin()
		b.measure(func() func() {
			b.end(crossing)
			return func() {
				crossing = b.begin()
				for _, events := range streams {
					for !strings.Contains(events.Text(), crossing) {
						if !events.Scan() {
							b.Fatal("the events ended:", events.Err())
						}
					}
				}
			}
		})
	})
}
