package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/label"
)

// The errand names no file that exists, so the model has to look, change and write in turn.
const (
	errand     = "Change the port of the backup server to 2222 in its settings file. Then write that server's host name to host.txt."
	backupFile = "conf/backup.ini"
	backup     = "[backup server]\nhost = vault7.example\nport = 22\n"
	mailFile   = "conf/mail.ini"
	mail       = "[mail server]\nhost = post3.example\nport = 25\n"
)

// attempt is what came of the errand.
type attempt struct {
	task   journal.Summary
	end    journal.Moved
	rounds []journal.Usage
}

func (v *visit) tryTask(ctx context.Context) {
	if v.exam == nil {
		v.out.skip("task", "it needs a model that answers")
		return
	}
	folder, ok := v.scratch("task")
	if !ok {
		return
	}
	defer os.RemoveAll(folder)
	workspace, began := filepath.Join(folder, "work"), time.Now()
	a, err := v.runErrand(ctx, workspace, filepath.Join(folder, "store"))
	if err != nil {
		v.failed("task", err, "Set TMPDIR to a folder with room in it.")
		return
	}
	spent := fmt.Sprintf("%s mode, %s, %s", a.task.Mode, label.Plural(a.task.Spent.Rounds, "round"), seconds(time.Since(began)))
	f := finding{Check: "task", Status: failed, Fix: betterModel}
	f.Figures = map[string]float64{"rounds": float64(a.task.Spent.Rounds), "seconds": time.Since(began).Seconds()}
	switch wrong := wrongWith(workspace); {
	case a.task.State != journal.Completed:
		f.Detail = fmt.Sprintf("it stopped short (%s): %s", spent, a.end.Detail)
		if a.end.Reason == journal.ServerFault {
			f.Fix = "Look at the server's log; --debug keeps the requests."
		}
	case len(wrong) > 0:
		f.Detail = fmt.Sprintf("the model said that it was done (%s), but %s", spent, strings.Join(wrong, ", and "))
		f.Fix += " With this one, give each task a --check."
	default:
		f.Status, f.Fix, f.Detail = passed, "", fmt.Sprintf("it found a file, changed it and wrote another, all correctly (%s)", spent)
	}
	v.out.add(f)
	if len(a.rounds) > 0 {
		v.out.add(speed(a.rounds))
		v.out.add(cacheReuse(a.rounds))
	}
}

// runErrand offers no shell, and with no one to ask, a path outside the workspace is denied.
// The config is made afresh, so that none of the user's rules, memory, skills, plugins or collectors take part.
func (v *visit) runErrand(ctx context.Context, workspace, dataDir string) (a attempt, err error) {
	write := func(name, text string) error {
		return os.WriteFile(filepath.Join(workspace, name), []byte(text), 0o600)
	}
	if err := errors.Join(os.MkdirAll(filepath.Join(workspace, "conf"), 0o700), write(backupFile, backup), write(mailFile, mail)); err != nil {
		return a, err
	}
	settings := engine.Config{
		DataDir: dataDir, Model: v.Engine.Model, SystemPrompt: v.Engine.SystemPrompt, Guards: v.Engine.Guards,
		Budget:  journal.Budget{Rounds: 10, Tokens: 50_000, Calls: 30, Time: 15 * time.Minute},
		Tools:   []string{"read_file", "list_files", "search", "write_file", "edit_file"},
		Approve: engine.ApproveEdits, Unattended: true, ToolTimeout: time.Minute,
	}
	settings.Model.ToolCalls = v.exam.Mode // the scratch store has no note of it
	e, err := host.New(settings)
	if err != nil {
		return a, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	session, err := e.NewSession(workspace)
	if err != nil {
		return a, err
	}
	if err := session.Send(errand); err != nil {
		return a, err
	}
	return v.follow(ctx, session.Watch())
}

func (v *visit) follow(ctx context.Context, cursor engine.Cursor) (a attempt, err error) {
	for {
		update, err := cursor.Next(ctx)
		if err != nil {
			return a, err
		}
		for _, event := range update.Events {
			if reply, is := event.Body.(journal.Reply); is && !reply.Staged && !reply.Interrupted {
				a.rounds = append(a.rounds, reply.Usage)
			} else if moved, is := event.Body.(journal.Moved); is {
				a.end = moved
			}
		}
		if a.task = update.Task; !update.Running {
			return a, nil
		}
		after := ""
		if a.task.LastTool != "" {
			after = ", after " + a.task.LastTool
		}
		v.out.doing("a task in a scratch folder, round %d%s", len(a.rounds)+1, after)
		v.out.follow(update.Draft)
	}
}

// wrongWith judges the files, and not what the model says of them.
func wrongWith(workspace string) (wrong []string) {
	words := func(text string) string { return strings.Join(strings.Fields(text), "") }
	holds := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(workspace, name)) // a missing file is as wrong as an empty one
		return words(string(text))
	}
	switch holds(backupFile) {
	case words(strings.Replace(backup, "22", "2222", 1)):
	case words(backup):
		wrong = append(wrong, "the port is unchanged")
	default:
		wrong = append(wrong, backupFile+" is damaged")
	}
	if holds(mailFile) != words(mail) {
		wrong = append(wrong, "it changed the wrong file")
	}
	if !strings.Contains(holds("host.txt"), "vault7.example") {
		wrong = append(wrong, "host.txt lacks the host's name")
	}
	return wrong
}
