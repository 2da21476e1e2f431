package raw

import (
	"bytes"
	"compress/flate"
	"context"
	"encoding/ascii85"
	"encoding/binary"
	"hash/adler32"
	"io"
	"regexp"
	"slices"
)

var (
	// drawsNoText matches the entries of the streams that hold a picture, a font, a colour profile, a function or an attachment.
	drawsNoText = regexp.MustCompile(`/(?:Length[123]|N|FunctionType|ShadingType|Width|Params|XRef|EmbeddedFile)\b|` +
		`/Subtype\s*/(?:Type1C|CIDFontType0C|OpenType|XML)`)
	filterName = regexp.MustCompile(`/(\w+Decode)\b`)
)

// HasDamagedStream reports whether a stream that may draw text does not unpack. PDFium reads
// as much of it as it can and says nothing, and another reader may make more of it. The file must not be encrypted.
func HasDamagedStream(ctx context.Context, data []byte) bool {
	const longestDictionary, mostUnpacked = 4096, 256 << 20
	for budget := int64(mostUnpacked); budget > 0 && ctx.Err() == nil; {
		before, rest, found := bytes.Cut(data, []byte("stream"))
		if !found {
			return false
		}
		data = rest
		dictionary := bytes.TrimSpace(before[max(len(before)-longestDictionary, 0):])
		if !bytes.HasSuffix(dictionary, []byte(">>")) {
			continue
		}
		dictionary = dictionary[bytes.LastIndex(dictionary, []byte("obj"))+1:]
		var packed []byte
		packed, data, found = bytes.Cut(bytes.TrimLeft(rest, " \r\n"), []byte("endstream"))
		if !drawsNoText.Match(dictionary) && (!found || !unpacks(dictionary, packed, &budget)) {
			return true
		}
	}
	return false
}

// unpacks knows the two filters that nearly all producers use for text. It is true for any other that is a filter of PDF.
func unpacks(dictionary, packed []byte, budget *int64) bool {
	for _, filter := range filterName.FindAllSubmatch(dictionary, -1) {
		switch name := string(filter[1]); name {
		case "ASCII85Decode":
			digits, _, _ := bytes.Cut(packed, []byte("~"))
			var err error
			packed, err = io.ReadAll(ascii85.NewDecoder(bytes.NewReader(digits)))
			if err != nil {
				return false
			}
		case "FlateDecode":
			return inflates(packed, budget)
		default:
			return slices.Contains([]string{"ASCIIHexDecode", "LZWDecode", "RunLengthDecode"}, name)
		}
	}
	return true
}

// inflates allows for an empty stream and for a missing checksum, which lose nothing.
func inflates(packed []byte, budget *int64) bool {
	const header, checksum = 2, 4
	if len(bytes.TrimSpace(packed)) == 0 {
		return true
	}
	in, sum := bytes.NewReader(packed[min(header, len(packed)):]), adler32.New()
	n, err := io.Copy(sum, io.LimitReader(flate.NewReader(in), *budget))
	*budget -= n + 1024 // Each stream has a cost of its own.
	if *budget <= 0 {
		return true
	}
	return err == nil && (in.Len() < checksum || binary.BigEndian.Uint32(packed[len(packed)-in.Len():]) == sum.Sum32())
}
