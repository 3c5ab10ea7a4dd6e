package journal

import (
	"encoding/json"
	"regexp"
	"slices"
	"sync"
)

// Body is an event's content: one of this package's event types, as a value.
type Body interface {
	kind() string
}

func (Opened) kind() string      { return "opened" }
func (Started) kind() string     { return "started" }
func (Granted) kind() string     { return "granted" }
func (Moved) kind() string       { return "moved" }
func (Prefix) kind() string      { return "prefix" }
func (Queued) kind() string      { return "queued" }
func (Withdrawn) kind() string   { return "withdrawn" }
func (Message) kind() string     { return "message" }
func (Reply) kind() string       { return "reply" }
func (Asked) kind() string       { return "asked" }
func (Decided) kind() string     { return "decided" }
func (Intent) kind() string      { return "intent" }
func (Result) kind() string      { return "result" }
func (Notice) kind() string      { return "notice" }
func (Hint) kind() string        { return "hint" }
func (Escalated) kind() string   { return "escalated" }
func (SideRequest) kind() string { return "aside" }
func (Required) kind() string    { return "required" }
func (Checked) kind() string     { return "checked" }
func (Compacted) kind() string   { return "compacted" }
func (Remembered) kind() string  { return "remembered" }
func (Allowed) kind() string     { return "allowed" }
func (Changed) kind() string     { return "changed" }
func (Undone) kind() string      { return "restored" }
func (Forked) kind() string      { return "forked" }
func (Loaded) kind() string      { return "loaded" }
func (Restarted) kind() string   { return "restarted" }
func (Baseline) kind() string    { return "project_check" } // format 1 used "baseline"
func (Renamed) kind() string     { return "renamed" }
func (Setup) kind() string       { return "setup" }
func (Forbidden) kind() string   { return "forbidden" }
func (Revoked) kind() string     { return "revoked" }

var decoders = map[string]func([]byte) (Body, error){
	Opened{}.kind():      decode[Opened],
	Started{}.kind():     decode[Started],
	Granted{}.kind():     decode[Granted],
	Moved{}.kind():       decode[Moved],
	Prefix{}.kind():      decode[Prefix],
	Queued{}.kind():      decode[Queued],
	Withdrawn{}.kind():   decode[Withdrawn],
	Message{}.kind():     decode[Message],
	Reply{}.kind():       decode[Reply],
	Asked{}.kind():       decode[Asked],
	Decided{}.kind():     decode[Decided],
	Intent{}.kind():      decodeIntent,
	Result{}.kind():      decode[Result],
	Notice{}.kind():      decode[Notice],
	Hint{}.kind():        decode[Hint],
	Escalated{}.kind():   decode[Escalated],
	SideRequest{}.kind(): decode[SideRequest],
	Required{}.kind():    decode[Required],
	Checked{}.kind():     decode[Checked],
	Compacted{}.kind():   decode[Compacted],
	Remembered{}.kind():  decode[Remembered],
	Allowed{}.kind():     decode[Allowed],
	Changed{}.kind():     decode[Changed],
	Undone{}.kind():      decode[Undone],
	Forked{}.kind():      decode[Forked],
	Loaded{}.kind():      decode[Loaded],
	Restarted{}.kind():   decode[Restarted],
	Baseline{}.kind():    decode[Baseline],
	Renamed{}.kind():     decode[Renamed],
	Setup{}.kind():       decode[Setup],
	Forbidden{}.kind():   decode[Forbidden],
	Revoked{}.kind():     decode[Revoked],

	"altered": decodeAltered,
	"undone":  decodeUndone,
}

// Encode returns the name of the body's type, and its JSON.
func Encode(body Body) (kind string, data []byte, err error) {
	data, err = json.Marshal(body)
	return body.kind(), data, err
}

// Decode undoes Encode. An unknown kind gives a nil Body and no error: a later reins wrote it, or it is obsolete.
func Decode(kind string, data []byte) (Body, error) {
	if decode, known := decoders[kind]; known {
		return decode(data)
	}
	return nil, nil
}

func decode[B Body](data []byte) (Body, error) {
	var body B
	err := json.Unmarshal(data, &body)
	return body, err
}

// MapText returns a body with each of its texts passed through a function, such as one that hides secrets.
// It leaves what must stay exact: the paths and hashes of changes, reins' own IDs, and the names of tools.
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
		each(&b.Block.Question, &b.Block.Written)
		b.Calls, b.Unmended = slices.Clone(b.Calls), slices.Clone(b.Unmended)
		for _, calls := range [][]Call{b.Calls, b.Unmended} {
			for i := range calls {
				each(&calls[i].Arguments, &calls[i].Reason, &calls[i].ServerID)
				calls[i].Opaque = MapStrings(calls[i].Opaque, f)
			}
		}
		if b.Opaque = MapStrings(b.Opaque, f); b.ReasoningDetails != nil {
			b.ReasoningDetails = json.RawMessage(MapStrings(string(b.ReasoningDetails), f))
		}
		return b
	case Asked:
		each(&b.Subject, &b.Why, &b.Objection, &b.Diff)
		b.Always, b.Later = mapAll(b.Always, f), slices.Clone(b.Later)
		for i := range b.Later {
			each(&b.Later[i].Subject, &b.Later[i].Why, &b.Later[i].Diff)
		}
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
	case Restarted:
		each(&b.Why)
		return b
	case Baseline:
		each(&b.Command)
		return b
	case SideRequest:
		each(&b.Text)
		b.Parts, b.Targets = mapAll(b.Parts, f), mapAll(b.Targets, f)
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

var jsonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`) })

// MapStrings passes each string in some JSON through f, decoded so that no escape hides its text. The rest keeps its bytes.
func MapStrings(encoded string, f func(string) string) string {
	if encoded == "" {
		return ""
	}
	return jsonString().ReplaceAllStringFunc(encoded, func(literal string) string {
		var text string
		_ = json.Unmarshal([]byte(literal), &text) // it is part of valid JSON
		if mapped := f(text); mapped != text {
			quoted, _ := json.Marshal(mapped) // a string always encodes
			return string(quoted)
		}
		return literal
	})
}

func mapAll(texts []string, f func(string) string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = f(texts[i])
	}
	return texts
}
