package changes

import (
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/lists"
	"agent/reins/store/journal"
)

// This file words changes to files for the model, in few tokens.

// Effect says what a silent command did. A sed -i that matches nothing exits with 0, and a model takes that for success.
func Effect(changes []journal.Change, hasGaps bool) string {
	switch done := Done(changes); {
	case done != "":
		return "[It " + done + ".]"
	case hasGaps:
		return "[No file in the workspace was seen to change.]"
	}
	return "[No file in the workspace has changed.]"
}

// Done is such as "moved a to b; removed c and 2 more". It is empty if nothing but by-products changed.
func Done(changes []journal.Change) string {
	nets := journal.Net(changes)
	visible := journal.Visible(nets)
	moves, movedAway := journal.Moves(visible), map[string]bool{}
	for _, from := range moves {
		movedAway[from] = true
	}
	byVerb := map[string][]string{}
	for _, net := range visible {
		verb, name := "changed", net.Name()
		switch {
		case movedAway[net.Path]:
			continue
		case moves[net.Path] != "":
			verb, name = "moved", moves[net.Path]+" to "+name
		case !net.Before.Exists():
			verb = "made"
		case !net.After.Exists():
			verb = "removed"
		}
		byVerb[verb] = append(byVerb[verb], name)
	}
	var parts []string
	for _, verb := range []string{"changed", "made", "moved", "removed"} {
		if names := byVerb[verb]; names != nil {
			parts = append(parts, verb+" "+lists.FirstFew(names, 2))
		}
	}
	if slices.ContainsFunc(nets, isGits) {
		parts = append(parts, "changed git's own files")
	}
	return strings.Join(parts, "; ")
}

// namesOf lists the files among changes.
func namesOf(changes []journal.Change) string {
	nets := journal.Net(changes)
	var names []string
	if slices.ContainsFunc(nets, isGits) {
		names = append(names, "git's own files")
	}
	for _, net := range journal.Visible(nets) {
		names = append(names, net.Name())
	}
	return lists.FirstFew(names, lists.MostNamed)
}

func isGits(net journal.NetChange) bool { return net.Git }

// newsOf is what the model is told of an undo.
func newsOf(log *eventlog.Log, done journal.Undone) string {
	names := namesOf(done.Changes)
	isOfARewind := slices.ContainsFunc(log.Recent(), func(event journal.Event) bool {
		undo, isUndo := event.Body.(journal.Undone)
		return isUndo && undo.Task == done.Task && undo.Rewind > 0
	})
	switch {
	case names == "", done.Rewind > 0 && log.Task().Task == "": // a new fork's history ends where the files now do
		return ""
	case done.Rewind > 0:
		return fmt.Sprintf("The user has put these files back as they were earlier in this conversation: %s. Read them before you change them.", names)
	case isOfARewind:
		return fmt.Sprintf("The user has changed these files: %s. Read them before you change them.", names)
	case done.Redo:
		return fmt.Sprintf("The user has taken back the undo, so these files hold your changes again: %s.", names)
	}
	return fmt.Sprintf("The user has undone your changes to these files, which are back as they were: %s. Do not make those changes again unless asked.", names)
}
