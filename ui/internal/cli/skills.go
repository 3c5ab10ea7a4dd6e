package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/tools/skill"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/plain"
	"agent/reins/ui/internal/spelling"
)

func skillsCommand() *cobra.Command {
	var options taskOptions
	var asJSON bool
	list := options.withTarget(func(_ *cobra.Command, t target, _ []string) error {
		return listSkills(t, asJSON)
	})
	cmd := &cobra.Command{
		Use:   "skills",
		Short: "List, show, check and make skills",
		Long: `A skill is a folder with a SKILL.md: instructions for one kind of task, and perhaps scripts and checks.
The model is told its name and description, and loads the rest when it needs it. So does a message that starts with /NAME.

Yours are in skills beside your config, ~/.agents/skills and ~/.claude/skills.
A workspace's are in .reins/skills, .agents/skills and .claude/skills.`,
		Example: `  reins skills
  reins skills new release-notes
  reins skills check
  reins run "/release-notes for 2.0"`,
		Args: noArguments,
		RunE: list,
	}
	lister := &cobra.Command{Use: "list", Short: "List the skills", Args: noArguments, RunE: list}
	for _, listing := range []*cobra.Command{cmd, lister} {
		listing.Flags().BoolVar(&asJSON, "json", false, "print the skills and the faults as JSON")
	}
	cmd.PersistentFlags().StringVarP(&options.folder, "workspace", "C", "", "take the workspace to be `DIR`, not the current folder")
	options.addConfigFlag(cmd.PersistentFlags())
	cmd.AddCommand(lister, showSkillCommand(&options), checkSkillsCommand(&options), newSkillCommand(&options))
	return cmd
}

func listSkills(t target, asJSON bool) error {
	if asJSON {
		return plain.WriteJSON(os.Stdout, skillsAsJSON(t))
	}
	for _, fault := range t.SkillFaults {
		warn(fault.Error())
	}
	var text strings.Builder
	for _, s := range t.Engine.Skills {
		about := s.Description
		if s.NeedsTrust() {
			about += " (Its scripts and check commands wait for `reins trust`.)"
		}
		text.WriteString(listEntry(cells.Line(strings.TrimSpace(s.Name+" "+s.Version))+"  "+label.Folder(s.Folder), about))
	}
	for _, s := range t.HiddenSkills {
		fmt.Fprintln(&text, cells.Line(label.Folder(s.Folder)+" is not used: an earlier skill is called "+s.Name))
	}
	if text.Len() == 0 {
		text.WriteString("There are no skills. `reins skills new NAME` makes one.\n")
	}
	_, err := fmt.Print(text.String())
	return err
}

type listedSkills struct {
	Skills []listedSkill `json:"skills"`
	Faults []listedFault `json:"faults"`
}

type listedSkill struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Version     string   `json:"version"`
	Folder      string   `json:"folder"`
	Scripts     []string `json:"scripts"`
	NeedsTrust  bool     `json:"needs_trust"`
}

type listedFault struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Problem string `json:"problem"`
}

func skillsAsJSON(t target) listedSkills {
	all := listedSkills{[]listedSkill{}, []listedFault{}}
	for _, s := range t.Engine.Skills {
		all.Skills = append(all.Skills, listedSkill{s.Name, s.Description, s.Version, s.Folder, append([]string{}, s.ScriptsInOrder()...), s.NeedsTrust()})
	}
	for _, fault := range t.SkillFaults {
		all.Faults = append(all.Faults, listedFault(fault))
	}
	return all
}

func skillNamed(t target, name string) (skill.Skill, error) {
	name = strings.TrimPrefix(name, "/")
	if i := slices.Index(skillNames(t), name); i >= 0 {
		return t.Engine.Skills[i], nil
	}
	if err := checkSkillName(t, name); err != nil {
		return skill.Skill{}, err
	}
	return skill.Skill{}, usagef("no skill %q; `reins skills` lists them, and names any that is broken", name)
}

func skillNames(t target) (names []string) {
	for _, s := range t.Engine.Skills {
		names = append(names, s.Name)
	}
	return names
}

func oneName(cmd *cobra.Command, words []string) error {
	if len(words) != 1 {
		return usagef("`%s` takes one skill's name", cmd.CommandPath())
	}
	return nil
}

func showSkillCommand(options *taskOptions) *cobra.Command {
	return &cobra.Command{
		Use: "show NAME", Short: "Show a skill's instructions, scripts, checks and hash", Args: oneName,
		RunE: options.withTarget(func(_ *cobra.Command, t target, words []string) error {
			s, err := skillNamed(t, words[0])
			if err != nil {
				return err
			}
			return showSkill(s)
		}),
	}
}

// showSkill escapes hidden characters, since the user reads this before trusting the skill.
func showSkill(s skill.Skill) error {
	contents, err := s.Contents()
	if err != nil {
		return err
	}
	var text strings.Builder
	rows := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(&text, "%-13s%s\n", name, strings.ReplaceAll(value, "\n", "\n"+strings.Repeat(" ", 13))) // so that no line passes for a row
			}
		}
	}
	rows("name", s.Name)
	rows("description", s.Description)
	rows("version", s.Version)
	rows("folder", s.Folder)
	rows("hash", contents.Hash)
	rows("needs", strings.Join(s.Needs, ", "))
	for _, script := range s.Scripts {
		rows("script", script.Name+": "+script.Description)
	}
	rows("must succeed", s.Checks.Commands...)
	rows("must print", s.Checks.Outputs...)
	rows("must exist", s.Checks.Files...)
	if s.NeedsTrust() {
		rows("trust", "its scripts and check commands wait for `reins trust`")
	}
	_, err = fmt.Println(cells.Reveal(text.String() + "\n" + s.Instructions))
	return err
}

// checkSkillName returns a usage error if the name is that of a broken skill, or looks like a typo for a skill.
func checkSkillName(t target, name string) error {
	names := ownCommands(t)
	if !skill.IsName(name) || slices.Contains(names, name) {
		return nil
	}
	for _, fault := range t.SkillFaults {
		folder := filepath.Dir(fault.Path)
		if !strings.EqualFold(filepath.Base(fault.Path), skill.FileName) { // it is in tools
			folder = filepath.Dir(folder)
		}
		if filepath.Base(folder) == name {
			return usagef("the skill %s is broken: %v", name, fault)
		}
	}
	if near := spelling.Nearest(name, names); near != "" {
		return usagef("no skill %q; did you mean %s?", name, near)
	}
	return nil
}

// ownCommands names the skills and the user's own slash commands.
func ownCommands(t target) []string {
	names := skillNames(t)
	for _, command := range t.Engine.Commands {
		names = append(names, command.Name)
	}
	return names
}

func newSkillCommand(options *taskOptions) *cobra.Command {
	var own, withScript bool
	cmd := &cobra.Command{
		Use: "new NAME", Short: "Make a skill to fill in, in the workspace's .reins/skills", Args: oneName,
		RunE: options.withTarget(func(_ *cobra.Command, t target, words []string) error {
			parent := filepath.Join(t.workspace, ".reins", "skills")
			if own {
				parent = t.SkillDirs("")[0].Path
			}
			if other, err := skillNamed(t, words[0]); err == nil {
				return usagef("there is a skill %s already, in %s; choose another name", other.Name, other.Folder)
			}
			if isSlashCommand(words[0]) {
				return usagef("/%s is a command in the console; choose another name", words[0])
			}
			made, err := skill.Scaffold(parent, words[0], withScript)
			switch {
			case errors.Is(err, skill.ErrBadName):
				return usage(err)
			case errors.Is(err, fs.ErrExist):
				return usagef("%s is there already; choose another name", filepath.Join(parent, words[0]))
			case err != nil:
				return err
			}
			for _, path := range made {
				fmt.Println("Wrote", cells.Line(path))
			}
			next := "`reins skills check`"
			if withScript && !own {
				next += " and `reins trust`"
			}
			_, err = fmt.Printf("Fill it in, run %s, and then start a message with /%s.\n", next, words[0])
			return err
		}),
	}
	cmd.Flags().BoolVar(&own, "user", false, "make it yours, in every workspace")
	cmd.Flags().BoolVar(&withScript, "script", false, "add a script tool in Python")
	return cmd
}
