package model

import (
	_ "embed"
	"encoding/json"
	"slices"

	"agent/reins/store/journal"
)

//go:embed prompts/examples.json
var workedExamples []byte

type exampleStep struct {
	Name      string
	Arguments json.RawMessage
	Reason    string
	Result    string
}

// examples returns the worked examples as turns, but for any that uses a tool that is not on offer.
func examples(tools []journal.Tool) (turns []journal.Turn) {
	var all []struct {
		Ask, Answer, Reason string
		Steps               []exampleStep
	}
	if err := json.Unmarshal(workedExamples, &all); err != nil {
		panic(err) // the file is embedded
	}
	notOffered := func(step exampleStep) bool {
		return !slices.ContainsFunc(tools, func(tool journal.Tool) bool { return tool.Name == step.Name })
	}
	ifAsked := func(reason string) string {
		if Explains(tools) {
			return reason
		}
		return ""
	}
	for _, example := range all {
		if slices.ContainsFunc(example.Steps, notOffered) {
			continue
		}
		turns = append(turns, journal.Turn{Role: roleUser, Text: example.Ask})
		for _, step := range example.Steps {
			turns = append(turns,
				journal.Turn{Role: roleAssistant, Text: callJSON(step.Name, withReason(string(step.Arguments), ifAsked(step.Reason)))},
				journal.Turn{Role: roleUser, Text: resultTurn(step.Result).text})
		}
		turns = append(turns, journal.Turn{Role: roleAssistant, Text: answerJSON(example.Answer, ifAsked(example.Reason))})
	}
	return turns
}
