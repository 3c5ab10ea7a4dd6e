package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
)

// session is one that the editor has open.
type session struct {
	engine.Session
	id     sdk.SessionId
	client engine.Client
	editor *sdk.AgentSideConnection
	folder string // the workspace as the editor spells it, which may be through a link

	turn     sync.Mutex // held for a turn or a playback, which alone use the next two
	view     *view
	warnings []string // for the first turn

	modeMu sync.Mutex
	mode   sdk.SessionModeId // as the editor last heard it
}

// send ignores a failed write: an editor that has gone closes its input too, and that ends Serve.
func (s *session) send(update sdk.SessionUpdate) {
	_ = s.editor.SessionUpdate(context.Background(), sdk.SessionNotification{SessionId: s.id, Update: update})
}

func (s *session) isDisconnected() bool {
	select {
	case <-s.editor.Done():
		return true
	default:
		return false
	}
}

// watch returns a cursor whose first update has what other processes have added.
func (s *session) watch() (engine.Cursor, error) {
	if !s.Now().Running {
		if _, err := s.client.Open(s.ID()); err != nil && !errors.Is(err, engine.ErrNoSession) { // it is stored with its first message
			return nil, err
		}
	}
	return s.Watch(), nil
}

// playBack shows the whole conversation.
func (s *session) playBack(ctx context.Context) error {
	if !s.turn.TryLock() {
		return errors.New("this session is in the middle of a turn; cancel that, or wait for it, and load it again")
	}
	defer s.turn.Unlock()
	cursor, err := s.watch()
	if err != nil {
		return err
	}
	past, err := cursor.Next(ctx)
	if err != nil {
		return err
	}
	s.view = newView(s)
	s.view.showEvents(past.Events)
	return nil
}

// offerCommands lists the user's own commands and the skills. The engine expands a message that starts with one.
func (s *session) offerCommands() {
	commands := []sdk.AvailableCommand{}
	for _, command := range s.Settings().Commands() {
		offer := sdk.AvailableCommand{Name: command.Name, Description: cells.Line(command.Description)}
		if command.Argument != "" {
			offer.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: cells.Line(command.Argument)}}
		}
		commands = append(commands, offer)
	}
	s.send(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
}

// planMode stands beside the approval modes, since an editor has one list. When it ends, the approval mode is as it was.
const planMode = "plan"

func allModes() []sdk.SessionMode {
	mode := func(id engine.ApprovalMode, name, description string) sdk.SessionMode {
		return sdk.SessionMode{Id: sdk.SessionModeId(id), Name: name, Description: &description}
	}
	return []sdk.SessionMode{
		mode(engine.ApproveRead, "Read only", "Reads run, and everything else is denied"),
		mode(engine.ApproveAsk, "Ask", "Everything but a read asks first"),
		mode(engine.ApproveEdits, "Allow edits", "Changes in the workspace run, and risky calls ask"),
		mode(engine.ApproveAll, "Allow all", "Everything runs unasked"),
		mode(planMode, "Plan", "The model reads and proposes a plan, and changes nothing until you accept it"),
	}
}

func (s *session) currentMode() sdk.SessionModeId {
	if s.Settings().Planning() {
		return planMode
	}
	return sdk.SessionModeId(s.Settings().Approval())
}

// modes is for the response that opens the session.
func (s *session) modes() *sdk.SessionModeState {
	s.modeMu.Lock()
	defer s.modeMu.Unlock()
	s.mode = s.currentMode()
	return &sdk.SessionModeState{AvailableModes: allModes(), CurrentModeId: s.mode}
}

func (s *session) setMode(id sdk.SessionModeId) error {
	approval := engine.ApprovalMode(id)
	if id != planMode && !slices.Contains(engine.ApprovalModes(), approval) {
		return requestError(codeInvalid, fmt.Errorf("%.60q is no mode; use %s or one of %v", id, planMode, engine.ApprovalModes()))
	}
	s.modeMu.Lock()
	defer s.modeMu.Unlock()
	if id != planMode {
		s.Settings().SetApproval(approval) // first, so that no call runs under the mode that plan mode covered
	}
	s.Settings().SetPlanning(id == planMode)
	s.mode = id
	return nil
}

// showMode tells the editor of a change that it did not make, as when a plan is accepted.
func (s *session) showMode() {
	s.modeMu.Lock()
	defer s.modeMu.Unlock()
	if mode := s.currentMode(); mode != s.mode {
		s.mode = mode
		s.send(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: mode}})
	}
}
