package config

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"
)

func TestChoicesAreKeptForEachServer(t *testing.T) {
	scratch(t, "", "")
	if err := errors.Join(RememberServer("box:1"), RememberModel("http://me:hush@box:1/v1/", "a"), RememberModel("box:2", "b")); err != nil {
		t.Fatal(err)
	}
	c := Remembered()
	if c.Server != "box:1" || c.LastModel("box:1") != "a" || c.LastModel("http://box:2") != "b" || c.LastModel("box:3") != "" {
		t.Errorf("got %+v", c)
	}
	if saved, _ := os.ReadFile(choicesFile()); strings.Contains(string(saved), "hush") {
		t.Errorf("a password was saved: %s", saved)
	}
}

func TestOllamasDefaultsNeedNotBeTyped(t *testing.T) {
	for typed, full := range map[string]string{"": "http://127.0.0.1:11434", "box": "http://box:11434"} {
		if serverKey(typed) != serverKey(full) {
			t.Errorf("%q is not taken for %s", typed, full)
		}
	}
}

func TestChoicesArePrivateAndWrittenOnlyOnChange(t *testing.T) {
	scratch(t, "", "")
	remember := func() os.FileInfo {
		err := errors.Join(RememberServer("box:1"), RememberModel("box:1", "a"))
		info, missing := os.Stat(choicesFile())
		if err != nil || missing != nil {
			t.Fatal(err, missing)
		}
		return info
	}
	first, second := remember(), remember()
	if !os.SameFile(first, second) || !first.ModTime().Equal(second.ModTime()) {
		t.Error("the file was written again")
	}
	if mode := first.Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("mode %v", mode)
	}
	if left, _ := os.ReadDir(DataDir()); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestDamagedChoicesAreMadeAfresh(t *testing.T) {
	scratch(t, "", "")
	if err := errors.Join(writeAtomically(choicesFile(), []byte(`{"server": "bo`)), RememberModel("box:1", "a")); err != nil {
		t.Fatal(err)
	}
	if c := Remembered(); c.Server != "" || c.LastModel("box:1") != "a" {
		t.Errorf("got %+v", c)
	}
}
