package workspace

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// This file keeps an undo from deleting the last of something that it cannot put back.

// mostWritten is how many new files a command may write that are not a copy of a whole folder.
const mostWritten = 100

// keepWhatMayHoldTheLost holds on to what commands made that may be an archive or a copy of something with no copy here.
// If that has surely gone, any new file may be. If it may only have lost some files, an archive may be, or a mass of files.
func (p planner) keepWhatMayHoldTheLost() {
	var made []*Step
	for i := range p.steps {
		if step := &p.steps[i]; step.Due() && step.found.Kind == journal.Regular && !step.ByTool && !step.ByProduct && !step.renamed && !step.onlyMode() {
			made = append(made, step)
		}
	}
	name, anyNew := p.mayBeLost(len(made))
	if name == "" {
		return
	}
	moves := journal.Moves(journal.Net(p.changes()))
	goesBack := map[string]bool{}
	for _, from := range moves {
		goesBack[from] = true
	}
	for _, step := range made {
		if !goesBack[step.Path] && (anyNew && !step.After.Exists() || p.isArchive(step.found)) {
			p.hold(step, fmt.Sprintf("it may hold what %s held, which cannot be put back", name))
		}
	}
}

func (p planner) changes() (changes []journal.Change) {
	for _, step := range p.steps {
		changes = append(changes, step.Change)
	}
	return changes
}

// mayBeLost names the first such thing, if there is one. What can be installed or computed again does not count.
func (p planner) mayBeLost(made int) (name string, anyNew bool) {
	matters := func(name string) bool {
		return path.Base(name) != "node_modules" && !p.scanner.Change(strings.TrimSuffix(name, "/"), journal.File{}, journal.File{}).ByProduct
	}
	for _, step := range p.steps {
		switch {
		case !step.lost && !step.stirred, step.After.Kind == journal.Special, !matters(step.Path):
		case step.lost || made > mostWritten:
			return step.Name(), true
		default:
			name = step.Name()
		}
	}
	gaps, _ := p.head.Gaps(mostWritten)
	for _, gap := range gaps {
		if name == "" && strings.HasSuffix(gap.Path, "/") && matters(gap.Path) {
			name = gap.Path
		}
	}
	return name, false
}

// isArchive goes by the marks of gzip, zip, bzip2, xz, zstd, 7z and tar.
func (p planner) isArchive(file journal.File) bool {
	const tarMarkAt = 257
	content, err := p.open(file)
	if err != nil {
		return false
	}
	defer content.Close()
	start, _ := io.ReadAll(io.LimitReader(content, 512)) // what was read is enough
	marks := []string{"\x1f\x8b", "PK\x03\x04", "BZh", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "7z\xbc\xaf"}
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(start, []byte(mark)) }) ||
		bytes.HasPrefix(start[min(len(start), tarMarkAt):], []byte("ustar"))
}

// keepLastCopies leaves a file that has the very content which cannot go back to its own path, as after a move.
func (p planner) keepLastCopies() {
	holders, restored := map[string][]*Step{}, map[string]bool{}
	var left []*Step
	for i := range p.steps {
		switch step := &p.steps[i]; {
		case step.Git:
		case step.Left != "":
			left = append(left, step)
		case step.Due() && step.found.Size > 0 && step.found.Hash != step.After.Hash:
			holders[step.found.Hash] = append(holders[step.found.Hash], step)
		}
		if step := &p.steps[i]; step.Left == "" {
			restored[step.After.Hash] = true
		}
	}
	for ; len(left) > 0; left = left[1:] {
		if wanted := left[0]; !restored[wanted.After.Hash] {
			for _, holder := range holders[wanted.After.Hash] {
				holder.Left, holder.Unsure = "it cannot go back to "+wanted.Path, wanted.Unsure
				left, restored[holder.After.Hash] = append(left, holder), false
			}
			delete(holders, wanted.After.Hash)
		}
	}
}
