package v4l2

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/devnode"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/frame/imagefile"
)

// Package kerneltest runs this driver on a real kernel. The tests here cover
// what that kernel's test camera cannot do.

func TestRequestsAreTheKernels(t *testing.T) {
	want := map[int]string{
		64: "[80685600 c0d05605 c0145608 c0585609 c058560f c0585611 40045612 c0cc5616] 64",
		32: "[80685600 c0cc5605 c0145608 c0445609 c044560f c0445611 40045612 c0cc5616] 60",
	}[strconv.IntSize]
	if got := fmt.Sprintf("%x %d", []uint32{
		ioctlCapabilities, ioctlSetFormat, ioctlAllocate, ioctlDescribe, ioctlQueue, ioctlDequeue, ioctlStreamOn, ioctlSetParm,
	}, unsafe.Sizeof(plane{})); got != want {
		t.Errorf("got %s", got)
	}
}

// webcam has one format and one pace, whatever it is asked for. It spoils its
// buffer as soon as that is queued again.
type webcam struct {
	drivers.VirtualClock
	code     string
	pictures [][]byte // sent round and round
	memory   [1 << 12]byte
	sent     uint32
	ready    bool
}

func (w *webcam) Map(int64, int) ([]byte, error) { return w.memory[:], nil }

func (w *webcam) Wait(time.Duration) error {
	w.Sleep(time.Second / 30)
	w.ready = len(w.pictures) > 0
	return nil
}

func (w *webcam) Ioctl(request uint32, argument unsafe.Pointer) error {
	switch request {
	case ioctlCapabilities:
		(*capabilities)(argument).device = canCapture | canStream
	case ioctlSetFormat:
		*(*format)(argument) = format{width: 4, height: 2, stride: 16, code: pixelFormat{code: w.code}.fourCC()}
	case ioctlSetParm:
		return syscall.ENOTTY
	case ioctlQueue:
		clear(w.memory[:])
	case ioctlDequeue:
		if !w.ready {
			return syscall.EAGAIN
		}
		b := (*buffer)(argument)
		b.used, b.sequence = uint32(copy(w.memory[:], w.pictures[int(w.sent)%len(w.pictures)])), w.sent
		w.sent, w.ready = w.sent+1, false
	}
	return nil
}

func open(t *testing.T, fps frame.Hertz, code string, pictures ...[]byte) *Camera {
	w := &webcam{code: code, pictures: pictures}
	camera, err := New(w, w, Options{FPS: fps})
	if err != nil {
		t.Fatal(err)
	}
	return camera
}

func TestMJPEGWithAndWithoutHuffmanTables(t *testing.T) {
	scene := image.NewRGBA(image.Rect(0, 0, 16, 16))
	for i := range scene.Pix {
		scene.Pix[i] = byte(i) | 0x80
	}
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, scene, nil); err != nil {
		t.Fatal(err)
	}
	whole := encoded.Bytes()
	const tables, scan = "\xFF\xC4", "\xFF\xDA"
	before, _, _ := bytes.Cut(whole, []byte(tables))
	_, after, _ := bytes.Cut(whole, []byte(scan))
	bare := slices.Concat(before, []byte(scan), after, make([]byte, 9))
	want, _ := jpeg.Decode(bytes.NewReader(whole))

	camera := open(t, 30, "MJPG", whole, whole[:len(whole)-20], bare, nil)
	var p frame.Picture
	for range 4 {
		if err := camera.Read(&p); err != nil {
			t.Fatal(err)
		}
		if got, _, err := imagefile.Decode(p.Data); err != nil || !bytes.Equal(got.(*image.YCbCr).Y, want.(*image.YCbCr).Y) {
			t.Fatalf("it decodes differently: %v", err)
		}
	}
	if camera.Lost() != 3 {
		t.Errorf("lost %d", camera.Lost())
	}
	if n := testing.AllocsPerRun(10, func() { _ = camera.Read(&p) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestPaddedRowsAndAFastCamera(t *testing.T) {
	rows := bytes.Repeat([]byte("YUYVYUYV padding"), 2)
	camera := open(t, 10, "YUYV", rows)
	var p frame.Picture
	for range 30 {
		if err := camera.Read(&p); err != nil || p.Width != 4 || p.Stride != 16 || !bytes.Equal(p.Data, rows) {
			t.Fatalf("got %+v, %v", p, err)
		}
	}
	if seconds := p.Time.Seconds(); seconds < 2.8 || seconds > 3 || camera.Lost() != 0 {
		t.Errorf("30 pictures took %v, and %d were lost", p.Time, camera.Lost())
	}
}

func TestShortAndMissingPictures(t *testing.T) {
	for want, camera := range map[error]*Camera{
		drivers.ErrGarbled: open(t, 15, "NV12", make([]byte, 47)), drivers.ErrSilent: open(t, 15, "GREY"),
	} {
		if err := camera.Read(new(frame.Picture)); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func ExampleNew() {
	node, err := devnode.Open("/dev/video0")
	if err != nil {
		panic(err)
	}
	defer node.Close()
	camera, err := New(node, drivers.NewRealClock(), Options{})
	if err != nil {
		panic(err)
	}
	defer camera.Close()
	var picture frame.Picture
	for camera.Read(&picture) == nil {
		fmt.Println(picture.Time, picture.Width, picture.Height)
	}
}
