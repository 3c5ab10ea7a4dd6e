package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
)

// largestOutput is for an Env that sets no limit.
const largestOutput = 1 << 20

func (p *plugin) offer(name string, theirs *mcp.Tool) (tools.Tool, error) {
	whole, err := compile(theirs.InputSchema)
	if err != nil {
		return tools.Tool{}, err
	}
	prepare := func(_ context.Context, env tools.Env, given json.RawMessage) (tools.Action, error) {
		arguments, err := validate(whole, given)
		if err != nil {
			return tools.Action{}, invalidCall{fmt.Errorf("Wrong arguments: %s.\nCorrect them and call %s again.", brief(err.Error(), 800), name)}
		}
		return tools.Action{Effect: tools.Risky, Why: "runs in the plugin " + p.Name, Subject: arguments, Run: func(ctx context.Context) tools.Result {
			result := p.call(ctx, &mcp.CallToolParams{Name: theirs.Name, Arguments: json.RawMessage(arguments)})
			result.Output = clip.Ends(env.Mask.Hide(result.Output), cmp.Or(env.MaxOutput, largestOutput))
			return result
		}}, nil
	}
	description := brief(cmp.Or(theirs.Description, theirs.Title, theirs.Name), longestDescription)
	return tools.Tool{Name: name, Description: description, Schema: flatten(whole), Prepare: prepare}, nil
}

// call sends one request, once, starting the plugin first if it has failed.
func (p *plugin) call(ctx context.Context, params *mcp.CallToolParams) tools.Result {
	cancelled := tools.Result{Output: "The call was cancelled.", Note: "cancelled", Failed: true}
	if ctx.Err() != nil {
		return cancelled
	}
	r := p.running()
	if r.settle(ctx) != nil {
		return cancelled
	}
	if r.ctx.Err() != nil {
		return p.failure(r, "The call was not made. Do without this tool, or tell the user.")
	}
	limited, cancel := context.WithTimeout(ctx, p.timeout())
	defer cancel()
	answer, err := ask(limited, r.session, params)
	switch {
	case err == nil:
		return describe(answer)
	case ctx.Err() != nil:
		return cancelled
	case limited.Err() != nil:
		r.stop(faultf("If it needs longer, raise its timeout.", "did not answer a call of %.80q within %v", params.Name, p.timeout()))
	case r.ctx.Err() != nil, r.link.trouble() != nil, errors.Is(err, mcp.ErrConnectionClosed):
		r.fail("closed the connection", err)
	default:
		return tools.Result{Output: fmt.Sprintf("The plugin %s failed at %s", p.Name, p.mask(err.Error())), Note: "error", Failed: true}
	}
	return p.failure(r, "The call may or may not have taken effect. The next call starts the plugin again.")
}

// ask returns when ctx ends, which the SDK does not while it writes to a child that has stopped reading.
func ask(ctx context.Context, session *mcp.ClientSession, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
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

func (p *plugin) failure(r *run, advice string) tools.Result {
	status := p.status(r)
	output := fmt.Sprintf("The plugin %s %s. %s", p.Name, status.Cause, advice)
	if status.Stderr != "" {
		output += "\nThe end of its stderr:\n" + clip.Tail(status.Stderr, stderrKept/2)
	}
	return tools.Result{Output: output, Note: brief("plugin "+status.Cause, 60), Failed: true}
}
