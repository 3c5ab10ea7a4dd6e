// Reins is a terminal console that keeps an AI agent on course.
package main

import (
	_ "embed"
	"os"

	"agent/reins/ui"
)

//go:embed config.example.toml
var exampleConfig string

func main() {
	os.Exit(ui.Main(exampleConfig))
}
