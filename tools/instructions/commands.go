package instructions

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent/reins/tools/gitrepo"
	"agent/reins/tools/internal/fspath"
)

const (
	maxCommandEntries = 1000     // that are looked at in one folder of commands
	maxCommandSize    = 64 << 10 // bytes
)

// Command is a Markdown file whose text is sent in place of a message that starts with a slash and its name.
type Command struct {
	Name, Description string
	Argument          string // a hint at what may follow the name; may be empty
	Text              string
}

// Commands finds them in the workspace, then in the folders above it in its repository, and then among the user's own.
// The first of a name counts. userFolder and home may be empty. The faults name the files that are left out.
func Commands(userFolder, home, workspace string) (commands []Command, faults []error) {
	add := func(folder, top string) {
		found, failed := commandsIn(folder, top)
		commands, faults = append(commands, found...), append(faults, failed...)
	}
	folders := gitrepo.FoldersDownTo(workspace)
	for _, folder := range slices.Backward(folders) {
		add(filepath.Join(folder, ".reins", "commands"), folders[0])
		add(filepath.Join(folder, ".claude", "commands"), folders[0])
	}
	if userFolder != "" {
		add(filepath.Join(userFolder, "commands"), "")
	}
	if home != "" {
		add(filepath.Join(home, ".claude", "commands"), "")
	}
	slices.SortStableFunc(commands, func(a, b Command) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(commands, func(a, b Command) bool { return a.Name == b.Name }), faults
}

var commandName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{1,64}$`) })

// commandsIn takes the files of subfolders too, by their own names. top is as for loader.add.
func commandsIn(folder, top string) (commands []Command, faults []error) {
	entries := 0
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error { // most have no such folder
		if entries++; entries > maxCommandEntries {
			faults = append(faults, fmt.Errorf("%s has over %d entries, and the rest are not looked at; move some away", folder, maxCommandEntries))
			return fs.SkipAll
		}
		if err == nil && !entry.IsDir() && path.Ext(name) == ".md" {
			file := filepath.Join(folder, name)
			if command, err := readCommand(file, top); err != nil {
				faults = append(faults, fmt.Errorf("%s %w", file, err))
			} else {
				commands = append(commands, command)
			}
		}
		return nil
	})
	return commands, faults
}

func readCommand(file, top string) (Command, error) {
	command := Command{Name: strings.TrimSuffix(filepath.Base(file), ".md")}
	if !commandName().MatchString(command.Name) {
		return command, errors.New("cannot be typed as a command; name it with up to 64 letters, digits and hyphens")
	}
	if info, err := os.Stat(file); err == nil && info.Size() > maxCommandSize {
		return command, fmt.Errorf("is over %d KB; move the long part to a file that it names", maxCommandSize>>10)
	}
	text, err := read(file, fspath.Resolve(cmp.Or(top, filepath.Dir(file)), file), top)
	header, body := splitHeader(text)
	if command.Text = strings.TrimSpace(body); err == nil && command.Text == "" {
		err = errors.New("has no prompt; write one in it")
	}
	firstLine, _, _ := strings.Cut(command.Text, "\n")
	command.Description, command.Argument = cmp.Or(header["description"], strings.TrimLeft(firstLine, "# ")), header["argument-hint"]
	return command, err
}

// splitHeader reads the "key: value" lines between two lines of ---. Hints such as "[file] [line]" are common there, and are not YAML.
func splitHeader(text string) (header map[string]string, body string) {
	rest, opens := strings.CutPrefix(text, "---\n")
	lines, body, closes := strings.Cut("\n"+rest+"\n", "\n---\n")
	if !opens || !closes {
		return nil, text
	}
	header = map[string]string{}
	for line := range strings.Lines(lines) {
		key, value, _ := strings.Cut(line, ":")
		header[key] = strings.Trim(strings.TrimSpace(value), `"'`)
	}
	return header, body
}

// Expand returns the prompt for a message that starts with a command's name, and any other message as it is.
// What follows the name takes the place of $ARGUMENTS, or else comes last.
func Expand(commands []Command, message string) string {
	words := strings.Fields(message[:min(len(message), 100)])
	i := slices.IndexFunc(commands, func(c Command) bool { return len(words) > 0 && words[0] == "/"+c.Name })
	if i < 0 {
		return message
	}
	text, arguments := commands[i].Text, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(message), words[0]))
	if !strings.Contains(text, "$ARGUMENTS") {
		return strings.TrimSpace(text + "\n\n" + arguments)
	}
	return strings.ReplaceAll(text, "$ARGUMENTS", arguments)
}
