package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	smallModel  = 5e9  // parameters; a model with fewer is guided
	leastWindow = 4096 // tokens; a window is not halved below this
)

// Adapted is the error of a question whose prefix no longer suits the model: its calling mode or its window has changed.
type Adapted struct {
	What string // one sentence for the user
}

func (a *Adapted) Error() string { return a.What }

// chooseMode resolves the config's tool_calls. What was measured, if anything, comes before the guess.
func chooseMode(config Config, t traits, measured string, lessons []string) string {
	if !config.autoMode() {
		return config.ToolCalls
	}
	mode := cmp.Or(measured, guessMode(t))
	if mode == "native" && slices.Contains(lessons, needsPromptMode) {
		return "prompt"
	}
	return mode
}

func guessMode(t traits) string {
	switch {
	case t.parameters > 0 && t.parameters < smallModel:
		return "guided"
	case t.noTools != "" || t.garblesTools:
		return "prompt"
	default:
		return "native"
	}
}

// adapt changes the mode or the window if that answers the failure of r, and else returns the failure.
func (m *Model) adapt(r request, err error) error {
	f, ok := errors.AsType[*fault](err)
	auto := m.server.link.config.autoMode()
	switch {
	case !ok:
		return err
	case errors.Is(f, errNoMemory):
		return m.shrinkWindow(r.served, f)
	case refusesImages(r, f):
		return m.dropImages(r, f)
	case auto && len(r.tools) > 0 && errors.Is(f, errNoTools):
		adapted := m.usePromptMode("cannot call tools on this server", f.cause.flag)
		m.lessons.save()
		return adapted
	case auto && refusesResults(r, f):
		return m.usePromptMode("has a template with no place for a tool's result", "") // saved once it has worked
	default:
		return err
	}
}

// refusesResults reports whether a template has refused the roles that calls and their results bring.
func refusesResults(r request, f *fault) bool {
	const roles = `alternat(e|ing)\b|(unexpected|unknown|invalid|unsupported)\W+(\w+ )?role|\btool\W+role|\brole\W+(\w+\W+)?tool|` +
		`\d\W+role\b|only .{0,30}\broles?\b|roles?\b.{0,30} (not supported|must be)|(not support|unsupported) tool (message|result|response)`
	hasResults := slices.ContainsFunc(r.turns, func(t turn) bool { return t.role == roleTool })
	return hasResults && f.refusal != nil && f.objects() && f.aboutShape() && f.refusal.matches(roles)
}

func (m *Model) usePromptMode(why, flag string) error {
	m.mu.Lock()
	m.mode = "prompt"
	m.mu.Unlock()
	m.lessons.add(needsPromptMode)
	if flag != "" {
		flag = "; for native calls, start " + flag + ` and set model.tool_calls to "native"`
	}
	return &Adapted{fmt.Sprintf("%q %s, so tools are now described in the prompt%s.", m.name, why, flag)}
}

// shrinkWindow halves a window that did not fit in memory, if reins chose it. Only Ollama is told the window.
func (m *Model) shrinkWindow(tried int, f *fault) error {
	if !m.server.IsOllama() {
		f.advice = "The model does not fit in memory: start the server with a smaller context, or choose a smaller model."
		return f
	}
	if m.server.link.config.Context != 0 || tried <= leastWindow {
		f.advice = fmt.Sprintf("The model does not fit in memory with a window of %d tokens: lower model.context, or choose a smaller model.", tried)
		return f
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.served = min(m.served, max(tried/2, leastWindow)) // another task may have halved it already
	m.window = min(m.window, m.served)
	return &Adapted{fmt.Sprintf("Ollama ran out of memory with a window of %d tokens, so the window of %q is now %d.", tried, m.name, m.window)}
}
