package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/screens/chat"
	"agent/reins/ui/internal/tui/widgets/attention"
)

// chats is every chat opened so far. They are kept so that none loses its draft or its scroll position.
type chats struct {
	all     []*chat.Model
	current *chat.Model
	unseen  map[*chat.Model]bool // its task was still running when the user last saw it
	create  chatMaker
}

type chatMaker func(session engine.Session, notices []string) *chat.Model

func newChats(first *chat.Model, create chatMaker) chats {
	return chats{all: []*chat.Model{first}, current: first, unseen: map[*chat.Model]bool{}, create: create}
}

// find returns nil for a session that has no chat.
func (cs *chats) find(session string) *chat.Model {
	if i := slices.IndexFunc(cs.all, func(c *chat.Model) bool { return c.Task().Session == session }); i >= 0 {
		return cs.all[i]
	}
	return nil
}

// session returns nil for a session that has no chat.
func (cs *chats) session(id string) engine.Session {
	if c := cs.find(id); c != nil {
		return c.Session
	}
	return nil
}

// add gives a session a chat, if it has none.
func (cs *chats) add(session engine.Session) tea.Cmd {
	if cs.find(session.ID()) != nil {
		return nil
	}
	c := cs.create(session, nil)
	cs.all = append(cs.all, c)
	return c.Follow()
}

// switchTo makes a session's chat the current one.
func (cs *chats) switchTo(session engine.Session) tea.Cmd {
	follow := cs.add(session)
	cs.current = cs.find(session.ID())
	return follow
}

// remove forgets a chat, unless it is the current one.
func (cs *chats) remove(gone *chat.Model) {
	cs.all = slices.DeleteFunc(cs.all, func(c *chat.Model) bool { return c == gone && c != cs.current })
}

// otherTasks returns the tasks of all the chats but the current one.
func (cs *chats) otherTasks() (tasks []journal.Summary) {
	for _, c := range cs.all {
		if c != cs.current {
			tasks = append(tasks, c.Task())
		}
	}
	return tasks
}

// markSeen brings unseen up to date.
func (cs *chats) markSeen(currentShows bool) {
	for _, c := range cs.all {
		if c.Task().State.Active() {
			cs.unseen[c] = true
		} else if currentShows && c == cs.current {
			delete(cs.unseen, c)
		}
	}
}

// stoppedUnseen counts the tasks that have stopped out of sight, each until its chat is next on the screen.
func (cs *chats) stoppedUnseen() (paused, failed, done int) {
	for _, c := range cs.all {
		switch task := c.Task(); {
		case !cs.unseen[c] || c == cs.current:
		case attention.Halted(task):
			paused++
		case task.State == journal.Failed:
			failed++
		case task.State == journal.Completed:
			done++
		}
	}
	return paused, failed, done
}
