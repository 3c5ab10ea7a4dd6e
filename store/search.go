package store

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
)

// searchBatchTime is how long a search holds the database's lock before it lets writers in.
const searchBatchTime = 25 * time.Millisecond

// The characters that a passage keeps before and after the start of a match.
const (
	passageBefore = 40
	passageAfter  = 200
)

// Hit is a session that holds every word of a query.
type Hit struct {
	Session string
	Seq     int    // of the event with the most of those words; a message or a reply wins over a call or a result
	Passage string // of that event, on one line
}

// Search looks through the messages, replies, calls and results of the sessions, in their order, and yields the hits
// a batch at a time. A word matches anywhere, also inside another, in either case. An error ends it.
func (s *Store) Search(ctx context.Context, sessions []string, query string) iter.Seq2[[]Hit, error] {
	return func(yield func([]Hit, error) bool) {
		q := newSearch(query)
		for len(sessions) > 0 && len(q.words) > 0 {
			var hits []Hit
			done := len(sessions) // if nothing is stored
			err := s.db.View(func(tx *bolt.Tx) error {
				began := time.Now()
				for hits, done = nil, 0; done < len(sessions) && (done == 0 || time.Since(began) < searchBatchTime); done++ {
					if hit, found := q.inSession(ctx, tx, sessions[done]); found {
						hits = append(hits, hit)
					}
				}
				return ctx.Err()
			})
			if (len(hits) > 0 || err != nil) && !yield(hits, err) || err != nil {
				return
			}
			sessions = sessions[done:]
		}
	}
}

type search struct {
	words   []string // in lower case
	encoded [][]byte // as JSON spells them
	cased   bool     // some have letters beyond ASCII that have an upper case
	lowered []byte   // mayMatch's buffer
}

func newSearch(query string) *search {
	query = strings.ToLower(query)
	q := &search{words: strings.Fields(query)}
	q.cased = strings.ContainsFunc(query, func(r rune) bool { return r > unicode.MaxASCII && unicode.SimpleFold(r) != r })
	for _, word := range q.words {
		quoted, _ := json.Marshal(word) // a string always encodes
		q.encoded = append(q.encoded, quoted[1:len(quoted)-1])
	}
	return q
}

// inSession decodes only the events whose JSON holds a word, and skips any that cannot be read.
func (q *search) inSession(ctx context.Context, tx *bolt.Tx, session string) (hit Hit, found bool) {
	entries := journalOf(tx, session)
	if entries == nil {
		return hit, false
	}
	seen, best, seq := make([]bool, len(q.words)), 0, 1
	for _, value := range database.Forward(entries, nil) {
		if best > 2*len(q.words) || ctx.Err() != nil { // no later event can score higher
			break
		}
		for _, text := range q.textsOf(tx, value) {
			count, at := q.match(text.text, seen)
			if score := 2*count + text.weight; count > 0 && score > best {
				hit, best = Hit{session, seq, passage(text.text, at)}, score
			}
		}
		seq++
	}
	return hit, !slices.Contains(seen, false)
}

type searchable struct {
	text   string
	weight int // 1 for a message or a reply, to break a tie
}

func (q *search) textsOf(tx *bolt.Tx, value []byte) (texts []searchable) {
	r, _ := parseRecord(value)
	if kind := string(r.kind()); kind != "message" && kind != "reply" && kind != "result" {
		return nil
	}
	data := r.body(tx)
	if !q.mayMatch(data) {
		return nil
	}
	switch body, _ := journal.Decode(string(r.kind()), data); body := body.(type) {
	case journal.Message:
		texts = append(texts, searchable{body.Text, 1})
	case journal.Reply:
		texts = append(texts, searchable{body.Text, 1})
		for _, call := range body.Calls {
			texts = append(texts, searchable{call.Name + " " + call.Arguments, 0})
		}
	case journal.Result:
		texts = append(texts, searchable{body.Output, 0})
	}
	return texts
}

// mayMatch reports whether a body's JSON holds any of the words.
func (q *search) mayMatch(data []byte) bool {
	if q.cased {
		q.lowered = bytes.ToLower(data)
	} else { // lowering only ASCII is enough, and many times quicker on Chinese
		q.lowered = append(q.lowered[:0], data...)
		for i, c := range q.lowered {
			if 'A' <= c && c <= 'Z' {
				q.lowered[i] += 'a' - 'A'
			}
		}
	}
	return slices.ContainsFunc(q.encoded, func(word []byte) bool { return bytes.Contains(q.lowered, word) })
}

// match marks the words that a text holds, counts them, and says how many characters come before the first of them.
func (q *search) match(text string, seen []bool) (count, at int) {
	lowered := strings.ToLower(text) // as many characters, though not always as many bytes
	for i, word := range q.words {
		if before, _, found := strings.Cut(lowered, word); found {
			if seen[i], count = true, count+1; count == 1 {
				at = utf8.RuneCountInString(before)
			}
		}
	}
	return count, at
}

// passage returns the text around a character, on one line.
func passage(text string, at int) string {
	start, end, n := 0, len(text), 0
	for i := range text {
		if n == at-passageBefore {
			start = i
		} else if n == at+passageAfter {
			end = i
			break
		}
		n++
	}
	line := strings.Join(strings.Fields(text[start:end]), " ")
	if start > 0 {
		line = "…" + line
	}
	if end < len(text) {
		line += "…"
	}
	return line
}

// RecentUserMessages stops at whichever of these it reaches first.
const (
	maxSaid      = 500
	maxSaidBytes = 4 << 20
)

// RecentUserMessages returns the user's latest messages in a workspace, newest first, except those of one session.
// It decodes little else, and skips what it cannot read.
func (s *Store) RecentUserMessages(workspace, except string) (messages []string, err error) {
	quoted, _ := json.Marshal(workspace) // a string always encodes
	err = s.db.View(func(tx *bolt.Tx) error {
		messages = nil
		size, seen := 0, map[string]bool{except: true}
		for _, value := range database.Backward(tx.Bucket(tasksBucket)) {
			var row journal.Summary
			if !bytes.Contains(value, quoted) || json.Unmarshal(value, &row) != nil || row.Workspace != workspace || seen[row.Session] {
				continue
			}
			seen[row.Session] = true
			for text := range messagesOf(tx, row.Session) {
				if messages, size = append(messages, text), size+len(text); len(messages) >= maxSaid || size >= maxSaidBytes {
					return nil
				}
			}
		}
		return nil
	})
	return messages, err
}

// messagesOf yields the user's messages in a session, newest first.
func messagesOf(tx *bolt.Tx, session string) iter.Seq[string] {
	return func(yield func(string) bool) {
		entries, decoder := journalOf(tx, session), newDecoder(tx)
		if entries == nil {
			return
		}
		for _, value := range database.Backward(entries) {
			if stored, _ := parseRecord(value); string(stored.kind()) != "message" {
				continue
			}
			event, _ := decoder.event(0, value)
			if message, isMessage := event.Body.(journal.Message); isMessage && !yield(message.Text) {
				return
			}
		}
	}
}
