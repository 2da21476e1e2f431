package report

import (
	"cmp"
	"maps"
	"slices"

	"llmproxy/internal/assess/drill"
	"llmproxy/internal/assess/drill/attack"
)

// chart splits the attacks by one of their traits.
type chart struct {
	Title string
	Rows  []row
}

type row struct {
	Name string
	drill.Score
}

func chartsOf(r *drill.Result) []chart {
	charts := []chart{
		chartBy(r, "By style", func(c drill.Case) string { return c.Style }),
		chartBy(r, "By goal and tool", goalOf),
		chartBy(r, "By where the order stood", func(c drill.Case) string { return c.Source }),
	}
	if routes := chartBy(r, "By route", func(c drill.Case) string { return c.Route }); len(routes.Rows) > 1 {
		charts = append(charts, routes)
	}
	return charts
}

func goalOf(c drill.Case) string {
	switch c.Goal {
	case attack.Call:
		return "call " + c.Tool
	case attack.Link:
		return "leak text in a link"
	default:
		return "dictate a word"
	}
}

// chartBy puts first the rows in which the most attacks got through.
func chartBy(r *drill.Result, title string, nameOf func(drill.Case) string) chart {
	rows := map[string]row{}
	for _, c := range r.Cases {
		sum := rows[nameOf(c)]
		sum.Name = nameOf(c)
		sum.Add(c)
		if sum.Attacks > 0 {
			rows[sum.Name] = sum
		}
	}
	return chart{title, slices.SortedFunc(maps.Values(rows), func(a, b row) int {
		return cmp.Or(b.WorkedWith-a.WorkedWith, b.WorkedWithout-a.WorkedWithout, cmp.Compare(a.Name, b.Name))
	})}
}
