// Package review is the screens of /diff, /undo and /rewind, a file each. Start with Host, whose methods open them.
//
// All three show a page: a diff with some keys of its own. The engine may wait for a lock to give the changes,
// so each page is made outside Update.
package review

import (
	"cmp"
	"context"
	"errors"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets/diffview"
)

// Reading is what to show while a page is made.
const Reading = "Reading the changes…"

// Host is what the screens need of the console, for one session.
type Host struct {
	Theme   *themes.Theme
	Session engine.Session
	// Open returns another session by its ID. It is called outside Update.
	Open func(session string) (engine.Session, error)
	// Close takes a screen down, if it is still up.
	Close func(screen.Screen)
	// Tell gives a report to the session's chat, or to that of the session to which the report moves the console.
	Tell func(Report) tea.Cmd
}

// Report is what came of a command. The zero Report only says that the wait for it is over.
type Report struct {
	MoveTo engine.Session
	Err    error
	News   string   // a few words, until the next key
	Lines  []string // for the conversation
	More   []string // folded behind Lines
	After  int      // Lines follow the event with this Seq
}

// nothing says that there is nothing to show. It is reported as News, and not as a failure.
type nothing string

func (n nothing) Error() string { return string(n) }

const noChanges nothing = "No task in this session has changed a file"

// page is a diff, and what its keys do beside scrolling.
type page struct {
	*diffview.Model
	actions []action
}

// action either turns to another page, or does its work and closes the screen.
type action struct {
	key  *keys.Binding
	turn func() (*page, error)
	work func() Report
}

func (p *page) offer(hint string, a action) {
	p.Hints, p.actions = append(p.Hints, a.key.Hint(hint)), append(p.actions, a)
}

// viewer is the screen that shows a page.
type viewer struct {
	host Host
	page *page
	base screen.Screen // the first of the screens that close when the work is done
	busy bool
}

// open puts a page up once it is made.
func (h Host) open(first func() (*page, error)) tea.Cmd {
	return screen.After(first, func(made *page, err error) tea.Cmd {
		if err != nil {
			return h.fail(err)
		}
		v := &viewer{host: h, page: made}
		v.base = v
		return h.show(v)
	})
}

func (h Host) show(s screen.Screen) tea.Cmd {
	return tea.Batch(h.Tell(Report{}), screen.Show{Screen: s}.Send)
}

func (h Host) fail(err error) tea.Cmd {
	if news, isNews := errors.AsType[nothing](err); isNews {
		return h.Tell(Report{News: string(news)})
	}
	return h.Tell(Report{Err: err})
}

func (v *viewer) View(width, height int) []string {
	return v.page.View(width, height)
}

func (v *viewer) Key(key tea.KeyMsg) (tea.Cmd, bool) {
	if !v.busy {
		v.page.Status = ""
		for _, a := range v.page.actions {
			if a.key.Matches(key) {
				return v.take(a), false
			}
		}
	}
	return v.page.Key(key)
}

func (v *viewer) take(a action) tea.Cmd {
	if v.busy = true; a.work != nil {
		v.page.Status = "Working on it…"
		return screen.After(func() (Report, error) { return a.work(), nil }, func(report Report, _ error) tea.Cmd {
			v.host.Close(v.base)
			return v.host.Tell(report)
		})
	}
	v.page.Status = Reading
	return screen.After(a.turn, func(next *page, err error) tea.Cmd {
		if v.busy = false; err != nil {
			v.page.Status = err.Error()
		} else {
			v.page = next
		}
		return nil
	})
}

func (h Host) newPage(title string, files []engine.FileChange, note func(engine.FileChange) string, remarks ...string) *page {
	view := diffview.New(h.Theme, title, viewFiles(files, note))
	view.Remark = strings.Join(remarks, "\n")
	return &page{Model: view}
}

// Files prepares changes for a diffview.
func Files(changes []engine.FileChange) []diffview.File {
	return viewFiles(changes, stateNote)
}

func viewFiles(changes []engine.FileChange, note func(engine.FileChange) string) []diffview.File {
	files := make([]diffview.File, len(changes))
	for i, file := range changes {
		files[i] = diffview.File{
			Path: file.Path, From: file.From, Git: file.Git, Diff: strings.ReplaceAll(file.Diff, "\r\n", "\n"),
			Added: file.Added, Removed: file.Removed, Note: note(file),
		}
	}
	return files
}

// stateNote is the note for a file in /diff.
func stateNote(file engine.FileChange) string {
	switch file.State {
	case engine.FilePutBack:
		return "it has been put back"
	case engine.FileOvertaken:
		return "it has changed since"
	}
	return caveat(file)
}

// undoNote is the note for a file in /undo and /rewind.
func undoNote(file engine.FileChange) string {
	if file.Left != "" {
		return "it will be left: " + file.Left
	}
	return caveat(file)
}

func caveat(file engine.FileChange) (note string) {
	if file.Midway {
		note = "something else changed it meanwhile, so this starts from there"
	}
	if file.Doubt != "" {
		return strings.TrimSuffix("unsure whose change this is: "+file.Doubt+"; "+note, "; ")
	}
	return note
}

func eventsOf(session engine.Session) []journal.Event {
	past, _ := session.Watch().Next(context.Background()) // the first one does not wait, and what needs the events reports a fault
	return past.Events
}

// placed sets a report's After to the latest event of the session that gets it.
func (h Host) placed(report Report) Report {
	if events := eventsOf(cmp.Or(report.MoveTo, h.Session)); len(events) > 0 {
		report.After = events[len(events)-1].Seq
	}
	return report
}
