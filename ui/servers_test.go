//go:build unix

package ui_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestASignatureOutlastsTheProcessAndASecretDoesNot(t *testing.T) {
	const token = "made-up-token-0123456789"
	noise := make([]byte, 3000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	signature := base64.StdEncoding.EncodeToString(noise)
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(fakemodel.Step{Raw: fmt.Sprintf(`{"choices":[{"message":{"echo":%q,"tool_calls":[`+
		`{"id":"theirs001","function":{"name":"list_files","arguments":"{}"},"extra_content":{"signature":%q}}]}}]}`, token, signature)})
	cmd := u.command("run", "Look.")
	cmd.Env = append(cmd.Env, "A_TOKEN="+token)
	u.start(cmd)().expect(0)
	u.run("run", "-c", "Again.").expect(0)
	contains(t, string(u.lastRequest().Body), signature)
	contains(t, string(u.lastRequest().Body), `"tool_call_id":"theirs001"`)
	contains(t, string(u.lastRequest().Body), `"echo":"HIDDEN_SECRET_`)
}

// behind returns the address of the user's server, behind a handler that reports whether it has answered by itself.
func (u *user) behind(answered func(http.ResponseWriter, *http.Request) bool) string {
	door := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !answered(w, r) {
			u.model.ServeHTTP(w, r)
		}
	}))
	u.t.Cleanup(door.Close)
	return door.URL + "/v1"
}

func TestRunSaysOnceThatItWaitsForALoadingServer(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	var requests atomic.Int32
	address := u.behind(func(w http.ResponseWriter, r *http.Request) bool {
		loading := r.URL.Path == "/v1/models" && requests.Add(1) <= 2
		if loading {
			http.Error(w, "Loading model", http.StatusServiceUnavailable)
		}
		return loading
	})
	u.configure("model.retries = 0")
	done := u.run("run", "--base-url", address, "--model", "m", "Hello.")
	if done.expect(0); strings.Count(done.stderr, "Loading model") != 1 {
		t.Errorf("it said:\n%s", done.stderr)
	}
}

func TestTheConsoleShowsAClockWhileTheServerLoads(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	var loading atomic.Bool
	address := u.behind(func(w http.ResponseWriter, _ *http.Request) bool {
		refuses := loading.Load()
		if refuses {
			http.Error(w, "Loading model", http.StatusServiceUnavailable)
		}
		return refuses
	})
	screen := termtest.Start(t, u.command("--base-url", address, "--model", "m"), 100, 30)
	screen.WaitFor("approve: ask")
	loading.Store(true)
	screen.Type("Hello.")
	screen.Press(termtest.Enter)
	screen.WaitFor("Loading the model · ")
	loading.Store(false)
	screen.WaitFor("All finished.")
}

func TestDoctorPassesWhatATaskCanUse(t *testing.T) {
	t.Run("a server with no page but its model's chat", func(t *testing.T) {
		u := newUser(t, fakemodel.OpenAI)
		address := u.behind(func(w http.ResponseWriter, r *http.Request) bool {
			empty := r.ContentLength <= int64(len("{}"))
			if empty {
				http.NotFound(w, r)
			}
			return empty
		})
		u.doctor(0, "--base-url", address, "--model", "m").found("model", "ok", "m answered")
	})
	t.Run("a model that is not listed", func(t *testing.T) {
		u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("m", "alias"), fakemodel.WithPage("/v1/models", `{"data":[{"id":"m"}]}`))
		u.configure("model.small = 'alias'")
		u.doctor(0).found("model", "warning", "answered all the same")
	})
}
