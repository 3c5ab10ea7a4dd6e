package builtin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/web"
)

const maxRequestBody = 100_000 // bytes, all of which the user is shown

type fetchArguments struct {
	URL    string `json:"url"`
	Method string `json:"method,omitempty"`
	Body   string `json:"body,omitempty"`
}

func prepareFetch(_ context.Context, env callEnv, args fetchArguments) (tools.Action, error) {
	address, err := web.Address(strings.TrimSpace(args.URL))
	method, methods := strings.ToUpper(cmp.Or(args.Method, http.MethodGet)), strings.Fields("GET HEAD POST PUT PATCH DELETE OPTIONS")
	switch {
	case err != nil:
		return tools.Action{}, fmt.Errorf("%w. Give the whole URL, or use read_file for a file.", err)
	case !slices.Contains(methods, method):
		return tools.Action{}, fmt.Errorf("There is no method %.40q. Use one of %s.", args.Method, strings.Join(methods, ", "))
	case args.Body != "" && (method == http.MethodGet || method == http.MethodHead):
		return tools.Action{}, fmt.Errorf("A %s has no body. Leave body out, or set method to POST.", method)
	case len(args.Body) > maxRequestBody:
		return tools.Action{}, fmt.Errorf("body can have at most %d bytes. To send a file, use shell with curl.", maxRequestBody)
	}
	return fetchAction(env, web.Request{Method: method, URL: address, Body: args.Body}, "contacts "), nil
}

func fetchAction(env callEnv, request web.Request, why string) tools.Action {
	subject := request.Method + " " + request.URL.String()
	if request.Body != "" {
		subject += "\n" + request.Body
	}
	sends := request.Method != http.MethodGet && request.Method != http.MethodHead
	return tools.Action{Effect: tools.Risky, Why: why + request.Host(), Subject: subject, Host: request.Host(), Sends: sends, Run: func(ctx context.Context) tools.Result {
		return fetch(ctx, env, request)
	}}
}

func fetch(ctx context.Context, env callEnv, request web.Request) tools.Result {
	timed, cancel := context.WithTimeout(ctx, env.timeout())
	defer cancel()
	reply, err := request.Send(timed)
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", reply.Status, http.StatusText(reply.Status)))
	if reply.Next != nil {
		next := fetchAction(env, *reply.Next, "a redirect from "+request.Host()+" leads to ")
		result := failure("redirected", "%s: it redirects to %.500s, on another host, which was not contacted.", status, reply.Next.URL)
		result.Next = &next
		return result
	}
	text := ""
	if err == nil {
		text, err = reply.Text(ctx, env.converter())
	} else if timed.Err() == context.DeadlineExceeded {
		err = fmt.Errorf("it timed out after %v", env.timeout())
	}
	if ctx.Err() != nil && err != nil {
		err = errors.New("it was interrupted")
	}
	switch {
	case err != nil && reply.Status != 0:
		return failure("not read", "%s, but %.500v. To save it, use shell with curl -o.", status, err)
	case err != nil && request.Method != http.MethodGet:
		return failure("no reply", "No reply from %s: %.500v. The %s was not sent again, as it may have had its effect.", request.Host(), err, request.Method)
	case err != nil:
		return failure("no reply", "No reply from %s: %.500v.", request.Host(), err)
	case strings.TrimSpace(text) == "":
		text = withNote("", "%s, with no text.", status)
	case reply.Status != http.StatusOK:
		text = withNote("", "%s", status) + "\n" + text
	}
	result := env.firstPage(clip.Valid(text))
	result.Note, result.Failed = status, reply.Status >= http.StatusBadRequest
	return result
}

// firstPage shows the start of a text that does not fit, and keeps it all, in lines that read_file can show.
func (e callEnv) firstPage(text string) tools.Result {
	if text = e.Mask.Hide(text); len(text) <= e.TextLimit() {
		return tools.Result{Output: text}
	}
	var spread bytes.Buffer
	if json.Indent(&spread, []byte(text), "", "") == nil {
		text = spread.String()
	}
	text = wrapLines(text, e.TextLimit()/2)
	part := newExcerpt(1, 0, e.TextLimit())
	part.add(text)
	last, kept := len(part.shown.lines), ""
	if e.Session != nil {
		kept = e.Session.Outputs.Keep(text)
	}
	if kept == "" {
		return tools.Result{Output: withNote(part.shown.String(), "Lines 1-%d of %d. For the rest, use shell with curl.", last, countLines(text))}
	}
	return tools.Result{Kept: kept, Needs: []string{"offset"}, Output: withNote(part.shown.String(),
		"Lines 1-%d of %d. For more, use read_file with path %s and offset %d, or search that path.", last, countLines(text), kept, last+1)}
}

// wrapLines breaks the lines of valid text that are longer than width, after a space if there is one near.
func wrapLines(text string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		for len(line) > max(width, 80) {
			head := clip.Head(line, max(width, 80)-1)
			if space := strings.LastIndexByte(head, ' '); space > len(head)/2 {
				head = head[:space+1]
			}
			out.WriteString(head + "\n")
			line = line[len(head):]
		}
		out.WriteString(line)
	}
	return out.String()
}
