package spool

import (
	"os"
	"slices"
	"testing"
)

func add(t *testing.T, folder *Folder, size int64) *File {
	t.Helper()
	file, err := folder.Create()
	if err == nil {
		err = os.Truncate(folder.name(file.Number), size)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTheOldestFinishedFilesGoFirst(t *testing.T) {
	folder := In(t.TempDir())
	running := add(t, folder, maxFile)
	for range 6 {
		_ = add(t, folder, maxFile).Close("")
	}
	if got := folder.Numbers(); !slices.Equal(got, []int{1, 4, 5, 6, 7}) {
		t.Errorf("kept %v", got)
	}
	_ = running.Close("")
	if got := folder.Numbers(); !slices.Equal(got, []int{4, 5, 6, 7}) {
		t.Errorf("kept %v", got)
	}
	if _, found := folder.Find(2); found {
		t.Error("a removed file was found")
	}
}

func TestSmallFilesAreLimitedInNumber(t *testing.T) {
	folder := In(t.TempDir())
	for range maxFiles + 2 {
		_ = add(t, folder, 1).Close("")
	}
	if got := folder.Numbers(); len(got) != maxFiles || got[0] != 3 {
		t.Errorf("kept %v", got)
	}
}
