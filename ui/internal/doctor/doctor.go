// Package doctor finds out why reins does not work here, or how well it does.
//
// Each level includes those before it, and a check is skipped if one that it rests on has failed.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/tools/skill"
	"agent/reins/ui/internal/config"
)

// Levels is how many there are.
const Levels = 3

// Subject is what is to be checked.
type Subject struct {
	config.Config
	Workspace string
	File      string // the user's config, which need not exist
	Broken    error  // why the config could not be read; Config then holds the defaults and the flags

	// ChooseModel names the one that a task would use when the settings name none.
	ChooseModel func(context.Context, engine.ModelConfig) (string, error)
	// FaultsInUse finds what would keep a skill from working once it was loaded.
	FaultsInUse func(skill.Skill) []skill.Fault
}

// visit is one run, with what its checks have found for the later ones.
type visit struct {
	Subject
	out    *Report
	stored *store.Store // nil if it cannot be used
	server *engine.Server
	exam   *engine.Exam
}

// Run makes the checks up to a level, and reports each finding at once. Its error is ctx's.
func Run(ctx context.Context, subject Subject, level int, out *Report) error {
	v := &visit{Subject: subject, out: out}
	levels := [Levels][]func(context.Context){
		{v.checkConfig, v.checkStore, v.checkSandbox, v.checkSkills, v.checkPlugins, v.checkServer, v.checkModel},
		{v.tryModes},
		{v.tryTask},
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

// advised is an error that knows its own fix, as a server's do.
type advised interface {
	error
	Parts() (what, advice string)
}

func parts(err error, otherwise string) (what, fix string) {
	if fault, is := errors.AsType[advised](err); is {
		return fault.Parts()
	}
	return err.Error(), otherwise
}

func (v *visit) failed(check string, err error, otherwise string) {
	what, fix := parts(err, otherwise)
	v.out.fail(check, what, fix)
}

// scratch makes a folder for a check to work in. If it cannot, that check has failed.
func (v *visit) scratch(check string) (folder string, ok bool) {
	folder, err := os.MkdirTemp("", "reins-doctor-")
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		v.out.fail(check, fmt.Sprintf("cannot make a scratch folder: %v", err), "Set TMPDIR to a folder that you can write to.")
	}
	return folder, err == nil
}
