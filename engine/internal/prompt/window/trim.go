package window

import (
	"encoding/json"
	"regexp"
	"slices"

	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
)

const (
	keptOfOldOutput = 40 // tokens

	superseded = "[Left out: a later step has replaced this result.]"
	shortened  = "\n[Shortened to make room.]"
)

// trimStale shortens what costs least to lose: past reasoning, the results that a later step has superseded,
// and the output of old commands, searches and listings. A file that was read and has not changed stays whole.
func (c *Compaction) trimStale() {
	later := map[journal.Call]bool{}
	hashes := map[string]string{}
	for _, u := range slices.Backward(c.units) {
		if u != c.latest {
			c.trimReasoning(u)
		}
		for _, event := range slices.Backward(u.events) {
			result, isResult := event.Body.(journal.Result)
			if !isResult {
				continue
			}
			call := u.call(event)
			call.ID, call.Repairs, call.Reason = "", "", ""
			changedSince := false
			for path, hash := range result.Seen {
				if hashes[path] == "" {
					hashes[path] = hash
				}
				changedSince = changedSince || hashes[path] != hash
			}
			switch {
			case slices.ContainsFunc(c.open, func(step journal.Step) bool { return step.ID == event.Call }):
			case later[call], changedSince && !u.recent:
				c.trim(event, superseded)
			case len(result.Seen) == 0 && !u.recent:
				c.trim(event, tokens.Fit(result.Output, keptOfOldOutput)+shortened)
			}
			later[call] = later[call] || result.Outcome == journal.OK || result.Outcome == journal.Errored
		}
	}
}

// trimReasoning leaves a little, since some servers refuse a call that comes back with none.
func (c *Compaction) trimReasoning(u *unit) {
	if reply, isReply := u.events[0].Body.(journal.Reply); isReply && tokens.Count(reply.Reasoning) > keptOfOldOutput {
		reply.Reasoning = tokens.Fit(reply.Reasoning, keptOfOldOutput)
		c.replies[u.events[0].Seq] = reply
	}
}

// squeeze shortens a round until it fits, if that leaves anything worth reading: its reasoning, and then all its texts alike.
func (c *Compaction) squeeze(u *unit, room int) bool {
	if c.size(u) > room {
		c.trimReasoning(u)
	}
	first := c.trimmed(u.events[0])
	for each := room; each >= keptOfOldOutput && c.size(u) > room; each = each * 3 / 4 {
		if reply, changed := cutReply(first.Body.(journal.Reply), c.gauge.unscaled(each)); changed {
			c.replies[first.Seq] = reply
		}
		for _, event := range u.events {
			if result, isResult := event.Body.(journal.Result); isResult {
				c.trim(event, c.gauge.fit(result.Output, each)+shortened)
			}
		}
	}
	return c.size(u) <= room
}

// cutReply holds a reply's text, and each string in its calls' arguments, to a limit.
func cutReply(reply journal.Reply, limit int) (shorter journal.Reply, changed bool) {
	shorter = reply
	shorter.Text, shorter.Calls, shorter.Written, shorter.Block = tokens.Fit(reply.Text, limit), slices.Clone(reply.Calls), "", journal.Block{}
	for i, call := range reply.Calls {
		if tokens.Count(call.Arguments) > limit {
			shorter.Calls[i].Arguments = cutArguments(call.Arguments, limit)
		}
	}
	return shorter, shorter.Text != reply.Text || !slices.Equal(shorter.Calls, reply.Calls)
}

func cutArguments(arguments string, limit int) string {
	if !json.Valid([]byte(arguments)) { // they were cut off, and are never sent back
		return "{}"
	}
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).ReplaceAllStringFunc(arguments, func(quoted string) string {
		var text string
		if json.Unmarshal([]byte(quoted), &text) != nil || tokens.Count(quoted) <= limit {
			return quoted
		}
		encoded, _ := json.Marshal(tokens.Fit(text, limit) + shortened) // a string always encodes
		return string(encoded)
	})
}

// trim leaves a result alone unless the shorter text saves a quarter of it, or it has pictures, which are dropped.
func (c *Compaction) trim(event journal.Event, shorter string) {
	if now := c.trimmed(event).Body.(journal.Result); len(now.Pictures) > 0 || tokens.Count(shorter)*4 < tokens.Count(now.Output)*3 {
		c.trims[event.Seq] = shorter
	}
}

func (c *Compaction) trimmed(event journal.Event) journal.Event {
	if shorter, found := c.trims[event.Seq]; found {
		event.Body = journal.Result{Output: shorter}
	} else if shorter, found := c.replies[event.Seq]; found {
		event.Body = shorter
	}
	return event
}

func (c *Compaction) size(u *unit) (total int) {
	for _, event := range u.events {
		total += c.gauge.events(c.trimmed(event))
	}
	return total
}
