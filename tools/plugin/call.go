package plugin

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
)

// call makes one call. If the plugin has failed, it is first started again, and so is a session that has expired.
func (p *plugin) call(ctx context.Context, params *mcp.CallToolParams) tools.Result {
	result, expired := p.try(ctx, params)
	if expired {
		if result, _ = p.try(ctx, params); !result.Failed {
			result.Output += "\n[This call opened a new session with the plugin, which may have forgotten earlier calls.]"
		}
	}
	return result
}

// try sends one request. expired means that the session was over, and that the tool did not run.
func (p *plugin) try(ctx context.Context, params *mcp.CallToolParams) (result tools.Result, expired bool) {
	const notMade = "The call was not made. Do without this tool, or tell the user."
	cancelled := tools.Result{Output: "The call was cancelled.", Note: "cancelled", Failed: true}
	if ctx.Err() != nil {
		return cancelled, false
	}
	inst := p.ensureStarted()
	if inst.awaitReady(ctx) != nil {
		return cancelled, false
	}
	if inst.ctx.Err() != nil {
		return p.failure(inst, notMade), false
	}
	sent, wasSilent := &delivery{}, inst.silent.Load()
	limited, cancel := context.WithTimeout(context.WithValue(ctx, deliveryKey{}, sent), p.timeout())
	defer cancel()
	answer, err := callTool(limited, inst.session, params)
	switch {
	case err == nil:
		inst.silent.Store(false)
		return toResult(answer), false
	case ctx.Err() != nil:
		return cancelled, false
	case limited.Err() != nil && wasSilent && inst.silent.Load():
		inst.stop(faultf("If it needs longer, raise its timeout.", "has stopped answering: two calls in a row took over %v", p.timeout()))
	case limited.Err() != nil:
		inst.ping()
		return p.timedOut(inst, params.Name), false
	case inst.ctx.Err() != nil, inst.conn.lastError() != nil, errors.Is(err, mcp.ErrConnectionClosed):
		if inst.fail("closed the connection", err); p.URL != "" && !sent.mayHaveRun.Load() {
			return p.failure(inst, notMade), true
		}
	default:
		inst.silent.Store(false)
		return tools.Result{Output: fmt.Sprintf("The plugin %s failed at %s", p.Name, p.mask(err.Error())), Note: "error", Failed: true}, false
	}
	return p.failure(inst, "The call may or may not have taken effect. The next call starts the plugin again."), false
}

// ping marks the instance as silent until the server answers. A busy server may take long, so there is no limit.
func (inst *instance) ping() {
	if !inst.silent.Swap(true) {
		go func() {
			_ = inst.session.Ping(inst.ctx, nil) // a refusal is an answer too
			inst.silent.Store(false)
		}()
	}
}

// callTool is session.CallTool, but returns as soon as ctx ends. The SDK does not, while it writes to a child that has
// stopped reading.
func callTool(ctx context.Context, session *mcp.ClientSession, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	var answer *mcp.CallToolResult
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = session.CallTool(ctx, params)
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *plugin) timedOut(inst *instance, tool string) tools.Result {
	output := fmt.Sprintf("The plugin %s did not answer a call of %.80q within %v, so the call was cancelled. It may or may not have taken effect. "+
		"Ask for less at a time, or tell the user to raise the plugin's timeout.", p.Name, tool, p.timeout())
	return tools.Result{Output: output + stderrOf(p.status(inst)), Note: fmt.Sprintf("timed out after %v", p.timeout()), Failed: true}
}

func (p *plugin) failure(inst *instance, advice string) tools.Result {
	status := p.status(inst)
	output := fmt.Sprintf("The plugin %s %s. %s", p.Name, status.Cause, advice)
	return tools.Result{Output: output + stderrOf(status), Note: oneLine("plugin "+status.Cause, 60), Failed: true}
}

func stderrOf(status Status) string {
	if status.Stderr == "" {
		return ""
	}
	return "\nThe end of its stderr:\n" + clip.Tail(status.Stderr, maxStderr/2)
}
