package clean

import (
	"fmt"

	"llmproxy/internal/policy"
	"llmproxy/internal/rules"
)

// CheckExamples runs the examples of all routes' rules, and returns how many there are.
func (c *Cleaner) CheckExamples(p *policy.Policy) (total int, err error) {
	checked := map[*rules.Set]bool{}
	for _, route := range p.Routes {
		for _, d := range c.DetectorsOf(route) {
			if set, ok := d.(*rules.Set); ok && !checked[set] {
				n, err := set.CheckExamples()
				if err != nil {
					return 0, fmt.Errorf("route %s: %w", route.Name, err)
				}
				total, checked[set] = total+n, true
			}
		}
	}
	return total, nil
}
