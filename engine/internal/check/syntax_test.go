package check_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"agent/reins/engine/internal/check"
	"agent/reins/store/journal"
)

const (
	sound     = ""
	unchecked = "unchecked"
)

type sample struct{ name, text, fault string }

// judge writes each sample in the ways that people save files.
func (k *task) judge(samples ...sample) {
	want := map[string]string{}
	for _, s := range samples {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s.text)
		k.must(err)
		for form, text := range map[string]string{"plain/": s.text, "dos/": "\uFEFF" + strings.ReplaceAll(s.text, "\n", "\r\n"), "wide/": wide} {
			k.write(form+s.name, text)
			if s.fault != unchecked {
				want[form+s.name] = s.fault
			}
		}
	}
	for _, got := range k.run("") {
		if fault, wanted := want[got.Subject]; !wanted || got.Passed != (fault == sound) || !strings.HasPrefix(got.Detail, fault) {
			k.Errorf("got %+v, want %q", got, fault)
		}
		delete(want, got.Subject)
	}
	if len(want) > 0 {
		k.Errorf("not checked: %q", want)
	}
}

func needs(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(err)
	}
}

func TestSyntaxInProcess(t *testing.T) {
	newTask(t).judge(
		sample{"a.go", "package a\n\nfunc F[T any]() {}", sound},
		sample{"b.go", "package a\nfunc F( {}\n", "line 2:"},
		sample{"testdata/b.go", "func", unchecked},
		sample{"a.json", `{"a": [1e999]}`, sound},
		sample{"b.JSON", "{\n\"a\": 1,}", "line 2:"},
		sample{"c.json", "// why\n{}", "line 1:"},
		sample{"d.json", "", "line 1:"},
		sample{"tsconfig.app.json", "{ // why\n\"a\": \"http://x/*,]\\\"\", /* and\nso */ \"b\": [1,],\n}", sound},
		sample{".vscode/settings.json", "/* one\ntwo */ {\"a\" 1}", "line 2:"},
		sample{"a.jsonc", "{}\n/* open", "line 2:"},
		sample{"a.ipynb", `{"cells": [{"source": ["print(\"x\")"]}]}`, sound},
		sample{"b.ipynb", "{\"cells\": [\n{\"source\": [\"print(\"x\")\"]}]}", "line 2:"},
		sample{"a.toml", "[a]\nb = 1\n", sound},
		sample{"b.toml", "[a]\nb = \n", "line 2:"},
		sample{"a.yml", "a: !Ref b\n---\n- &x c\n- *x\n", sound},
		sample{"b.yaml", "a: ${{ b }}\n---\nc: d: e\n", "line 3:"},
		sample{"helm.yaml", "{{- if .A }}\na: 1\n{{- end }}\n", unchecked},
		sample{"a.sh", "if [[ -n $1 ]]; then\n  a=(1 2)\nfi\n", sound},
		sample{"b.sh", "true\nif true; then\n", "line 2:"},
		sample{"script", "#!/usr/bin/env bash\necho 'a\n", "line 2:"},
		sample{"z.sh", "#!/bin/zsh\nfor i (1 2) echo $i\n", unchecked},
		sample{"Makefile", "a: (\n", unchecked},
	)
}

func TestPythonIsParsedAndNeverRun(t *testing.T) {
	needs(t, "python3")
	k := newTask(t)
	trap := "open(r'" + k.path("ran") + "', 'w')\n"
	k.put("json.py", trap)
	k.env.Environ = append(k.env.Environ, "PYTHONPATH="+k.env.Workspace)
	k.judge(
		sample{"a.py", "# coding: utf-8\nimport nowhere\né = '\\d'\n" + trap, sound},
		sample{"b.py", "def f():\nreturn 1\n", "line 2:"},
		sample{"c.py", "x = 1\nreturn x", "line 2:"},
	)
	k.absent("ran", "__pycache__", "plain/__pycache__")
}

func TestJavaScriptIsParsedAndNeverRun(t *testing.T) {
	needs(t, "node")
	k := newTask(t)
	trap := "require('fs').writeFileSync(String.raw`" + k.path("ran") + "`, '')\n"
	k.put("preload.js", trap)
	k.env.Environ = append(k.env.Environ, "NODE_OPTIONS=--require "+k.path("preload.js"))
	k.judge(
		sample{"a.js", "#!/usr/bin/env node\n" + trap + "return", sound},
		sample{"module.js", "import a from './nowhere.js'\nexport default await a\n", sound},
		sample{"b.js", "let a\nlet b = ;\n", "line 2:"},
		sample{"b.mjs", "export let a\nlet b = ;\n", "Unexpected token ';'"},
		sample{"jsx.js", "import React from 'react'\nexport const A = () => <p>it's</p>\n", unchecked},
	)
	k.absent("ran")
}

func (k *task) absent(names ...string) {
	for _, name := range names {
		if _, err := os.Stat(k.path(name)); err == nil {
			k.Errorf("%s was made", name)
		}
	}
}

func TestNoInterpreterOutsideTheWorkspaceMeansNoCheck(t *testing.T) {
	k := newTask(t)
	k.put("bin/python3", "#!/bin/sh\n: > '"+k.path("ran")+"'\n")
	k.env.Environ = []string{"PATH=" + k.path("bin")}
	k.judge(sample{"a.py", "x = 1\n", unchecked}, sample{"a.js", "(", unchecked})
	k.absent("ran")
}

func TestOnlyNewDamageCounts(t *testing.T) {
	k := newTask(t)
	for _, name := range []string{"good.json", "same.json", "gone.json", "folder.json", "huge.json"} {
		k.put(name, "{}")
	}
	k.put("bad.json", "{")
	k.write("bad.json", "{{")
	k.write("good.json", "{")
	k.write("good.json", "[")
	k.write("same.json", "{}")
	k.write("huge.json", strings.Repeat("x", 1<<20+1))
	for _, name := range []string{"gone.json", "folder.json", "fleeting.json"} {
		k.write(name, "{")
		k.must(os.Remove(k.path(name)))
	}
	k.must(os.Mkdir(k.path("folder.json"), 0o755))

	k.expect(k.run(""), failed("syntax", "good.json", "line 1: unexpected end of JSON input"))
	checks, _ := check.Run(t.Context(), k.session, "", k.env, nil)
	k.expect(checks)
}

func TestOnlyWhatTheTaskWroteIsParsed(t *testing.T) {
	k := newTask(t)
	k.put("old.json", "[")
	k.call("", func() { k.must(os.Rename(k.path("old.json"), k.path("moved.json"))) }, "old.json", "moved.json")
	k.call("another task was running", func() { k.put("theirs.json", "{") }, "theirs.json")
	var unpacked []string
	for i := range 40 {
		unpacked = append(unpacked, fmt.Sprintf("vendor/%d.json", i))
	}
	k.call("", func() {
		for _, name := range unpacked {
			k.put(name, "{")
		}
	}, unpacked...)
	k.write("made.json", "{")
	k.expect(k.run(""), failed("syntax", "made.json", "line 1: unexpected end of JSON input"))
}

func TestDeepNestingIsSurvived(t *testing.T) {
	k := newTask(t)
	for name, text := range map[string]string{"a.sh": "(", "a.toml": "[", "a.yaml": "[", "a.json": "["} {
		k.write(name, map[string]string{"a.toml": "a = "}[name]+strings.Repeat(text, 1<<20-4))
	}
	if got := k.run(""); len(got) != 3 || slices.ContainsFunc(got, func(c journal.Check) bool { return c.Passed }) {
		t.Errorf("got %+v", got)
	}
}
