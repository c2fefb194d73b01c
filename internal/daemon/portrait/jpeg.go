package portrait

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"

	"example.org/edge-agent/frame/imagefile"
)

func isJPEG(data []byte) bool { return bytes.HasPrefix(data, []byte("\xff\xd8")) }

// decodeJPEG tries both decoders, since each reads some files that the other
// refuses. A picture that must be scaled down goes to djpeg first.
func (l Limits) decodeJPEG(ctx context.Context, data []byte, header imagefile.Header) (decoded image.Image, err error) {
	large := max(header.Width, header.Height) > maxSide
	var here error
	if !large {
		if decoded, here = l.decodeHere(data, header); here == nil {
			return decoded, nil
		}
	}
	if decoded, err = l.scaleJPEG(ctx, data, header); err == nil {
		return decoded, nil
	}
	if large && ctx.Err() == nil {
		if decoded, here = l.decodeHere(data, header); here == nil {
			return decoded, nil
		}
	}
	if errors.Is(err, ErrNotInstalled) {
		err = fmt.Errorf("%w; %w", here, err)
	}
	return nil, err
}

func (l Limits) scaleJPEG(ctx context.Context, data []byte, header imagefile.Header) (image.Image, error) {
	const bytesPerCoefficient = 2
	if err := l.afford(header, bytesPerCoefficient*header.Coefficients); err != nil {
		return nil, err
	}
	eighths := min(max(8*maxSide/max(header.Width, header.Height), 1), 8)
	return l.run(ctx, djpeg, invocation{
		args:  []string{"-scale", fmt.Sprint(eighths, "/8"), "-outfile", outputPath},
		stdin: data, output: 3 * (header.Width*eighths/8 + 1) * (header.Height*eighths/8 + 1),
	})
}
