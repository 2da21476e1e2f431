package pdf

import (
	"bytes"
	"math"

	"github.com/tetratelabs/wazero/api"

	"llmproxy/internal/document/content"
)

// picture is a rendered part of a page, with four bytes for each pixel: blue, green, red and one that is unused.
type picture struct {
	// region is the part of the page, and scale the pixels for each point.
	region        box
	scale         float64
	width, height int
	pixels        []byte
}

// clearByRendering looks again at the runs that seem to be covered or to have the colour of their background. The boxes of
// shapes cannot tell that for gradients, patterns, thick lines or clipped shapes, so it renders the page with and without these runs.
func (f *file) clearByRendering(page uint64, d *drawing) {
	// A page with more objects could take longer to render than its time limit.
	const mostObjects = 20_000
	var doubtful, others []uint64
	region := box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
	for object, r := range d.runs {
		if r.hidden && len(r.inks) > 0 && !r.tiny {
			doubtful, region = append(doubtful, object), region.union(r.box)
		} else {
			others = append(others, object)
		}
	}
	region = region.intersection(d.page)
	if !(region.area() >= 1) || d.paths+len(d.runs) > mostObjects {
		return
	}
	others = append(others, d.photos...)
	f.setActive(others, false)
	with := f.render(page, d.page, region)
	f.setActive(doubtful, false)
	without := f.render(page, d.page, region)
	f.setActive(append(others, doubtful...), true)
	// Letters cover about a fifth of their box.
	const leastShare = 0.05
	for _, object := range doubtful {
		if r := d.runs[object]; f.err == nil && f.ctx.Err() == nil && with.difference(without, r.box) >= leastShare {
			r.hidden = false
		}
	}
}

// setActive says whether objects are rendered, and whether their text is read.
func (f *file) setActive(objects []uint64, active bool) {
	flag := uint64(0)
	if active {
		flag = 1
	}
	for _, object := range objects {
		f.call("FPDFPageObj_SetIsActive", object, flag)
	}
}

// render draws a region of a page on white, without the page's own rotation.
func (f *file) render(page uint64, whole, region box) picture {
	const mostPixels, longestSide, white = 1 << 20, 1 << 14, 0xffffffff
	scale := min(1.5, math.Sqrt(mostPixels/region.area()), longestSide/max(whole.width(), whole.height()))
	p := picture{region: region, scale: scale, width: int(region.width()*scale) + 1, height: int(region.height()*scale) + 1}
	bitmap := f.call("FPDFBitmap_Create", uint64(p.width), uint64(p.height), 0)
	if bitmap == 0 {
		return p
	}
	defer f.call("FPDFBitmap_Destroy", bitmap)
	f.call("FPDFBitmap_FillRect", bitmap, 0, 0, uint64(p.width), uint64(p.height), white)
	inPixels := func(points float64) uint64 { return api.EncodeI32(int32(math.Round(points * scale))) }
	left, top := inPixels(whole.left-region.left), inPixels(region.top-whole.top)
	turnsBack := (4 - f.count("FPDFPage_GetRotation", page)) % 4
	f.call("FPDF_RenderPageBitmap", bitmap, page, left, top, inPixels(whole.width()), inPixels(whole.height()), turnsBack, 0)
	p.pixels = bytes.Clone(f.view(f.call("FPDFBitmap_GetBuffer", bitmap), uint64(4*p.width*p.height)))
	return p
}

// difference returns the share of a box in which two pictures of one region differ to the eye.
func (p picture) difference(o picture, b box) float64 {
	if p.pixels == nil || o.pixels == nil || !(b.intersection(p.region).area() > 0) {
		return 0
	}
	inside, differing := b.intersection(p.region), 0
	for y := int((p.region.top - inside.top) * p.scale); y <= int((p.region.top-inside.bottom)*p.scale); y++ {
		for x := int((inside.left - p.region.left) * p.scale); x <= int((inside.right-p.region.left)*p.scale); x++ {
			if !p.colorAt(x, y).BlendsInto(o.colorAt(x, y), 1) {
				differing++
			}
		}
	}
	return float64(differing) / (b.area() * p.scale * p.scale)
}

func (p picture) colorAt(x, y int) content.Color {
	pixel := p.pixels[4*(y*p.width+x):]
	return content.Color(pixel[2])<<16 | content.Color(pixel[1])<<8 | content.Color(pixel[0])
}
