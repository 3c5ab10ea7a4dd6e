package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent/reins/tools/gitrepo"
	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/secret"
)

const (
	gitTimeout   = 5 * time.Second
	maxSubmodule = 4 // how deep they may nest

	historyOptions = "abbrev-commit after all author before cached check color date decorate diff-filter exit-code first-parent follow " +
		"format graph grep max-count merges name-only name-status no-color no-ext-diff no-merges no-patch numstat oneline patch " +
		"pretty quiet reverse shortstat since staged stat summary unified until word-diff"

	// harmlessSettings make a read run nothing, or are overridden by readOnlyEnviron. A * stands for a name that the user chose.
	harmlessSettings = "core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.symlinks " +
		"core.precomposeunicode core.autocrlf core.eol core.safecrlf core.quotepath core.worktree core.sparsecheckout " +
		"core.sparsecheckoutcone core.untrackedcache core.editor core.pager core.hookspath core.fsmonitor " +
		"extensions.objectformat extensions.refstorage extensions.worktreeconfig lfs.repositoryformatversion lfs.*.access " +
		"remote.*.url remote.*.pushurl remote.*.fetch remote.*.push remote.*.tagopt remote.*.gh-resolved remote.pushdefault " +
		"submodule.active submodule.*.url submodule.*.active"
	harmlessSections = "advice alias branch color commit credential gc gui init maintenance pager pull push rebase rerere tag user"
)

var errRepository = errors.New("the repository's git settings cannot be checked")

func git(ctx context.Context, in invocation) error {
	if len(in.args) > 0 && in.args[0].text == "--no-pager" {
		in.args = in.args[1:]
	}
	if len(in.args) == 0 {
		return errors.New("runs git")
	}
	verb := in.args[0].text
	in.name, in.args = "git "+verb, in.args[1:]
	allowed, known := map[string]options{
		"status":    {flags: "bsvz", valued: "u", long: "branch ignored porcelain short untracked-files"},
		"diff":      {flags: "bpRuwz", valued: "U", long: historyOptions},
		"log":       {flags: "ipswz", valued: "GnSU", long: historyOptions},
		"show":      {flags: "psw", valued: "U", long: historyOptions},
		"blame":     {flags: "elsw", valued: "L", long: "date porcelain"},
		"branch":    {flags: "arv", long: "all list remotes show-current verbose"},
		"ls-files":  {flags: "cdmosz", long: "cached deleted exclude-standard modified others"},
		"rev-parse": {long: "abbrev-ref is-inside-work-tree short show-toplevel verify"},
	}[verb]
	makesBranch := verb == "branch" && slices.ContainsFunc(in.args, func(arg word) bool { return !arg.isOption() || arg.text == "--" })
	verifies := slices.ContainsFunc(in.args, func(arg word) bool { return strings.Contains(arg.text, "%") && strings.Contains(arg.text, "G") }) // %G? runs gpg
	if !known || makesBranch || verifies {
		return fmt.Errorf("runs %.40s", in.name)
	}
	if err := allowed.lister(ctx, in); err != nil {
		return err
	}
	if err := in.checkNoSecretsInHistory(); err != nil && inList("blame diff log show", verb) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	g := gitChecker{paths: in.paths, environ: in.environ, hooksOn: in.ruleMatches != nil, showsAllContent: showsAllContent(verb, in.args)}
	for _, dir := range in.dirs {
		if err := g.checkRepository(ctx, dir, 0); err != nil {
			return err
		}
	}
	return nil
}

// showsAllContent reports whether a command may print what a file holds anywhere in the repository, and not only in the paths that it names.
func showsAllContent(verb string, args []word) bool {
	if slices.ContainsFunc(args, func(arg word) bool { return !arg.isOption() && strings.Contains(arg.text, ":") }) {
		return true // HEAD:name and :/name start from the top
	}
	end := slices.IndexFunc(args, func(arg word) bool { return arg.text == "--" })
	mayTakeValue := func(arg word) bool { // then a . or a -- may be no path
		return arg.isOption() && !isNumber(arg.text[1:]) && !strings.Contains(arg.text, "=") &&
			!inList("-- -p -w --patch --cached --staged --stat --oneline --no-color --name-only", arg.text)
	}
	if inList("diff log", verb) && (end >= 0 && end < len(args)-1 || hasWord(args, ".")) && !slices.ContainsFunc(args, mayTakeValue) {
		return false
	}
	printsPatch := hasOption(args, "pU") || hasPrefixedWord(args, "--patch") || hasPrefixedWord(args, "--unified") ||
		hasPrefixedWord(args, "--word-diff") || hasWord(args, "--check")
	switch verb {
	case "status":
		return hasOption(args, "v")
	case "log": // -S and -G would find text in any file
		return printsPatch || hasOption(args, "GS")
	case "diff":
		isSummary := func(arg word) bool { return inList("--stat --numstat --shortstat --name-only --name-status", arg.text) }
		return printsPatch || hasOption(args, "u") || !slices.ContainsFunc(args, isSummary)
	}
	return verb == "show" // it may name any file by its hash
}

// checkNoSecretsInHistory also checks names such as HEAD:.env, since the file may exist only in the history.
func (in invocation) checkNoSecretsInHistory() error {
	for _, arg := range in.args {
		if name := arg.text[strings.LastIndexByte(arg.text, ':')+1:]; secret.IsFile(name) {
			return secretError(name)
		}
	}
	return in.checkNoSecrets(in.args...)
}

// FileFromHistory returns the secret file that the line prints by a name such as HEAD~1:.env, or "".
func (l *Line) FileFromHistory() string {
	for _, words := range l.parts {
		for _, arg := range words[1:] {
			if _, name, found := strings.Cut(arg.text, ":"); found && programName(words[0].text) == "git" && secret.IsFile(name) {
				return name
			}
		}
	}
	return ""
}

// gitChecker asks git about a repository, to decide whether a command that reads it is safe.
type gitChecker struct {
	paths   *paths
	environ []string
	hooksOn bool // the command line will run under an allow rule, and only a plain read runs with hooks off

	showsAllContent bool
}

// checkRepository requires that git, run in dir, prints no file from outside the workspace, and that the repository's own config cannot make
// it run a program. Such settings cannot be overridden instead, since filters and diff drivers may have any name.
func (g gitChecker) checkRepository(ctx context.Context, dir string, depth int) error {
	if _, err := g.run(ctx, dir, "rev-parse", "--git-dir"); err != nil && ctx.Err() == nil {
		return nil // with no repository there, git will only say so
	}
	if err := g.checkSettings(ctx, dir); err != nil {
		return err
	}
	top, err := g.run(ctx, dir, "rev-parse", "--show-toplevel")
	if top = strings.TrimSuffix(top, "\n"); err != nil || depth > maxSubmodule {
		return errRepository
	}
	inProject := fspath.Resolve(gitrepo.FoldersDownTo(g.paths.workspace)[0], top).Inside
	if !g.paths.resolve(dir, top).IsWithin(g.paths.added) && (g.showsAllContent || !inProject) {
		return errors.New("the repository reaches outside the workspace")
	}
	index, err := g.run(ctx, top, "ls-files", "--stage", "-z")
	if err != nil {
		return errRepository
	}
	for entry := range strings.SplitSeq(index, "\x00") {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			if err := g.checkSubmodule(ctx, filepath.Join(top, name), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g gitChecker) checkSubmodule(ctx context.Context, dir string, depth int) error {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); errors.Is(err, os.ErrNotExist) {
		return nil // not checked out
	}
	return g.checkRepository(ctx, dir, depth)
}

func (g gitChecker) checkSettings(ctx context.Context, dir string) error {
	listing, err := g.run(ctx, dir, "config", "--list", "--name-only", "--show-scope", "-z")
	if err != nil {
		return errRepository
	}
	fields := strings.Split(listing, "\x00")
	for i := 0; i+1 < len(fields); i += 2 {
		scope, key := fields[i], fields[i+1]
		runsHooks := g.hooksOn && inList("core.hookspath core.fsmonitor", key)
		if !inList("system global command", scope) && (runsHooks || !isHarmlessSetting(key)) {
			return fmt.Errorf("the repository sets %.60s", key)
		}
	}
	return nil
}

func isHarmlessSetting(key string) bool {
	section, rest, _ := strings.Cut(key, ".")
	if dot := strings.LastIndexByte(rest, '.'); dot >= 0 {
		key = section + ".*" + rest[dot:]
	}
	return inList(harmlessSections, section) || inList(harmlessSettings, key)
}

func (g gitChecker) run(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = dir, g.environ
	output, err := cmd.Output()
	return string(output), err
}
