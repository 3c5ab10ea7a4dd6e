package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/tools/skill"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/doctor"
	"agent/reins/ui/internal/tui/screens/chat"
)

func checkSkillsCommand(options *taskOptions) *cobra.Command {
	return &cobra.Command{
		Use:   "check [NAME | FOLDER]...",
		Short: "Name each fault in the skills, with its file and line",
		Long:  "Check every skill, or those named, or those in a folder that is not installed yet. Nothing is run.\n\nExit status: 0 no faults, 1 faults, 2 wrong usage.",
		RunE: options.withTarget(func(_ *cobra.Command, t target, words []string) error {
			skills, faults, err := skillsToCheck(t, words)
			if err != nil {
				return err
			}
			for _, s := range skills {
				if more := doctor.CheckSkill(s); len(more) > 0 {
					faults = append(faults, more...)
				} else if isSlashCommand(s.Name) {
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
		}),
	}
}

func isSlashCommand(name string) bool {
	return slices.ContainsFunc(chat.Commands(), func(c chat.Command) bool { return c.Name == "/"+name })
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
		folder := findSkillFolder(t, word)
		if folder == "" {
			return nil, nil, err
		}
		s, found := skill.Read(folder)
		if len(found) > 0 && !exists(found[0].Path) { // it may be a folder of skills
			if dir := skill.Find([]skill.SearchDir{{Path: folder}}); len(dir.Skills)+len(dir.Faults) > 0 {
				skills, faults = slices.Concat(skills, dir.Skills, dir.Hidden), append(faults, dir.Faults...)
				continue
			}
		}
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

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// findSkillFolder finds a skill that was not loaded: a broken one by its name, or any by its path.
func findSkillFolder(t target, word string) string {
	var folders []string
	for _, dir := range t.SkillDirs(t.workspace) {
		if skill.IsName(word) {
			folders = append(folders, filepath.Join(dir.Path, word))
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
