package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

const (
	titleWidth = 120
	maxDiffs   = 20 // files, of those that one command has changed
)

// toolCall is a call as an editor shows it.
type toolCall struct {
	id        sdk.ToolCallId
	title     string
	kind      sdk.ToolKind
	status    sdk.ToolCallStatus
	arguments json.RawMessage
	content   []sdk.ToolCallContent
	locations []sdk.ToolCallLocation
}

func (c toolCall) start() sdk.SessionUpdate {
	return sdk.SessionUpdate{ToolCall: &sdk.SessionUpdateToolCall{
		ToolCallId: c.id, Title: c.title, Kind: c.kind, Status: c.status, RawInput: c.arguments, Content: c.content, Locations: c.locations,
	}}
}

func (c toolCall) change() sdk.SessionUpdate {
	return sdk.UpdateToolCall(c.id, sdk.WithUpdateTitle(c.title), sdk.WithUpdateStatus(c.status), sdk.WithUpdateContent(c.content), sdk.WithUpdateLocations(c.locations))
}

// forPermission is the form that a request for permission takes.
func (c toolCall) forPermission() sdk.ToolCallUpdate {
	return sdk.ToolCallUpdate{
		ToolCallId: c.id, Title: sdk.PatchSet(c.title), Kind: sdk.PatchSet(c.kind), Status: sdk.PatchSet(c.status),
		Content: sdk.PatchSet(c.content), Locations: sdk.PatchSet(c.locations),
	}
}

func (c *toolCall) addText(text string) {
	if strings.TrimSpace(text) != "" {
		c.content = append(c.content, sdk.ToolContent(sdk.TextBlock(fenced(text))))
	}
}

func kindOf(tool string) sdk.ToolKind {
	switch tool {
	case "read_file", "query":
		return sdk.ToolKindRead
	case "list_files", "search":
		return sdk.ToolKindSearch
	case "write_file", "edit_file", "edit_function":
		return sdk.ToolKindEdit
	case "shell":
		return sdk.ToolKindExecute
	case "fetch":
		return sdk.ToolKindFetch
	case "plan":
		return sdk.ToolKindThink
	}
	return sdk.ToolKindOther
}

func endStatus(ok bool) sdk.ToolCallStatus {
	if ok {
		return sdk.ToolCallStatusCompleted
	}
	return sdk.ToolCallStatusFailed
}

func newCall(id, tool, subject string) toolCall {
	title := cells.Cut(cells.Line(cells.Reveal(tool+" "+subject)), titleWidth)
	return toolCall{id: sdk.ToolCallId(id), title: title, kind: kindOf(tool), status: sdk.ToolCallStatusPending}
}

// describe gives a call as far as it has come.
func (v *view) describe(call *transcript.Call) toolCall {
	c := newCall(call.ID, call.Name, call.Subject())
	if call.Status == transcript.Waiting {
		c = v.describeQuestion(&transcript.Question{Asked: *call.Asked, Call: call.ID})
	}
	if json.Valid([]byte(call.Arguments)) {
		c.arguments = json.RawMessage(call.Arguments)
	}
	switch call.Status {
	case transcript.Waiting:
		return c
	case transcript.Running:
		c.status = sdk.ToolCallStatusInProgress
	case transcript.Done:
		c.status = endStatus(call.Result.Outcome == journal.OK)
	}
	if call.Diff != "" && c.status != sdk.ToolCallStatusFailed {
		c.addDiff(v.path(call.Subject()), call.Diff, isCreation(call.Diff))
	} else if call.Result != nil {
		c.addText(cells.Clean(call.Result.Output))
		v.addChanges(&c, call)
	}
	if len(c.locations) == 0 && call.Result != nil && call.Result.Shown != nil {
		shown := call.Result.Shown
		c.locations = []sdk.ToolCallLocation{{Path: v.path(shown.Path), Line: new(int64(max(shown.First, 1)))}}
	}
	return c
}

// addChanges shows what the snapshots say that a command has changed. These diffs are masked as they are made,
// so they are left out unless this process has just run the call, and knows the secrets of that time.
func (v *view) addChanges(c *toolCall, call *transcript.Call) {
	changes := call.Changes
	if changes.Empty() {
		return
	}
	c.addText("changed: " + label.ChangesSize(changes))
	if !v.runsHere || call.Started.Before(v.turnBegan) || changes.Tally.Files > maxDiffs {
		return
	}
	for _, file := range v.session.Files().Diff(changes.Files) {
		if !file.Git {
			c.addDiff(v.path(file.Path), file.Diff, file.New)
		}
	}
}

// describeQuestion gives all that the user is asked to approve. The title may be cut, so the subject comes whole too.
func (v *view) describeQuestion(question *transcript.Question) toolCall {
	c := newCall(cmp.Or(question.Call, fmt.Sprint("question-", question.Seq)), question.Tool, question.Subject)
	if question.IsPlan() {
		c.title, c.kind = "Follow this plan?", sdk.ToolKindSwitchMode
		c.content = []sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(cells.Clean(question.Subject)))}
		return c
	}
	if question.Command { // also a skill's check, or a further step of another tool
		c.kind = sdk.ToolKindExecute
	}
	c.addText(cells.Reveal(reasonsFor(question.Action)))
	c.addText(cells.Reveal(question.Subject))
	c.addDiff(v.path(question.Subject), question.Diff, isCreation(question.Diff))
	return c
}

func reasonsFor(action journal.Action) string {
	var lines []string
	if action.Objection != "" {
		lines = append(lines, "A guard objects: "+action.Objection)
	}
	if action.Why != "" {
		lines = append(lines, "Asks because: "+action.Why)
	}
	if action.Command && !action.Sandboxed {
		lines = append(lines, "It is not sandboxed.")
	}
	if len(action.Uncovered) > 0 {
		lines = append(lines, label.Uncovered("Undo does not cover ", action.Uncovered, titleWidth))
	}
	return strings.Join(lines, "\n")
}

// path is absolute, as the protocol wants.
func (v *view) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(v.session.folder, name)
}
