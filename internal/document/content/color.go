package content

// TinyPoints is the font size up to which text is too small to read. Fine print starts at about 5 points.
const TinyPoints = 4

// Color is 0xRRGGBB, or Unknown.
type Color int32

// The colours that a format assumes. Unknown stands for a picture, a gradient or a colour that we cannot resolve.
const (
	Unknown Color = -1
	Black   Color = 0
	White   Color = 0xffffff
)

// BlendsInto reports whether text of this colour and opacity (0 to 1) cannot be made out on a background.
func (c Color) BlendsInto(background Color, opacity float64) bool {
	// faint is the difference in each of red, green and blue, out of 255, below which text is lost.
	const faint = 28
	difference := 255
	if c != Unknown && background != Unknown {
		difference = 0
		for shift := 0; shift < 24; shift += 8 {
			d := int(c>>shift&0xff) - int(background>>shift&0xff)
			difference = max(difference, d, -d)
		}
	}
	return float64(difference)*opacity < faint
}
