package host

import "context"

func (s *session) Warm(ctx context.Context) {
	if s.host.config.MayAsk != nil { // it has a say in every request, and this one is no round
		return
	}
	s.host.warmer.Warm(ctx, s.parts.Prompt, func(ctx context.Context) bool {
		// Between its rounds too, a task needs the cache that a warm-up would take.
		if s.host.hasRunningTask() || s.log.Task().State.Active() {
			return false
		}
		s.findSecretFiles(ctx) // the project's instructions may quote one
		s.Plugins().Await(ctx) // their tools are in the prefix
		return true
	})
}

func (h *host) hasRunningTask() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.sessions {
		if s.runner.running.Load() != nil {
			return true
		}
	}
	return false
}
