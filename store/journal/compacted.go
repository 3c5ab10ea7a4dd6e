package journal

// Compacted makes room in the model's window. It changes what the model sees, and nothing else.
type Compacted struct {
	Dropped []int          `json:"dropped,omitempty"` // the Seq of each event that leaves the conversation
	Trimmed map[int]string `json:"trimmed,omitempty"` // what stays of a result's output, by its Seq
	Replies map[int]Reply  `json:"replies,omitempty"` // what stays of a reply, likewise
	Summary string         `json:"summary,omitempty"` // the model's notes on all that has left so far
	Digest  string         `json:"digest,omitempty"`  // what stands in its place: the summary, and what the journal shows
	Before  int            `json:"before"`            // tokens
	After   int            `json:"after"`
}

// compact rewrites the conversation into a new slice, since a request may still be reading the old one.
// The digest is a Hint with the Seq of the last event that it stands for.
func (s *Session) compact(body Compacted) {
	dropped, last := map[int]bool{}, 0
	for _, seq := range body.Dropped {
		dropped[seq], last = true, max(last, seq)
	}
	var kept []Event
	for _, event := range s.Conversation {
		if result, isResult := event.Body.(Result); isResult && body.Trimmed[event.Seq] != "" {
			result.Output, result.Image = body.Trimmed[event.Seq], nil
			event.Body = result
		}
		if shorter, found := body.Replies[event.Seq]; found {
			event.Body = shorter
		}
		if event.Seq == last {
			event.Call, event.Body, s.Digest = "", Hint{Text: body.Digest}, last
		} else if dropped[event.Seq] {
			continue
		}
		kept = append(kept, event)
	}
	s.Conversation, s.Summary, s.Task.Context = kept, body.Summary, body.After
}
