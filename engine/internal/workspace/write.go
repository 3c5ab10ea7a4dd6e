package workspace

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
)

// BeginWrite opens the span of a file tool, which changes one known file, wherever that lies. Only that file and its
// folders are looked at. The lock is held until End, so the change is surely this call's.
//
// The content that is meant for the file is kept too, so that a write which a kill cuts short can be finished.
func (w *Workspace) BeginWrite(ctx context.Context, caller Caller, name string, content []byte) (*Span, error) {
	if err := w.acquire(ctx); err != nil {
		return nil, err
	}
	s := &Span{workspace: w, span: span{Caller: caller}}
	if err := errors.Join(s.beginWrite(ctx, name, content), w.commit()); err != nil {
		s.leave()
		w.unlock()
		return nil, w.explain(ctx, err)
	}
	return s, nil
}

func (s *Span) beginWrite(ctx context.Context, name string, content []byte) error {
	w := s.workspace
	if err := w.catchUp(ctx, everyPath); err != nil {
		return err
	}
	prober := w.scanner.Prober(nil, w.room())
	before := prober.Probe(ctx, name).File
	hash, err := w.put(content)
	if err != nil {
		return err
	}
	after := journal.File{Kind: journal.Regular, Mode: before.Mode, AnyMode: !before.Exists(), Size: int64(len(content)), Hash: hash.String(), Inode: before.Inode}
	s.Write = []journal.Change{w.scanner.Change(name, before, after)}
	for folder := path.Dir(name); folder != path.Dir(folder) && !prober.Probe(ctx, folder).Exists(); folder = path.Dir(folder) {
		s.Write = append(s.Write, w.scanner.Change(folder, journal.File{}, journal.File{Kind: journal.Folder, AnyMode: true}))
	}
	for i := range s.Write {
		s.Write[i].ByTool, s.Write[i].ByProduct = true, s.Write[i].Git // whatever its name, the model meant it
	}
	if before.Uncopied != "" {
		s.Uncovered = []string{name + " (" + before.Uncopied + ")"}
	}
	return s.open()
}

func (w *Workspace) put(content []byte) (pack.Hash, error) {
	if len(content) > pack.Small {
		return w.copies.PutLarge(bytes.NewReader(content))
	}
	return w.copies.Put(content)
}

// Planned is what a file tool's span means to do to its file.
func (s *Span) Planned() journal.Change { return s.Write[0] }

func (s *Span) endWrite(ctx context.Context) error {
	w := s.workspace
	if err := w.record(ctx, s.Caller, s.Began, written(ctx, w.scanner.Prober(nil, w.room()), s.Write)); err != nil {
		return err
	}
	w.close(s.ID)
	return w.catchUp(ctx, func(name string) bool { return !s.writes(name) })
}

func (s span) writes(name string) bool {
	return slices.ContainsFunc(s.Write, func(change journal.Change) bool { return change.Path == name })
}

// written returns what has really become of the paths of a write.
func written(ctx context.Context, prober *snapshot.Prober, planned []journal.Change) (changes []journal.Change) {
	for _, change := range planned {
		if now := prober.Probe(ctx, change.Path); !now.Is(change.Before) {
			change.After = now.File
			changes = append(changes, change)
		}
	}
	return changes
}

// FinishWrite makes a file tool's change that a kill cut short, unless it was made. The step says how the file then stands.
func (w *Workspace) FinishWrite(ctx context.Context, caller Caller, planned journal.Change) (step Step, wasMade bool, err error) {
	content, _ := w.Read(planned.After) // the plan will find that there is no copy
	s, err := w.BeginWrite(ctx, caller, planned.Path, content)
	if err != nil {
		return step, false, err
	}
	steps := w.plan(ctx, []journal.Change{planned}, planOptions{})
	wasMade = steps[0].Made
	w.restore(steps)
	return steps[0], wasMade, s.End(ctx)
}
