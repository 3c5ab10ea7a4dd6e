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

// The task's prompt names no file that exists, so the model has to search, edit and write in turn.
const (
	taskPrompt = "Change the port of the backup server to 2222 in its settings file. Then write that server's host name to host.txt."
	backupFile = "conf/backup.ini"
	backup     = "[backup server]\nhost = vault7.example\nport = 22\n"
	mailFile   = "conf/mail.ini"
	mail       = "[mail server]\nhost = post3.example\nport = 25\n"
)

// attempt is the outcome of the task.
type attempt struct {
	task   journal.Summary
	end    journal.Moved
	rounds []journal.Usage
}

func (d *checker) tryTask(ctx context.Context) {
	if d.exam == nil {
		d.out.skip("task", "it needs a model that answers")
		return
	}
	folder, ok := d.scratch("task")
	if !ok {
		return
	}
	defer os.RemoveAll(folder)
	workspace, began := filepath.Join(folder, "work"), time.Now()
	a, err := d.runTask(ctx, workspace, filepath.Join(folder, "store"))
	if err != nil {
		d.failed("task", err, "Set TMPDIR to a folder with room in it.")
		return
	}
	spent := fmt.Sprintf("%s mode, %s, %s", a.task.Mode, label.Plural(a.task.Spent.Rounds, "round"), seconds(time.Since(began)))
	f := finding{Check: "task", Status: failed, Fix: betterModel}
	f.Figures = map[string]float64{"rounds": float64(a.task.Spent.Rounds), "seconds": time.Since(began).Seconds()}
	switch wrong := fileErrors(workspace); {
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
	d.out.add(f)
	if len(a.rounds) > 0 {
		d.out.add(speed(a.rounds))
		d.out.add(cacheReuse(a.rounds))
	}
}

// runTask runs the task with no shell, and unattended, so that a path outside the workspace is denied.
// The config is made afresh, so that none of the user's rules, memory, skills, plugins or collectors take part.
func (d *checker) runTask(ctx context.Context, workspace, dataDir string) (a attempt, err error) {
	write := func(name, text string) error {
		return os.WriteFile(filepath.Join(workspace, name), []byte(text), 0o600)
	}
	if err := errors.Join(os.MkdirAll(filepath.Join(workspace, "conf"), 0o700), write(backupFile, backup), write(mailFile, mail)); err != nil {
		return a, err
	}
	settings := engine.Config{
		DataDir: dataDir, Model: d.Engine.Model, SystemPrompt: d.Engine.SystemPrompt, Guards: d.Engine.Guards,
		Budget:  journal.Budget{Rounds: 10, Tokens: 50_000, Calls: 30, Time: 15 * time.Minute},
		Tools:   []string{"read_file", "list_files", "search", "write_file", "edit_file"},
		Approve: engine.ApproveEdits, Unattended: true, ToolTimeout: time.Minute,
	}
	settings.Model.ToolCalls = d.exam.Mode // the scratch store has no note of it
	e, err := host.New(settings)
	if err != nil {
		return a, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	session, err := e.NewSession(workspace)
	if err != nil {
		return a, err
	}
	if err := session.Send(taskPrompt); err != nil {
		return a, err
	}
	return d.follow(ctx, session.Watch())
}

func (d *checker) follow(ctx context.Context, cursor engine.Cursor) (a attempt, err error) {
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
		d.out.doing("a task in a scratch folder, round %d%s", len(a.rounds)+1, after)
		d.out.follow(update.Draft)
	}
}

// fileErrors lists what is wrong with the files that the task left.
func fileErrors(workspace string) (wrong []string) {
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

const (
	// A shorter wait for the first token is mostly overhead, and says little of how fast the prompt was read.
	minUsefulWait = 2 * time.Second
	// Each round of the task adds far less than half to the prompt.
	goodReuse = 0.5
)

func total(rounds []journal.Usage) (sum journal.Usage) {
	for _, u := range rounds {
		sum.Prompt, sum.Cached, sum.Completion = sum.Prompt+u.Prompt, sum.Cached+u.Cached, sum.Completion+u.Completion
		sum.FirstToken, sum.Writing = sum.FirstToken+u.FirstToken, sum.Writing+u.Writing
	}
	return sum
}

func speed(rounds []journal.Usage) finding {
	first, later, all := rounds[0], rounds[1:], total(rounds)
	f := finding{Check: "speed", Status: passed, Figures: map[string]float64{"first_token_seconds": first.FirstToken.Seconds()}}
	f.Detail = fmt.Sprintf("first token after %s, for a prompt of %d tokens", seconds(first.FirstToken), first.Prompt)
	if len(later) > 0 {
		mean := total(later).FirstToken / time.Duration(len(later))
		f.Detail += fmt.Sprintf(", then %s a round", seconds(mean))
		f.Figures["later_first_token_seconds"] = mean.Seconds()
	}
	if all.Writing > 0 {
		rate := float64(all.Completion) / all.Writing.Seconds()
		f.Detail += fmt.Sprintf("; it writes %.1f tokens a second", rate)
		f.Figures["tokens_per_second"] = rate
	}
	return f
}

// cacheReuse prefers the server's count. Older Ollamas give none, but the first round shows how fast a whole prompt is read.
func cacheReuse(rounds []journal.Usage) finding {
	first, later := rounds[0], total(rounds[1:])
	f := finding{Check: "cache", Status: passed}
	var share float64
	switch {
	case later.Prompt == 0:
		return finding{Check: "cache", Status: skipped, Detail: "it needs a task of two rounds or more"}
	case later.Cached > 0:
		share = float64(later.Cached) / float64(later.Prompt)
		f.Detail = fmt.Sprintf("the server reused %.0f%% of the later prompts (%d of %d tokens)", 100*share, later.Cached, later.Prompt)
		f.Figures = map[string]float64{"reused": share}
	case first.FirstToken < minUsefulWait:
		return finding{Check: "cache", Status: skipped, Detail: "the server reported no cached tokens, and reads too fast for the waits to tell"}
	default:
		read := float64(first.Prompt) * later.FirstToken.Seconds() / first.FirstToken.Seconds()
		share = max(0, 1-read/float64(later.Prompt))
		f.Detail = fmt.Sprintf("about %.0f%% of the later prompts was reused, going by the waits; the server reported no cached tokens", 100*share)
		f.Figures = map[string]float64{"reused_estimate": share}
	}
	if share < goodReuse {
		f.Status = warned
		f.Fix = "Each round reads the conversation again. Keep other programs off this model, and turn on the server's prompt cache " +
			"(llama-server: --cache-prompt, and --swa-full for Gemma; vLLM: --enable-prefix-caching)."
	}
	return f
}
