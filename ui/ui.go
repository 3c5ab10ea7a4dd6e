// Package ui is reins' front ends. The command line is in internal/cli, and the console in internal/tui.
// The tests in this folder run the built program, as a user would.
package ui

import "agent/reins/ui/internal/cli"

// Main runs the command in os.Args and returns its exit status. The example config is what `reins init` writes.
func Main(exampleConfig string) int { return cli.Main(exampleConfig) }
