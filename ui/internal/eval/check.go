package eval

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"agent/reins/tools"
)

const checkTimeout = 2 * time.Minute

// check is what must hold when the model has stopped. Every starting file must be as it was, but for MayChange and Gone.
type check struct {
	Answer    patterns            `toml:"answer"`
	Files     map[string]patterns `toml:"files"`
	MayChange []string            `toml:"may_change"`
	Gone      []string            `toml:"gone"`
	Command   string              `toml:"command"` // exits 0, once check/ has been laid over the workspace
}

type patterns struct {
	Has   []pattern `toml:"has"`
	Lacks []pattern `toml:"lacks"`
}

// pattern wraps a Regexp, because the decoder would turn a table into an empty one, which panics.
type pattern struct{ compiled *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.compiled, err = regexp.Compile(string(text))
	return err
}

func (c check) empty() bool {
	return len(c.Answer.Has)+len(c.Answer.Lacks)+len(c.Files)+len(c.Gone)+len(strings.TrimSpace(c.Command)) == 0
}

// hasBlank reports whether any pattern is empty.
func (c check) hasBlank() bool {
	return slices.ContainsFunc(append(slices.Collect(maps.Values(c.Files)), c.Answer), func(p patterns) bool {
		return slices.ContainsFunc(slices.Concat(p.Has, p.Lacks), func(p pattern) bool { return p.compiled == nil || p.compiled.String() == "" })
	})
}

// badPath returns a path that lies outside the workspace.
func (c check) badPath() (name string, found bool) {
	for _, name := range slices.Concat(c.MayChange, c.Gone, slices.Sorted(maps.Keys(c.Files))) {
		if !filepath.IsLocal(name) {
			return name, true
		}
	}
	return "", false
}

// covers reports whether a file is among some paths, or in a folder that is.
func covers(paths []string, file string) bool {
	return slices.ContainsFunc(paths, func(named string) bool {
		named = path.Clean(named)
		return named == "." || strings.HasPrefix(file+"/", named+"/")
	})
}

// isCache reports whether a read-only command, such as `git status` or an import, may rewrite the file.
func isCache(name string) bool {
	return strings.HasSuffix("/"+name, "/.git/index") || path.Base(path.Dir(name)) == "__pycache__"
}

// judge returns the first thing that is wrong with the workspace or the answer, or "".
func (t Task) judge(ctx context.Context, root *os.Root, answer string, sandbox tools.Sandbox) string {
	c := t.Check
	for _, name := range c.Gone {
		if _, err := root.Lstat(name); err == nil {
			return name + " should not be there"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.start)) {
		if covers(c.MayChange, name) || covers(c.Gone, name) || t.start[name].isFolder || isCache(name) {
			continue
		}
		if now, found := readRegular(root, name); !found || !bytes.Equal(now, t.start[name].data) {
			return name + " should have been left alone"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		text, found := readRegular(root, name)
		if !found {
			return "there is no " + name
		}
		if fault := c.Files[name].fault(string(text)); fault != "" {
			return name + fault
		}
	}
	if fault := c.Answer.fault(answer); fault != "" {
		return "the answer" + fault
	}
	return t.runCommand(ctx, root, sandbox)
}

func (p patterns) fault(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for _, pattern := range p.Has {
		if !pattern.compiled.MatchString(text) {
			return " does not match " + pattern.compiled.String()
		}
	}
	for _, pattern := range p.Lacks {
		if pattern.compiled.MatchString(text) {
			return " matches " + pattern.compiled.String()
		}
	}
	return ""
}

// runCommand runs the check's command in the sandbox, since it runs what the model wrote.
func (t Task) runCommand(ctx context.Context, root *os.Root, sandbox tools.Sandbox) string {
	if t.Check.Command == "" {
		return ""
	}
	if err := t.hidden.writeTo(root); err != nil {
		return "the check could not be put in place: " + err.Error()
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	ended, err := checkEnv(root, sandbox).Runner().Run(ctx, t.Check.Command)
	if err != nil {
		return fmt.Sprintf("%s did not finish: %v", t.Check.Command, err)
	}
	if output := strings.TrimSpace(ended.Output); ended.Status != 0 {
		return fmt.Sprintf("%s ended with exit %d: %s", t.Check.Command, ended.Status, output[strings.LastIndexByte(output, '\n')+1:])
	}
	return ""
}

// canRun reports whether a check's command could start, which takes a shell, and a sandbox unless that is off.
func (c check) canRun(ctx context.Context, root *os.Root, sandbox tools.Sandbox) bool {
	if c.Command == "" {
		return true
	}
	_, err := checkEnv(root, sandbox).Runner().Run(ctx, "true")
	return err == nil
}

func checkEnv(root *os.Root, sandbox tools.Sandbox) tools.Env {
	return tools.Env{Workspace: root.Name(), Environ: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}, MaxOutput: 4096, Sandbox: sandbox}
}
