package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyAGPUsDevicesAreWritable(t *testing.T) {
	for present, want := range map[string]string{
		"dev/nvme0n1 dev/nvram dev/sda dev/mem":          "",
		"dev/kfd dev/dri/renderD128 dev/dri/by-path/x":   "dev/dri/renderD128 dev/kfd",
		"dev/nvidia0 dev/nvidiactl dev/nvidia-caps/cap1": "dev/nvidia0 dev/nvidiactl dev/nvidia-caps/cap1 proc",
		"dev/dxg": "dev/dxg proc",
		"dev/nvidia-uvm proc/sys/kernel/core_pattern": "dev/nvidia-uvm",
	} {
		root := t.TempDir()
		for name := range strings.FieldsSeq(present) {
			path := filepath.Join(root, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		if got := strings.ReplaceAll(strings.Join(gpuPathsBelow(root), " "), root+"/", ""); got != want {
			t.Errorf("with %s, it may write to %q", present, got)
		}
	}
}

func TestAThreadCanNameItselfOnlyIfProcIsWritable(t *testing.T) {
	if !Available() {
		t.Skip("this system has no Landlock")
	}
	for granted, works := range map[string]bool{"/dev/null": false, "/proc": true} {
		err := onDisposableThread(func() error {
			return errors.Join(restrictThread([]string{granted}, version()), os.WriteFile("/proc/thread-self/comm", []byte("cuda"), 0))
		})
		if (err == nil) != works {
			t.Errorf("with %s: %v", granted, err)
		}
	}
}
