package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"agent/reins/engine/internal/window"
)

const (
	// alwaysFits is the size of a message, in tokens, that is sent without first asking the server for its window.
	alwaysFits = 500
	// windowPatience bounds that asking.
	windowPatience = 10 * time.Second
)

// ErrTooLong means that a message does not fit the model's window. The error gives both sizes.
var ErrTooLong = errors.New("the message is too long")

// WindowUse is what the model's next request would hold, in tokens.
type WindowUse struct {
	Window int // 0 if it is not known
	Parts  []WindowPart
}

// WindowPart is one kind of thing in the window, named for the user.
type WindowPart = window.Part

// WindowUse says what fills the model's window.
func (s *Session) WindowUse() WindowUse {
	session := s.log.session()
	return WindowUse{Window: session.Prefix.Window, Parts: window.Parts(session)}
}

// checkFits refuses a message that no compaction could make room for. If the server cannot be asked, the task will say why.
func (s *Session) checkFits(text string) error {
	session := s.log.session()
	size := window.Text(session, text)
	if size <= alwaysFits {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), windowPatience)
	defer cancel()
	if !session.Task.State.Unfinished() {
		session.Messages, session.Conversation = nil, nil
	}
	found, err := s.findModel(ctx, s.choice.Load())
	if err != nil {
		return nil
	}
	session.Prefix, _ = s.newPrefix(found)
	room := s.room(session)
	free := room.Most() - window.Pinned(session)
	for _, queued := range session.Queued {
		free -= window.Text(session, queued)
	}
	if room.Window == 0 || size <= free {
		return nil
	}
	return fmt.Errorf("%w: it is about %d tokens, and the window of %d has room for %d. Put the long part in a file and name the file, or raise model.context",
		ErrTooLong, size, room.Window, max(free, 0))
}
