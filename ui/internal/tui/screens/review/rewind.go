package review

import (
	"fmt"

	"agent/reins/engine"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/undotext"
)

var (
	bothKey         = keys.New("diff.rewind_both", "in /rewind, put back files and conversation", "b")
	filesKey        = keys.New("diff.rewind_files", "in /rewind, only the files", "f")
	conversationKey = keys.New("diff.rewind_conversation", "in /rewind, only the conversation", "c")
)

// rewind is a way back to just before a message.
type rewind struct {
	Host
	engine.Checkpoint
}

func (r rewind) page() (*page, error) {
	changes, err := r.Session.Files().PreviewRewind(r.Message)
	if err != nil {
		return nil, err
	}
	due, remark := undotext.Rewritten(changes), "These changes came after that message. Putting the files back removes them."
	if len(changes.Files) == 0 {
		remark = "The files are as they were before that message."
	} else if len(due) == 0 {
		remark = "These changes came after that message, and none of them can be put back."
	}
	p := r.newPage(fmt.Sprintf("Before message %d: %s", r.Message, startOf(r.Text)), leftFirst(changes.Files), leftNote,
		remark, "The conversation goes back in a fork, with that message in the input.")
	p.Question = "Put back the conversation?"
	if len(due) > 0 {
		p.Question = fmt.Sprintf("Put back %s, the conversation, or both?", undotext.Count(due))
		p.offer("both", action{key: bothKey, work: r.both})
		p.offer("files", action{key: filesKey, work: r.files})
	}
	p.offer("conversation", action{key: conversationKey, work: r.conversation})
	return p, nil
}

func (r rewind) files() Report {
	changes, err := r.Session.Files().Rewind(r.Message)
	return r.report(nil, changes, err)
}

func (r rewind) conversation() Report {
	fork, err := r.Session.Fork(r.Message)
	return r.report(fork, engine.Changes{}, err)
}

func (r rewind) both() Report {
	return r.report(r.Session.ForkWithFiles(r.Message))
}

func (r rewind) report(fork engine.Session, changes engine.Changes, err error) Report {
	report := Report{MoveTo: fork, Err: err}
	if report.Lines, report.More = undotext.Left(changes); fork == nil && changes.Task != "" {
		report.Lines = append(report.Lines, "/undo takes this rewind back.")
	} else if fork != nil {
		report.Lines = append(report.Lines, "Your message is in the input. To take this rewind back, clear it and type /undo.")
		if err := r.handOver(fork); report.Err == nil {
			report.Err = err
		}
	}
	return r.placed(report)
}

// handOver keeps what the user has chosen in this console, since to them the conversation goes on.
func (r rewind) handOver(fork engine.Session) error {
	fork.Settings().SetApproval(r.Session.Settings().Approval())
	fork.Settings().SetChecks(r.Session.Settings().Checks())
	if profile, model := r.Session.Settings().Profile(), r.Session.Settings().Model(); profile != fork.Settings().Profile() || model != fork.Settings().Model() {
		return fork.Settings().SetModel(profile, model)
	}
	return nil
}
