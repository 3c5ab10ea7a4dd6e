package model

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// rivals is how many of the likeliest tokens a server is asked for at each place. OpenAI gives no more.
const rivals = 20

// oddsField is the field that asks for them, on both wires.
const oddsField = "logprobs"

// token is one that the model wrote, as both wires describe it.
type token struct {
	Text    string  `json:"token"`
	Logprob float64 `json:"logprob"`
	Rivals  []token `json:"top_logprobs"` // itself among them
}

// tokensIn is empty for what does not have the usual shape.
func tokensIn(data json.RawMessage) (tokens []token) {
	if json.Unmarshal(data, &tokens) != nil {
		return nil
	}
	return tokens
}

// oddsOf is the probability that the model gave to the kinds that want one thing, out of all kinds. It is 0 if that is not known.
func oddsOf(wants journal.Wants, written []token) float64 {
	const longestLead = 40
	lead := "" // the end of what came before, without white space
	var odds float64
	for _, t := range written {
		if chosen := kindAfter(lead, t.Text); chosen != "" {
			var own, all float64
			for _, rival := range t.Rivals {
				if other := kindAfter(lead, rival.Text); other != "" {
					if all += math.Exp(rival.Logprob); other == wants {
						own += math.Exp(rival.Logprob)
					}
				}
			}
			if odds = 0; all > 0 { // the last such place counts, as reasoning may hold a draft
				odds = max(own/all, 0.001)
			}
		}
		lead += strings.Join(strings.Fields(t.Text), "")
		lead = lead[max(0, len(lead)-longestLead):]
	}
	return math.Round(odds*1000) / 1000
}

// kindAfter says what a token would make the form want, if it is the one that starts the kind.
func kindAfter(lead, text string) journal.Wants {
	const key = `"wants":"`
	whole := lead + strings.TrimSpace(text)
	at := strings.LastIndex(whole, key)
	if at < 0 || at+len(key) < len(lead) {
		return ""
	}
	start := strings.TrimRight(whole[at+len(key):], `",}`)
	if i := slices.IndexFunc(kinds, func(k kind) bool { return start != "" && strings.HasPrefix(k.name, start) }); i >= 0 {
		return kinds[i].wants
	}
	return ""
}
