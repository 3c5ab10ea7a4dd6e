package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestEachVersionOfLandlockLimitsWhatItCan(t *testing.T) {
	if !Available() {
		t.Skip("this system has no Landlock")
	}
	inside, outside := resolve(t.TempDir()), filepath.Join(t.TempDir(), "note")
	if err := os.WriteFile(outside, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for each := oldestVersion; each <= version(); each++ {
		err := onDisposableThread(func() error {
			if err := restrictThread([]string{inside}, each); err != nil {
				return err
			}
			if os.WriteFile(outside, []byte("x"), 0o600) == nil || (os.Truncate(outside, 0) == nil) != (each < truncateVersion) {
				return errors.New("the wrong writes were refused")
			}
			return errors.Join(os.MkdirAll(inside+"/d", 0o700), os.WriteFile(inside+"/a", nil, 0o600), os.Rename(inside+"/a", inside+"/d/a"))
		})
		if err != nil {
			t.Errorf("version %d: %v", each, err)
		}
	}
}
