package journal

import "encoding/json"

// Body is what an event says: one of this package's event types, as a value.
type Body interface {
	kind() string
}

func (Opened) kind() string     { return "opened" }
func (Started) kind() string    { return "started" }
func (Granted) kind() string    { return "granted" }
func (Moved) kind() string      { return "moved" }
func (Prefix) kind() string     { return "prefix" }
func (Queued) kind() string     { return "queued" }
func (Withdrawn) kind() string  { return "withdrawn" }
func (Message) kind() string    { return "message" }
func (Reply) kind() string      { return "reply" }
func (Asked) kind() string      { return "asked" }
func (Decided) kind() string    { return "decided" }
func (Intent) kind() string     { return "intent" }
func (Result) kind() string     { return "result" }
func (Notice) kind() string     { return "notice" }
func (Hint) kind() string       { return "hint" }
func (Escalated) kind() string  { return "escalated" }
func (Aside) kind() string      { return "aside" }
func (Required) kind() string   { return "required" }
func (Checked) kind() string    { return "checked" }
func (Compacted) kind() string  { return "compacted" }
func (Remembered) kind() string { return "remembered" }
func (Allowed) kind() string    { return "allowed" }
func (Changed) kind() string    { return "changed" }
func (Undone) kind() string     { return "restored" }
func (Forked) kind() string     { return "forked" }
func (Loaded) kind() string     { return "loaded" }
func (Renamed) kind() string    { return "renamed" }

var decoders = map[string]func([]byte) (Body, error){
	Opened{}.kind():     decode[Opened],
	Started{}.kind():    decode[Started],
	Granted{}.kind():    decode[Granted],
	Moved{}.kind():      decode[Moved],
	Prefix{}.kind():     decode[Prefix],
	Queued{}.kind():     decode[Queued],
	Withdrawn{}.kind():  decode[Withdrawn],
	Message{}.kind():    decode[Message],
	Reply{}.kind():      decode[Reply],
	Asked{}.kind():      decode[Asked],
	Decided{}.kind():    decode[Decided],
	Intent{}.kind():     decodeIntent,
	Result{}.kind():     decode[Result],
	Notice{}.kind():     decode[Notice],
	Hint{}.kind():       decode[Hint],
	Escalated{}.kind():  decode[Escalated],
	Aside{}.kind():      decode[Aside],
	Required{}.kind():   decode[Required],
	Checked{}.kind():    decode[Checked],
	Compacted{}.kind():  decode[Compacted],
	Remembered{}.kind(): decode[Remembered],
	Allowed{}.kind():    decode[Allowed],
	Changed{}.kind():    decode[Changed],
	Undone{}.kind():     decode[Undone],
	Forked{}.kind():     decode[Forked],
	Loaded{}.kind():     decode[Loaded],
	Renamed{}.kind():    decode[Renamed],

	"altered": decodeAltered,
	"undone":  decodeUndone,
}

// Encode returns the name of the body's type, and its JSON.
func Encode(body Body) (kind string, data []byte, err error) {
	data, err = json.Marshal(body)
	return body.kind(), data, err
}

// Decode undoes Encode. An unknown kind gives a nil Body and no error: a later reins wrote it, or none needs it now.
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
