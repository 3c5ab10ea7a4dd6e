package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent/reins/store"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/label"
)

func (d *checker) checkConfig(context.Context) {
	if d.Broken != nil {
		d.out.fail("config", d.Broken.Error(), "Correct that, and run `reins doctor` again. Until then the checks below use the defaults, and send no key.")
		return
	}
	files := slices.DeleteFunc([]string{d.File, config.WorkspaceFile(d.Workspace)}, func(file string) bool {
		_, err := os.Stat(file)
		return err != nil
	})
	if len(files) == 0 {
		d.out.pass("config", "the defaults; `reins init` writes "+d.File)
	} else {
		d.out.pass("config", strings.Join(files, " and "))
	}
	for _, warning := range slices.DeleteFunc(slices.Clone(d.Warnings), d.aboutExtensions) { // each says what to do
		d.out.warn("config", warning, "")
	}
}

func (d *checker) checkStore(context.Context) {
	d.out.doing("opening the store")
	stored, sessions, err := tryStore(d.Engine.DataDir)
	if err != nil {
		d.out.fail("store", err.Error(), fmt.Sprintf("No task can run without %s: mend it, or set REINS_HOME to another folder.", d.Engine.DataDir))
		return
	}
	d.stored = stored
	d.out.pass("store", fmt.Sprintf("%s can be read and written, and holds %s", d.Engine.DataDir, label.Plural(sessions, "session")))
	if notice := stored.TakeNotice(); notice != "" {
		d.out.warn("store", notice, "If `reins sessions` lists all that you need, delete the file that was set aside.")
	}
}

func tryStore(folder string) (stored *store.Store, sessions int, err error) {
	if stored, err = store.Open(folder); err != nil {
		return nil, 0, err
	}
	if err := stored.SetNote("doctor", time.Now().Format(time.RFC3339)); err != nil {
		return nil, 0, err
	}
	rows, err := stored.Sessions()
	return stored, len(rows), err
}

// touch makes the file that its environment names, so that no path has to be quoted.
const touch = `echo tried > "$REINS_TRY"`

// checkSandbox runs real commands: one that may write, and two that may not.
func (d *checker) checkSandbox(ctx context.Context) {
	folder, ok := d.scratch("sandbox")
	if !ok {
		return
	}
	defer os.RemoveAll(folder)
	d.out.doing("trying the sandbox")
	envFor := func(file string) tools.Env {
		environ := append(os.Environ(), "REINS_TRY="+file)
		return tools.Env{Workspace: folder, Environ: environ, Timeout: time.Minute, MaxOutput: 1000, Sandbox: d.Engine.Sandbox}
	}
	const needs = "It needs macOS, or Linux 5.19 or later with Landlock on."
	inside := filepath.Join(folder, "inside")
	action, err := prepareTouch(ctx, envFor(inside))
	if err != nil {
		d.out.fail("sandbox", `every command is refused: sandbox.mode is "require", and this system has no sandbox`, needs+` Or set sandbox.mode to "auto".`)
		return
	}
	switch result := action.Run(ctx); {
	case !wasMade(inside):
		d.out.fail("sandbox", "a command could not write in its own workspace: "+result.Output, `See that bash is installed. If the sandbox is the cause, set sandbox.mode to "off".`)
	case d.Engine.Sandbox.Mode == "off":
		d.out.warn("sandbox", "it is off, so a command can write wherever you can", `Set sandbox.mode to "auto".`)
	case !action.Sandboxed:
		d.out.warn("sandbox", "this system has none, so a command can write wherever you can", needs+" Until then, read each command before you approve it.")
	default:
		d.tryLimits(ctx, envFor, inside)
	}
}

func (d *checker) tryLimits(ctx context.Context, envFor func(file string) tools.Env, inside string) {
	env, reader := envFor(inside), exec.Command("sh", "-c", touch)
	reader.Env = env.Environ
	if err := env.Runner().RunReader(ctx, reader); err == nil || wasMade(inside) {
		d.out.fail("sandbox", "it did not stop a write to a workspace that was read-only", "Do not rely on it here: read each command before you approve it.")
		return
	}
	own := filepath.Join(d.Engine.DataDir, fmt.Sprint("doctor-", os.Getpid()))
	if _, err := envFor(own).Runner().Run(ctx, touch); err == nil && wasMade(own) {
		d.out.warn("sandbox", "it works, but lets a command write in "+d.Engine.DataDir+", where reins keeps what you have approved",
			"Set REINS_HOME to a folder outside the temp folders.")
		return
	}
	d.out.pass("sandbox", "a command could write in its workspace, and was stopped outside it")
}

func prepareTouch(ctx context.Context, env tools.Env) (tools.Action, error) {
	arguments, _ := json.Marshal(map[string]string{"command": touch}) // strings always encode
	return tools.NewRegistry(builtin.Tools()).Prepare(ctx, env, "shell", string(arguments))
}

// wasMade also removes the file.
func wasMade(file string) bool { return os.Remove(file) == nil }
