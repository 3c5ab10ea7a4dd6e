package engine

import (
	"slices"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// shown lists what the session's calls have let the model know of files, oldest first.
// A read counts once the model has replied to it: a write in the same reply was made without it.
func (l *log) shown() (history []tools.Shown) {
	var recent []journal.Event // the results since the model's last reply
	for _, event := range l.past() {
		switch body := event.Body.(type) {
		case journal.Result:
			if body.Shown != nil {
				recent = append(recent, event)
			}
		case journal.Compacted:
			recent = slices.DeleteFunc(recent, func(result journal.Event) bool {
				return isRead(shownBy(result)) && (body.Trimmed[result.Seq] != "" || slices.Contains(body.Dropped, result.Seq))
			})
		case journal.Reply:
			if !body.Staged {
				for _, result := range recent {
					history = append(history, shownBy(result))
				}
				recent = nil
			}
		}
	}
	for _, result := range recent {
		if shown := shownBy(result); !isRead(shown) {
			history = append(history, shown)
		}
	}
	return history
}

func shownBy(result journal.Event) tools.Shown {
	return tools.Shown(*result.Body.(journal.Result).Shown)
}

func isRead(shown tools.Shown) bool { return shown.First > 0 }
