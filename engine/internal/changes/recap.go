package changes

import (
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/lists"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

const (
	maxRecapFiles = 8
	maxRecapDiff  = 500 // bytes, for each
)

// Recap tells the model what some changes come to: first the files whose content is now nowhere, and then each change.
// It is empty if they come to nothing.
func (t *Tracker) Recap(made []journal.Change) (recap string, hasLoss bool) {
	nets := journal.Visible(journal.Net(made))
	moves, kept := journal.Moves(nets), map[string]bool{}
	for _, net := range nets {
		kept[net.After.Hash] = true
	}
	var lost, lines []string
	for _, net := range nets {
		if net.Before.Kind == journal.Regular && net.Before.Size > 0 && !net.After.Exists() && !kept[net.Before.Hash] {
			lost = append(lost, net.Path)
		}
	}
	if lost != nil {
		lines = append(lines, "- deleted, and not moved or copied anywhere: "+lists.FirstFew(lost, lists.MostNamed))
	}
	movedAway := map[string]bool{}
	for _, from := range moves {
		movedAway[from] = true
	}
	nets = slices.DeleteFunc(nets, func(net journal.NetChange) bool { return movedAway[net.Path] || slices.Contains(lost, net.Path) })
	for _, net := range nets[:min(len(nets), maxRecapFiles)] {
		lines = append(lines, "- "+t.recapOne(net, moves[net.Path]))
	}
	if more := len(nets) - maxRecapFiles; more > 0 {
		lines = append(lines, "- and "+lists.Plural(more, "more change"))
	}
	return strings.Join(lines, "\n"), lost != nil
}

func (t *Tracker) recapOne(net journal.NetChange, movedFrom string) string {
	switch {
	case movedFrom != "":
		return "moved " + movedFrom + " to " + net.Path
	case !net.After.Exists():
		return "removed " + net.Name()
	case net.IsFolder():
		return "made the folder " + path.Clean(net.Path)
	case net.After.Size == 0:
		return net.Path + " is now an empty file"
	}
	verb := "changed "
	if !net.Before.Exists() {
		verb = "made "
	}
	var changed []string
	for _, shown := range t.Workspace().Show([]journal.NetChange{net}) {
		_, hunks, _ := strings.Cut(t.log.Mask.Hide(shown.Diff), "\n@@")
		for line := range strings.SplitSeq(hunks, "\n") {
			if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
				changed = append(changed, line)
			}
		}
	}
	return strings.TrimSpace(verb + net.Path + ":\n" + tools.Cap(strings.Join(changed, "\n"), maxRecapDiff))
}
