// Package doctor finds out why reins does not work here, or how well it does.
//
// Start at Run, which lists the checks of each level. Level 1 is in local.go, extensions.go and server.go, level 2 in
// modes.go and level 3 in task.go. report.go prints the findings. A check is skipped if one that it needs has failed.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/ui/internal/config"
)

// Levels is the number of the highest level.
const Levels = 3

// Subject is what is to be checked.
type Subject struct {
	config.Config
	Workspace string
	File      string // the user's config, which need not exist
	Broken    error  // why the config could not be read; Config then holds the defaults and the flags

	// ChooseModel names the one that a task would use when the settings name none.
	ChooseModel func(context.Context, engine.ModelConfig) (string, error)
}

// checker runs the checks, and holds what the earlier ones have found for the later ones.
type checker struct {
	Subject
	out    *Report
	stored *store.Store // nil if it cannot be used
	server *engine.Server
	exam   *engine.Exam
}

// Run makes the checks up to a level, and reports each finding at once. Its error is ctx's.
func Run(ctx context.Context, subject Subject, level int, out *Report) error {
	d := &checker{Subject: subject, out: out}
	levels := [Levels][]func(context.Context){
		{d.checkConfig, d.checkStore, d.checkSandbox, d.checkSkills, d.checkPlugins, d.checkServer, d.checkModel},
		{d.tryModes},
		{d.tryTask},
	}
	ctx, stop := out.watch(ctx)
	defer stop()
	for i, checks := range levels[:level] {
		out.begin(i + 1)
		for _, check := range checks {
			if check(ctx); ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
	}
	return nil
}

// advised is an error that comes with advice, as the errors of a model server do.
type advised interface {
	error
	Parts() (what, advice string)
}

// splitAdvice splits an error into what went wrong and how to fix it.
func splitAdvice(err error, defaultFix string) (what, fix string) {
	if fault, is := errors.AsType[advised](err); is {
		return fault.Parts()
	}
	return err.Error(), defaultFix
}

func (d *checker) failed(check string, err error, otherwise string) {
	what, fix := splitAdvice(err, otherwise)
	d.out.fail(check, what, fix)
}

// scratch makes a folder for a check to work in. If it cannot, that check has failed.
func (d *checker) scratch(check string) (folder string, ok bool) {
	folder, err := os.MkdirTemp("", "reins-doctor-")
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		d.out.fail(check, fmt.Sprintf("cannot make a scratch folder: %v", err), "Set TMPDIR to a folder that you can write to.")
	}
	return folder, err == nil
}
