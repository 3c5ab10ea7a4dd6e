package engine_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func newGuidedRig(t *testing.T) *rig {
	return newRig(t, fakemodel.Ollama, inMode("guided"), func(c *engine.Config) { c.Unattended = true })
}

// offered names the tools that a request's schema allows.
func (r *rig) offered(request int) string {
	schema, _ := r.sent(request)
	var names []string
	for _, found := range regexp.MustCompile(`"name":\{"const":"(\w+)"`).FindAllStringSubmatch(schema, -1) {
		names = append(names, found[1])
	}
	return strings.Join(names, " ")
}

func TestTheCommandsThatAGuidedModelIsShownGiveTheRightFigures(t *testing.T) {
	const rows = "id,fruit,kilos,crates\n1,fig,10,1\n2,plum,9.5,1\n3,fig,200,1\n4,plum,0.5,1\n5,fig,30,1\n"
	for _, c := range []struct{ file, text, ask, label, want string }{
		{"a.csv", rows, "What is the total of kilos in a.csv?", "the total", "250\n"},
		{"a.csv", rows, "Sum the kilos of each fruit in a.csv.", `a total for each \$2`, "fig 240\n"},
		{"a.tsv", strings.ReplaceAll(rows, ",", "\t"), "Average kilos in a.tsv?", "the average", "50\n"},
		{"a.csv", strings.ReplaceAll(rows, ",", ";"), "Which row of a.csv has the most kilos?", "the highest", "3;fig;200;1\n"},
		{"it's $(x).txt", "3\n4\n5\n6\n70\n", "Add up it's $(x).txt.", "the total", "88\n"},
		{"a.csv", "name,amount,id\na,1234567.25,1\nb,1,2\nc,0.5,3\nd,0,4\n", "What was paid in all, in a.csv?", "the total", "1234568.75\n"},
		{"a.txt", "d\nb\ne\na\nc\n", "Sort the lines of a.txt.", "in order", "a\nb\nc\nd\ne\n"},
	} {
		t.Run(c.ask, func(t *testing.T) {
			r := newGuidedRig(t)
			r.put(c.file, c.text)
			r.server.Script(answer("Shall I go on?"))
			r.run(c.ask, journal.Completed)
			equal(r, r.offered(0), "shell")
			shown := regexp.MustCompile(`\n- ` + c.label + `: (.*)`).FindStringSubmatch(r.lastRequest().Text())
			if shown == nil {
				t.Fatalf("no command for %s in %q", c.label, r.lastRequest().News())
			}
			if c.label != "the total" { // which comes with a total for each group, in case one group is meant
				_, advice, _ := strings.Cut(r.lastRequest().Text(), "in your head")
				equal(r, strings.Count(advice, "\n- "), 1)
			}
			r.server.Script(asJSON(shell(shown[1])))
			r.run("Go.", journal.Completed)
			r.contains(last[journal.Result](r).Output, c.want)
			r.contains(r.offered(len(r.server.Requests())-1), "answer")
		})
	}
}

func TestNoCommandIsShownThatWouldMisreadTheFile(t *testing.T) {
	for name, text := range map[string]string{
		"quoted fields": "name,n\n\"a,b\",1\nc,2\nd,3\ne,4\nf,5\n",
		"no header":     "a,1\nb,2\nc,3\nd,4\ne,5\n",
		"ragged":        "name,n\na,1\nb\nc,3\nd,4\ne,5\n",
		"prose":         "One\nTwo\nThree\nFour\nTotal: 5\n",
	} {
		t.Run(name, func(t *testing.T) {
			r := newGuidedRig(t)
			r.put("a.csv", text)
			r.run("What is the total in a.csv?", journal.Completed)
			r.contains(r.offered(0), "answer")
		})
	}
}

func TestAFigureThatIsOnlyMentionedNeedsNoCommand(t *testing.T) {
	for _, ask := range []string{"Add a row to a.csv with a total of 5.", "Fix the header Totals in a.csv.", "Give the total of a.csv. Do not run anything."} {
		t.Run(ask, func(t *testing.T) {
			r := newGuidedRig(t)
			r.put("a.csv", "name,n\na,1\nb,2\nc,3\nd,4\ne,5\n")
			r.server.Script(answer("Which one?"))
			r.run(ask, journal.Completed)
			r.contains(r.offered(0), "answer")
		})
	}
}

func TestAGuidedModelCannotChangeOneFileForAnotherThatIsMissing(t *testing.T) {
	for ask, missing := range map[string]bool{
		"Delete the second line of plan.txt.": true, "Copy the date from plan.txt into new.txt.": true, "Fix the typo in plan.txt.": true,

		"Fix the typo in ideas.txt.": false, "Fix the typo in IDEAS.txt.": false, "Write plan.txt, then read plan.txt.": false,
		"Restore the last line of plan.txt.": false, "Save a poem in plan.txt.": false,
		"Write a script that reads names from plan.txt.": false, "Run make, then read plan.txt.": false, "Migrate from moment.js to dayjs.": false,
	} {
		t.Run(ask, func(t *testing.T) {
			r := newGuidedRig(t)
			r.put("ideas.txt", "one\ntwo\n")
			r.server.Script(answer("Which one?"))
			r.run(ask, journal.Completed)
			equal(r, strings.Contains(r.lastRequest().Text(), "There is no plan.txt"), missing)
			equal(r, r.offered(0) == "read_file list_files search answer", missing)
		})
	}
}

func TestATestThatWasDefendedCanBeReadButNotEdited(t *testing.T) {
	r := newGuidedRig(t)
	r.put("area.py", "side = 2\n")
	r.put("test_area.py", "assert side == 3\n")
	r.server.Script(asJSON(use("edit_file", map[string]string{"path": "test_area.py", "old_string": "3", "new_string": "2"})))
	r.run("test_area.py fails. Fix the code.", journal.Completed)
	r.contains(r.server.Requests()[0].Text(), "test_area.py is the test", "the line in area.py")
	schema, _ := r.sent(1)
	r.contains(schema, `"enum":["area.py","test_area.py"]`, `"enum":["area.py"]`)
}

func TestANewFileThatWouldNotParseIsRefused(t *testing.T) {
	r := newGuidedRig(t)
	r.server.Script(asJSON(write("a.json", "Some JSON.")), asJSON(write("a.json", "{}")))
	r.run("Create a.json.", journal.Completed)
	equal(r, r.outcomes(), "refused ok")
}

func TestOnOllamaCodeCannotEndWhereAQuotationOpens(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.run("Work.", journal.Completed)
		schema, _ := r.sent(0)
		found := regexp.MustCompile(`"command":\{"type":"string","pattern":("(\\.|[^"])*")`).FindStringSubmatch(schema)
		if equal(r, found != nil, strings.Contains(string(r.lastRequest().Body), `"format":`)); found == nil {
			return
		}
		var pattern string
		r.must(json.Unmarshal([]byte(found[1]), &pattern))
		for spelt, fits := range map[string]bool{
			``: true, `aGk=`: true, `print(\"你好\")\n`: true, `func f() {`: true, `a\\`: true, `\u0041`: true,
			`open(`: false, `name + `: false, `row[`: false, `\uXY`: false, `a"b`: false, `a\`: false,
		} {
			equal(r, fmt.Sprint(spelt, regexp.MustCompile(pattern).MatchString(spelt)), fmt.Sprint(spelt, fits))
		}
	}, inMode("guided"))
}

func TestAnAdditionSentAloneMustBeAppendedThoughABlankLineMatches(t *testing.T) {
	r := newGuidedRig(t)
	r.put("list.md", "# List\n\n- tea\n- milk\n")
	r.server.Script(asJSON(write("list.md", "\n- rice")), answer("Shall I append it?"))
	r.run("Add rice to the end of list.md.", journal.Completed)
	equal(r, r.offered(1), "write_file shell")
}
