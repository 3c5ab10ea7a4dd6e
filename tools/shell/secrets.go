package shell

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent/reins/tools/secret"
)

// maxSearched is how many names are looked through for a secret file, before a recursive search is taken to be risky.
const maxSearched = 500_000

var errSecret = errors.New(secret.WhyAsk)

func secretError(name string) error {
	return fmt.Errorf("%.60s %w", filepath.Base(name), errSecret)
}

// contents requires that each word, taken as a file to show, is in the workspace and no secret.
func (j *judge) contents(words ...word) error {
	if err := j.paths(words...); err != nil {
		return err
	}
	return j.secrets(words...)
}

func (j *judge) secrets(words ...word) error {
	for _, named := range j.expand(words) {
		target := j.resolve(j.workspace, named).Abs()
		if !secret.IsFile(named) && !secret.IsFile(target) {
			continue
		}
		if info, err := os.Stat(target); err == nil && !info.IsDir() {
			return secretError(named)
		}
	}
	return nil
}

// expand returns every absolute path that the words may name, with its links still in it.
func (j *judge) expand(words []word) (paths []string) {
	for _, w := range words {
		paths = append(paths, w.matches...)
		for _, dir := range j.dirs {
			paths = append(paths, joined(dir, w.text))
		}
	}
	return paths
}

// reach is which files a recursive search opens. Globs that cannot be read for sure are left out, so it errs towards more.
type reach struct {
	skipsHidden                bool
	include, exclude, excluded []string // globs: of the only files, of files left out, and of folders left out
}

func reachOf(in invocation) reach {
	if in.name == "rg" {
		return reach{skipsHidden: !hasOption(in.args, "gtu") && !slices.ContainsFunc([]string{"--glob", "--hidden", "--type"}, func(start string) bool {
			return hasStart(in.args, start)
		})}
	}
	globs := map[string][]string{}
	for i, arg := range in.args {
		name, glob, _ := strings.Cut(arg.text, "=")
		if arg.text == "--" {
			return reach{}
		} else if i > 0 && in.args[i-1].isShortOption() && strings.HasSuffix(in.args[i-1].text, "e") {
			continue // it is the pattern
		}
		if glob == "" && i+1 < len(in.args) {
			glob = in.args[i+1].text
		}
		if strings.ContainsAny(glob, `[\`) && arg.isOption() {
			return reach{}
		}
		globs[name] = append(globs[name], glob)
	}
	r := reach{include: globs["--include"], exclude: globs["--exclude"], excluded: globs["--exclude-dir"]}
	if r.include != nil && r.exclude != nil { // their order decides
		r.include, r.exclude = nil, nil
	}
	return r
}

func (r reach) skips(entry fs.DirEntry) bool {
	fits := func(glob string) bool {
		matched, _ := path.Match(glob, entry.Name()) // only brackets and backslashes can make one invalid
		return matched
	}
	switch {
	case r.skipsHidden && strings.HasPrefix(entry.Name(), "."):
		return true
	case entry.IsDir():
		return slices.ContainsFunc(r.excluded, fits)
	}
	return slices.ContainsFunc(r.exclude, fits) || r.include != nil && !slices.ContainsFunc(r.include, fits)
}

// secretsUnder looks where a recursive search of these words would. Like that, it follows no link on the way.
func (j *judge) secretsUnder(ctx context.Context, words []word, r reach) error {
	seen := 0
	for _, named := range j.expand(words) {
		root := j.resolve(j.workspace, named).Abs()
		err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, unread error) error {
			switch seen++; {
			case seen > maxSearched || ctx.Err() != nil:
				return errors.New("searches too many files to check")
			case unread != nil || name == root: // the search cannot read it either
			case r.skips(entry) && entry.IsDir():
				return fs.SkipDir
			case entry.Type().IsRegular() && !r.skips(entry) && secret.IsFile(name):
				return secretError(name)
			}
			return nil //nolint:nilerr // what cannot be read holds no secret for the search
		})
		if err != nil {
			return err
		}
	}
	return nil
}
