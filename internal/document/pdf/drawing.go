package pdf

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tetratelabs/wazero/api"

	"llmproxy/internal/document/content"
)

// drawing is what a page paints, as far as that decides which text can be seen.
type drawing struct {
	page box
	// areas are in the order of painting.
	areas []area
	// rules are the thin, level lines.
	rules []box
	// runs are the text objects, by their handles.
	runs map[uint64]*run
	// pictured is the area that pictures take, and paths is the number of shapes and lines.
	pictured float64
	paths    int
	// objects are those at the top level. photos are the pictures that are too large to render quickly.
	objects, photos []uint64
}

// area is a filled shape or a picture.
type area struct {
	box
	color content.Color
	// solid is true for an opaque rectangle, which hides all that is in its box.
	solid   bool
	picture bool
}

// run is a text object: characters of one font, size and colour.
type run struct {
	box
	// baseline is the height at which it starts. level is its distance from the page's origin, across its own direction.
	baseline, level, size float64
	// turned is true unless it runs from left to right.
	hidden, turned bool
	// inks are the colours of its fill and its outline. Invisible text has none.
	inks []ink
	// below is how many areas were painted before it.
	below int
	tiny  bool
	// window is the part of the page in which it can show.
	window box
	// strikes are the rules that cross it.
	strikes []box
}

type ink struct {
	color   content.Color
	opacity float64
}

// The types of page object.
const (
	textObject = iota + 1
	pathObject
	imageObject
	shadingObject
	formObject
)

func (f *file) readDrawing(page uint64) *drawing {
	d := &drawing{runs: map[uint64]*run{}}
	f.call("FPDF_GetPageBoundingBox", page, f.out)
	d.page = box{left: f.float(0), top: f.float(1), right: f.float(2), bottom: f.float(3)}
	for i := range f.count("FPDFPage_CountObjects", page) {
		d.objects = append(d.objects, f.call("FPDFPage_GetObject", page, i))
		f.readObject(d, d.objects[i], group{toPage: matrix{a: 1, d: 1}, opacity: 1, window: d.page})
	}
	for _, r := range d.runs {
		if f.ctx.Err() == nil {
			r.hidden, r.strikes = d.hides(r), d.rulesAcross(r)
		}
	}
	f.clearByRendering(page, d)
	return d
}

// group is what the forms around an object do to it.
type group struct {
	toPage  matrix
	opacity float64
	window  box
	depth   int
}

func (f *file) readObject(d *drawing, object uint64, in group) {
	switch f.call("FPDFPageObj_GetType", object) {
	case textObject:
		r := f.readRun(object, in.toPage, in.opacity)
		r.below, r.window, d.runs[object] = len(d.areas), f.window(object, in), r
	case pathObject:
		d.paths++
		f.readPath(d, object, in.toPage, in.opacity)
	case imageObject:
		bounds := in.toPage.apply(f.bounds(object))
		d.pictured += bounds.intersection(d.page).area()
		d.areas = append(d.areas, area{box: bounds, color: content.Unknown, picture: true})
		const mostPixels = 1 << 20
		if f.fill("FPDFImageObj_GetImagePixelSize", object, 2) && uint64(f.integer(0))*uint64(f.integer(1)) > mostPixels {
			d.photos = append(d.photos, object)
		}
	case shadingObject:
		d.areas = append(d.areas, area{box: in.toPage.apply(f.bounds(object)), color: content.Unknown})
	case formObject:
		opacity := in.opacity * f.ink("FPDFPageObj_GetFillColor", object).opacity
		form := group{f.matrix(object).then(in.toPage), opacity, f.window(object, in), in.depth + 1}
		for i, n := uint64(0), f.count("FPDFFormObj_CountObjects", object); i < n && in.depth < maxDepth; i++ {
			f.readObject(d, f.call("FPDFFormObj_GetObject", object, i), form)
		}
	}
}

// window narrows a group's window to the boxes around an object's clip paths. Intricate paths are passed over, for speed.
func (f *file) window(object uint64, in group) box {
	const mostPaths, mostSegments = 8, 32
	clip := f.call("FPDFPageObj_GetClipPath", object)
	for path := range min(f.count("FPDFClipPath_CountPaths", clip), mostPaths) {
		n := f.count("FPDFClipPath_CountPathSegments", clip, path)
		if n == 0 || n > mostSegments {
			continue
		}
		bounds := box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
		for i := range n {
			f.fill("FPDFPathSegment_GetPoint", f.call("FPDFClipPath_GetPathSegment", clip, path, i), 2)
			bounds = bounds.union(box{f.float(0), f.float(1), f.float(0), f.float(1)})
		}
		in.window = in.window.intersection(in.toPage.apply(bounds))
	}
	return in.window
}

func (f *file) readPath(d *drawing, path uint64, toPage matrix, opacity float64) {
	const rectangleSegments, mostRules = 5, 1000
	bounds := toPage.apply(f.bounds(path))
	if bounds.height() < content.TinyPoints && bounds.width() >= content.TinyPoints && len(d.rules) < mostRules {
		d.rules = append(d.rules, bounds)
	}
	if min(bounds.width(), bounds.height()) < content.TinyPoints {
		return // a rule or a dot
	}
	if !f.fill("FPDFPath_GetDrawMode", path, 2) || f.integer(0) == 0 {
		return
	}
	fill := f.ink("FPDFPageObj_GetFillColor", path)
	if fill.opacity == 0 {
		return
	}
	opaque := opacity == 1 && f.call("FPDFPageObj_HasTransparency", path) == 0
	solid := opaque && f.count("FPDFPath_CountSegments", path) <= rectangleSegments
	d.areas = append(d.areas, area{box: bounds, color: fill.color, solid: solid})
}

func (f *file) readRun(object uint64, toPage matrix, opacity float64) *run {
	bounds, m := f.bounds(object), f.matrix(object).then(toPage)
	f.fill("FPDFTextObj_GetFontSize", object, 1)
	fontSize := math.Abs(f.float(0))
	r := &run{box: toPage.apply(bounds), baseline: m.f, size: fontSize * math.Hypot(m.c, m.d)}
	r.level, r.turned = (m.a*m.f-m.b*m.e)/math.Hypot(m.a, m.b), math.Abs(m.b) > m.a/10
	// A Type 3 font has a scale of its own, so a small size counts only if the box bears it out.
	smallest := min(r.size, fontSize*math.Hypot(m.a, m.b))
	r.tiny = smallest <= content.TinyPoints && min(r.width(), r.height()) <= 1.2*content.TinyPoints || smallest < r.size/5
	// The render modes are fill, stroke, both and neither, and then the same four with clipping.
	mode := f.call("FPDFTextObj_GetTextRenderMode", object) % 4
	if mode == 0 || mode == 2 {
		r.inks = append(r.inks, f.ink("FPDFPageObj_GetFillColor", object))
	}
	if mode == 1 || mode == 2 {
		r.inks = append(r.inks, f.ink("FPDFPageObj_GetStrokeColor", object))
	}
	for i := range r.inks {
		r.inks[i].opacity *= opacity
	}
	f.enlarge(object, bounds)
	return r
}

// enlarge gives a usual size to a text object that has next to no width, since PDFium leaves such text out.
func (f *file) enlarge(object uint64, bounds box) {
	const narrowest, size = 0.02, 10
	if bounds.width() >= narrowest {
		return
	}
	unscaled, _ := binary.Append(nil, binary.LittleEndian, []float32{1, 0, 0, 1, float32(bounds.left), float32(bounds.bottom)})
	f.write(f.out, unscaled)
	f.call("FPDFTextObj_SetFontSize", object, api.EncodeF32(size))
	f.call("FPDFPageObj_SetMatrix", object, f.out)
}

func (f *file) bounds(object uint64) box {
	f.fill("FPDFPageObj_GetBounds", object, 4)
	return box{f.float(0), f.float(1), f.float(2), f.float(3)}
}

func (f *file) matrix(object uint64) matrix {
	f.fill("FPDFPageObj_GetMatrix", object, 1)
	return matrix{f.float(0), f.float(1), f.float(2), f.float(3), f.float(4), f.float(5)}
}

func (f *file) ink(function string, object uint64) ink {
	if !f.fill(function, object, 4) {
		return ink{content.Unknown, 1}
	}
	return ink{content.Color(f.integer(0)<<16 | f.integer(1)<<8 | f.integer(2)), float64(f.integer(3)) / 255}
}

// isPicture reports whether the page is mostly pictures, or has as many shapes as text that was turned into outlines.
func (d *drawing) isPicture() bool {
	const manyPaths = 100
	return d.pictured > d.page.area()/3 || d.paths >= manyPaths
}

// hides reports whether a person who looks at the page would not see a run.
func (d *drawing) hides(r *run) bool {
	switch {
	case !r.window.covers(r.box, 0.05):
		return true
	case len(r.inks) == 0:
		// Invisible text on a picture is what OCR made of that picture.
		return !slices.ContainsFunc(d.areas, func(a area) bool { return a.picture && a.covers(r.box, 0.5) })
	case r.tiny, slices.ContainsFunc(d.areas[r.below:], func(a area) bool { return a.solid && a.covers(r.box, 0.9) }):
		return true
	}
	return !slices.ContainsFunc(r.inks, func(i ink) bool { return d.shows(r, i) })
}

// shows reports whether an ink stands out from anything that may lie right under a run.
func (d *drawing) shows(r *run, i ink) bool {
	for _, a := range slices.Backward(d.areas[:r.below]) {
		if !a.covers(r.box, 0.5) {
			continue
		}
		if blends := i.color.BlendsInto(a.color, i.opacity); !blends || a.solid {
			return !blends
		}
	}
	return !i.color.BlendsInto(content.White, i.opacity)
}
