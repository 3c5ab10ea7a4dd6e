package ui_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

func TestWrongUsageIsOneLineAndStatus2(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("file", "")
	for args, want := range map[string]string{
		"":                            "use `reins run PROMPT`",
		"hi":                          "needs a terminal",
		"sesions of work":             "needs a terminal",
		"-- sesions":                  "needs a terminal",
		"sesions":                     "did you mean `reins sessions`?",
		"hlep":                        "did you mean `reins help`?",
		"demo":                        "the demo needs a terminal",
		"completion":                  "bash, zsh, fish or powershell",
		"completion csh":              "bash, zsh, fish or powershell",
		"--nope":                      "unknown flag: --nope; see `reins --help`",
		"version now":                 "takes no arguments",
		"resume":                      "takes one session ID",
		"resume abc":                  "`reins sessions` lists them",
		"run":                         "no prompt",
		"run -c":                      "no session to continue in " + u.work,
		"run -c --session a hi":       "give only one",
		"run --session= hi":           "no such session",
		"run --approve yes hi":        `--approve must be one of "read"`,
		"run --max-rounds 0 hi":       "--max-rounds must be a whole number from 1",
		"run --max-tokens lots hi":    "see `reins run --help`",
		"run --max-time 5 hi":         "--max-time must be a duration",
		"run --base-url ftp://x hi":   "--base-url must be an address",
		"run --provider other hi":     "--provider must be one of",
		"run --config absent.toml hi": "no config file absent.toml",
		"run -C absent hi":            "cannot work in " + u.path("absent"),
		"run -C file hi":              "not a folder",
		"run --check= hi":             "--check cannot be given blank text",
		"run --schema= hi":            "--schema must name a file",
		"run --schema file hi":        "--schema file is not valid JSON",
		"run --schema absent hi":      "--schema absent cannot be read",
	} {
		if o := u.run(strings.Fields(args)...).expect(2, want); o.stdout != "" || strings.Count(o.stderr, "\n") != 1 {
			t.Errorf("reins %s printed more than one line:\n%s%s", args, o.stdout, o.stderr)
		}
	}
	if n := len(u.model.Requests()); n > 0 {
		t.Errorf("the model was asked %d times", n)
	}
}

func TestAFaultInTheConfigStopsATaskButNotTheList(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure("[budget]\nmax_round = 3\n")
	u.run("run", "hi").expect(2, "config.toml:2", "did you mean max_rounds?")
	u.run("sessions").expect(0)
}

func TestVersionAndHelp(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	for _, arg := range []string{"version", "--version"} {
		if got := u.run(arg).expect(0).stdout; got != "reins "+builtVersion+"\n" {
			t.Errorf("%s printed %q", arg, got)
		}
	}
	contains(t, u.run("--help").expect(0).stdout, "Examples:", "sessions", "--approve MODE")
	contains(t, u.run("help", "run").expect(0).stdout, "Exit status", "--json")
}

func TestCompletionsAreWrittenForEachShell(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	for shell, registers := range map[string]string{
		"bash": "-F __start_reins reins", "zsh": "#compdef reins", "fish": "complete -c reins", "powershell": "Register-ArgumentCompleter -CommandName 'reins'",
	} {
		contains(t, u.run("completion", shell).expect(0).stdout, registers)
	}
	contains(t, u.run("__complete", "ses").expect(0).stdout, "sessions\t")
	contains(t, u.run("__complete", "run", "--appr").expect(0).stdout, "--approve\t")
}

func TestInitWritesAUsableConfigOnce(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	path := filepath.Join(u.home, "config.toml")
	contains(t, u.run("init").expect(0).stdout, path)
	if example, _ := os.ReadFile("../config.example.toml"); u.read(path) != string(example) {
		t.Errorf("it wrote:\n%s", u.read(path))
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("it is not private: %v %v", info, err)
	}
	u.run("run", "hi").expect(0)

	u.configure("# mine")
	u.run("init").expect(1, "already there")
	if got := u.read(path); got != "# mine" {
		t.Errorf("it was overwritten with %q", got)
	}
}

func TestConfigAndDataFollowXDG(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.env = append(u.env, "REINS_HOME=", "XDG_CONFIG_HOME="+u.path("settings"), "XDG_DATA_HOME="+u.path("data"))
	u.write("settings/reins/config.toml", `model.system_prompt = "Speak like a pirate."`)
	u.run("run", "hi").expect(0)
	contains(t, u.lastRequest().Text(), "pirate")
	if u.read("data/reins/reins.db") == "" {
		t.Error("the session is not in XDG_DATA_HOME")
	}
}
