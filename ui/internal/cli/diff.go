package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/undotext"
)

func diffCommand() *cobra.Command {
	var selector taskSelector
	cmd := &cobra.Command{
		Use:   "diff [flags] [ID]",
		Short: "Print what a task or a session changed, as a patch",
		Long: `Print a patch that "git apply" takes, of this folder's latest task that changed files.
A session's ID gives all that the session changed, and a task's ID that task; the first few characters are enough.

The patch has moves, executable bits, links and binary files. It has no empty folders, no other modes and none of git's own files.
A file that has no copy, or that lies outside the workspace, is named on stderr.
In a terminal, control characters are written as escapes; in a pipe or a file, every byte is kept.`,
		Example: `  reins diff
  reins diff 3f9a > session.patch
  reins diff | git apply -R`,
		Args: atMostOneID,
		RunE: func(_ *cobra.Command, words []string) error {
			selector.id = strings.Join(words, "")
			err := selector.search(func(search taskSearch) error { return printPatch(search, selector.id != "") })
			if errors.Is(err, engine.ErrNoChanges) && selector.id != "" {
				return fmt.Errorf("nothing to show: %s has left no file different", selector.id)
			} else if errors.Is(err, engine.ErrNoChanges) {
				return fmt.Errorf("nothing to show: %w", err)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&selector.folder, "workspace", "C", "", "show the latest task in `DIR`, not the current folder")
	return cmd
}

func printPatch(search taskSearch, named bool) error {
	found, write, err := choosePatch(search, named)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(os.Stdout)
	var out io.Writer = buffered
	if term.OutputIsTerminal() {
		out = &escapingWriter{out: buffered}
	}
	omitted, err := write(out)
	if err = cmp.Or(err, buffered.Flush()); err != nil {
		return err
	}
	for _, file := range omitted {
		warn(fmt.Sprintf("not in the patch: %s: %s", label.Path(file.Path), file.Why))
	}
	warn(patchWarnings(found)...)
	return nil
}

func choosePatch(search taskSearch, named bool) (changes engine.Changes, write func(io.Writer) ([]engine.Omitted, error), err error) {
	if named && search.task == "" && len(search.sessions) == 1 {
		session, err := search.engine.Open(search.sessions[0].Session)
		if err != nil {
			return changes, nil, err
		}
		changes, err = session.Files().AllChanges()
		return changes, session.Files().WriteWholePatch, err
	}
	found, err := search.latestMatching(func(changes engine.Changes) bool { return named || len(changes.Files) > 0 })
	return found.Changes, func(out io.Writer) ([]engine.Omitted, error) {
		return found.session.Files().WritePatch(out, found.Task)
	}, err
}

// patchWarnings says what the patch leaves out, or may hold wrongly.
func patchWarnings(changes engine.Changes) (lines []string) {
	var folders, git, unsure []string
	for _, file := range changes.Files {
		switch {
		case file.Git:
			git = append(git, file.Path)
		case strings.HasSuffix(file.Path, "/"):
			folders = append(folders, file.Path)
		case file.Doubt != "":
			unsure = append(unsure, file.Path)
		}
	}
	say := func(lead string, paths []string) {
		if len(paths) > 0 {
			lines = append(lines, lead+label.FirstPaths(paths, undotext.Listed))
		}
	}
	say("not in the patch, which has no form for a folder: ", folders)
	say("not in the patch: git's own files in ", git)
	say("not in the patch, if the task changed it: ", changes.Uncovered)
	say("in the patch, but perhaps changed by something else: ", unsure)
	if changes.Undone {
		lines = append(lines, "this task has been undone")
	}
	return lines
}

// escapingWriter makes a patch safe for a terminal. It passes on only whole lines, so that no character is split.
// A patch ends with a newline, so nothing is left to flush.
type escapingWriter struct {
	out  io.Writer
	rest []byte
}

func (r *escapingWriter) Write(data []byte) (int, error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	if end > 0 {
		if _, err := io.WriteString(r.out, cells.Reveal(string(r.rest)+string(data[:end]))); err != nil {
			return 0, err
		}
		r.rest = r.rest[:0]
	}
	r.rest = append(r.rest, data[end:]...)
	return len(data), nil
}
