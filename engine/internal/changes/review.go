package changes

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/engine/internal/lists"
	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
	"agent/reins/tools/secret"
)

// review is some changes, with the steps that would take them back, or that would take back their undo.
type review struct {
	files *workspace.Workspace
	mask  *secret.Mask
	nets  []journal.NetChange
	steps []workspace.Step
	redo  bool
}

func (t *Tracker) review(changes []journal.Change) review {
	t.knowsSecrets.Do(t.FindSecrets)
	return review{files: t.Workspace(), mask: t.log.Mask, nets: journal.Net(changes)}
}

// planUndo plans to take back the undo if there is one, and else the changes.
func (t *Tracker) planUndo(changes, undone []journal.Change, unsure bool) (r review, err error) {
	r = t.review(changes)
	r.redo = undone != nil
	last := r.nets
	if r.redo {
		last = journal.Net(undone)
	}
	if len(last) == 0 {
		return r, nil
	}
	reversals := make([]journal.Change, len(last))
	for i, net := range last {
		if reversals[i] = net.Reversed(); net.Git && net.Midway { // each of git's files would go back to a different moment
			reversals[i].Doubt = "something else used the repository meanwhile"
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	r.steps, err = r.files.Plan(ctx, reversals, unsure)
	return r, err
}

// due returns the changes that the steps would make.
func (r review) due() (changes []journal.Change) {
	for _, step := range r.steps {
		if step.Due() {
			step.Doubt = "" // it has been overruled
			changes = append(changes, step.Change)
		}
	}
	return changes
}

func (r review) find(name string) (step int, planned bool) {
	return slices.BinarySearchFunc(r.steps, name, func(step workspace.Step, name string) int { return strings.Compare(step.Path, name) })
}

// undoStatus returns a FileChange that says only where a path stands in the undo: its State, Left and Unsure.
func (r review) undoStatus(name string) (file engine.FileChange) {
	i, planned := r.find(name)
	switch {
	case r.steps == nil:
		return file
	case !planned:
		return engine.FileChange{State: engine.FileChanged, Left: "the undo left it too"}
	}
	step := r.steps[i]
	if file = (engine.FileChange{State: engine.FileChanged, Left: step.Left, Unsure: step.Unsure}); step.Made != r.redo {
		file.State = engine.FilePutBack
	}
	if step.Overtaken {
		file.State = engine.FileOvertaken
	}
	if step.Already {
		file.Left = "it is that way already"
	}
	return file
}

// toShow counts the removal of by-products as work if there is no other, or there would be nothing to see and to undo.
func (r review) toShow() []journal.NetChange {
	if r.steps == nil || len(journal.Visible(r.nets)) > 0 {
		return r.nets
	}
	nets := slices.Clone(r.nets)
	for i := range nets {
		nets[i].ByProduct = nets[i].Git || nets[i].After.Exists()
	}
	return nets
}

// describe lists the files for the user.
func (r review) describe() (files []engine.FileChange) {
	for _, shown := range r.files.Show(r.toShow()) {
		file := r.undoStatus(shown.Path)
		file.Path, file.From, file.Diff = shown.Name(), shown.From, r.mask.Hide(shown.Diff)
		file.Added, file.Removed, file.Doubt, file.Midway = shown.Added, shown.Removed, shown.Doubt, shown.Midway
		if file.New = !shown.Before.Exists(); shown.From == "" {
			files = append(files, file)
			continue
		}
		switch source := r.undoStatus(shown.From); {
		case (source.Left == "") != (file.Left == ""): // the halves of the move go their own ways, so each is listed
			source.Path, source.Diff = shown.From, fmt.Sprintf("--- %s\n+++ /dev/null\n\\ Moved to %s\n", workspace.OnOneLine(shown.From), workspace.OnOneLine(shown.Path))
			file.From, files = "", append(files, source)
		case source.Left != "" && source.State != engine.FilePutBack:
			file.Left = source.Left
		}
		files = append(files, file)
	}
	return slices.Concat(files, r.foldersLeft(files), r.describeGit())
}

// foldersLeft returns the outermost new folders that stay for what has been put in them since, if no listed file explains that.
func (r review) foldersLeft(listed []engine.FileChange) (folders []engine.FileChange) {
	explained := map[string]bool{}
	for _, file := range listed {
		for name := strings.TrimSuffix(file.Path, "/"); file.Left != "" && !explained[name]; name = path.Dir(name) {
			explained[name] = true
		}
	}
	for _, step := range r.steps {
		if step.IsFolder() && !step.After.Exists() && step.Left != "" && !step.ByProduct && !explained[step.Path] {
			if parent, planned := r.find(path.Dir(step.Path)); !planned || r.steps[parent].Left == "" {
				folder := r.undoStatus(step.Path)
				folder.Path, folder.New = step.Name(), !r.redo
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// describeGit has one engine.FileChange for the files of a git folder that share a fate. Objects are only counted.
func (r review) describeGit() (files []engine.FileChange) {
	objects := map[int]int{}
	for _, net := range r.nets {
		folder, rest, isObject := r.files.InGit(net.Path)
		if folder == "" || net.IsFolder() || isObject && !net.Before.Exists() {
			continue
		}
		group := r.undoStatus(net.Path)
		group.Path, group.Git, group.Diff = folder+"/", true, fmt.Sprintf("--- %[1]s/\n+++ %[1]s/\n", workspace.OnOneLine(folder))
		i := slices.IndexFunc(files, func(file engine.FileChange) bool { return file.Path == group.Path && file.Left == group.Left })
		if i < 0 {
			i, files = len(files), append(files, group)
		}
		rest = workspace.OnOneLine(rest)
		switch files[i].Doubt = cmp.Or(files[i].Doubt, net.Doubt); {
		case isObject:
			objects[i]++
		case !net.Before.Exists():
			files[i].Diff += `\ Added ` + rest + "\n"
		case !net.After.Exists():
			files[i].Diff += `\ Removed ` + rest + "\n"
		default:
			files[i].Diff += `\ Changed ` + rest + "\n"
		}
	}
	for i, count := range objects {
		files[i].Diff += `\ Removed or replaced ` + lists.Plural(count, "object") + "\n"
	}
	return files
}
