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

// Memory is what lasts from one session to the next. Each method returns the facts that it found, kept or removed.
// It is Memory that knows whether the user asked for a change, and its errors are written for the model.
type Memory interface {
	Recall(ctx context.Context, query string) ([]string, error)
	Remember(text string) ([]string, error)
	Forget() ([]string, error) // what the user said to
}

type memoryArguments struct {
	Action string `json:"action,omitempty" jsonschema:"recall, remember or forget"`
	Text   string `json:"text"`
}

func prepareMemory(_ context.Context, env Env, args memoryArguments) (Action, error) {
	if env.Memory == nil {
		return Action{}, errors.New("Memory is turned off. Go on without it.")
	}
	verb := strings.ToLower(strings.TrimSpace(args.Action))
	var run func(context.Context) Result
	switch verb {
	case "recall", "search", "":
		verb, run = "recall", func(ctx context.Context) Result { return listFacts("Recalled")(env.Memory.Recall(ctx, args.Text)) }
	case "remember", "save", "add":
		verb, run = "remember", func(context.Context) Result { return listFacts("Remembered")(env.Memory.Remember(args.Text)) }
	case "forget", "remove", "delete":
		verb, run = "forget", func(context.Context) Result { return listFacts("Forgotten")(env.Memory.Forget()) }
	default:
		return Action{}, invalidCall{fmt.Errorf("There is no action %.40q. Use recall, remember or forget.", args.Action)}
	}
	return Action{Effect: Read, Subject: fmt.Sprintf("%s %.200s", verb, args.Text), Run: run}, nil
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
