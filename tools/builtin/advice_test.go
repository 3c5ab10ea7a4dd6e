package builtin_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestASearchPointsOutTheOneDefinition(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.py", "from b import area\n# the function area is in b\n")
	w.put("b.py", "\ndef area():\n")
	w.succeeds("search", args{"pattern": "area"}, "The definition is at b.py:2.")
	w.put("c.js", "export function area() {}\n")
	if output := w.succeeds("search", args{"pattern": "area"}, "c.js:1"); strings.Contains(output, "definition") {
		t.Errorf("one of two definitions was picked: %s", output)
	}
}

func TestAnUnclosedQuoteIsNamed(t *testing.T) {
	newWorkspace(t).fails("shell", args{"command": "echo 'a"}, "A quote in the command is not closed")
}

func TestAProgramThatItsQuotingBrokeIsSentToAFile(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("it needs python3")
	}
	newWorkspace(t).fails("shell", args{"command": "python3 -c 'print('a b')'"}, "Put it in a .py file")
}

func TestAShorterEditIsOfferedOnlyWithinALine(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.md", "- tea\n- milk\n")
	w.fails("edit_file", args{"path": "a.md", "old_string": "* milk", "new_string": "* cream"}, `"old_string": "milk", "new_string": "cream"`)
	output := w.expect(w.call("edit_file", args{"path": "a.md", "old_string": "tea\nmilk", "new_string": "tea\n- milk\nrice"}), true)
	if strings.Contains(output, "shorter") {
		t.Errorf("it offers an edit that would double the dash: %s", output)
	}
}
