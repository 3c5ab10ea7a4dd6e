package engine

import (
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// This file words changes to files for the model, in few tokens.

// effectOf says what a silent command did. A sed -i that matches nothing exits with 0, and a model takes that for success.
func effectOf(changes []journal.Change, hasGaps bool) string {
	switch done := doneIn(changes); {
	case done != "":
		return "[It " + done + ".]"
	case hasGaps:
		return "[No file in the workspace was seen to change.]"
	}
	return "[No file in the workspace has changed.]"
}

// doneIn is such as "moved a to b; removed c and 2 more". It is empty if nothing but by-products changed.
func doneIn(changes []journal.Change) string {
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
			parts = append(parts, verb+" "+firstFew(names, 2))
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
	return firstFew(names, mostListed)
}

func isGits(net journal.NetChange) bool { return net.Git }

func firstFew(names []string, most int) string {
	text := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
