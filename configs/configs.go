// Package configs holds example policies, and embeds the default one and the presets.
package configs

import "embed"

// Default is the policy in force when no file is given.
//
//go:embed default.yaml
var Default string

// Presets holds presets/NAME.yaml, each with the keys that the preset sets.
//
//go:embed presets
var Presets embed.FS
