package spelling_test

import (
	"strings"
	"testing"

	"agent/reins/ui/internal/spelling"
)

func TestNearest(t *testing.T) {
	names := []string{"run", "resume", "sessions", "max_tokens", "max_token_s", "GLM-4-9B"}
	for word, want := range map[string]string{
		"rnu": "run", "runn": "run", "RUN": "run", "resme": "resume", "sesion": "sessions", "max-tokens": "max_tokens",
		"max_token_s": "max_token_s", "GLM-4-8B": "GLM-4-9B",
		"": "", "hi": "", "result": "", "你好": "", strings.Repeat("run", 1<<20): "",
	} {
		if got := spelling.Nearest(word, names); got != want {
			t.Errorf("Nearest(%.20q) = %q, want %q", word, got, want)
		}
	}
}
