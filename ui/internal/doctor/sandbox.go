package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

// touch makes the file that its environment names, so that no path has to be quoted.
const touch = `echo tried > "$REINS_TRY"`

// checkSandbox runs real commands: one that may write, and two that may not.
func (v *visit) checkSandbox(ctx context.Context) {
	folder, ok := v.scratch("sandbox")
	if !ok {
		return
	}
	defer os.RemoveAll(folder)
	v.out.doing("trying the sandbox")
	aimedAt := func(file string) tools.Env {
		environ := append(os.Environ(), "REINS_TRY="+file)
		return tools.Env{Workspace: folder, Environ: environ, Timeout: time.Minute, MaxOutput: 1000, Sandbox: v.Engine.Sandbox}
	}
	const needs = "It needs macOS, or Linux 5.19 or later with Landlock on."
	inside := filepath.Join(folder, "inside")
	action, err := prepareTouch(ctx, aimedAt(inside))
	if err != nil {
		v.out.fail("sandbox", `every command is refused: sandbox.mode is "require", and this system has no sandbox`, needs+` Or set sandbox.mode to "auto".`)
		return
	}
	switch result := action.Run(ctx); {
	case !wasMade(inside):
		v.out.fail("sandbox", "a command could not write in its own workspace: "+result.Output, `See that bash is installed. If the sandbox is the cause, set sandbox.mode to "off".`)
	case v.Engine.Sandbox.Mode == "off":
		v.out.warn("sandbox", "it is off, so a command can write wherever you can", `Set sandbox.mode to "auto".`)
	case !action.Sandboxed:
		v.out.warn("sandbox", "this system has none, so a command can write wherever you can", needs+" Until then, read each command before you approve it.")
	default:
		v.tryLimits(ctx, aimedAt, inside)
	}
}

func (v *visit) tryLimits(ctx context.Context, aimedAt func(file string) tools.Env, inside string) {
	env, reader := aimedAt(inside), exec.Command("sh", "-c", touch)
	reader.Env = env.Environ
	if err := env.Runner().RunReader(ctx, reader); err == nil || wasMade(inside) {
		v.out.fail("sandbox", "it did not stop a write to a workspace that was read-only", "Do not rely on it here: read each command before you approve it.")
		return
	}
	own := filepath.Join(v.Engine.DataDir, fmt.Sprint("doctor-", os.Getpid()))
	if _, err := aimedAt(own).Runner().Run(ctx, touch); err == nil && wasMade(own) {
		v.out.warn("sandbox", "it works, but lets a command write in "+v.Engine.DataDir+", where reins keeps what you have approved",
			"Set REINS_HOME to a folder outside the temp folders.")
		return
	}
	v.out.pass("sandbox", "a command could write in its workspace, and was stopped outside it")
}

func prepareTouch(ctx context.Context, env tools.Env) (tools.Action, error) {
	arguments, _ := json.Marshal(map[string]string{"command": touch}) // strings always encode
	return tools.NewRegistry(builtin.Tools()).Prepare(ctx, env, "shell", string(arguments))
}

// wasMade also removes the file.
func wasMade(file string) bool { return os.Remove(file) == nil }
