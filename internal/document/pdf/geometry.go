package pdf

// box is a rectangle in points. y grows upwards.
type box struct{ left, bottom, right, top float64 }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.top - b.bottom }
func (b box) area() float64   { return max(b.width(), 0) * max(b.height(), 0) }

func (b box) intersection(o box) box {
	return box{max(b.left, o.left), max(b.bottom, o.bottom), min(b.right, o.right), min(b.top, o.top)}
}

func (b box) union(o box) box {
	return box{min(b.left, o.left), min(b.bottom, o.bottom), max(b.right, o.right), max(b.top, o.top)}
}

// covers reports whether at least a share of o lies in b.
func (b box) covers(o box, share float64) bool {
	common := b.intersection(o)
	return common.width() >= 0 && common.height() >= 0 && common.area() >= share*o.area()
}

// matrix takes (x, y) to (ax + cy + e, bx + dy + f).
type matrix struct{ a, b, c, d, e, f float64 }

// then returns the transformation that applies m first and n after it.
func (m matrix) then(n matrix) matrix {
	return matrix{
		m.a*n.a + m.b*n.c, m.a*n.b + m.b*n.d,
		m.c*n.a + m.d*n.c, m.c*n.b + m.d*n.d,
		m.e*n.a + m.f*n.c + n.e, m.e*n.b + m.f*n.d + n.f,
	}
}

// apply returns the smallest box around the transformed one.
func (m matrix) apply(b box) box {
	point := func(x, y float64) box {
		x, y = m.a*x+m.c*y+m.e, m.b*x+m.d*y+m.f
		return box{x, y, x, y}
	}
	return point(b.left, b.bottom).union(point(b.left, b.top)).union(point(b.right, b.bottom)).union(point(b.right, b.top))
}
