package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"agent/reins/store"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/label"
)

func (v *visit) checkConfig(context.Context) {
	if v.Broken != nil {
		v.out.fail("config", v.Broken.Error(), "Correct that, and run `reins doctor` again. Until then the checks below use the defaults, and send no key.")
		return
	}
	files := slices.DeleteFunc([]string{v.File, config.WorkspaceFile(v.Workspace)}, func(file string) bool {
		_, err := os.Stat(file)
		return err != nil
	})
	if len(files) == 0 {
		v.out.pass("config", "the defaults; `reins init` writes "+v.File)
	} else {
		v.out.pass("config", strings.Join(files, " and "))
	}
	for _, warning := range slices.DeleteFunc(slices.Clone(v.Warnings), v.aboutExtensions) { // each says what to do
		v.out.warn("config", warning, "")
	}
}

func (v *visit) checkStore(context.Context) {
	v.out.doing("opening the store")
	stored, sessions, err := tryStore(v.Engine.DataDir)
	if err != nil {
		v.out.fail("store", err.Error(), fmt.Sprintf("No task can run without %s: mend it, or set REINS_HOME to another folder.", v.Engine.DataDir))
		return
	}
	v.stored = stored
	v.out.pass("store", fmt.Sprintf("%s can be read and written, and holds %s", v.Engine.DataDir, label.Plural(sessions, "session")))
	if notice := stored.TakeNotice(); notice != "" {
		v.out.warn("store", notice, "If `reins sessions` lists all that you need, delete the file that was set aside.")
	}
}

func tryStore(folder string) (stored *store.Store, sessions int, err error) {
	if stored, err = store.Open(folder); err != nil {
		return nil, 0, err
	}
	if err := stored.SetNote("doctor", time.Now().Format(time.RFC3339)); err != nil {
		return nil, 0, err
	}
	rows, err := stored.Sessions()
	return stored, len(rows), err
}
