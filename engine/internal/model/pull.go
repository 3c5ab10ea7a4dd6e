package model

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ollama/ollama/api"
)

// PullProgress is how far a download has come, in bytes over all the layers that have been announced.
type PullProgress struct {
	Status      string // Ollama's words for the present step
	Done, Total int64
}

// Pull has Ollama download a model. It calls progress from the caller's goroutine.
func (s *Server) Pull(ctx context.Context, name string, progress func(PullProgress)) error {
	o, ok := s.wire.(*ollama)
	if !ok {
		return fmt.Errorf("%s is not Ollama, so reins cannot download %q to it: add the model on that server", s.Shown(), name)
	}
	watched, watchdog := watch(ctx, s.patience)
	defer watchdog.close()
	var lines rawLines
	var sum PullProgress
	layers := map[string]api.ProgressResponse{}
	client := api.NewClient(o.root, s.link.streams(io.MultiWriter(&lines, watchdog)))
	err := client.Pull(watched, &api.PullRequest{Model: name}, func(now api.ProgressResponse) error {
		lines.next()
		watchdog.progressed()
		if before := layers[now.Digest]; now.Digest != "" && now.Total > 0 {
			now.Completed = min(now.Completed, now.Total)
			sum.Done += now.Completed - before.Completed
			sum.Total += now.Total - before.Total
			layers[now.Digest] = now
		}
		sum.Status = s.link.quote(now.Status)
		progress(sum)
		return nil
	})
	switch {
	case sum.Status == "success":
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return pullFault(name, s.link.explain(o.root.JoinPath("api/pull"), stalled(watched, lines.failure(err))))
	}
}

func pullFault(name string, err error) error {
	f, ok := errors.AsType[*fault](err)
	if !ok {
		return err
	}
	f.what = fmt.Sprintf("could not download %q: %s", name, f.what)
	switch {
	case mentions([]byte(f.what), "file does not exist", "invalid model name"):
		f.kind, f.transient, f.advice = ErrUnknownModel, false, "Check the name at https://ollama.com/library."
	case f.kind == nil:
		f.advice = "Check the server's network and free disk space, then try again: the download carries on where it stopped."
	}
	return f
}
