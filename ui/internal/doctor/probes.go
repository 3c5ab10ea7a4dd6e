package doctor

import (
	"encoding/json"
	"fmt"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
)

const (
	order     = "item: desk lamp\ncustomer: Ines Okafor\ntown: Bergen\ntotal: 47"
	mostShown = 80 // cells of what a model said or called
)

var probeFiles = []string{"order.txt", "van.txt"}

// probe is one turn that the model is asked for.
type probe struct {
	name  string
	adds  []journal.Event // to the conversation, before it is asked
	right func(journal.Reply) bool
}

// probes are the turns of one conversation. It goes on as it should have, whatever the model said:
// so one slip costs one point, every mode gets the same questions, and the server's cache holds all but the news.
func probes() []probe {
	return []probe{
		{"a first call", script(journal.Message{Text: "Read order.txt, then write the customer's name and town to label.txt, on two lines.\n\n" +
			"Files in the workspace: " + strings.Join(probeFiles, ", ")},
		), calling(func(c call) bool { return c.is("read_file", "order.txt") })},

		{"a call from a result", step("read00001", "read_file", `{"path": "order.txt"}`, order), calling(func(c call) bool {
			first, rest, _ := strings.Cut(strings.TrimSpace(c.Content), "\n")
			return c.is("write_file", "label.txt") && strings.Contains(first, "Ines Okafor") && strings.Contains(rest, "Bergen")
		})},

		{"stopping when done", step("write0001", "write_file", `{"path": "label.txt", "content": "Ines Okafor\nBergen\n"}`, "Created label.txt with 2 lines."),
			answering("")},

		{"an exact edit", append(
			script(journal.Reply{Text: "I wrote label.txt."}, journal.Message{Text: "Change the total in order.txt to 52."}),
			step("read00002", "read_file", `{"path": "order.txt"}`, order)...,
		), calling(func(c call) bool {
			wanted := strings.Replace(order, "47", "52", 1)
			return c.is("edit_file", "order.txt") && strings.Count(order, c.Old) == 1 && strings.TrimSpace(strings.Replace(order, c.Old, c.New, 1)) == wanted ||
				c.is("write_file", "order.txt") && strings.TrimSpace(c.Content) == wanted
		})},

		{"an answer from a result", append(append(
			step("edit00001", "edit_file", `{"path": "order.txt", "old_string": "47", "new_string": "52"}`, "Changed order.txt: 1 line added, 1 removed."),
			script(journal.Reply{Text: "The total is now 52."}, journal.Message{Text: "On which day does the van go to Bergen?"})...),
			step("read00003", "read_file", `{"path": "van.txt"}`, "Oslo: Monday\nBergen: Thursday")...,
		), answering("thursday")},
	}
}

func script(bodies ...journal.Body) (events []journal.Event) {
	for _, body := range bodies {
		events = append(events, journal.Event{Body: body})
	}
	return events
}

// step is a call and its result. Strict templates want an ID of nine letters and digits.
func step(id, tool, arguments, output string) []journal.Event {
	return []journal.Event{
		{Body: journal.Reply{Calls: []journal.Call{{ID: id, Name: tool, Arguments: arguments}}}},
		{Call: id, Body: journal.Result{Outcome: journal.OK, Output: output}},
	}
}

// call holds the arguments of any of the tools on offer.
type call struct {
	tool          string
	Path, Content string
	Old           string `json:"old_string"`
	New           string `json:"new_string"`
}

func (c call) is(tool, file string) bool {
	return c.tool == tool && strings.TrimPrefix(c.Path, "./") == file
}

// calling wants the right call, and beside it none that changes anything.
func calling(right func(call) bool) func(journal.Reply) bool {
	return func(reply journal.Reply) (found bool) {
		for _, made := range reply.Calls {
			c := call{tool: made.Name}
			if json.Unmarshal([]byte(made.Arguments), &c) == nil && right(c) {
				found = true
			} else if made.Name != "read_file" {
				return false
			}
		}
		return found && !reply.CutOff
	}
}

func answering(word string) func(journal.Reply) bool {
	return func(reply journal.Reply) bool {
		said := strings.ToLower(strings.TrimSpace(reply.Text))
		return len(reply.Calls) == 0 && reply.Garbled == "" && !reply.Babbled && said != "" && strings.Contains(said, word)
	}
}

// deed says what a model did in place of the right thing.
func deed(reply journal.Reply) string {
	brief := func(text string) string {
		return cells.Cut(strings.Join(strings.Fields(cells.Clean(text)), " "), mostShown)
	}
	switch {
	case reply.Garbled != "":
		return "wrote a broken call: " + brief(reply.Garbled)
	case reply.Babbled, reply.CutOff:
		return "ran on until it was stopped"
	case len(reply.Calls) > 0:
		last := reply.Calls[len(reply.Calls)-1]
		return "called " + brief(last.Name+" "+last.Arguments)
	case strings.TrimSpace(reply.Text) == "":
		return "said nothing"
	default:
		return fmt.Sprintf("said “%s”", brief(reply.Text))
	}
}
