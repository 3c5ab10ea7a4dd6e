package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

// mostAttached is how many of the files that the user names are read before a round.
const mostAttached = 10

// attach reads the files that the user has named with @. Images go first, so that they join the message's own turn.
func (t *task) attach(ctx context.Context, names []string) error {
	if len(names) > mostAttached {
		t.log.record(journal.Notice{Text: fmt.Sprintf("Only the first %d of the %d named files are read at once; the model can read the rest itself.", mostAttached, len(names))})
		names = names[:mostAttached]
	}
	for _, name := range imagesIn(names) {
		if err := t.showImage(ctx, name); err != nil {
			return err
		}
	}
	for _, name := range names {
		if !builtin.IsImage(name) && t.log.session().Prefix.Offers("read_file") {
			if err := t.gate(ctx, t.stageRead(name), false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *task) showImage(ctx context.Context, name string) error {
	if err := t.mayGoOn(ctx, t.budget.beforeCall); err != nil {
		return err
	}
	call := t.stageRead(name)
	action, err := builtin.PrepareImage(t.env(), name)
	if err != nil {
		t.observe(call, unusable(err))
		return nil
	}
	return t.pass(ctx, proposal{call: call, action: action})
}

// stageRead journals a call of read_file that the model did not make.
func (t *task) stageRead(name string) journal.Call {
	encoded, _ := json.Marshal(name) // a string always encodes
	call := journal.Call{ID: newCallID(), Name: "read_file", Arguments: `{"path": ` + string(encoded) + `}`}
	t.log.record(journal.Reply{Staged: true, Calls: []journal.Call{call}})
	return call
}

// checkImages refuses a message with an image that could not reach the model. If the server cannot be asked, the task will say why.
func (s *Session) checkImages(text string) error {
	workspace := s.log.task().Workspace
	images := imagesIn(mentions(text, workspace))
	if len(images) == 0 {
		return nil
	}
	if len(images) > mostAttached {
		return fmt.Errorf("the message names %d images, and the limit is %d", len(images), mostAttached)
	}
	ctx, cancel := context.WithTimeout(context.Background(), windowPatience)
	defer cancel()
	if found, err := s.findModel(ctx, s.choice.Load()); err == nil && found.Blind() {
		return fmt.Errorf("%s cannot see images such as %s; switch to a model that can, or take out the @", found.Name(), images[0])
	}
	for _, name := range images {
		action, err := builtin.PrepareImage(tools.Env{Workspace: workspace}, name)
		if err != nil {
			return err
		}
		if tried := action.Run(ctx); tried.Failed { // only its faults are kept: the gate decides whether it is sent
			return errors.New(tried.Output)
		}
	}
	return nil
}

func imagesIn(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !builtin.IsImage(name) })
}
