package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
)

// clearLead is the points by which a mode must beat auto's guess. One point may be chance. Besides, single calls
// cannot show that a small model finishes far more whole tasks when it is guided.
const clearLead = 2

const betterModel = "Choose a larger model, or one trained to call tools, with --model."

// score is how one calling mode did.
type score struct {
	mode    string
	points  int
	refused bool
}

func (d *checker) tryModes(ctx context.Context) {
	if d.exam == nil {
		d.out.skip("mode", "it needs the model")
		return
	}
	others := slices.DeleteFunc([]string{"native", "prompt", "guided"}, func(mode string) bool { return mode == d.exam.Guess })
	var scores []score
	for _, mode := range append([]string{d.exam.Guess}, others...) {
		s, err := d.tryMode(ctx, mode)
		if err != nil { // the server's fault says nothing of the modes, so nothing is kept
			d.failed(mode, err, checkModelSettings)
			d.exam = nil
			return
		}
		scores = append(scores, s)
	}
	d.chooseMode(scores)
}

func (d *checker) tryMode(ctx context.Context, mode string) (score, error) {
	var conversation []journal.Event
	var mistakes strings.Builder
	s, all, began := score{mode: mode}, probes(), time.Now()
	for i, p := range all {
		d.out.doing("%s mode, %d of %d, %s", mode, i+1, len(all), p.name)
		conversation = append(conversation, p.adds...)
		reply, err := d.exam.Ask(ctx, mode, probeFiles, conversation, d.out.follow)
		switch {
		case errors.Is(err, engine.ErrModeRefused):
			what, fix := splitAdvice(err, "")
			d.out.warn(mode, what, fix)
			return score{mode: mode, refused: true}, nil
		case err != nil:
			return s, err
		case p.right(reply):
			s.points++
		default:
			fmt.Fprintf(&mistakes, "\n%s: it %s", p.name, describeReply(reply))
		}
	}
	f := finding{Check: mode, Status: passed, Detail: fmt.Sprintf("%d of %d right, in %s%s", s.points, len(all), seconds(time.Since(began)), &mistakes)}
	f.Figures = map[string]float64{"right": float64(s.points), "asked": float64(len(all)), "seconds": time.Since(began).Seconds()}
	if !s.usable() {
		f.Status = warned
	}
	d.out.add(f)
	return s, nil
}

func (s score) usable() bool { return 2*s.points > len(probes()) }

// winner picks the mode to use. scores has auto's guess first, and then the others in order of preference.
func winner(scores []score) score {
	guess, best := scores[0], scores[0]
	for _, s := range scores[1:] {
		if s.points > best.points || best.refused {
			best = s
		}
	}
	if !guess.refused && best.points < guess.points+clearLead {
		return guess
	}
	return best
}

func (d *checker) chooseMode(scores []score) {
	best := winner(scores)
	if best.refused {
		d.out.fail("mode", "the server refused every calling mode", "Look at the server's log, or choose another model with --model.")
		d.exam = nil
		return
	}
	why := best.mode + " did best"
	if slices.ContainsFunc(scores, func(s score) bool { return s.mode != best.mode && s.points >= best.points }) {
		why = "no mode did clearly better than " + best.mode
	}
	if err := d.exam.Prefer(best.mode); err != nil {
		d.out.fail("mode", fmt.Sprintf("%s, but that cannot be remembered: %v", why, err), fmt.Sprintf("Set model.tool_calls to %q.", best.mode))
	} else {
		d.out.pass("mode", why+`; for 30 days, tool_calls = "auto" uses it for this model on this server`)
	}
	if d.autoMode() {
		d.exam.Mode = best.mode
	}
	inUse := scores[slices.IndexFunc(scores, func(s score) bool { return s.mode == d.exam.Mode })]
	overruled := fmt.Sprintf("model.tool_calls is %q, which got %d right to the %d of %s", inUse.mode, inUse.points, best.points, best.mode)
	switch {
	case !slices.ContainsFunc(scores, score.usable):
		d.out.fail("mode", d.Engine.Model.Name+" got most calls wrong in every mode, so few tasks will succeed", betterModel)
	case inUse.points < best.points && !inUse.usable():
		d.out.fail("mode", overruled, `Set it to "auto".`)
	case inUse.points < best.points:
		d.out.warn("mode", overruled, `Set it to "auto".`)
	}
}

const (
	order      = "item: desk lamp\ncustomer: Ines Okafor\ntown: Bergen\ntotal: 47"
	maxExcerpt = 80 // cells of what a model said or called
)

var probeFiles = []string{"order.txt", "van.txt"}

// probe is one turn that the model is asked for.
type probe struct {
	name  string
	adds  []journal.Event // to the conversation, before it is asked
	right func(journal.Reply) bool
}

// probes are the turns of one conversation. Each follows the right answer, whatever the model said. So one mistake
// costs one point, every mode gets the same questions, and the server can reuse its cache.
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

// calling accepts a reply that has the right call, and no other calls but reads.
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

// describeReply says what a wrong reply did.
func describeReply(reply journal.Reply) string {
	excerpt := func(text string) string {
		return cells.Cut(strings.Join(strings.Fields(cells.Clean(text)), " "), maxExcerpt)
	}
	switch {
	case reply.Garbled != "":
		return "wrote a broken call: " + excerpt(reply.Garbled)
	case reply.Babbled, reply.CutOff:
		return "ran on until it was stopped"
	case len(reply.Calls) > 0:
		last := reply.Calls[len(reply.Calls)-1]
		return "called " + excerpt(last.Name+" "+last.Arguments)
	case strings.TrimSpace(reply.Text) == "":
		return "said nothing"
	default:
		return fmt.Sprintf("said “%s”", excerpt(reply.Text))
	}
}
