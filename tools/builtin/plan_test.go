package builtin_test

import (
	"slices"
	"strings"
	"testing"

	"agent/reins/tools"
)

func TestAPlanIsReadHoweverItsStepsAreMarked(t *testing.T) {
	w := newWorkspace(t)
	want := []tools.PlanItem{{Text: "read a[x]", Done: true}, {Text: "2.5 is the new rate"}, {Text: "test"}}
	for _, steps := range []string{
		"[x] read a[x]\n2.5 is the new rate\ntest",
		"- [X] read a[x]\r\n- [ ] 2.5 is the new rate\r\n\r\n- [] test\r\n",
		"1. read a[x] [x]\n  2) 2.5 is the new rate [ ]\n3. test",
		"✓ read a[x]\n* 2.5 is the new rate\n* test",
	} {
		action := w.mustPrepare("plan", args{"steps": steps})
		result := action.Run(t.Context())
		if action.Effect != tools.Read || !slices.Equal(result.Plan, want) || result.Note != "1 of 3 done" {
			t.Errorf("%q gave %s, %+v", steps, action.Effect, result)
		}
		w.expect(result, false, "Now do: 2.5 is the new rate")
	}
	w.gives("plan", args{"steps": "[x] read"}, "1 of 1 done.")
}

func TestAnEmptyPlanClearsIt(t *testing.T) {
	if result := newWorkspace(t).call("plan", args{"steps": " \n"}); result.Plan == nil || len(result.Plan) > 0 || result.Failed {
		t.Errorf("got %+v", result)
	}
}

func TestAPlanHasLimits(t *testing.T) {
	w := newWorkspace(t)
	w.succeeds("plan", args{"steps": numbered(30)}, "0 of 30")
	w.fails("plan", args{"steps": numbered(31)}, "at most 30 steps")
	w.fails("plan", args{"steps": strings.Repeat("x", 301)}, "at most 300 characters")
}
