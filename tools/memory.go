package tools

import (
	"context"
	_ "embed" // for the description
	"errors"
	"fmt"
	"strings"
)

//go:embed memory.md
var memoryDescription string

// Memory is what lasts from one session to the next. It knows whether the user asked for a change,
// and its errors are written for the model. Remember and Forget only prepare one.
type Memory interface {
	Recall(ctx context.Context, query string) ([]string, error)
	Remember(ctx context.Context, text string, everywhere bool) (MemoryChange, error)
	Forget(ctx context.Context, text string) (MemoryChange, error)
}

// MemoryChange is a fact that is ready to be kept or removed.
type MemoryChange struct {
	Text  string
	Why   string // it needs approval for this reason; "" if the user's own message vouches for it
	Apply func() error
}

type memoryArguments struct {
	Action     string `json:"action,omitempty" jsonschema:"recall, remember or forget"`
	Text       string `json:"text"`
	Everywhere bool   `json:"everywhere,omitempty" jsonschema:"in all projects"`
}

func prepareMemory(ctx context.Context, env Env, args memoryArguments) (Action, error) {
	if env.Memory == nil {
		return Action{}, errors.New("Memory is turned off. Go on without it.")
	}
	switch strings.ToLower(strings.TrimSpace(args.Action)) {
	case "recall", "search", "":
		run := func(ctx context.Context) Result { return listFacts("Recalled")(env.Memory.Recall(ctx, args.Text)) }
		return Action{Effect: Read, Subject: fmt.Sprintf("recall %.200s", args.Text), Run: run}, nil
	case "remember", "save", "add":
		change, err := env.Memory.Remember(ctx, args.Text, args.Everywhere)
		return change.action("remember", "Remembered"), err
	case "forget", "remove", "delete":
		change, err := env.Memory.Forget(ctx, args.Text)
		return change.action("forget", "Forgotten"), err
	default:
		return Action{}, invalidCall{fmt.Errorf("There is no action %.40q. Use recall, remember or forget.", args.Action)}
	}
}

func (c MemoryChange) action(verb, heading string) Action {
	action := Action{Effect: Read, Why: c.Why, Subject: verb + " " + c.Text}
	action.Run = func(context.Context) Result { return listFacts(heading)([]string{c.Text}, c.Apply()) }
	if c.Why != "" {
		action.Effect = Risky
	}
	return action
}

func listFacts(heading string) func(facts []string, err error) Result {
	return func(facts []string, err error) Result {
		switch {
		case err != nil:
			return Result{Output: err.Error(), Failed: true}
		case len(facts) == 0:
			return Result{Output: "No fact in memory matches that.", Note: "no facts"}
		default:
			return Result{Output: heading + ":\n- " + strings.Join(facts, "\n- "), Note: counted(len(facts), "fact", "facts")}
		}
	}
}
