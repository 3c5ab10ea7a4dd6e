package plugin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/textfile"
)

const (
	maxFileSize = 1 << 20
	maxServers  = 100
	maxNesting  = 10 // of variables in defaults
)

// ParseMCPJSON reads a .mcp.json, in which comments and trailing commas may stand. It returns the plugins that can be
// used, in the file's order, and a fault for each that cannot, or one for the whole file. A fault starts "line N: ".
//
// Lookup, which is like os.LookupEnv, fills in ${VAR} and ${VAR:-default}, whose default may hold further variables.
// It should deny the model server's key. If it is nil, they stay as they are written.
func ParseMCPJSON(data []byte, lookup func(name string) (string, bool)) (configs []Config, faults []error) {
	if len(data) > maxFileSize {
		return nil, []error{fmt.Errorf("line 1: the file is over %d MB; keep only the servers in it", maxFileSize>>20)}
	}
	file, err := textfile.Read(bytes.NewReader(data), encoding.Nop)
	if err != nil {
		return nil, []error{errors.New("line 1: the file is not text; save it as UTF-8")}
	}
	text := stripJSONComments(file.Text)
	addFault := func(offset int, format string, values ...any) {
		line := bytes.Count(text[:max(0, min(offset, len(text)))], []byte("\n")) + 1
		faults = append(faults, fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, values...)))
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		addFault(int(broken.Offset)-1, "this is not valid JSON (%v); look for a missing comma, quote or bracket", broken)
		return nil, faults
	}
	top, isObject := members(member{value: text})
	i := slices.IndexFunc(top, func(m member) bool { return m.name == "mcpServers" || m.name == "servers" })
	var entries []member
	if i >= 0 {
		entries, isObject = members(top[i])
	}
	if !isObject || i < 0 && len(top) > 0 {
		addFault(0, `no servers are listed; write {"mcpServers": {"NAME": {"command": "…"}}}`)
	}
	if len(entries) > maxServers {
		addFault(entries[maxServers].offset, "there are over %d servers, and the rest are left out; remove some", maxServers)
		entries = entries[:maxServers]
	}
	for _, m := range entries {
		var e entry
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(m.value, &e)); ok {
			addFault(m.offset+int(wrong.Offset)-1, "%.80q is left out: %s", m.name, expectedType(wrong.Field))
		} else if e.Disabled {
			continue
		} else if slices.ContainsFunc(configs, func(c Config) bool { return c.Name == m.name }) {
			addFault(m.offset, "%.80q is listed twice, and the second is left out; rename it", m.name)
		} else if config, failure := e.config(m.name, lookup); failure != nil {
			addFault(m.offset, "%.80q is left out, as it %s. %s", m.name, failure.cause, failure.fix)
		} else {
			configs = append(configs, config)
		}
	}
	return configs, faults
}

type entry struct {
	Type, Command, Cwd, URL string
	Args                    []scalar
	Env, Headers            map[string]scalar
	Disabled                bool
}

func expectedType(field string) string {
	switch field, _, _ = strings.Cut(strings.ToLower(field), "."); field {
	case "":
		return `it must be an object, such as {"command": "…"}`
	case "args":
		return `"args" must be a list of strings`
	case "env", "headers":
		return fmt.Sprintf("%q must be an object of strings", field)
	case "disabled":
		return `"disabled" must be true or false`
	}
	return fmt.Sprintf("%q must be a string", field)
}

func (e entry) config(name string, lookup func(string) (string, bool)) (Config, *fault) {
	transport := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(e.Type))
	switch transport {
	case "", "stdio", "http", "streamablehttp", "sse":
	default:
		return Config{}, faultf(`Use "stdio", "http" or "sse".`, "has the type %.40q", e.Type)
	}
	v := variables{lookup: lookup}
	config := Config{
		Name: name, Command: v.fill(e.Command), Dir: v.fill(e.Cwd), URL: v.fill(e.URL), SSE: transport == "sse",
		Env: v.fillAll(e.Env), Headers: v.fillAll(e.Headers),
	}
	for _, arg := range e.Args {
		config.Args = append(config.Args, v.fill(arg.text))
	}
	if slices.ContainsFunc(slices.Concat(e.Args, slices.Collect(maps.Values(e.Env)), slices.Collect(maps.Values(e.Headers))), func(s scalar) bool { return s.nested }) {
		return Config{}, &fault{"has a list or an object among its args, env or headers", "Write each as a string."}
	}
	if lookup == nil && strings.Contains(config.URL, "${") { // it cannot be checked yet
		return config, nil
	}
	return config, cmp.Or(v.failure, config.check())
}

// scalar is a string, or a number or a boolean that stands for one, as in "PORT": 3000.
type scalar struct {
	text   string
	nested bool // it is none of those
}

func (s *scalar) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &s.text) != nil {
		s.text, s.nested = string(data), data[0] == '[' || data[0] == '{'
	}
	return nil
}

// variables fills in references, and keeps the first fault.
type variables struct {
	lookup  func(string) (string, bool)
	failure *fault
}

func (v *variables) fill(text string) string {
	var filled strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		reference, after, closed := v.cutReference(rest)
		if !closed || v.lookup == nil {
			return filled.String() + text
		}
		name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(reference, "env:"), ":-")
		value, isSet := v.lookup(name)
		if hasFallback && value == "" {
			value = v.fill(fallback)
		} else if !isSet && v.failure == nil {
			v.failure = faultf("Set it, or give a default as in ${NAME:-default}.", "needs the variable %.80q, which is not set", name)
		}
		filled.WriteString(before + value)
		text = after
	}
}

// cutReference cuts the text that follows a "${" at the brace that closes it.
func (v *variables) cutReference(text string) (reference, after string, closed bool) {
	for i, depth := 0, 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "${") {
			depth++
		} else if text[i] == '}' {
			depth--
		}
		if depth == 0 {
			return text[:i], text[i+1:], true
		}
		if depth > maxNesting {
			v.failure = cmp.Or(v.failure, faultf("Use fewer defaults.", "has variables nested over %d deep", maxNesting))
			break
		}
	}
	return "", "", false
}

func (v *variables) fillAll(values map[string]scalar) map[string]string {
	if len(values) == 0 {
		return nil
	}
	filled := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		filled[name] = v.fill(values[name].text)
	}
	return filled
}

// stripJSONComments replaces comments and trailing commas with spaces, so that offsets stay valid.
func stripJSONComments(text string) []byte {
	const quoted = `"(?:[^"\\\n]|\\.)*"?`
	plain := []byte(text)
	for _, extra := range []string{`(//.*|/\*(?s:.*?)(?:\*/|$))`, `(,)\s*[}\]]`} {
		for _, match := range regexp.MustCompile(quoted+"|"+extra).FindAllSubmatchIndex(plain, -1) {
			for i := match[2]; i < match[3]; i++ {
				if plain[i] != '\n' {
					plain[i] = ' '
				}
			}
		}
	}
	return plain
}

// member is one key and value of a JSON object, with the value's offset in the file.
type member struct {
	name   string
	value  json.RawMessage
	offset int
}

// members lists the members of a valid JSON object in order, including repeated keys.
func members(of member) (found []member, isObject bool) {
	decoder := json.NewDecoder(bytes.NewReader(of.value))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		var m member
		key, _ := decoder.Token()
		m.name, _ = key.(string)
		_ = decoder.Decode(&m.value)
		m.offset = of.offset + int(decoder.InputOffset()) - len(m.value)
		found = append(found, m)
	}
	return found, true
}
