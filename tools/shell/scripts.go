package shell

import (
	"os/exec"
	"path"
	"path/filepath"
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

// Starts reports whether a text is a command line whose first program can be run from a folder.
func Starts(text, folder string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return false
	}
	for node := range syntax.Preorder(file) {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
			program := call.Args[0].Lit()
			if strings.Contains(program, "/") && !filepath.IsAbs(program) {
				program = filepath.Join(folder, program)
			}
			_, err := exec.LookPath(program)
			return err == nil || program == "cd"
		}
	}
	return false
}
