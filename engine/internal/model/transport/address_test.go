package transport

import "testing"

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string][2]string{ // Ollama's root, and the likeliest OpenAI base
		"":                                    {"http://127.0.0.1:11434", "http://127.0.0.1:11434/v1"},
		"box":                                 {"http://box:11434", "http://box:11434/v1"},
		"box.lan/":                            {"http://box.lan:11434", "http://box.lan:11434/v1"},
		"box/v1":                              {"http://box:11434", "http://box:11434/v1"},
		"10.0.0.7/v1":                         {"http://10.0.0.7:11434", "http://10.0.0.7:11434/v1"},
		"http://box":                          {"http://box", "http://box/v1"},
		"box:443":                             {"https://box:443", "https://box:443/v1"},
		":8080":                               {"http://127.0.0.1:8080", "http://127.0.0.1:8080/v1"},
		"8080":                                {"http://127.0.0.1:8080", "http://127.0.0.1:8080/v1"},
		"0.0.0.0":                             {"http://127.0.0.1:11434", "http://127.0.0.1:11434/v1"},
		"http://0.0.0.0":                      {"http://127.0.0.1", "http://127.0.0.1/v1"},
		"[::]:81":                             {"http://[::1]:81", "http://[::1]:81/v1"},
		"[::1]":                               {"http://[::1]:11434", "http://[::1]:11434/v1"},
		"::1":                                 {"http://[::1]:11434", "http://[::1]:11434/v1"},
		"\t \"HTTP://Box:81/V1/\"\r\n":        {"http://box:81", "http://box:81/v1"},
		"box:81//v1//":                        {"http://box:81", "http://box:81/v1"},
		"box:81/v1/chat/completions":          {"http://box:81", "http://box:81/v1"},
		"box:81/chat/completions":             {"http://box:81", "http://box:81"},
		"box:81/v1/models#top":                {"http://box:81", "http://box:81/v1"},
		"box:81/api/chat":                     {"http://box:81", "http://box:81/v1"},
		"box:81/api":                          {"http://box:81", "http://box:81/api"},
		"box:81/Team/api/chat":                {"http://box:81/Team", "http://box:81/Team"},
		"example.com/api/v1":                  {"https://example.com/api", "https://example.com/api/v1"},
		"https://example.com/openai/v1?v=2":   {"https://example.com/openai?v=2", "https://example.com/openai/v1?v=2"},
		"me:word@box":                         {"http://me:word@box:11434", "http://me:word@box:11434/v1"},
		"box:81/v1?next=http://example.com/a": {"http://box:81?next=http://example.com/a", "http://box:81/v1?next=http://example.com/a"},
	} {
		a, err := ParseAddress(typed)
		if err != nil {
			t.Errorf("%q: %v", typed, err)
		} else if got := [2]string{a.Root().String(), a.OpenAIBases()[0].String()}; got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestWhatIsNoAddress(t *testing.T) {
	for _, typed := range []string{"ftp://box", "http://", "http:/box", "http//box", "my box", "box:port", "box:70000", "http://[::1"} {
		if a, err := ParseAddress(typed); err == nil {
			t.Errorf("%q was read as %s", typed, a.Root())
		}
	}
}

func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"box", "[::1]:80/v1/", "https://me:word@example.com/api/v1?v=2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		a, err := ParseAddress(typed)
		if err != nil {
			return
		}
		if root := a.Root(); root.Hostname() == "" || root.Scheme != "http" && root.Scheme != "https" {
			t.Errorf("%q was read as %s", typed, root)
		}
	})
}
