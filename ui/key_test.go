package ui_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

func TestAKeyGoesUnaskedOnlyWhereTheConfigMeansIt(t *testing.T) {
	const key = "the-key-0123456789abcdef"
	for name, test := range map[string]struct {
		config      string // %[1]s is the server
		asks, hears bool
	}{
		"the default":                 {"", false, false},
		"the default, when asked":     {"", true, true},
		"named":                       {"api_key_env = 'OPENAI_API_KEY'", false, true},
		"named for this server":       {"api_key_env = 'OPENAI_API_KEY'\nbase_url = '%[1]s'", false, true},
		"named for another":           {"api_key_env = 'OPENAI_API_KEY'\nbase_url = '%[1]s/other'", false, false},
		"a header for another":        {"headers = { X-Api-Key = '" + key + "' }\nbase_url = '%[1]s/other'", false, false},
		"for another, but it's asked": {"api_key_env = 'OPENAI_API_KEY'\nbase_url = '%[1]s/other'", true, true},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, fakemodel.OpenAI)
			var heard atomic.Bool
			door := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case strings.Contains(fmt.Sprint(r.Header), key):
					heard.Store(true)
				case test.asks && r.Method == http.MethodPost:
					w.WriteHeader(http.StatusUnauthorized)
					return
				case !strings.HasPrefix(r.URL.Path, "/v1/"): // as a gateway refuses the probes for other kinds of server
					w.WriteHeader(http.StatusForbidden)
					return
				}
				u.model.ServeHTTP(w, r)
			}))
			defer door.Close()
			u.configure("[model]\n" + strings.ReplaceAll(test.config, "%[1]s", door.URL+"/v1"))
			cmd := u.command("run", "--base-url", door.URL+"/v1", "Hello.")
			cmd.Env = append(cmd.Env, "OPENAI_API_KEY="+key)
			if u.start(cmd)().expect(0); heard.Load() != test.hears {
				t.Errorf("the server heard the key: %v", heard.Load())
			}
		})
	}
}

func TestARuleThatCanNeverMatchIsAnError(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	for rule, advice := range map[string]string{
		"edit_file setup.py": "protect = ", "Write(setup.py)": "protect = ", "tests/**": "protect = ", "shell rm *": "the command itself", "files__write": "tool files__write",
	} {
		u.configure(fmt.Sprintf("[policy]\ndeny = [%q]", rule))
		u.run("run", "Hello.").expect(2, advice)
	}
	u.configure("")
	u.run("run", "--protect", "../x", "Hello.").expect(2, "--protect", "stay in it")
}

func TestProtectAndRevealAreFlags(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(shell("echo $A_TOKEN $B_TOKEN | tee a.txt b.txt"))
	cmd := u.command("run", "--approve", "all", "--protect", "a.*", "--reveal", "A_TOKEN", "Go.")
	cmd.Env = append(cmd.Env, "A_TOKEN=first-0001", "B_TOKEN=second-0002")
	u.start(cmd)().expect(0, "Put back, as it is protected: a.txt", "Hidden from the model: B_TOKEN")
	contains(t, u.lastRequest().News(), "first-0001 HIDDEN_SECRET_")
	contains(t, u.read("b.txt"), "first-0001 second-0002")
}
