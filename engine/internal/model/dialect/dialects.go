package dialect

import "errors"

// A dialect is one model family's way of writing a call.
//
// To add one, add an entry to dialects and a sample to dialects_test.go.
// If it is only a marker before a JSON call, envelopesAfter does the reading. Otherwise copy the nearest
// read function: readKimi for a name and then JSON, readDSML for arguments in tags, readGemma for literals.
// Streaming, code fences and quotations need nothing from a dialect.
type dialect struct {
	name    string
	opens   []string // markers that begin a call
	named   bool     // a server may strip those, so a call may also begin a line with its tool's name
	inner   []string // markers that belong inside a call, and so show a broken one when found alone
	fillers []string // closing and other markers, which are dropped; of two that start alike, the longer is first
	// read starts at an opening marker or the name, and adds the calls that it finds.
	// It returns errOther if the text is not in this dialect. Any other error is shown to the model.
	read func(r *reader) error
}

var errOther = errors.New("not in this dialect")

// dialects are tried in this order.
var dialects = []dialect{
	{ // Hermes, Qwen and SmolLM: <tool_call>{"name":"read_file","arguments":{"path":"a.go"}}</tool_call>
		name:    "hermes",
		opens:   []string{"<tool_call>"},
		fillers: []string{"</tool_call>", "<tool_calls>", "</tool_calls>"},
		read:    envelopesAfter("<tool_call>"),
	},
	{ // Qwen3-Coder: <tool_call><function=read_file><parameter=path>a.go</parameter></function></tool_call>
		name:    "qwen",
		opens:   []string{"<tool_call>", "<function="},
		inner:   []string{"<parameter="},
		fillers: []string{"</function>", "</parameter>"},
		read:    readQwen,
	},
	{ // GLM: <tool_call>read_file<arg_key>path</arg_key><arg_value>a.go</arg_value></tool_call>
		name:    "glm",
		opens:   []string{"<tool_call>"},
		named:   true,
		inner:   []string{"<arg_key>", "<arg_value>"},
		fillers: []string{"</arg_key>", "</arg_value>"},
		read:    readGLM,
	},
	{ // Granite 3: <|tool_call|>[{"name":"read_file","arguments":{"path":"a.go"}}]
		name:  "granite",
		opens: []string{"<|tool_call|>"},
		read:  envelopesAfter("<|tool_call|>"),
	},
	{ // Llama 3: <|python_tag|>read_file.call(path="a.go"), or JSON after the same tag.
		name:  "llama",
		opens: []string{"<|python_tag|>"},
		read:  readLlama,
	},
	{ // Mistral: [TOOL_CALLS]read_file[ARGS]{"path":"a.go"}, and formerly a list of envelopes after the marker.
		name:  "mistral",
		opens: []string{"[TOOL_CALLS]"},
		named: true,
		read:  readMistral,
	},
	{ // DeepSeek 3.1: <｜tool▁call▁begin｜>read_file<｜tool▁sep｜>{"path":"a.go"}<｜tool▁call▁end｜>
		name:    "deepseek",
		opens:   []string{deepseekCalls, deepseekCall},
		named:   true,
		inner:   []string{deepseekSeparator},
		fillers: []string{"<｜tool▁call▁end｜>", "<｜tool▁calls▁end｜>"},
		read:    readDeepSeek,
	},
	{ // DeepSeek 3.2: <｜DSML｜invoke name="read_file"><｜DSML｜parameter name="path" string="true">a.go</｜DSML｜parameter>…
		name:    "dsml",
		opens:   []string{dsmlCalls, dsmlCall},
		inner:   []string{dsmlValue},
		fillers: []string{dsmlCallsEnd, dsmlCallEnd, dsmlValueEnd},
		read:    readDSML,
	},
	{ // gpt-oss: <|channel|>commentary to=functions.read_file<|message|>{"path":"a.go"}<|call|>
		name:    "harmony",
		opens:   []string{"<|channel|>commentary to=", "<|channel|>analysis to=", harmonyStart + " to="},
		fillers: []string{"<|call|>", harmonyStart, "<|channel|>final", "<|channel|>commentary", "<|constrain|>json"},
		read:    readHarmony,
	},
	{ // Gemma 4: <|tool_call>call:read_file{path:<|"|>a.go<|"|>}<tool_call|>
		name:    "gemma",
		opens:   []string{gemmaCall, "call:"},
		fillers: []string{gemmaCallEnd, gemmaQuote, "<|tool_response>"},
		read:    readGemma,
	},
	{ // Kimi K2: <|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>{"path":"a.go"}<|tool_call_end|>
		name:    "kimi",
		opens:   []string{kimiCalls, kimiCall, "functions."},
		inner:   []string{kimiArguments},
		fillers: []string{"<|tool_call_end|>", "<|tool_calls_section_end|>"},
		read:    readKimi,
	},
	{ // Python's own syntax: [read_file(path="a.go")], which LFM2 puts between markers.
		name:    "pythonic",
		opens:   []string{"<|tool_call_start|>", "<tool_call>"},
		named:   true,
		fillers: []string{"<|tool_call_end|>"},
		read:    readPythonic,
	},
	{ // LM Studio: [TOOL_REQUEST]{"name":"read_file","arguments":{"path":"a.go"}}[END_TOOL_REQUEST]
		name:    "lm studio",
		opens:   []string{"[TOOL_REQUEST]"},
		fillers: []string{"[END_TOOL_REQUEST]"},
		read:    envelopesAfter("[TOOL_REQUEST]"),
	},
}

var qwenTags = tags{
	opens:  "<parameter=",
	closes: "</parameter>",
	ends:   []string{"</function>", "</tool_call>"},
	next:   []string{"<tool_call>", "<function="},
	padded: true,
	key: func(c *cursor) (string, bool, bool) {
		key := inTag(c, c.word)
		return key, false, key != ""
	},
}

func readQwen(r *reader) error {
	if r.pass("<tool_call>"); !r.eat("<function=") {
		return errOther
	}
	name := inTag(r.cursor, r.name)
	if name == "" {
		return r.expected("a tool's name and > after <function=")
	}
	if r.space(); r.peek() == '{' { // as Llama 3.1 writes it
		return r.jsonArguments(name)
	}
	return r.taggedArguments(name, &qwenTags)
}

var glmTags = tags{
	opens:  "<arg_key>",
	closes: "</arg_value>",
	ends:   []string{"</tool_call>"},
	next:   []string{"<tool_call>"},
	padded: true,
	key: func(c *cursor) (string, bool, bool) {
		key := c.word()
		return key, false, key != "" && c.pass("</arg_key>") && c.eat("<arg_value>")
	},
}

func readGLM(r *reader) error {
	opened := r.pass("<tool_call>")
	name := r.name()
	r.space()
	switch {
	case name == "":
	case r.sees("<arg_key>", "</tool_call>"):
		return r.taggedArguments(name, &glmTags)
	case opened && r.peek() == '{':
		return r.jsonArguments(name)
	}
	return errOther
}

func readLlama(r *reader) error {
	if r.pass("<|python_tag|>"); seesData(r.cursor) {
		return r.envelopes()
	}
	return r.pythonCalls()
}

func readMistral(r *reader) error {
	opened := r.pass("[TOOL_CALLS]")
	name := r.name()
	if name == "" {
		return r.envelopes()
	}
	if r.eat("[CALL_ID]") {
		r.word()
	}
	// A server that hides special tokens leaves only the name and the JSON.
	if r.sees(`{"`) || r.pass("[ARGS]") || opened && r.peek() == '{' {
		return r.jsonArguments(name)
	}
	return errOther
}

const (
	deepseekCalls     = "<｜tool▁calls▁begin｜>"
	deepseekCall      = "<｜tool▁call▁begin｜>"
	deepseekSeparator = "<｜tool▁sep｜>"
)

func readDeepSeek(r *reader) error {
	r.pass(deepseekCalls)
	r.pass(deepseekCall)
	name := r.name()
	if !r.pass(deepseekSeparator) {
		return errOther
	}
	if name == "function" && r.peek() != '{' { // the older form, with fenced JSON
		name = r.name()
	}
	fenced := r.pass("```json", "```")
	err := r.jsonArguments(name)
	if fenced {
		r.pass("```")
	}
	return err
}

const (
	dsmlCalls    = "<｜DSML｜function_calls>"
	dsmlCallsEnd = "</｜DSML｜function_calls>"
	dsmlCall     = "<｜DSML｜invoke name="
	dsmlCallEnd  = "</｜DSML｜invoke>"
	dsmlValue    = "<｜DSML｜parameter name="
	dsmlValueEnd = "</｜DSML｜parameter>"
)

var dsmlTags = tags{
	opens:  dsmlValue,
	closes: dsmlValueEnd,
	ends:   []string{dsmlCallEnd, dsmlCallsEnd},
	next:   []string{dsmlCall, dsmlCalls},
	key: func(c *cursor) (string, bool, bool) {
		c.eat(`"`)
		key := c.word()
		c.pass(`"`)
		isText := c.eat(`string="true"`)
		c.eat(`string="false"`)
		return key, isText, key != "" && c.eat(">")
	},
}

func readDSML(r *reader) error {
	if r.pass(dsmlCalls); !r.eat(dsmlCall) {
		return errOther
	}
	name := inTag(r.cursor, r.name)
	if name == "" {
		return r.expected("a tool's name in the invoke tag")
	}
	return r.taggedArguments(name, &dsmlTags)
}

const harmonyStart = "<|start|>assistant"

func readHarmony(r *reader) error {
	r.seek("=")
	r.at++
	name := r.name()
	// The channel and the content's type may come in any order.
	for r.pass("<|channel|>", "<|constrain|>", "commentary", "analysis", "json", "code") {
		continue
	}
	r.eat("<|message|>")
	return r.jsonArguments(name)
}

const (
	gemmaCall    = "<|tool_call>"
	gemmaCallEnd = "<tool_call|>"
	gemmaQuote   = `<|"|>`
)

func readGemma(r *reader) error {
	r.pass(gemmaCall)
	r.eat("call:")
	name := r.name()
	if name == "" || !r.eat("{") {
		return errOther
	}
	arguments, err := readMembers(r.cursor, "}", 0)
	if err != nil {
		return err
	}
	// Without this, a string might have ended early at a quote of its own.
	if r.space(); !r.ended() && !r.sees(gemmaCallEnd, gemmaCall) {
		return r.expected(gemmaCallEnd)
	}
	return r.add(name, arguments)
}

const (
	kimiCalls     = "<|tool_calls_section_begin|>"
	kimiCall      = "<|tool_call_begin|>"
	kimiArguments = "<|tool_call_argument_begin|>"
)

func readKimi(r *reader) error {
	r.pass(kimiCalls)
	r.pass(kimiCall)
	name := r.name()
	if r.eat(":") {
		r.word() // the call's number
	}
	if !r.pass(kimiArguments) {
		return errOther
	}
	return r.jsonArguments(name)
}

func readPythonic(r *reader) error {
	switch {
	case r.pass("<|tool_call_start|>", "<tool_call>"):
		if seesData(r.cursor) {
			return r.envelopes()
		}
	case !r.ahead(r.toolWithKeyword):
		return errOther
	}
	return r.pythonCalls()
}

// <function_calls> and <invoke> are ordinary XML too, so they are not markers and have no entry in dialects.
// The scanner tries them last, and they count only around a call.
const (
	invokeCalls    = "<function_calls>"
	invokeCallsEnd = "</function_calls>"
	invokeCall     = "<invoke name="
)

var invokeTags = tags{
	opens:  "<parameter name=",
	closes: "</parameter>",
	ends:   []string{"</invoke>", invokeCallsEnd},
	next:   []string{invokeCall, invokeCalls},
	key:    qwenTags.key,
}

// readInvoke reads <function_calls><invoke name="read_file"><parameter name="path">a.go</parameter></invoke>…
func readInvoke(r *reader) error {
	if r.pass(invokeCalls); !r.eat(invokeCall) {
		return errOther
	}
	name := inTag(r.cursor, r.name)
	if name == "" {
		return errOther
	}
	defer passCloser(r.cursor, invokeCallsEnd)
	return r.taggedArguments(name, &invokeTags)
}
