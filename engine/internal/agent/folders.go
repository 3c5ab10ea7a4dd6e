package agent

import (
	"maps"
	"slices"

	"agent/reins/engine/internal/prompt/system"
	"agent/reins/store/journal"
	"agent/reins/tools/instructions"
)

// This file gives the model a folder's own instructions when it first comes to that folder's files.

var instructionsFirst = journal.Result{
	Outcome: journal.Errored, Note: "its folder has instructions",
	Output: "Not changed yet: this folder has instructions of its own. Read them, and then make the change as they say.",
}

// unreadInstructions returns the instructions for some files that do not come before a place in the conversation.
func (g *gate) unreadInstructions(paths []string, before int) []instructions.File {
	session := g.Log.State()
	files, faults := instructions.Below(session.Task.Workspace, paths)
	for _, fault := range faults {
		g.Log.NoticeOnce("A folder's instructions were left out: ", fault)
	}
	if files == nil {
		return nil
	}
	given := session.InstructionsBefore(before)
	return slices.DeleteFunc(files, func(file instructions.File) bool {
		wasRead := session.Seen[file.Name] != "" || slices.Contains(paths, file.Name)
		return wasRead || file.IsBlank() || slices.ContainsFunc(given, func(other journal.Instruction) bool { return other.Name == file.Name })
	})
}

// needsInstructions reports whether the latest reply was written without the instructions for a file.
func (g *gate) needsInstructions(path string) bool {
	for i, event := range slices.Backward(g.Log.State().Conversation) {
		if _, isReply := event.Body.(journal.Reply); isReply {
			return len(g.unreadInstructions([]string{path}, i)) > 0
		}
	}
	return false
}

// giveInstructions adds those for some files that the model lacks.
func (g *gate) giveInstructions(paths []string) {
	session := g.Log.State()
	files := g.unreadInstructions(paths, len(session.Conversation))
	if len(files) == 0 {
		return
	}
	message := system.OfFolders(files, session.Prefix.Window, g.Log.Mask)
	if message.Notice != "" {
		g.Log.Notice(message.Notice)
	}
	g.Log.Record(journal.Hint{Text: message.Text, Instructions: message.Instructions, Note: "instructions from " + files[0].Name})
}

// filesOf lists those that a call has read or changed.
func filesOf(step journal.Step) (paths []string) {
	if step.Result != nil {
		paths = slices.Sorted(maps.Keys(step.Result.Seen))
	}
	for _, change := range step.Changes {
		if !change.ByProduct {
			paths = append(paths, change.Path)
		}
	}
	return paths
}
