package doctor

import (
	"fmt"
	"time"

	"agent/reins/store/journal"
)

const (
	// A shorter wait for the first token is mostly overhead, and says little of how fast the prompt was read.
	tellingWait = 2 * time.Second
	// Each round of the errand adds far less than half to the prompt.
	goodReuse = 0.5
)

func total(rounds []journal.Usage) (sum journal.Usage) {
	for _, u := range rounds {
		sum.Prompt, sum.Cached, sum.Completion = sum.Prompt+u.Prompt, sum.Cached+u.Cached, sum.Completion+u.Completion
		sum.FirstToken, sum.Writing = sum.FirstToken+u.FirstToken, sum.Writing+u.Writing
	}
	return sum
}

func speed(rounds []journal.Usage) finding {
	first, later, all := rounds[0], rounds[1:], total(rounds)
	f := finding{Check: "speed", Status: passed, Figures: map[string]float64{"first_token_seconds": first.FirstToken.Seconds()}}
	f.Detail = fmt.Sprintf("first token after %s, for a prompt of %d tokens", seconds(first.FirstToken), first.Prompt)
	if len(later) > 0 {
		mean := total(later).FirstToken / time.Duration(len(later))
		f.Detail += fmt.Sprintf(", then %s a round", seconds(mean))
		f.Figures["later_first_token_seconds"] = mean.Seconds()
	}
	if all.Writing > 0 {
		rate := float64(all.Completion) / all.Writing.Seconds()
		f.Detail += fmt.Sprintf("; it writes %.1f tokens a second", rate)
		f.Figures["tokens_per_second"] = rate
	}
	return f
}

// cacheReuse prefers the server's count. Older Ollamas give none, but the first round shows how fast a whole prompt is read.
func cacheReuse(rounds []journal.Usage) finding {
	first, later := rounds[0], total(rounds[1:])
	f := finding{Check: "cache", Status: passed}
	var share float64
	switch {
	case later.Prompt == 0:
		return finding{Check: "cache", Status: skipped, Detail: "it needs a task of two rounds or more"}
	case later.Cached > 0:
		share = float64(later.Cached) / float64(later.Prompt)
		f.Detail = fmt.Sprintf("the server reused %.0f%% of the later prompts (%d of %d tokens)", 100*share, later.Cached, later.Prompt)
		f.Figures = map[string]float64{"reused": share}
	case first.FirstToken < tellingWait:
		return finding{Check: "cache", Status: skipped, Detail: "the server reported no cached tokens, and reads too fast for the waits to tell"}
	default:
		read := float64(first.Prompt) * later.FirstToken.Seconds() / first.FirstToken.Seconds()
		share = max(0, 1-read/float64(later.Prompt))
		f.Detail = fmt.Sprintf("about %.0f%% of the later prompts was reused, going by the waits; the server reported no cached tokens", 100*share)
		f.Figures = map[string]float64{"reused_estimate": share}
	}
	if share < goodReuse {
		f.Status = warned
		f.Fix = "Each round reads the conversation again. Keep other programs off this model, and turn on the server's prompt cache " +
			"(llama-server: --cache-prompt, and --swa-full for Gemma; vLLM: --enable-prefix-caching)."
	}
	return f
}
