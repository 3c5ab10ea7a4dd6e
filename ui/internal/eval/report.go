package eval

import "math"

// shortTask is the most steps that a short task takes.
const shortTask = 5

// Report is `eval --json`. Scripts rely on it: fields may be added, and none may change.
type Report struct {
	Model   string   `json:"model"`
	Bare    bool     `json:"bare"`
	Home    string   `json:"home"` // the REINS_HOME that holds the tasks' sessions
	All     Score    `json:"all"`
	Short   Score    `json:"short"`    // the tasks of up to five steps
	HeldOut Score    `json:"held_out"` // those that reins was not tuned on
	Results []Result `json:"results"`
}

// Score is the totals of some tasks. Skipped ones do not count.
type Score struct {
	Tasks       int     `json:"tasks"`
	Passed      int     `json:"passed"`
	Low         float64 `json:"low"` // Wilson's 95% interval for the share passed
	High        float64 `json:"high"`
	FalseClaims int     `json:"false_claims"`
	Rounds      int     `json:"rounds"`
	Tokens      int     `json:"tokens"`
	Seconds     float64 `json:"seconds"`
}

func (r *Report) add(result Result) {
	r.Results = append(r.Results, result)
	if result.Skipped != "" {
		return
	}
	r.All.add(result)
	if result.Steps <= shortTask {
		r.Short.add(result)
	}
	if result.HeldOut {
		r.HeldOut.add(result)
	}
}

func (s *Score) add(result Result) {
	s.Tasks++
	if result.Passed {
		s.Passed++
	}
	if result.FalseClaim {
		s.FalseClaims++
	}
	s.Rounds += result.Rounds
	s.Tokens += result.Tokens
	s.Seconds += result.Seconds

	const z = 1.96
	passed, n := float64(s.Passed), float64(s.Tasks)
	middle, reach := passed+z*z/2, z*math.Sqrt(passed*(n-passed)/n+z*z/4)
	s.Low, s.High = sixPlaces((middle-reach)/(n+z*z)), sixPlaces((middle+reach)/(n+z*z))
}

// sixPlaces lets an interval end at exactly 0 or 1.
func sixPlaces(share float64) float64 { return math.Round(max(0, share)*1e6) / 1e6 }
