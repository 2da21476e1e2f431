package policy

import (
	"reflect"
	"slices"
	"strings"

	"llmproxy/configs"
)

// presetName reads the value of preset. With none, a route does without the preset of defaults.
func presetName(n node) (string, error) {
	files, _ := configs.Presets.ReadDir("presets") // It is embedded.
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".yaml"))
	}
	name, err := oneOf(append(names, "none")...)(n)
	if name == "none" {
		name = ""
	}
	return name, err
}

// withPreset returns the settings that write makes of a preset's. Any key that it
// writes beats the preset, except that its tools follow the preset's.
func withPreset(name string, write func(*Settings) error) (s Settings, err error) {
	source, _ := configs.Presets.ReadFile("presets/" + name + ".yaml") // presetName has checked it.
	preset, err := parseYAML("the preset "+name, string(source))
	s = builtinSettings()
	if err == nil {
		err = s.keys().read(preset)
	}
	if err != nil {
		return s, err
	}
	first := s.Tools
	err = write(&s)
	// What validate prints has the preset's tools in it already.
	if len(s.Tools) < len(first) || !reflect.DeepEqual(s.Tools[:len(first)], first) {
		s.Tools = slices.Concat(first, s.Tools)
	}
	s.Tools = slices.Clone(s.Tools)
	for i := range first {
		s.Tools[i].fromPreset = true
	}
	return s, err
}
