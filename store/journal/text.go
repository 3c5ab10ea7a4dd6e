package journal

import "slices"

// MapText returns a body with each of its texts passed through a function, such as one that hides secrets.
// It leaves what must stay exact: the paths and hashes of changes, IDs, and the names of tools.
func MapText(body Body, f func(string) string) Body {
	each := func(texts ...*string) {
		for _, text := range texts {
			*text = f(*text)
		}
	}
	switch b := body.(type) {
	case Started:
		each(&b.Goal)
		return b
	case Renamed:
		each(&b.Title)
		return b
	case Moved:
		each(&b.Detail, &b.Report)
		return b
	case Queued:
		each(&b.Text)
		return b
	case Message:
		each(&b.Text)
		return b
	case Notice:
		each(&b.Text)
		return b
	case Hint:
		each(&b.Text, &b.Note)
		return b
	case Reply:
		each(&b.Text, &b.Reasoning, &b.Written, &b.Garbled, &b.Reason)
		b.Calls, b.Unmended = slices.Clone(b.Calls), slices.Clone(b.Unmended)
		for _, calls := range [][]Call{b.Calls, b.Unmended} {
			for i := range calls {
				each(&calls[i].Arguments, &calls[i].Reason)
			}
		}
		return b
	case Asked:
		each(&b.Subject, &b.Why, &b.Objection, &b.Diff)
		b.Always = mapAll(b.Always, f)
		return b
	case Decided:
		each(&b.Subject, &b.Why, &b.Objection, &b.Rule, &b.Reason)
		return b
	case Intent:
		each(&b.Subject, &b.Why, &b.Objection, &b.Rule, &b.Diff)
		return b
	case Result:
		each(&b.Output, &b.Note)
		return b
	case Aside:
		each(&b.Text)
		return b
	case Remembered:
		each(&b.Text, &b.Replaced)
		return b
	case Loaded:
		each(&b.Text)
		return b
	case Required:
		b.Commands, b.Outputs = mapAll(b.Commands, f), mapAll(b.Outputs, f)
		return b
	case Checked:
		b.Checks = slices.Clone(b.Checks)
		for i := range b.Checks {
			each(&b.Checks[i].Subject, &b.Checks[i].Detail)
		}
		return b
	}
	return body
}

func mapAll(texts []string, f func(string) string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = f(texts[i])
	}
	return texts
}
