package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/store/journal"
)

// clearLead is the points by which a mode must beat auto's guess. One may be chance, and the guess knows what
// single calls cannot show: that a small model finishes far more whole tasks when it is guided.
const clearLead = 2

const betterModel = "Choose a larger model, or one trained to call tools, with --model."

// score is how one calling mode did.
type score struct {
	mode    string
	points  int
	refused bool
}

func (v *visit) tryModes(ctx context.Context) {
	if v.exam == nil {
		v.out.skip("mode", "it needs the model")
		return
	}
	others := slices.DeleteFunc([]string{"native", "prompt", "guided"}, func(mode string) bool { return mode == v.exam.Guess })
	var scores []score
	for _, mode := range append([]string{v.exam.Guess}, others...) {
		s, err := v.tryMode(ctx, mode)
		if err != nil { // the server's fault says nothing of the modes, so nothing is kept
			v.failed(mode, err, checkModelSettings)
			v.exam = nil
			return
		}
		scores = append(scores, s)
	}
	v.settleMode(scores)
}

func (v *visit) tryMode(ctx context.Context, mode string) (score, error) {
	var conversation []journal.Event
	var slips strings.Builder
	s, all, began := score{mode: mode}, probes(), time.Now()
	for i, p := range all {
		v.out.doing("%s mode, %d of %d, %s", mode, i+1, len(all), p.name)
		conversation = append(conversation, p.adds...)
		reply, err := v.exam.Ask(ctx, mode, probeFiles, conversation, v.out.follow)
		switch {
		case errors.Is(err, engine.ErrModeRefused):
			what, fix := parts(err, "")
			v.out.warn(mode, what, fix)
			return score{mode: mode, refused: true}, nil
		case err != nil:
			return s, err
		case p.right(reply):
			s.points++
		default:
			fmt.Fprintf(&slips, "\n%s: it %s", p.name, deed(reply))
		}
	}
	f := finding{Check: mode, Status: passed, Detail: fmt.Sprintf("%d of %d right, in %s%s", s.points, len(all), seconds(time.Since(began)), &slips)}
	f.Figures = map[string]float64{"right": float64(s.points), "asked": float64(len(all)), "seconds": time.Since(began).Seconds()}
	if !s.usable() {
		f.Status = warned
	}
	v.out.add(f)
	return s, nil
}

func (s score) usable() bool { return 2*s.points > len(probes()) }

// winner takes the guess first, and then the others in order of preference.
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

func (v *visit) settleMode(scores []score) {
	best := winner(scores)
	if best.refused {
		v.out.fail("mode", "the server refused every calling mode", "Look at the server's log, or choose another model with --model.")
		v.exam = nil
		return
	}
	why := best.mode + " did best"
	if slices.ContainsFunc(scores, func(s score) bool { return s.mode != best.mode && s.points >= best.points }) {
		why = "no mode did clearly better than " + best.mode
	}
	if err := v.exam.Prefer(best.mode); err != nil {
		v.out.fail("mode", fmt.Sprintf("%s, but that cannot be remembered: %v", why, err), fmt.Sprintf("Set model.tool_calls to %q.", best.mode))
	} else {
		v.out.pass("mode", why+`; for 30 days, tool_calls = "auto" uses it for this model on this server`)
	}
	if v.autoMode() {
		v.exam.Mode = best.mode
	}
	inUse := scores[slices.IndexFunc(scores, func(s score) bool { return s.mode == v.exam.Mode })]
	overruled := fmt.Sprintf("model.tool_calls is %q, which got %d right to the %d of %s", inUse.mode, inUse.points, best.points, best.mode)
	switch {
	case !slices.ContainsFunc(scores, score.usable):
		v.out.fail("mode", v.Engine.Model.Name+" got most calls wrong in every mode, so few tasks will succeed", betterModel)
	case inUse.points < best.points && !inUse.usable():
		v.out.fail("mode", overruled, `Set it to "auto".`)
	case inUse.points < best.points:
		v.out.warn("mode", overruled, `Set it to "auto".`)
	}
}
