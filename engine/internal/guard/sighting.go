package guard

import (
	"crypto/sha256"
	"encoding/json"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// timing matches what differs between two runs that came to the same: durations and times of day.
var timing = pattern(`\b(\d+[hm])*\d+([.,]\d+)? ?([nµμum]?s|secs?|(milli)?seconds?)\b|\(cached\)|\d+(\.\d+)? ?毫?秒` +
	`|(\b|T)\d\d?:\d\d:\d\d([.,]\d+)?|(^|[\s\[(])\d\d?:\d\d\b`)

// countdown matches a time that does tell of progress.
var countdown = pattern(`\b(remaining|left|eta)\b[ :=~]{1,4}([a-z]+:? )?\d[\w:.]*( \d\w*)?|\d[\w:.]*( (m?s|secs?|seconds?))? \(?(remaining|left|to go|eta)\b|剩余?\D{0,4}\d+`)

type digest [sha256.Size]byte

// sighting is a finished step, in the terms in which steps are compared.
type sighting struct {
	journal.Step
	call, result digest
	verbatim     digest // of the output, timings and all
	changed      bool   // it gave a file content that the file had not had in this task
}

func sightingOf(step journal.Step) sighting {
	if result := *step.Result; isRead(step) && result.Silent && result.ExitCode != nil && *result.ExitCode == 1 { // as when grep has no match
		result.Outcome = journal.OK
		step.Result = &result
	}
	seen := sighting{Step: step, call: digestOf(step.Call)}
	if seen.wrote() { // the wording of a write's result tells the model nothing
		return seen
	}
	output := step.Result.Output
	if step.Result.Silent { // the rest tells of its changes, which are compared apart
		output = step.Result.Note
	}
	if kept := step.Result.Kept; kept != "" { // each has a new name
		output = strings.ReplaceAll(output, kept, "")
	}
	seen.verbatim = sha256.Sum256([]byte(output))
	if !isRead(step) || step.Intent.Command { // the times in a file are its content
		output = timing().ReplaceAllString(output, "") + strings.Join(countdown().FindAllString(output, -1), "\n")
	}
	seen.result = sha256.Sum256([]byte(string(step.Result.Outcome) + output))
	return seen
}

// digestOf is the same for calls that differ only in how their JSON is spelt.
func digestOf(call journal.Call) digest {
	arguments := []byte(call.Arguments)
	decoder := json.NewDecoder(strings.NewReader(call.Arguments))
	decoder.UseNumber()
	var value any
	if json.Valid(arguments) && decoder.Decode(&value) == nil {
		arguments, _ = json.Marshal(value) // it came from JSON
	}
	return sha256.Sum256(append([]byte(call.Name+"\x00"), arguments...))
}

func (s sighting) succeeded() bool { return s.Result.Outcome == journal.OK }

// wrote reports whether a file tool did as it was told.
func (s sighting) wrote() bool { return s.succeeded() && s.Intent != nil && s.Intent.Change != nil }

// acted reports whether a call succeeded that may have changed things out of the journal's sight.
func (s sighting) acted() bool { return s.succeeded() && hasHiddenEffect(s.Step) }

// actedOutOfSight tells a call whose work no snapshot would show, such as a plugin's tool, a fetch that writes,
// or a command that the user has let out of the sandbox.
func actedOutOfSight(step journal.Step) bool {
	return hasHiddenEffect(step) && step.Result.Outcome == journal.OK && (step.Intent.Escapes || !step.Intent.Command && !step.Intent.Sandboxed)
}

func isRead(step journal.Step) bool {
	return step.Intent != nil && step.Intent.Effect == string(tools.Read)
}

func hasHiddenEffect(step journal.Step) bool {
	return step.Intent != nil && step.Intent.Change == nil && step.Intent.Effect != string(tools.Read) && !onlyLooks(step)
}

// onlyLooks tells the calls that may be risky for what they show, and change nothing.
func onlyLooks(step journal.Step) bool {
	return step.Name == "read_file" || step.Name == "list_files" || step.Name == "search" ||
		step.Name == "fetch" && strings.HasPrefix(step.Intent.Subject, "GET ")
}
