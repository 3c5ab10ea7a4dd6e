package skill

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	plain  = "---\nname: notes\ndescription: Take notes.\n---\n\nWrite them.\n"
	schema = `{"description": "Do it.", "type": "object"}`
)

func shelfWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestSkillsAsPeopleWriteThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for text, want := range map[string]string{
		plain: "Take notes.", wide: "Take notes.", "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"): "Take notes.",
		"---\ndescription: Use when: asked\n  for: notes\n\n  or more\n---\nWrite them.":                                         "Use when: asked for: notes or more",
		"---\ndescription: \"Take\n  notes.\"\nargument-hint: [a] [b]\n---\nWrite them.":                                         "Take notes.",
		"\n--- \ndescription: >\n  Take\n  notes.\n---\nWrite them.":                                                             "Take notes.",
		"---\nname: My Notes\ndescription: Use when: asked\nargument-hint: [a] [b]\n---\nWrite them.":                            "Use when: asked",
		"---\nname: notes\ndescription: '记笔记'\nlicense: MIT\nallowed-tools: Bash(git:*) Read\nhooks: {a: [1]}\n---\nWrite them.": "记笔记",
	} {
		dir := shelfWith(t, map[string]string{"notes/SKILL.md": text, "notes/tools/data.json": "[", "README.md": "", "other/a.txt": ""})
		found := Find([]SearchDir{{Path: dir}})
		if len(found.Skills) != 1 || found.Faults != nil {
			t.Fatalf("%q: %+v", text, found)
		}
		if s := found.Skills[0]; s.Name != "notes" || s.Description != want || s.Instructions != "Write them." || s.Runs() {
			t.Errorf("%q: %+v", text, s)
		}
	}
}

func TestAFaultIsNamedWithItsLineAndTheRestLoad(t *testing.T) {
	header := func(lines string) map[string]string {
		return map[string]string{"bad/SKILL.md": "---\nname: bad\n" + lines + "\n---\n"}
	}
	tool := func(name, schema, program string) map[string]string {
		files := header("description: d")
		files["bad/tools/"+name+".schema.json"], files["bad/tools/"+program] = schema, ""
		return files
	}
	for want, files := range map[string]map[string]string{
		"SKILL.md:1: it must start with":       {"bad/SKILL.md": "# Title\n"},
		"SKILL.md:1: this --- is never closed": {"bad/SKILL.md": "---\nname: bad\n"},
		"SKILL.md: cannot be read: it is over": {"bad/SKILL.md": plain + strings.Repeat("x", maxFileSize)},
		"SKILL.md:2: it needs a description":   header(""),
		"SKILL.md:3: description must be text": header("description: [a]"),
		"SKILL.md:5: not valid YAML":           header("description: d\nchecks:\n  files: a: b"),
		"SKILL.md:6: not valid YAML":           header("description: d\nlicense: MIT\n\n- stray\nversion: 1"),
		"SKILL.md:7: not valid YAML":           header("description: d\nchecks:\n  commands:\n    - a\n   - b\n  files: [a]"),
		"SKILL.md:4: not valid YAML":           header("description: d\n  checks: {files: a}"),
		"SKILL.md:4: disable-model-invocation": header("description: d\ndisable-model-invocation: ture"),
		`SKILL.md:5: unknown key "file"`:       header("description: d\nchecks:\n  file: [a]"),
		"SKILL.md:7: checks.commands must be":  header("description: d\nchecks:\n  commands:\n    - a\n    - ''"),
		"SKILL.md:4: checks.files must name":   header("description: d\nchecks: {files: ../a}"),
		"go.schema.json:3: not valid JSON":     tool("go", "{\n\"type\": \"object\",\n}", "go.py"),
		"go.schema.json:1: not a valid JSON S": tool("go", `{"description": "d", "type": "object", "required": 1}`, "go.py"),
		"go.schema.json: there is no program":  tool("go", schema, "go.txt"),
		"shell.schema.json: reins has a tool":  tool("shell", schema, "shell.py"),
		"the skill a has a tool taken too":     tool("taken", schema, "taken.sh"),
	} {
		files["a/SKILL.md"], files["a/tools/taken.schema.json"], files["a/tools/taken.py"] = strings.Replace(plain, "notes", "a", 1), schema, ""
		found := Find([]SearchDir{{Path: shelfWith(t, files)}})
		if len(found.Skills) != 1 || len(found.Faults) != 1 || !strings.Contains(found.Faults[0].Error(), want) {
			t.Errorf("want %q; got %d skills and %v", want, len(found.Skills), found.Faults)
		}
	}
}

func TestASkillIsKeptFromTheModelInAnyOfYAMLsWords(t *testing.T) {
	for word, want := range map[string]bool{"true": true, "Yes": true, "'on'": true, "false": false, "no": false, "": false} {
		dir := shelfWith(t, map[string]string{"notes/Skill.md": "---\ndescription: d\ndisable-model-invocation: " + word + "\n---\n"})
		if found := Find([]SearchDir{{Path: dir}}); len(found.Skills) != 1 || found.Skills[0].UserOnly != want {
			t.Errorf("%q: %+v", word, found)
		}
	}
}

func TestAWorkspaceCannotReplaceTheUsersSkill(t *testing.T) {
	home := shelfWith(t, map[string]string{".claude/skills/notes/SKILL.md": plain})
	work := shelfWith(t, map[string]string{".agents/skills/notes/SKILL.md": plain})
	if found := Find(SearchDirs(t.TempDir(), home, work)); len(found.Skills) != 1 || found.Skills[0].FromWorkspace || len(found.Hidden) != 1 {
		t.Errorf("got %+v", found)
	}
	if found := Find(SearchDirs(t.TempDir(), home, home)); len(found.Skills) != 1 || found.Skills[0].FromWorkspace || found.Hidden != nil {
		t.Errorf("working at home: got %+v", found)
	}
}

func TestTheHashCoversEveryNameAndContent(t *testing.T) {
	hashes := map[string]bool{}
	for _, files := range []map[string]string{{}, {"lib/a.py": ""}, {"lib/b.py": ""}, {"lib/a.py": "x"}, {".hidden": ""}} {
		files["SKILL.md"] = plain
		one, err := Skill{Folder: shelfWith(t, files)}.Contents()
		if again, _ := (Skill{Folder: shelfWith(t, files)}).Contents(); err != nil || hashes[one.Hash] || !reflect.DeepEqual(one, again) {
			t.Errorf("%v: %v, %v, %v", files, one, again, err)
		}
		hashes[one.Hash] = true
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{plain, skillTemplate, "---\na: &x [*x]\nneeds: *x\ndescription: a: b\nchecks: {files: [a]}\n---"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, faults := parse("SKILL.md", "folder", text)
		if faults != nil {
			return
		}
		rest := strings.Join(strings.Split(text, "\n")[s.FirstLine-1:], "\n")
		if !IsName(s.Name) || s.Description == "" || s.Instructions != "" && strings.TrimSpace(rest) != s.Instructions {
			t.Errorf("%+v", s)
		}
	})
}
