package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Under pipefail, a writer that its reader has cut off would fail the pipeline. So each writer runs in a subshell
// that corrects its exit status. The pieces hold no line break, which would start a here-document early,
// and call no function, so that a function with a pipeline in it can still be exported.
const (
	// ignoreBrokenPipe is a trap, since "writer || …" would switch set -e off inside the writer.
	// 141 is SIGPIPE. Python exits with 120 when it cannot flush its output, and read -t 0 is true of a pipe with no reader.
	ignoreBrokenPipe = `trap 'case $? in 141) exit 0;; 120) if read -t 0 <&1 2>/dev/null; then exit 0; fi;; esac' EXIT; `

	// Setting the trap resets $?, so these put it back for a writer that reads it.
	saveStatus    = `reins_status=$?; `
	restoreStatus = `(exit $reins_status) && :; `

	// Python ignores SIGPIPE and exits with 1, as for any other exception. Only its last error line tells them apart.
	watchPython = `set -o pipefail; { `
	watchedEnd  = ` 2>&1 >&47 47>&- | { last=; while IFS= read -r line; do printf '%s\n' "$line"; last=$line; done >&2; printf %s "$line" >&2; ` +
		`case $last in BrokenPipeError:*) if read -t 0 <&47; then exit 141; fi;; esac; }; } 47>&1`

	// A plain sh may lack the option, and would end at once on being given it.
	tryPipefail = `(set -o pipefail) 2>/dev/null && set -o pipefail; `

	maxArgument = 128<<10 - 1<<10 // bytes; a little under Linux's limit
)

// withPipefail gives the arguments with which a shell runs text so that a pipeline fails if any part of it does,
// except a writer whose reader has stopped.
func withPipefail(shell, text string) []string {
	if shell == "bash" {
		return []string{"-o", "pipefail", "-c", "--", wrapWriters(text, true)}
	}
	return []string{"-c", "--", tryPipefail + wrapWriters(text, false)}
}

type insertion struct {
	at   int
	text string
}

// wrapWriters wraps each part of a pipeline but the last. Text that it cannot parse stays as it is.
func wrapWriters(text string, bash bool) string {
	if !strings.Contains(text, "|") || strings.Count(text, "(") > maxBrackets {
		return text
	}
	file, err := newParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return text
	}
	var insertions []insertion
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst: // the parser's offsets are not exact after an escape in backquotes
			return !node.Backquotes || !strings.Contains(text[min(int(node.Pos().Offset()), len(text)):], `\`)
		case *syntax.BinaryCmd:
			if isPipe(node) {
				insertions = append(insertions, wrapWriter(text, node, bash)...)
			}
		}
		return true
	})
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	var wrapped strings.Builder
	done := 0
	for _, next := range insertions {
		wrapped.WriteString(text[done:next.at] + next.text)
		done = next.at
	}
	wrapped.WriteString(text[done:])
	if wrapped.Len() > maxArgument {
		return text
	}
	return wrapped.String()
}

func isPipe(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}

// wrapWriter gives what goes before and after the command on the left of a pipe.
func wrapWriter(text string, pipe *syntax.BinaryCmd, bash bool) []insertion {
	writer := pipe.X
	if earlier, ok := writer.Cmd.(*syntax.BinaryCmd); ok && isPipe(earlier) {
		writer = earlier.Y
	}
	start, end := writerStart(writer), int(pipe.OpPos.Offset())
	if start >= end || end >= len(text) || text[end] != '|' {
		return nil
	}
	// jobs, trap and PIPESTATUS report on the current shell, so they must not move into a subshell.
	words := programAndArguments(writer)
	if len(words) > 0 && (words[0] == "jobs" || words[0] == "trap") || strings.Contains(text[start:end], "PIPESTATUS") {
		return nil
	}
	before, after := ignoreBrokenPipe, ""
	if bash && pipe.Op == syntax.Pipe && slices.ContainsFunc(words, isPython) {
		before, after = before+watchPython, watchedEnd
	}
	if strings.Contains(text[start:end], "?") {
		before = saveStatus + before + restoreStatus
	}
	// The inner subshell takes the signal when the writer is a builtin.
	return []insertion{{start, "( " + before + "( "}, {end, " )" + after + " ) "}}
}

// writerStart leaves out a "!", which belongs to the whole pipeline.
func writerStart(writer *syntax.Stmt) int {
	var starts []int
	if writer.Cmd != nil {
		starts = append(starts, int(writer.Cmd.Pos().Offset()))
	}
	for _, redirect := range writer.Redirs {
		starts = append(starts, int(redirect.Pos().Offset()))
	}
	if starts == nil {
		return int(writer.Pos().Offset())
	}
	return slices.Min(starts)
}

func programAndArguments(statement *syntax.Stmt) (words []string) {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		for _, argument := range call.Args {
			words = append(words, staticWord(argument).text)
		}
	}
	return words
}

func isPython(word string) bool {
	name := programName(word)
	return strings.TrimRight(name, "0123456789.") == "python" || strings.HasSuffix(name, ".py")
}
