package command

import (
	"os"
	"slices"
	"testing"
)

func add(t *testing.T, outputs *Outputs, size int64) *outputFile {
	t.Helper()
	file, err := outputs.create()
	if err == nil {
		err = os.Truncate(outputs.pathOf(file.number), size)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTheOldestFinishedFilesGoFirst(t *testing.T) {
	outputs := NewOutputs(t.TempDir())
	running := add(t, outputs, maxOutputSize)
	for range 6 {
		_ = add(t, outputs, maxOutputSize).Close("")
	}
	if got := outputs.numbers(); !slices.Equal(got, []int{1, 4, 5, 6, 7}) {
		t.Errorf("kept %v", got)
	}
	_ = running.Close("")
	if got := outputs.numbers(); !slices.Equal(got, []int{4, 5, 6, 7}) {
		t.Errorf("kept %v", got)
	}
	if _, found := outputs.Find("output:2"); found {
		t.Error("a removed file was found")
	}
}

func TestSmallFilesAreLimitedInNumber(t *testing.T) {
	outputs := NewOutputs(t.TempDir())
	for range maxOutputs + 2 {
		_ = add(t, outputs, 1).Close("")
	}
	if got := outputs.numbers(); len(got) != maxOutputs || got[0] != 3 {
		t.Errorf("kept %v", got)
	}
}
