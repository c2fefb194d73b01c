package imagefile

import "encoding/binary"

const pngMagic = "\x89PNG\r\n\x1a\n"

func inspectPNG(data []byte) (header Header, err error) {
	const overhead = 12 // length, type and checksum
	const grey, paletted = 0, 3
	var channels, bytesEach int64 = 4, 1
	for rest := data[len(pngMagic):]; len(rest) >= overhead; {
		size := binary.BigEndian.Uint32(rest)
		if size > uint32(len(rest)-overhead) {
			break
		}
		switch body := rest[8 : 8+size]; string(rest[4:8]) {
		case "IHDR":
			if len(body) >= 13 && header.Width == 0 {
				header.Width, header.Height = int(int32(binary.BigEndian.Uint32(body))), int(int32(binary.BigEndian.Uint32(body[4:])))
				depth, colour, interlaced := body[8], body[9], min(body[12], 1)
				if bytesEach = int64(1+depth/16) << interlaced; colour == grey || colour == paletted {
					channels = 1
				}
			}
		case "tRNS":
			channels = 4
		case "eXIf":
			header.Orientation = exifOrientation(body)
		case "IEND":
			// The decoder also keeps two rows.
			header.Memory = int64(header.Width) * (int64(header.Height) + 2) * channels * bytesEach
			return header, nil
		}
		rest = rest[overhead+size:]
	}
	return header, ErrTruncated
}
