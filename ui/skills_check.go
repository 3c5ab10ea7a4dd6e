package ui

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/tools"
	"agent/reins/tools/skill"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/chat"
)

func checkSkillsCommand(options *taskOptions) *cobra.Command {
	return &cobra.Command{
		Use:   "check [NAME | FOLDER]...",
		Short: "Name each fault in the skills, with its file and line",
		Long:  "Check every skill, or those named, or a folder that is not installed yet. Nothing is run.\n\nExit status: 0 no faults, 1 faults, 2 wrong usage.",
		RunE: func(cmd *cobra.Command, words []string) error {
			t, err := findTarget(cmd, *options)
			if err != nil {
				return err
			}
			skills, faults, err := skillsToCheck(t, words)
			if err != nil {
				return err
			}
			for _, s := range skills {
				if more := faultsInUse(s); len(more) > 0 {
					faults = append(faults, more...)
				} else if slices.ContainsFunc(chat.Commands(), func(c chat.Command) bool { return c.Name == "/"+s.Name }) {
					fmt.Printf("ok  %s, but in the console /%[1]s is a command, so only the model can load it\n", s.Name)
				} else {
					fmt.Println("ok ", s.Name)
				}
			}
			for _, fault := range faults {
				fmt.Println(cells.Line(fault.Error()))
			}
			if len(faults) > 0 {
				return exit{statusFailed, nil}
			}
			if len(skills) == 0 {
				fmt.Println("There are no skills to check.")
			}
			return nil
		},
	}
}

func skillsToCheck(t target, words []string) (skills []skill.Skill, faults []skill.Fault, err error) {
	if len(words) == 0 {
		return t.Engine.Skills, t.SkillFaults, nil
	}
	for _, word := range words {
		s, err := skillNamed(t, word)
		if err == nil {
			skills = append(skills, s)
			continue
		}
		folder := folderOfSkill(t, word)
		if folder == "" {
			return nil, nil, err
		}
		s, found := skill.Read(folder)
		if len(found) == 0 { // it may be sound alone, and clash with another
			found = slices.DeleteFunc(slices.Clone(t.SkillFaults), func(fault skill.Fault) bool {
				return !strings.HasPrefix(fault.Path, s.Folder+string(filepath.Separator))
			})
		}
		if faults = append(faults, found...); len(found) == 0 {
			skills = append(skills, s)
		}
	}
	return skills, faults, nil
}

// folderOfSkill finds one that is not in use: on a shelf, where it must be broken, or at a path.
func folderOfSkill(t target, word string) string {
	var folders []string
	for _, shelf := range t.Shelves(t.workspace) {
		if skill.IsName(word) {
			folders = append(folders, filepath.Join(shelf.Path, word))
		}
	}
	if strings.EqualFold(filepath.Base(word), skill.FileName) {
		word = filepath.Dir(word)
	}
	for _, folder := range append(folders, word) {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			return folder
		}
	}
	return ""
}

// faultsInUse is those that would show only once the skill was loaded.
func faultsInUse(s skill.Skill) (faults []skill.Fault) {
	if _, err := s.Contents(); err != nil {
		faults = append(faults, skill.Fault{Path: s.Folder, Problem: err.Error()})
	}
	known := s.ScriptsInOrder()
	for _, tool := range tools.Builtin() {
		known = append(known, tool.Name)
	}
	for _, need := range s.Needs {
		if !engine.IsPluginTool(need) && !slices.ContainsFunc(known, func(name string) bool { return tools.Matches(need, name) }) {
			faults = append(faults, skill.Fault{Path: s.Path, Problem: fmt.Sprintf("it needs %q, which is no tool; `reins tools` lists them", need)})
		}
	}
	for _, script := range s.Scripts {
		if _, err := exec.LookPath(script.Command()[0]); err != nil {
			faults = append(faults, skill.Fault{Path: script.Path, Problem: "it needs " + script.Command()[0] + ", which is not on the PATH"})
		} else if brokenByCRLF(script) {
			faults = append(faults, skill.Fault{Path: script.Path, Line: 1, Problem: "its lines end in CRLF, which keeps it from running; save it with LF"})
		}
	}
	return faults
}

// brokenByCRLF is true of a shell script or a #! line saved on Windows. Python and Node do not mind.
func brokenByCRLF(script skill.Script) bool {
	file, err := os.Open(script.Path)
	if err != nil {
		return false // Contents has named it
	}
	defer file.Close()
	first, _ := bufio.NewReader(file).ReadSlice('\n')
	direct := len(script.Command()) == 1 && bytes.HasPrefix(first, []byte("#!"))
	return (direct || filepath.Ext(script.Path) == ".sh") && bytes.HasSuffix(first, []byte("\r\n"))
}
