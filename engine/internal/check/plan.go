package check

import (
	"fmt"
	"strings"

	"agent/reins/store/journal"
)

func finished(plan []journal.PlanItem) journal.Check {
	var open []string
	for _, item := range plan {
		if !item.Done {
			open = append(open, "\n- "+item.Text)
		}
	}
	if len(open) == 0 {
		return outcome("plan", "", "")
	}
	return outcome("plan", "", fmt.Sprintf("%d of %d still open%s", len(open), len(plan), strings.Join(open, "")))
}
