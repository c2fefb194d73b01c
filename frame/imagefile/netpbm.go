package imagefile

import (
	"bytes"
	"errors"
	"image"
	"strconv"
)

// netpbm is a binary grey map (P5), colour map (P6) or either with alpha (P7).
type netpbm struct {
	Header
	depth   int // samples in a pixel
	white   int // the largest sample; over 255, samples take two bytes
	samples []byte
}

// nextWord skips comments, and one space after the word.
func nextWord(text []byte) (word, rest []byte, err error) {
	const space = " \t\r\n"
	for text = bytes.TrimLeft(text, space); bytes.HasPrefix(text, []byte("#")); text = bytes.TrimLeft(text, space) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	end := bytes.IndexAny(text, space)
	if end < 0 {
		return nil, nil, ErrTruncated
	}
	return text[:end], text[end+1:], nil
}

func parseNetpbm(data []byte) (p netpbm, err error) {
	fields, rest, labelled := []*int{&p.Width, &p.Height, &p.white}, data[2:], data[1] == '7'
	if p.depth = 1; labelled { // Writers agree on the order of the labels.
		fields = []*int{&p.Width, &p.Height, &p.depth, &p.white}
	} else if data[1] == '6' {
		p.depth = 3
	}
	for _, field := range fields {
		var word []byte
		if word, rest, err = nextWord(rest); err == nil && labelled {
			word, rest, err = nextWord(rest)
		}
		if err != nil {
			return p, err
		}
		n, err := strconv.ParseUint(string(word[:min(len(word), 12)]), 10, 31)
		if err != nil {
			return p, errors.New("damaged PGM or PPM: its header needs a width, a height and a largest value")
		}
		*field = int(n)
	}
	if labelled {
		_, rest, _ = bytes.Cut(rest, []byte("ENDHDR\n"))
	}
	if p.white < 1 || p.white > 0xffff || p.depth < 1 || p.depth > 4 {
		return p, errors.New("damaged PGM or PPM: it must have 1 to 4 channels, and a largest value of 1 to 65535")
	}
	if p.Memory = int64(p.Width) * int64(p.Height); int64(len(rest)/p.sampleSize()/p.depth) < p.Memory {
		return p, ErrTruncated
	}
	if p.samples = rest; p.depth > 1 {
		p.Memory *= 4
	}
	return p, nil
}

func (p *netpbm) sampleSize() int { return 1 + min(p.white>>8, 1) }

// at returns a sample, scaled to a byte.
func (p *netpbm) at(i int) uint8 {
	if p.white == 0xff {
		return p.samples[i]
	}
	return p.scaled(i)
}

func (p *netpbm) scaled(i int) uint8 {
	sample, size := 0, p.sampleSize()
	for _, b := range p.samples[i*size:][:size] {
		sample = sample<<8 | int(b)
	}
	return uint8((min(sample, p.white)*255 + p.white/2) / p.white)
}

func inspectNetpbm(data []byte) (Header, error) {
	p, err := parseNetpbm(data)
	return p.Header, err
}

func decodeNetpbm(data []byte) (image.Image, error) {
	p, err := parseNetpbm(data)
	if err != nil {
		return nil, err
	}
	bounds := image.Rect(0, 0, p.Width, p.Height)
	if p.depth == 1 {
		grey := image.NewGray(bounds)
		for i := range grey.Pix {
			grey.Pix[i] = p.at(i)
		}
		return grey, nil
	}
	m, step := image.NewNRGBA(bounds), p.depth/3 // 0 for grey
	for i, pix := 0, m.Pix; len(pix) >= 4; i, pix = i+p.depth, pix[4:] {
		pix[0], pix[1], pix[2], pix[3] = p.at(i), p.at(i+step), p.at(i+2*step), 0xff
		if p.depth%2 == 0 {
			pix[3] = p.at(i + p.depth - 1)
		}
	}
	return m, nil
}
