package store

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/pages"
)

// mend sets a damaged database aside, and puts what can be read of it in its place.
func (s *Store) mend(found error) error {
	aside := uniqueName(s.path() + ".damaged")
	return s.replace(func(draft *bolt.DB) error {
		rescue := salvage{store: s, draft: draft, sequences: map[string]uint64{}}
		if err := s.examine(rescue.from); err != nil {
			return err
		}
		if err := draft.Sync(); err != nil { // only now is it sure that there is room
			return err
		}
		if os.Link(s.path(), aside) != nil { // with a link, there is no instant without a database
			if err := os.Rename(s.path(), aside); err != nil {
				return err
			}
		}
		cause := strings.TrimPrefix(found.Error(), pages.ErrDamaged.Error()+": ")
		s.leaveNotice(fmt.Sprintf("The database was damaged (%s), so it was set aside as %s. %s", cause, aside, rescue.outcome()))
		return nil
	})
}

func uniqueName(start string) string {
	return start + time.Now().Format("-20060102-150405-") + strings.ToLower(rand.Text()[:8])
}

func (s *Store) noticePath() string {
	return filepath.Join(s.dir, "notice")
}

// leaveNotice uses a file, since the process that mends may have no one to tell.
func (s *Store) leaveNotice(text string) {
	untold, _ := os.ReadFile(s.noticePath())
	_ = os.WriteFile(s.noticePath(), fmt.Appendln(untold, text), ownerOnlyFile) // the repair matters more
}

// TakeNotice returns what the user has yet to be told of repairs to the database, or "". It is returned only once.
func (s *Store) TakeNotice() string {
	text, err := os.ReadFile(s.noticePath())
	if err != nil || os.Remove(s.noticePath()) != nil {
		return ""
	}
	return strings.TrimSpace(string(text))
}
