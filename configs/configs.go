// Package configs holds example policies, and embeds the default one.
package configs

import _ "embed"

// Default is the policy in force when no file is given.
//
//go:embed default.yaml
var Default string
