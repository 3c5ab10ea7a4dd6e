package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
)

// asker keeps one request for permission open in the editor, for as long as the task waits on that question.
type asker struct {
	session *session
	abort   context.CancelCauseFunc // ends the turn

	seq    int // of the question that the editor has
	cancel context.CancelFunc
}

// follow does not wait for the answer, which may as well come from another process.
func (a *asker) follow(ctx context.Context) {
	question := a.session.view.question
	if question != nil && question.Seq == a.seq {
		return
	}
	if a.withdraw(); question == nil {
		return
	}
	request := sdk.RequestPermissionRequest{SessionId: a.session.id, ToolCall: a.session.view.showQuestion().forPermission(), Options: optionsFor(question)}
	a.seq = question.Seq
	ctx, a.cancel = context.WithCancel(ctx)
	go func() {
		if err := a.ask(ctx, request, question.Seq); err != nil && ctx.Err() == nil {
			a.abort(err)
		}
	}()
}

func (a *asker) withdraw() {
	if a.cancel != nil {
		a.cancel()
	}
	a.seq, a.cancel = 0, nil
}

// ask passes on the user's choice. Anything else is an error, so that the audit has no answer that the user did not give.
func (a *asker) ask(ctx context.Context, request sdk.RequestPermissionRequest, seq int) error {
	const next = "the task is paused, and `reins resume %s` can ask in a terminal"
	response, err := a.session.editor.RequestPermission(ctx, request)
	if err != nil {
		return fmt.Errorf("the editor could not ask for approval (%w); "+next, err, a.session.ID())
	}
	selected := response.Outcome.Selected
	if selected == nil {
		return context.Canceled
	}
	if !slices.ContainsFunc(request.Options, func(option sdk.PermissionOption) bool { return option.OptionId == selected.OptionId }) {
		return fmt.Errorf("the editor answered %.60q, which was not offered; "+next, selected.OptionId, a.session.ID())
	}
	err = a.session.Answer(seq, engine.Answer{Choice: engine.Choice(selected.OptionId), From: "editor"})
	if errors.Is(err, engine.ErrNotAsking) { // another answer came first
		return nil
	}
	return err
}

func optionsFor(question *transcript.Question) (options []sdk.PermissionOption) {
	add := func(choice engine.Choice, kind sdk.PermissionOptionKind, name string) {
		options = append(options, sdk.PermissionOption{OptionId: sdk.PermissionOptionId(choice), Kind: kind, Name: name})
	}
	yes, no := "Allow", "Reject"
	if question.IsPlan() {
		yes, no = "Follow this plan", "Keep planning"
	}
	add(engine.Yes, sdk.PermissionOptionKindAllowOnce, yes)
	switch rules := cells.Reveal(strings.Join(question.Always, ", ")); {
	case rules == "":
	case question.Effect == journal.Write:
		add(engine.AlwaysInSession, sdk.PermissionOptionKindAllowAlways, "Allow all edits in this session")
	default:
		add(engine.AlwaysInSession, sdk.PermissionOptionKindAllowAlways, "Always allow in this session: "+rules)
		add(engine.AlwaysInWorkspace, sdk.PermissionOptionKindAllowAlways, "Always allow in this workspace: "+rules)
	}
	add(engine.No, sdk.PermissionOptionKindRejectOnce, no)
	return options
}
