package ui_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

type doctorFinding struct {
	Level                      int
	Check, Status, Detail, Fix string
	Figures                    map[string]float64
}

// diagnosis is what `reins doctor --json` printed.
type diagnosis struct {
	outcome
	findings []doctorFinding
}

// doctor requires the exit status, and a fix beside every failure.
func (u *user) doctor(status int, args ...string) diagnosis {
	u.t.Helper()
	d := diagnosis{outcome: u.run(append([]string{"doctor", "--json", "--base-url", u.model.URL}, args...)...).expect(status)}
	for line := range strings.Lines(d.stdout) {
		var f doctorFinding
		if err := json.Unmarshal([]byte(line), &f); err != nil || f.Status == "failed" && f.Fix == "" {
			u.t.Fatalf("not JSON (%v), or a failure with no fix: %s", err, line)
		}
		d.findings = append(d.findings, f)
	}
	return d
}

// found requires a finding with this check and status, whose detail and fix hold the phrases.
func (d diagnosis) found(check, status string, phrases ...string) doctorFinding {
	d.t.Helper()
	for _, f := range d.findings {
		matches := f.Check == check && f.Status == status
		for _, phrase := range phrases {
			matches = matches && strings.Contains(f.Detail+"\n"+f.Fix, phrase)
		}
		if matches {
			return f
		}
	}
	d.t.Fatalf("no %s %s with %q in:\n%s", status, check, phrases, d.stdout)
	return doctorFinding{}
}

func ollamaShow(parameters float64, window int, template string) fakemodel.Option {
	return fakemodel.WithPage("/api/show", fmt.Sprintf(`{"capabilities":["completion","tools"],"template":%q,
		"model_info":{"general.architecture":"x","x.context_length":%d,"general.parameter_count":%.0f}}`, template, window, parameters))
}

func llamaServer(served, trained int, tools bool) []fakemodel.Option {
	return []fakemodel.Option{
		fakemodel.WithPage("/v1/models", fmt.Sprintf(`{"data":[{"id":"m","owned_by":"llamacpp","meta":{"n_ctx_train":%d,"n_params":8e9}}]}`, trained)),
		fakemodel.WithPage("/props", fmt.Sprintf(`{"default_generation_settings":{"n_ctx":%d},"chat_template_caps":{"supports_tools":%t}}`, served, tools)),
	}
}

func TestDoctorPassesASoundSetupWithOneRequest(t *testing.T) {
	for _, wire := range fakemodel.Wires {
		u := newUser(t, wire)
		u.configure("[model]\nretries = 0\n")
		o := u.run("doctor", "--base-url", u.model.URL).expect(0)
		contains(t, o.stdout, "✓ config   "+filepath.Join(u.home, "config.toml"), "✓ store", "✓ server", "✓ model    m answered", "✓ window",
			"reins uses native mode", "Nothing failed", "--level 2", "--level 3")
		if n := len(u.model.Requests()); n != 1 {
			t.Errorf("%d requests", n)
		}
	}
}

func TestDoctorNamesAStoppedServer(t *testing.T) {
	u := newUser(t, fakemodel.Ollama)
	u.model.Close()
	d := u.doctor(1, "--level", "3")
	d.found("server", "failed", "cannot reach "+u.model.URL, "refused", "running")
	for _, check := range []string{"model", "mode", "task"} {
		d.found(check, "skipped")
	}
}

func TestDoctorNamesAWrongPathAndTheRightOne(t *testing.T) {
	for _, wire := range fakemodel.Wires {
		u := newUser(t, wire)
		wrong := strings.TrimSuffix(u.model.URL, "/v1") + "/openai/v2"
		u.doctor(1, "--base-url", wrong).found("server", "failed", "no model API at this path", "404", "has one at "+u.model.URL+":")
		u.doctor(1, "--base-url", wrong, "--model", "m", "--provider", string(wire)).found("server", "failed", "no model API at this path")
	}
	u := newUser(t, fakemodel.OpenAI)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") }))
	defer site.Close()
	u.doctor(1, "--base-url", site.URL).found("server", "failed", "not what a model server sends", "Most end in /v1")
}

func TestDoctorTakesNoListForNoFault(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithPage("/v1/models", ""))
	u.doctor(0, "--model", "m").found("window", "warning", "does not say", "model.context")
}

func TestDoctorNamesABadKeyAndNeverShowsIt(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithKey("the-right-key"))
	u.doctor(1).found("key", "failed", "401", "No API key was sent", "OPENAI_API_KEY")
	u.env = append(u.env, "OPENAI_API_KEY=a-wrong-key-0123456789")
	u.doctor(1).found("key", "failed", "401", "Check the API key in OPENAI_API_KEY")

	open := newUser(t, fakemodel.OpenAI) // llama-server lists its models for anyone
	open.env = append(open.env, "OPENAI_API_KEY=a-wrong-key-0123456789")
	refusal := fakemodel.Step{Status: http.StatusUnauthorized, Error: "Invalid API Key a-wrong-key-0123456789"}
	open.model.Script(refusal, refusal) // without the key, and then with it
	d := open.doctor(1)
	if d.found("key", "failed", "Invalid API Key"); strings.Contains(d.stdout+d.stderr, "0123456789") {
		t.Errorf("the key is shown: %s", d.stdout)
	}
}

func TestDoctorNamesAMissingModel(t *testing.T) {
	u := newUser(t, fakemodel.Ollama, fakemodel.WithModels("granite", "smol"))
	u.doctor(1, "--model", "qwen").found("model", "failed", `no model "qwen"`, "granite and smol", "ollama pull qwen")
	u.doctor(1).found("model", "failed", "choose a model", "granite")
	u.configure("[model]\nname = \"smol\"\nlarge = \"huge\"\n")
	u.doctor(1).found("model", "failed", `model.large: no model "huge"`)
	newUser(t, fakemodel.OpenAI).doctor(1, "--model", "qwen").found("model", "failed", `no model "qwen"`, "it has m")
}

func TestDoctorNamesALlamaServerThatDropsTools(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI, llamaServer(8192, 8192, false)...)
	u.doctor(0).found("tools", "warning", "no tool support", "drop them without a word", "--jinja", "uses prompt mode")
	u.configure("[model]\ntool_calls = \"native\"\n")
	u.doctor(1).found("tools", "failed", "no tool support", "--jinja")
}

func TestDoctorNamesATemplateThatGarblesTools(t *testing.T) {
	u := newUser(t, fakemodel.Ollama, ollamaShow(8e9, 40960, "{{ range .Tools }}{{ .Function }}{{ end }}"))
	u.doctor(0).found("tools", "warning", "template of m garbles tools", "{{ json .Function }}", "uses prompt mode")
}

func TestDoctorHoldsTheWindowAgainstTheModelsOwn(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI, llamaServer(2048, 131072, true)...)
	u.doctor(0).found("window", "warning", "2048 tokens; the model's own is 131072", "llama-server: -c")
	u.configure("[model]\ncontext = 16384\n")
	u.doctor(1).found("window", "failed", "counts on 16384", "gives 2048")

	loaded := fakemodel.WithPage("/api/ps", `{"models":[{"name":"m:latest","context_length":8192,"size":1000,"size_vram":600}]}`)
	u = newUser(t, fakemodel.Ollama, ollamaShow(8e9, 8192, ""), loaded)
	d := u.doctor(0)
	d.found("window", "warning", "60% of the model fits the GPU")
	if figures := d.found("window", "ok").Figures; figures["served"] != 8192 || figures["trained"] != 8192 {
		t.Errorf("figures: %v", figures)
	}
	u.configure("[model]\ncontext = 65536\n")
	u.doctor(0).found("window", "warning", "65536 tokens are asked for", "own window is 8192")
}

func TestDoctorGoesOnPastABrokenConfig(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.env = append(u.env, "OPENAI_API_KEY=meant-for-another-server")
	u.configure("[model]\napi_key_env = \"OTHER\"\nretries = \"many\"\n")
	d := u.doctor(1)
	d.found("config", "failed", "config.toml:3", "retries")
	d.found("store", "ok")
	d.found("model", "ok")
	if key := u.lastRequest().Header.Get("Authorization"); key != "" {
		t.Errorf("sent %q", key)
	}
	u.configure("")
	u.doctor(1, "--profile", "work").found("config", "failed", `no profile "work"`)
	u.doctor(1, "--config", "gone.toml").found("config", "failed", "gone.toml")
	u.write("shop/.reins/config.toml", "[policy]\napprove = \"all\"\n")
	u.doctor(0, "-C", "shop").found("config", "warning", "policy.approve is ignored", "reins trust")
}

func TestDoctorRefusesWrongUsage(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	for phrase, args := range map[string][]string{"1, 2 or 3": {"--level", "4"}, "with --level": {"2"}, "--provider": {"--provider", "x"}} {
		u.run(append([]string{"doctor", "--base-url", u.model.URL}, args...)...).expect(2, phrase)
	}
}

func TestDoctorNamesAStoreThatCannotBeUsed(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.write(filepath.Join(u.home, "reins.db"), strings.Repeat("not a database ", 2000))
	u.doctor(0).found("store", "warning", "damaged", "set aside")
	u = newUser(t, fakemodel.OpenAI)
	u.write(filepath.Join(u.home, "locks"), "a file in a folder's place")
	d := u.doctor(1)
	d.found("store", "failed", "REINS_HOME")
	d.found("model", "ok")
}

func TestDoctorTriesTheSandbox(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.configure("[sandbox]\nmode = \"off\"\n")
	u.doctor(0).found("sandbox", "warning", "it is off")
	u.configure("")
	d := u.doctor(0)
	if runtime.GOOS != "linux" || strings.Contains(d.stdout, "this system has none") {
		t.Skip("the rest needs Landlock")
	}
	d.found("sandbox", "warning", "it works, but lets a command write in "+u.home) // which lies in the temp folder

	cache, _ := os.UserCacheDir()
	home, err := os.MkdirTemp(cache, "reins-test")
	if err != nil {
		t.Skip("the rest needs a cache folder")
	}
	defer os.RemoveAll(home)
	if !strings.Contains(home, "/tmp/") && !strings.HasPrefix(home, os.TempDir()) {
		u.env = append(u.env, "REINS_HOME="+home)
		u.doctor(0).found("sandbox", "ok", "was stopped outside it")
	}
}
