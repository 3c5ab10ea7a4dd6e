package stats

import (
	"math"

	"agent/reins/engine"
)

// Document is `stats --json`. Scripts rely on it: fields may be added, and none may change.
type Document struct {
	Total  figuresJSON `json:"total"`
	Days   []dayJSON   `json:"days"`
	Models []modelJSON `json:"models"`
	Tools  []toolJSON  `json:"tools"`
}

type dayJSON struct {
	Day string `json:"day"`
	figuresJSON
}

type modelJSON struct {
	Model string `json:"model"`
	figuresJSON
}

type toolJSON struct {
	Tool string `json:"tool"`
	callsJSON
}

type figuresJSON struct {
	Tasks            int64    `json:"tasks"`
	Completed        int64    `json:"completed"`
	Failed           int64    `json:"failed"`
	Cancelled        int64    `json:"cancelled"`
	Rounds           int64    `json:"rounds"`
	PromptTokens     int64    `json:"prompt_tokens"`
	CachedTokens     int64    `json:"cached_tokens"`
	CompletionTokens int64    `json:"completion_tokens"`
	Cost             float64  `json:"cost"`
	FirstToken       *float64 `json:"first_token_seconds"`
	TokensPerSecond  *float64 `json:"tokens_per_second"`
	callsJSON
	Garbled     int64 `json:"garbled"`
	GuardStops  int64 `json:"guard_stops"`
	Compactions int64 `json:"compactions"`
}

type callsJSON struct {
	Calls       int64    `json:"calls"`
	CallsOK     int64    `json:"calls_ok"`
	CallsFailed int64    `json:"calls_failed"`
	ToolSuccess *float64 `json:"tool_success"`
	Repairs     int64    `json:"repairs"`
}

// Document is the report for a script.
func (r Report) Document() Document {
	document := Document{Total: allOf(r.Total), Days: []dayJSON{}, Models: []modelJSON{}, Tools: []toolJSON{}}
	for _, row := range r.Days {
		document.Days = append(document.Days, dayJSON{row.Name, allOf(row.Figures)})
	}
	for _, row := range r.Models {
		document.Models = append(document.Models, modelJSON{row.Name, allOf(row.Figures)})
	}
	for _, row := range r.Tools {
		document.Tools = append(document.Tools, toolJSON{row.Name, callsOf(row.Figures)})
	}
	return document
}

func allOf(f engine.Figures) figuresJSON {
	return figuresJSON{
		Tasks: f.Tasks, Completed: f.Completed, Failed: f.Failed, Cancelled: f.Cancelled, Rounds: f.Rounds,
		PromptTokens: f.Prompt, CachedTokens: f.Cached, CompletionTokens: f.Completion, Cost: cost.of(f),
		FirstToken: orNull(firstToken.of(f)), TokensPerSecond: orNull(speed.of(f)),
		callsJSON: callsOf(f), Garbled: f.Garbled, GuardStops: f.GuardStops, Compactions: f.Compactions,
	}
}

func callsOf(f engine.Figures) callsJSON {
	return callsJSON{Calls: f.Calls, CallsOK: f.CallsOK, CallsFailed: f.CallsFailed, ToolSuccess: orNull(success.of(f)), Repairs: f.Repairs}
}

func orNull(mean float64) *float64 {
	if math.IsNaN(mean) {
		return nil
	}
	return &mean
}
