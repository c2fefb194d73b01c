package portrait

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/frame/imagefile"
	"example.org/edge-agent/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pattern is a smooth picture that no turn or swap of colours leaves the same.
func pattern(width, height int) []byte {
	file := fmt.Appendf(nil, "P6\n%d %d\n255\n", width, height)
	for y := range height {
		for x := range width {
			file = append(file, byte(255*x/width), byte(255*y/height), byte(60+100*x*y/(width*height)))
		}
	}
	return file
}

// convert runs commands in a folder that holds in.ppm, and returns the file out.*.
func convert(t testing.TB, ppm []byte, commands string) []byte {
	t.Helper()
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "in.ppm"), ppm, 0o600))
	for command := range strings.SplitSeq(commands, ";") {
		words := strings.Fields(command)
		run := exec.Command(testenv.Program(t, words[0]), words[1:]...)
		run.Dir = dir
		if said, err := run.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", command, err, said)
		}
	}
	return must(os.ReadFile(must(filepath.Glob(filepath.Join(dir, "out.*")))[0]))
}

// thumbnail samples a picture, upright, on a grid.
func thumbnail(file []byte) (rgb []byte) {
	const side = 16
	m, header, err := imagefile.Decode(file)
	must(0, err)
	for i := range side * side {
		x, y := (float64(i%side)+0.5)/side, (float64(i/side)+0.5)/side
		for range header.Orientation.Rotate / 90 {
			x, y = y, 1-x
		}
		if header.Orientation.Mirror {
			x = 1 - x
		}
		r, g, b, _ := m.At(int(x*float64(header.Width)), int(y*float64(header.Height))).RGBA()
		rgb = append(rgb, byte(r>>8), byte(g>>8), byte(b>>8))
	}
	return rgb
}

// difference is the mean difference of two pictures' samples.
func difference(a, b []byte) (mean float64) {
	a, b = thumbnail(a), thumbnail(b)
	for i := range a {
		mean += math.Abs(float64(a[i])-float64(b[i])) / float64(len(a))
	}
	return mean
}

func sizeOf(file []byte) image.Point {
	header := must(imagefile.Inspect(file))
	return image.Pt(header.Width, header.Height)
}

func TestEveryEncodingGivesThePicture(t *testing.T) {
	small, large := pattern(201, 263), pattern(2100, 300)
	const opj = "opj_compress -i in.ppm -o "
	for _, c := range []struct {
		source   []byte
		commands string
		width    int
	}{
		{small, opj + "out.jp2", 201},
		{small, opj + "out.j2k -I -r 10", 201},
		{small, opj + "out.jp2 -t 64,64 -n 3 -d 5,7", 201},
		{small, "gm convert in.ppm -depth 16 in.tif; opj_compress -i in.tif -o out.jp2", 201},
		{small, "gm convert in.ppm -matte PNG32:in.png; opj_compress -i in.png -o out.jp2", 201},
		{pattern(200, 264), "gm convert in.ppm -sampling-factor 2x2 -interlace Plane yuv:in.raw; opj_compress -i in.raw -F 200,264,3,8,u@1x1:2x2:2x2 -mct 0 -o out.j2k", 200},
		{large, opj + "out.jp2", 1050},
		{large, opj + "out.j2k -n 1", 1050},
		{small, "cjpeg -outfile out.jpg in.ppm", 201},
		{small, "cjpeg -progressive -restart 1 -outfile out.jpg in.ppm", 201},
		{small, "cjpeg -sample 3x2,1x1,1x1 -outfile out.jpg in.ppm", 201},
		{large, "cjpeg -progressive -outfile out.jpg in.ppm", 1575},
		{large, "cjpeg -rgb -outfile out.jpg in.ppm", 1575},
		{large, "gm convert in.ppm -depth 16 -operator all add 1 -interlace Line out.png", 1050},
	} {
		got, err := Booth.Decode(t.Context(), convert(t, c.source, c.commands))
		if err != nil {
			t.Errorf("%s: %v", c.commands, err)
		} else if d := difference(got, c.source); d > 2 || sizeOf(got).X != c.width {
			t.Errorf("%s: %v, differing by %.1f", c.commands, sizeOf(got), d)
		}
	}
	for _, commands := range []string{
		"gm convert in.ppm -colorspace Gray in.pgm; opj_compress -i in.pgm -o out.jp2",
		"cjpeg -grayscale -outfile out.jpg in.ppm",
	} {
		got, err := Booth.Decode(t.Context(), convert(t, large, commands))
		if err != nil || difference(got, convert(t, large, "gm convert in.ppm -colorspace Gray out.pgm")) > 2 {
			t.Errorf("%s: %v", commands, err)
		}
	}
}

func TestBothDecodersAgreeOnCMYKAndEXIF(t *testing.T) {
	for _, width := range []int{90, 1700} {
		file := convert(t, pattern(width, 120), "gm convert in.ppm -colorspace CMYK out.jpg")
		for orientation := range byte(8) {
			exif := "\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(rune(orientation+1)) + "\x00\x00"
			turned := slices.Concat(file[:2], []byte(exif), file[2:])
			if d := difference(must(Booth.Decode(t.Context(), turned)), turned); d > 2 {
				t.Errorf("%d wide, orientation %d: it differs by %.1f", width, orientation+1, d)
			}
		}
	}
}

func TestChipsAndOddFiles(t *testing.T) {
	testenv.Program(t, "opj_decompress")
	read := func(name string) []byte { return must(ReadFile(testenv.RefData(t, name))) }
	for _, name := range []string{"bsi-2013/Datagroup2.bin", "icao-39794-5/ICAO_39794_5_AP_DG2_MandFields.dat", "icao-39794-5/ICAO_39794_5_AP_DG2_AllFields.dat"} {
		if size := sizeOf(read("chips/" + name)); size != image.Pt(413, 531) {
			t.Errorf("%s: %v", name, size)
		}
	}
	for _, name := range []string{"odd/face-progressive-restart.jpg", "odd/face-sampling.jpg"} {
		if d := difference(read(name), read("odd/face.jpg")); d > 1 {
			t.Errorf("%s differs by %.1f", name, d)
		}
	}
	if _, err := ReadFile(testenv.RefData(t, "odd/declares-8000x8000.jp2")); err == nil || !strings.Contains(err.Error(), ".jp2: the picture claims 8000 x 8000") {
		t.Error(err)
	}
}

// element gives its length in four bytes, which is not the shortest form.
func element(tag uint32, parts ...[]byte) []byte {
	value := slices.Concat(parts...)
	head := append(bytes.TrimLeft(binary.BigEndian.AppendUint32(nil, tag), "\x00"), 0x84)
	return append(binary.BigEndian.AppendUint32(head, uint32(len(value))), value...)
}

// record has two feature points.
func record(picture []byte) []byte {
	face := append(binary.BigEndian.AppendUint32(nil, uint32(48+len(picture))), 0, 2)
	return slices.Concat([]byte("FAC\x00010\x00\x00\x00\x00\x00\x00\x02"), face, bytes.Repeat([]byte{0xff}, 42), picture, []byte("a second face"))
}

func dg2(block []byte) []byte {
	return element(tagDG2, element(tagGroup, []byte{2, 1, 1}, element(tagTemplate, element(0xa1, []byte{0x87, 2, 1, 1}), block)))
}

func wrappings(picture []byte) [][]byte {
	block := picture
	for _, tag := range slices.Backward(imageIn39794) {
		block = element(tag, block)
	}
	return [][]byte{dg2(element(tagRecord, record(picture))), dg2(element(tagDataBlock, block)), record(picture)}
}

func TestAPictureIsTakenOutOfItsWrapping(t *testing.T) {
	picture := pattern(4, 4)
	for i, file := range wrappings(picture) {
		if got, err := Booth.Decode(t.Context(), append(file, 0, 0)); err != nil || !bytes.Equal(got, picture) {
			t.Errorf("wrapping %d: %v", i, err)
		}
		for length := range bytes.Index(file, picture) + len(picture) {
			if _, err := Booth.Decode(t.Context(), file[:length]); err == nil {
				t.Fatalf("wrapping %d is taken with %d bytes", i, length)
			}
		}
	}
}

// claiming changes the size in the header of a picture of 64 x 64 pixels.
func claiming(file []byte, side uint16) []byte {
	size := binary.BigEndian.AppendUint16(nil, side)
	file = bytes.Replace(file, []byte("\x08\x00\x40\x00\x40"), slices.Concat([]byte{8}, size, size), 1)
	return bytes.ReplaceAll(file, []byte("\x00\x00\x00\x40\x00\x00\x00\x40"), slices.Concat([]byte{0, 0}, size, []byte{0, 0}, size))
}

func TestWhatCostsTooMuchIsRefusedFromItsHeader(t *testing.T) {
	files := map[string][]byte{}
	for commands, side := range map[string]uint16{
		"gm convert in.ppm -colorspace CMYK -interlace Line out.jpg": 4000,
		"cjpeg -progressive -outfile out.jpg in.ppm":                 4000,
		"gm convert in.ppm PNG24:out.png":                            3300,
		"gm convert in.ppm -interlace Line PNG24:out.png":            2400,
		"gm convert in.ppm -depth 16 -operator all add 1 out.png":    2400,
		"opj_compress -b 4,4 -i in.ppm -o out.jp2":                   1000,
		"opj_compress -n 1 -i in.ppm -o out.jp2":                     2000,
	} {
		files[commands] = claiming(convert(t, pattern(64, 64), commands), side)
	}
	t.Setenv("PATH", "")
	for commands, file := range files {
		if _, err := Booth.Decode(t.Context(), file); err == nil || !strings.Contains(err.Error(), "MiB to decode, and 39 are to spare") {
			t.Errorf("%s: %v", commands, err)
		}
	}
}

func TestAHeaderTellsWhatGoAllocates(t *testing.T) {
	var deep bytes.Buffer
	must(0, png.Encode(&deep, image.NewGray16(image.Rect(0, 0, 800, 800))))
	files, source := map[string][]byte{"16-bit grey": deep.Bytes()}, pattern(800, 800)
	for _, commands := range []string{
		"cjpeg -outfile out.jpg in.ppm", "cjpeg -progressive -sample 1x1 -outfile out.jpg in.ppm", "cjpeg -rgb -outfile out.jpg in.ppm",
		"cjpeg -sample 2x2,2x1,2x1 -outfile out.jpg in.ppm", "gm convert in.ppm -colorspace CMYK -interlace Line out.jpg",
		"gm convert in.ppm -depth 16 -interlace Line -operator all add 1 out.png", "gm convert in.ppm PNG24:out.png", "gm convert in.ppm out.ppm",
	} {
		files[commands] = convert(t, source, commands)
	}
	for name, file := range files {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, header, err := imagefile.Decode(file)
		runtime.ReadMemStats(&after)
		if took := int64(after.TotalAlloc - before.TotalAlloc); err != nil || took > header.Memory+200_000 || took < header.Memory/2 {
			t.Errorf("%s: it took %d, and its header says %d: %v", name, took, header.Memory, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	jp2 := convert(t, pattern(64, 64), "opj_compress -i in.ppm -o out.jp2")
	for want, file := range map[string][]byte{
		"nor a chip's DG2":           []byte("unknown"),
		"the file is empty":          nil,
		"the picture is cut short":   jp2[:100],
		"the JPEG 2000 is damaged":   jp2[:len(jp2)-40],
		"the limit is 16 megapixels": claiming(jp2, 4001),
		"lacks the element 7F2E":     dg2(nil),
		`version "030"`:              bytes.Replace(record(jp2), []byte("010"), []byte("030"), 1),
	} {
		if _, err := Booth.Decode(t.Context(), file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWithoutThePrograms(t *testing.T) {
	large := convert(t, pattern(1700, 100), "cjpeg -outfile out.jpg in.ppm")
	if err := CheckDecoders(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "")
	if _, err := Booth.Decode(t.Context(), large); err != nil {
		t.Error(err)
	}
	err := CheckDecoders(t.Context())
	if !errors.Is(err, ErrNotInstalled) || !strings.Contains(err.Error(), "libopenjp2-tools") || !strings.Contains(err.Error(), "libjpeg-turbo-progs") {
		t.Error(err)
	}
}

func TestAChildIsConfined(t *testing.T) {
	scratch := t.TempDir()
	file := convert(t, pattern(1200, 1200), "opj_compress -i in.ppm -o out.j2k")
	must(0, os.WriteFile(filepath.Join(scratch, "in.j2k"), file, 0o600))
	// Each runs well as a booth would run it, but for the one limit.
	decode := invocation{args: []string{"-i", "in.j2k", "-o", "pipe.ppm"}, dir: scratch, output: 3 * 1200 * 1200}
	must(0, os.Symlink(outputPath, filepath.Join(scratch, "pipe.ppm")))
	must(Booth.run(t.Context(), opjDecompress, decode))
	if _, err := (Limits{Memory: 4 << 20, Time: time.Minute}).run(t.Context(), opjDecompress, decode); err == nil || !strings.Contains(err.Error(), "needs over 4 MiB") {
		t.Error("memory:", err)
	}
	if _, err := (Limits{Time: 50 * time.Millisecond}).run(t.Context(), decoder{program: "sleep"}, invocation{args: []string{"600"}}); err == nil || !strings.Contains(err.Error(), "took over 50ms") {
		t.Error("time:", err)
	}
	decode.args[3] = "disk.ppm"
	if _, err := Booth.run(t.Context(), opjDecompress, decode); err == nil || len(must(os.ReadFile(filepath.Join(scratch, "disk.ppm")))) > 0 {
		t.Error("disk:", err)
	}

	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	if must(Booth.Decode(t.Context(), file)); len(must(os.ReadDir(temporary))) > 0 {
		t.Error("something is left in the temporary folder")
	}
}

func FuzzHeaders(f *testing.F) {
	jp2 := jp2Magic + "\x00\x00\x00\x01free\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x00jp2c" + greyPixel
	for _, file := range append(wrappings([]byte(greyPixel)), []byte(jp2)) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		picture, err := unwrap(data)
		if err != nil || !isJPEG2000(picture) {
			return
		}
		c, err := inspectJPEG2000(picture)
		if err != nil || c.Within(Booth.Pixels) != nil {
			return
		}
		if halvings, err := Booth.reduction(c, len(data)); err == nil && (halvings > c.halvings || int64(4*c.components*(c.Width>>halvings)*(c.Height>>halvings)) > Booth.Memory) {
			t.Errorf("%+v is halved %d times", c, halvings)
		}
	})
}
