package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/detach"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/plain"
)

// listedTask is one entry of `tasks --json`. Scripts rely on it: fields may be added, and none may change.
type listedTask struct {
	Session   string         `json:"session"`
	State     journal.State  `json:"state"`
	Title     string         `json:"title"`
	Workspace string         `json:"workspace"`
	Reason    journal.Reason `json:"reason,omitempty"`
	Parent    string         `json:"parent,omitempty"`
	Updated   time.Time      `json:"updated"`
	Asks      *listedAsk     `json:"asks,omitempty"`
}

type listedAsk struct {
	Question int    `json:"question"`
	Tool     string `json:"tool"`
	Subject  string `json:"subject"`
	Why      string `json:"why,omitempty"`
	Diff     string `json:"diff,omitempty"`
}

// finishedTasks is how many are listed, besides all that are unfinished.
const finishedTasks = 20

func tasksCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "tasks",
		Short: "List the tasks on this machine, and steer them",
		Long: fmt.Sprintf(`List each session's latest task, with those that need you first: all that are unfinished, and the last %d others.
The commands below steer a task wherever it runs. The first few characters of an ID are enough.`, finishedTasks),
		Example: `  id=$(reins run --detach "make the tests pass")
  reins tasks
  reins tasks approve $id
  reins tasks wait $id`,
		Args: refuseArguments("`reins tasks` has no command %q; see `reins tasks --help`"),
		RunE: func(*cobra.Command, []string) error {
			return withStore(func(stored *store.Store) error { return showTasks(stored, asJSON) })
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array of session, state, title, workspace, and what a waiting task asks")
	cmd.AddCommand(
		answerCommand("approve ID", "Let the call that waits run", engine.Yes, takes(1, 1, "one session ID")),
		answerCommand("deny ID [REASON]", "Deny it, with a reason that the model hears", engine.No, takes(1, math.MaxInt, "a session ID, and perhaps a reason")),
		sendCommand(),
		stopCommand("pause ID", "Pause a task, and end its command", engine.Session.Pause),
		stopCommand("cancel ID", "End a task for good", engine.Session.Cancel),
		waitCommand(),
	)
	return cmd
}

func showTasks(stored *store.Store, asJSON bool) error {
	sessions, err := stored.Sessions()
	if err != nil {
		return err
	}
	tasks, finished := []listedTask{}, 0
	for _, s := range sessions {
		if !s.State.Unfinished() {
			if s.Task == "" || s.CallsOnly || finished == finishedTasks {
				continue
			}
			finished++
		}
		task := listedTask{Session: s.Session, State: s.State, Title: s.Title, Workspace: s.Workspace, Reason: s.Reason, Parent: s.Parent, Updated: s.Updated}
		if s.State == journal.Waiting {
			events, _, _ := stored.Events(s.Session, 0) // a damaged one is listed without its question
			if q := openQuestion(events); q != nil {
				task.Asks = &listedAsk{Question: q.Seq, Tool: q.Tool, Subject: q.Subject, Why: q.Why, Diff: q.Diff}
			}
		}
		tasks = append(tasks, task)
	}
	rank := func(task listedTask) int {
		return slices.Index([]bool{task.State == journal.Waiting, task.State.Active(), true}, true)
	}
	slices.SortStableFunc(tasks, func(a, b listedTask) int { return rank(a) - rank(b) })
	switch {
	case asJSON:
		return plain.WriteJSON(os.Stdout, tasks)
	case len(tasks) == 0:
		warn("no tasks yet; `reins run --detach PROMPT` starts one")
		return nil
	}
	return printTasks(tasks)
}

// printTasks gives each question whole, under the table, since it may be approved from what is printed.
func printTasks(tasks []listedTask) error {
	rows, questions := [][]string{{"ID", "AGE", "STATE", "FOLDER", "TITLE"}}, ""
	for _, task := range tasks {
		title := cells.Cut(cells.Line(task.Title), titleWidth)
		if task.Parent != "" {
			title = "└ " + title
		}
		rows = append(rows, []string{task.Session, age(task.Updated), string(task.State), label.Folder(task.Workspace), title})
		if asks := task.Asks; asks != nil {
			text := cells.Reveal(strings.TrimSpace(asks.Subject + "\n" + asks.Diff))
			questions += fmt.Sprintf("\n%s asks: %s\n  ┃ %s\n  reins tasks approve %[1]s --question %[4]d\n",
				task.Session, cells.Line(label.Beside(asks.Tool, asks.Why)), strings.ReplaceAll(text, "\n", "\n  ┃ "), asks.Question)
		}
	}
	if err := printTable(rows); err != nil {
		return err
	}
	_, err := fmt.Print(questions)
	return err
}

func openQuestion(events []journal.Event) *transcript.Question {
	var reader transcript.Reader
	for _, event := range events {
		reader.Read(event)
	}
	return reader.Question
}

// withSession opens a session to steer it.
func withSession(id string, use func(engine.Session) error) error {
	return withIdleClient(func(client engine.Client) error {
		session, err := client.Open(id)
		if errors.Is(err, engine.ErrNoSession) {
			return usage(err)
		} else if err != nil {
			return err
		}
		return use(session)
	})
}

func answerCommand(use, short string, choice engine.Choice, args cobra.PositionalArgs) *cobra.Command {
	var shown int
	cmd := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, words []string) error {
		return withSession(words[0], func(session engine.Session) error {
			past, err := session.Watch().Next(cmd.Context())
			if err != nil {
				return err
			}
			q := openQuestion(past.Events)
			switch {
			case q == nil || past.Task.State != journal.Waiting:
				return fmt.Errorf("session %s is not waiting for an answer: its task is %s", session.ID(), past.Task.State)
			case cmd.Flags().Changed("question") && shown != q.Seq:
				return errors.New("that question has been answered, and another waits now; `reins tasks` shows it")
			}
			if err := session.Answer(q.Seq, engine.Answer{Choice: choice, Text: strings.Join(words[1:], " "), From: "reins tasks"}); err != nil {
				return err
			}
			warn(fmt.Sprintf("%s to %s", choice, cells.Cut(cells.Line(q.Tool+" "+q.Subject), 200)))
			return nil
		})
	}}
	cmd.Flags().IntVar(&shown, "question", 0, "answer only if the question that waits has the `NUMBER` that the list gave")
	return cmd
}

func sendCommand() *cobra.Command {
	var options taskOptions
	cmd := &cobra.Command{
		Use:   "send [flags] ID [MESSAGE]",
		Short: "Give a task a message, or carry a stopped one on",
		Long: `Give a running task a message, which joins it at its next round.
If none is running, the session goes on with no terminal, under the flags with which it was last detached, and those given here.`,
		Args: takes(1, math.MaxInt, "a session ID and a message"),
		RunE: func(cmd *cobra.Command, words []string) error {
			message := strings.Join(words[1:], " ")
			task, err := sessionWithID(words[0])
			if err != nil {
				return err
			}
			if task.State.Active() {
				err = withSession(task.Session, func(session engine.Session) error { return session.Join(message) })
				if !errors.Is(err, engine.ErrNotRunning) {
					return notStarted(err, task.Session)
				}
			}
			flags := append(savedFlags(task.Session), flagsOf(cmd)...)
			_, err = startWorker(detach.Job{Flags: flags, Session: task.Session, Prompt: message, KeepApproval: !cmd.Flags().Changed("approve")})
			return err
		},
	}
	options.addSettingFlags(cmd)
	return cmd
}

// stopCommand returns once the task has stopped.
func stopCommand(use, short string, stop func(engine.Session) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: takes(1, 1, "one session ID"), RunE: func(cmd *cobra.Command, words []string) error {
		return withSession(words[0], func(session engine.Session) error {
			if state := session.Now().Task.State; !state.Unfinished() {
				return fmt.Errorf("session %s has nothing to stop: its task is %s", session.ID(), state)
			}
			cursor, before := session.Watch(), session.Now().Task
			err := stop(session)
			for update := session.Now(); err == nil && update.Active() && update.Task.Task == before.Task && update.Task.Limit == before.Limit; {
				update, err = cursor.Next(cmd.Context())
			}
			return err
		})
	}}
}

func waitCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "wait ID",
		Short: "Wait for a task, and print and exit as `reins run` would have",
		Args:  takes(1, 1, "one session ID"),
		RunE: func(cmd *cobra.Command, words []string) error {
			return withSession(words[0], func(session engine.Session) error {
				if task := session.Now().Task; task.State == journal.Waiting {
					warn(fmt.Sprintf("it waits for approval of %s; `reins tasks` shows more", cells.Line(task.LastTool)))
				}
				result, err := plain.Wait(cmd.Context(), session, printerFor(asJSON))
				if result.Ending == nil || result.State == journal.Completed {
					return err
				}
				return exit{statusOf(result), err}
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each further event as a line of JSON, ending with the result")
	return cmd
}
