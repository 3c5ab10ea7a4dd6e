package guard

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// toolResult is a finished call, with the digests by which calls are compared.
type toolResult struct {
	journal.Step
	call     digest // of the tool's name and the arguments
	output   digest // of the outcome and the output, without timings
	verbatim digest // of the output as it was
	changed  bool   // it gave a file content that the file had not had in this task
}

type digest [sha256.Size]byte

// timing matches what differs between two runs that came to the same: durations and times of day.
var timing = lazyPattern(`\b(\d+[hm])*\d+([.,]\d+)? ?([nµμum]?s|secs?|(milli)?seconds?)\b|\(cached\)|\d+(\.\d+)? ?毫?秒` +
	`|(\b|T)\d\d?:\d\d:\d\d([.,]\d+)?|(^|[\s\[(])\d\d?:\d\d\b`)

// countdown matches a remaining time, which unlike other timings shows progress.
var countdown = lazyPattern(`\b(remaining|left|eta)\b[ :=~]{1,4}([a-z]+:? )?\d[\w:.]*( \d\w*)?|\d[\w:.]*( (m?s|secs?|seconds?))? \(?(remaining|left|to go|eta)\b|剩余?\D{0,4}\d+`)

// lazyPattern is a regular expression that ignores case, and is compiled when first used.
func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + expression) })
}

func toolResultOf(step journal.Step) toolResult {
	if outcome := *step.Result; isRead(step) && outcome.Silent && outcome.ExitCode != nil && *outcome.ExitCode == 1 { // as when grep has no match
		outcome.Outcome = journal.OK
		step.Result = &outcome
	}
	result := toolResult{Step: step, call: digestOf(step.Call)}
	if result.wrote() { // a write is compared by its change, not by its result's text
		return result
	}
	output := step.Result.Output
	if step.Result.Silent { // the output only lists its changes, which are compared separately
		output = step.Result.Note
	}
	if kept := step.Result.Kept; kept != "" { // the file with the full output has a new name each time
		output = strings.ReplaceAll(output, kept, "")
	}
	if shown := step.Result.Shown; shown != nil && shown.First > 0 { // a page's length varies with the room that is left
		output = fmt.Sprint(shown.Path, " ", shown.Hash, " ", shown.First, " ", result.call)
	}
	result.verbatim = sha256.Sum256([]byte(output))
	if !isRead(step) || step.Intent.Command { // the times in a file are its content
		output = timing().ReplaceAllString(output, "") + strings.Join(countdown().FindAllString(output, -1), "\n")
	}
	result.output = sha256.Sum256([]byte(string(step.Result.Outcome) + output))
	return result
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

func (r toolResult) succeeded() bool { return r.Result.Outcome == journal.OK }

// wrote reports whether a file tool made its change.
func (r toolResult) wrote() bool { return r.succeeded() && r.Intent != nil && r.Intent.Change != nil }

// acted reports whether a call succeeded that may have changed more than the journal shows.
func (r toolResult) acted() bool { return r.succeeded() && hasHiddenEffect(r.Step) }

func stepOf(session journal.Session, call string) journal.Step {
	for _, step := range slices.Backward(session.Steps) {
		if step.ID == call {
			return step
		}
	}
	return journal.Step{}
}

// isModelCall reports whether the model made the call, and it has a result and was not skipped.
func isModelCall(step journal.Step) bool {
	return !step.Staged && step.Result != nil && step.Result.Outcome != journal.Skipped
}

// actedUnseen reports whether a call did work that no snapshot would show, such as a plugin's tool, a fetch that writes,
// or a command that the user has let out of the sandbox.
func actedUnseen(step journal.Step) bool {
	return hasHiddenEffect(step) && step.Result.Outcome == journal.OK && (step.Intent.Escapes || !step.Intent.Command && !step.Intent.Sandboxed)
}

// MayActUnseen reports whether a call that has started could have done what no snapshot shows.
func MayActUnseen(step journal.Step) bool {
	return hasHiddenEffect(step) && (step.Intent.Escapes || !step.Intent.Sandboxed)
}

// TriedToChange reports whether a call is the model's own, has run, and may have been meant to write.
func TriedToChange(step journal.Step) bool {
	return isModelCall(step) && (step.Changed() || hasHiddenEffect(step))
}

// FileTools names the tools that write one file.
var FileTools = []string{"edit_file", "edit_function", "write_file"}

func isRead(step journal.Step) bool {
	return step.Intent != nil && step.Intent.Effect == string(tools.Read)
}

// hasHiddenEffect reports whether a call may write, and did not say beforehand what it would change.
func hasHiddenEffect(step journal.Step) bool {
	return step.Intent != nil && step.Intent.Change == nil && step.Intent.Effect != string(tools.Read) && !onlyLooks(step)
}

// onlyLooks reports whether a call changes nothing, although it may need approval for what it shows.
func onlyLooks(step journal.Step) bool {
	return step.Name == "read_file" || step.Name == "list_files" || step.Name == "search" ||
		step.Name == "fetch" && strings.HasPrefix(step.Intent.Subject, "GET ")
}

// fileVersions is every content that each path has had in the task. Its keys are hashes, since one command may change 100,000 files.
type fileVersions map[uint64]bool

var versionSeed = maphash.MakeSeed()

// add reports whether a step left any path in a state that it had not had before.
func (v fileVersions) add(step journal.Step) (isNew bool) {
	key := func(name string, file journal.File) uint64 {
		return maphash.Comparable(versionSeed, [...]string{name, string(file.Kind), file.Mode.String(), cmp.Or(file.Staged, file.Hash)})
	}
	for _, change := range step.Changes {
		if !change.ByProduct || change.Git {
			v[key(change.Path, change.Before)] = true
			isNew = isNew || !v[key(change.Path, change.After)]
			v[key(change.Path, change.After)] = true
		}
	}
	return isNew
}
