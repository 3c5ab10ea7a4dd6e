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

// checkReadable requires that each word, taken as a file to print, is in the workspace and is not a secret file.
func (p *paths) checkReadable(words ...word) error {
	if err := p.checkInside(words...); err != nil {
		return err
	}
	return p.checkNoSecrets(words...)
}

// checkNoSecrets requires that no word names a secret file, directly or through a link.
func (p *paths) checkNoSecrets(words ...word) error {
	for _, named := range p.expand(words) {
		target := p.resolve(p.workspace, named).Abs()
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
func (p *paths) expand(words []word) (paths []string) {
	for _, w := range words {
		paths = append(paths, w.matches...)
		for _, dir := range p.dirs {
			paths = append(paths, joinPath(dir, w.text))
		}
	}
	return paths
}

// searchScope says which files a recursive search opens. Globs that are unclear are dropped, so it errs towards more files.
type searchScope struct {
	skipsHidden                bool
	include, exclude, excluded []string // globs: of the only files, of files left out, and of folders left out
}

func searchScopeOf(in invocation) searchScope {
	if in.name == "rg" {
		return searchScope{skipsHidden: !hasOption(in.args, "gtu") && !slices.ContainsFunc([]string{"--glob", "--hidden", "--type"}, func(start string) bool {
			return hasPrefixedWord(in.args, start)
		})}
	}
	globs := map[string][]string{}
	for i, arg := range in.args {
		name, glob, _ := strings.Cut(arg.text, "=")
		if arg.text == "--" {
			return searchScope{}
		} else if i > 0 && in.args[i-1].isShortOption() && strings.HasSuffix(in.args[i-1].text, "e") {
			continue // it is the pattern
		}
		if glob == "" && i+1 < len(in.args) {
			glob = in.args[i+1].text
		}
		if strings.ContainsAny(glob, `[\`) && arg.isOption() {
			return searchScope{}
		}
		globs[name] = append(globs[name], glob)
	}
	scope := searchScope{include: globs["--include"], exclude: globs["--exclude"], excluded: globs["--exclude-dir"]}
	if scope.include != nil && scope.exclude != nil { // their order decides
		scope.include, scope.exclude = nil, nil
	}
	return scope
}

func (scope searchScope) skips(entry fs.DirEntry) bool {
	fits := func(glob string) bool {
		matched, _ := path.Match(glob, entry.Name()) // only brackets and backslashes can make one invalid
		return matched
	}
	switch {
	case scope.skipsHidden && strings.HasPrefix(entry.Name(), "."):
		return true
	case entry.IsDir():
		return slices.ContainsFunc(scope.excluded, fits)
	}
	return slices.ContainsFunc(scope.exclude, fits) || scope.include != nil && !slices.ContainsFunc(scope.include, fits)
}

// checkNoSecretsUnder requires that a recursive search of these words opens no secret file. Like the search, it follows no
// links.
func (p *paths) checkNoSecretsUnder(ctx context.Context, words []word, scope searchScope) error {
	seen := 0
	for _, named := range p.expand(words) {
		root := p.resolve(p.workspace, named).Abs()
		err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, unread error) error {
			switch seen++; {
			case seen > maxSearched || ctx.Err() != nil:
				return errors.New("searches too many files to check")
			case unread != nil || name == root: // the search cannot read it either
			case scope.skips(entry) && entry.IsDir():
				return fs.SkipDir
			case entry.Type().IsRegular() && !scope.skips(entry) && secret.IsFile(name):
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
