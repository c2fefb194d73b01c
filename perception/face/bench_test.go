package face_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"testing"
	"time"

	"golang.org/x/image/draw"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/identity"
)

// BenchmarkPicture is the work of "perceive face --embedding" on one file, and on
// one of ten times the pixels.
func BenchmarkPicture(b *testing.B) {
	const name, largeSide = "london/neutral/001.jpg", 2134
	large := place(image.NewRGBA(image.Rect(0, 0, largeSide, largeSide)), pixels(b, name), largeSide/2, largeSide/2, largeSide)
	run := func(size string, file []byte) {
		b.Run(size, func(b *testing.B) {
			reader, picture := newReader(b), &frame.Picture{Data: file}
			var template identity.Template
			testenv.Median(b, func() { template = reader.Embedding(template, &must(reader.Read(picture))[0]) })
		})
	}
	run("675x675", photo(b, name))
	run("2134x2134", encodeJPEG(large, 90))
}

// BenchmarkCrossing is four seconds of 640x480 YUYV at 15 frames a second, with a
// portrait and a full watchlist.
func BenchmarkCrossing(b *testing.B) {
	const seconds, fps = 4, 15
	list := identity.NewWatchlist(identity.MBF, time.Time{})
	portrait := photo(b, "clips/s1.jpg")
	other, _, _ := newReader(b).Portrait(nil, photo(b, "london/neutral/002.jpg"))
	for range identity.MaxWatchlist {
		other[rand.IntN(len(other))] += 0.01 * float32(rand.NormFloat64())
		_ = list.Add("", other)
	}
	analyser := must(face.New(face.Options{Networks: networks(b), Watchlist: list}))
	// A still picture would be refuted, and then examined no further.
	pictures := clip(b, "clips/s1_live.mjpeg")
	for i, p := range pictures {
		small, enlarged := must(jpeg.Decode(bytes.NewReader(p.Data))), scene()
		draw.BiLinear.Scale(enlarged, enlarged.Rect, small, small.Bounds(), draw.Src, nil)
		pictures[i] = yuyv(enlarged)
	}
	testenv.Median(b, func() {
		analyser.Begin()
		_ = analyser.SetPortrait(portrait, 0)
		for i := range seconds * fps {
			picture := pictures[i%len(pictures)]
			picture.Time = frame.Seconds(float64(i) / fps)
			_, _, _ = analyser.Analyse(picture)
		}
		if live := analyser.Report().Live; live.Known() && !live.Value {
			b.Fatal("the face was taken for an attack")
		}
		analyser.Reset()
	})
}
