package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agent/reins/engine/internal/workspace/pack"
)

// unread is a file whose content a scan has yet to read.
type unread struct {
	in *visit
	*entry
}

// readAll copies the files that are new or have changed, the smallest first, as far as the limits allow.
func (s *scan) readAll(ctx context.Context, top *visit, last *Snapshot) {
	files := make([]unread, 0, top.countUnread())
	var copied int64 // the bytes of those that need no reading
	var gather func(*visit)
	gather = func(v *visit) {
		for _, i := range v.unread {
			files = append(files, unread{v, &v.entries[i]})
		}
		for _, child := range v.children {
			gather(child)
		}
	}
	if gather(top); len(files) == 0 {
		return
	}
	if last != nil {
		copied = last.roots.total.bytes
	}
	most := s.Limits.Bytes
	if s.Watching {
		most += most / 5
	}
	for _, f := range files {
		if old := f.old(); old != nil && old.gap == covered && old.listing == nil && !f.in.inObjects {
			copied -= old.size
		}
	}
	if wanted := sumSizes(files); copied+wanted > most || wanted > s.Room || slices.ContainsFunc(files, unread.isOptional) {
		slices.SortStableFunc(files, func(a, b unread) int { return cmp.Compare(a.size, b.size) })
	}
	for _, f := range files {
		switch f.gap = s.whyNotCopy(f.stat, f.old()); {
		case f.gap != covered || f.in.inObjects:
		case f.isOptional() && f.in.budget.bytes.Add(f.size) > s.Limits.OptionalBytes:
			f.gap = largeOptional
		case copied+f.size > most:
			f.gap = tooManyBytes
		default:
			copied += f.size
		}
	}
	inParallel(ctx, len(files), func(w *worker, i int) {
		f := files[i]
		s.read(ctx, filepath.Join(f.in.path, f.name), f.entry, f.old(), w)
	})
}

func (v *visit) countUnread() int {
	count := len(v.unread)
	for _, child := range v.children {
		count += child.countUnread()
	}
	return count
}

func (f unread) isOptional() bool { return f.in.budget != nil }

func (f unread) old() *entry { return f.in.old.below().find(f.name) }

func sumSizes(files []unread) (sum int64) {
	for _, f := range files {
		sum += f.size
	}
	return sum
}

func (s *scan) whyNotCopy(now stat, old *entry) Reason {
	switch {
	case now.mode&^fs.ModeSymlink&fs.ModeType != 0:
		return special
	case now.size > s.Limits.File && !now.isObject():
		return tooLarge
	case old == nil && len(s.uncovered) > 0: // a renamed gap stays a gap, or an undo would delete it and not restore the old name
		return s.uncovered[now.identity()]
	}
	return covered
}

var errChanging = errors.New("it changed while it was read")

// read copies a file, and sets its entry's hash, or else its gap.
func (s *scan) read(ctx context.Context, path string, e, old *entry, w *worker) {
	if e.racy = s.isRacy(e.stat); e.gap != covered {
		return
	}
	const tries = 3
	err := errChanging
	for try := 0; try < tries && errors.Is(err, errChanging); try++ {
		err = s.copy(ctx, path, e, w)
	}
	switch e.racy = s.isRacy(e.stat); {
	case err == nil:
		return
	case errors.Is(err, errChanging), isAbsent(err):
		e.gap, e.racy = changing, true
	case errors.Is(err, errNoRoom):
		e.gap = noRoom
	default:
		e.gap = unreadable
	}
	e.hash = pack.Hash{}
	if old != nil && old.gap == covered && old.listing == nil && e.gap != changing && old.identity() == e.identity() { // as after a chmod
		e.hash, e.gap = old.hash, covered
	}
}

var errNoRoom = errors.New("no room for a copy")

// copy copies a file or a link once. If the file changed meanwhile, it updates the entry's stat and returns errChanging.
func (s *scan) copy(ctx context.Context, path string, e *entry, w *worker) error {
	if e.mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		e.hash, err = s.Copies.Put([]byte(target))
		return asNoRoom(err)
	}
	file, err := open(path)
	if err != nil {
		return err
	}
	defer file.close()
	if e.isObject() {
		return s.keepObject(ctx, path, file, e, w)
	}
	if err := s.keep(ctx, file, e, w); err != nil {
		return err
	}
	now, err := file.stat()
	if err == nil && now != e.stat {
		if err = errChanging; now.mode.IsRegular() && now.size <= s.Limits.File {
			e.stat = now
		}
	}
	return err
}

// keep stores an open file. It reads at most one byte past the expected size, in case the file grows without end.
func (s *scan) keep(ctx context.Context, file handle, e *entry, w *worker) (err error) {
	hasRoom := s.roomLeft.Add(-e.size) >= 0
	if !hasRoom {
		s.roomLeft.Add(e.size)
	}
	if e.size > pack.Small {
		if !hasRoom {
			return errNoRoom
		}
		content := &reader{ctx: ctx, file: io.LimitReader(file, e.size+1)}
		e.hash, err = s.Copies.PutLarge(content)
		return cmp.Or(content.err, asNoRoom(err))
	}
	content := w.bytes(int(e.size) + 1)
	n, err := io.ReadAtLeast(file, content, int(e.size))
	switch {
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF):
		return err
	case !hasRoom && !s.Copies.Has(sha256.Sum256(content[:n])):
		return errNoRoom
	}
	e.hash, err = s.Copies.Put(content[:n])
	return asNoRoom(err)
}

// keepObject copies one of git's objects only if it cannot be linked to.
func (s *scan) keepObject(ctx context.Context, path string, file handle, e *entry, w *worker) error {
	sum := sha256.New()
	if _, err := io.CopyBuffer(sum, &reader{ctx: ctx, file: io.LimitReader(file, e.size)}, w.bytes(32<<10)); err != nil {
		return err
	}
	if e.hash = pack.Hash(sum.Sum(nil)); s.Copies.Link(path, e.hash) == nil || s.Copies.Has(e.hash) {
		return nil
	}
	again, err := open(path)
	if err != nil {
		return err
	}
	defer again.close()
	return s.keep(ctx, again, e, w)
}

// asNoRoom treats any error of the pack as a full disk, which is the likeliest cause.
func asNoRoom(err error) error {
	if err != nil {
		return errors.Join(errNoRoom, err)
	}
	return nil
}

// reader stops when its context ends. It remembers its own error, to tell that apart from an error of its consumer.
type reader struct {
	ctx  context.Context
	file io.Reader
	err  error
}

func (r *reader) Read(buffer []byte) (n int, err error) {
	if err = r.ctx.Err(); err == nil {
		n, err = r.file.Read(buffer)
	}
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
