package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var interpreters = []string{"sh", "bash", "dash", "zsh", "python", "node", "deno", "bun", "ruby", "perl", "php", "lua", "Rscript"}

// Scripts returns the files that a command line plainly runs: as a program given by its path, or as an interpreter's script.
func Scripts(text string) (scripts []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			continue
		}
		program := call.Args[0].Lit()
		if !slices.Contains(interpreters, strings.TrimRight(path.Base(program), "0123456789.")) {
			if strings.Contains(program, "/") {
				scripts = append(scripts, program)
			}
			continue
		}
		for _, word := range call.Args[1:] {
			if argument := word.Lit(); argument == "-m" || argument == "-c" || argument == "" {
				break
			} else if !strings.HasPrefix(argument, "-") {
				scripts = append(scripts, argument)
				break
			}
		}
	}
	return scripts
}
