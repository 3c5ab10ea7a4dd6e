package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxNesting  = 12     // how deep commands may lie in wrappers and in each other's arguments
	maxBrackets = 10_000 // the parser is slow with a great many inside each other
)

// Line lists every command that a command line could run, including those inside wrappers, substitutions and sh -c. It does
// not include what a script file or a program goes on to run.
type Line struct {
	parts            [][]word // each is a program and its arguments
	files            [][]word // the same, for script files given to a shell
	unknown          bool     // it also runs something whose name cannot be known
	hasInlineScript  bool     // some argument is itself a command line
	endsInBackground bool

	quotesCode, evaluatesTwice bool // a shell runs even a quoted $(…) where it reads a text twice, as in arithmetic
}

// ReadLine parses a command line. Whatever it cannot parse counts as a command of unknown name.
func ReadLine(text string) *Line {
	l := &Line{}
	l.addText(text, 0)
	l.unknown = l.unknown || l.quotesCode && l.evaluatesTwice
	return l
}

func (l *Line) addText(text string, depth int) {
	if strings.Count(text, "(") > maxBrackets {
		l.unknown = true
		return
	}
	l.unknown = l.unknown || strings.ContainsFunc(text, isUnusualControl)
	// A shell runs the lines that come before one that it cannot parse. A here-document is filled in after its statement.
	var statements []*syntax.Stmt
	for statement, err := range newParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			l.unknown = true
		} else {
			statements = append(statements, statement)
		}
	}
	for _, statement := range statements {
		if depth == 0 {
			l.endsInBackground = statement.Background
		}
		for node := range syntax.Preorder(statement) {
			l.addNode(node, text, depth)
		}
	}
	for line := range strings.Lines(text) { // the parser joins the next line to such a comment, and a shell does not
		l.unknown = l.unknown || strings.Contains(line, "#") && strings.HasSuffix(line, "\\\n")
	}
}

func (l *Line) addNode(node syntax.Node, text string, depth int) {
	switch node := node.(type) {
	case *syntax.CallExpr:
		words := make([]word, len(node.Args))
		for i, arg := range node.Args {
			words[i] = staticWord(arg)
		}
		l.add(words, depth)
	case *syntax.DeclClause:
		l.add([]word{{text: node.Variant.Value}, anyWords()}, depth)
		l.evaluatesTwice = true
	case *syntax.ArithmCmd, *syntax.ArithmExp, *syntax.LetClause, *syntax.TestClause, *syntax.CStyleLoop:
		l.evaluatesTwice = true
	case *syntax.ParamExp:
		l.evaluatesTwice = l.evaluatesTwice || !node.Short
	case *syntax.SglQuoted:
		l.quotesCode = l.quotesCode || strings.Contains(node.Value, "$(") || strings.Contains(node.Value, "`")
	case *syntax.Comment:
		l.unknown = l.unknown || mayBeInWord(node, text)
	case *syntax.ExtGlob:
		l.unknown = l.unknown || strings.ContainsAny(node.Pattern.Value, "(`")
	}
}

func (l *Line) add(words []word, depth int) {
	switch {
	case len(words) == 0:
	case depth > maxNesting || words[0].unknown || words[0].glob && strings.Contains(path.Base(words[0].text), "*"):
		l.unknown = true
	default:
		l.parts = append(l.parts, words)
		l.addNested(programName(words[0].text), words[1:], depth+1)
	}
}

// addScript takes words that a shell will join and read as a command line.
func (l *Line) addScript(words []word, depth int) {
	l.hasInlineScript = true
	l.unknown = l.unknown || slices.ContainsFunc(words, word.isUncertain)
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	l.addText(strings.Join(texts, " "), depth)
}

// programName is the same for rm, /bin/rm and, as some systems have it, RM.exe.
func programName(text string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(text)), ".exe")
}

// wrapper describes the options of a program that runs another, such as sudo, so that the wrapped command can be found.
type wrapper struct {
	valued   string // the letters of the options that take a value
	long     string // and their long names
	operands int    // how many come before the command
	assigns  bool   // NAME=value may come before it too
}

func wrapperNamed(name string) (w wrapper, known bool) {
	switch name {
	case "command", "builtin", "nohup", "setsid", "busybox", "unbuffer":
		return wrapper{}, true
	case "env":
		return wrapper{valued: "aCPSu", long: "argv0 chdir split-string unset", assigns: true}, true
	case "sudo", "doas", "pkexec":
		return wrapper{valued: "aCDghpRrTtUu", long: "chdir chroot close-from command-timeout group host other-user prompt role type user", assigns: true}, true
	case "exec":
		return wrapper{valued: "a"}, true
	case "nice":
		return wrapper{valued: "n", long: "adjustment"}, true
	case "ionice":
		return wrapper{valued: "cn", long: "class classdata"}, true
	case "stdbuf":
		return wrapper{valued: "eio", long: "error input output"}, true
	case "time":
		return wrapper{valued: "fo", long: "format output"}, true
	case "caffeinate":
		return wrapper{valued: "tw"}, true
	case "strace", "ltrace":
		return wrapper{valued: "aEeIoPpsu"}, true
	case "timeout", "gtimeout":
		return wrapper{valued: "ks", long: "kill-after signal", operands: 1}, true
	case "chroot", "chrt", "taskset":
		return wrapper{long: "groups userspec", operands: 1}, true
	case "flock":
		return wrapper{valued: "Ew", long: "conflict-exit-code timeout wait", operands: 1}, true
	case "watch":
		return wrapper{valued: "nq", long: "equexit interval"}, true
	case "xargs":
		return wrapper{valued: "adEIJLnPRSs", long: "arg-file delimiter max-args max-chars max-procs process-slot-var"}, true
	}
	return wrapper{valued: "oO", long: "init-file rcfile"}, isShell(name)
}

func isShell(name string) bool { return inList("sh ash bash csh dash fish ksh mksh tcsh zsh", name) }

// split finds where the command starts.
func (w wrapper) split(args []word) (own, command []word) {
	at := 0
	for ; at < len(args); at++ {
		switch text := args[at].text; {
		case strings.HasPrefix(text, "-"), strings.HasPrefix(text, "+"):
			if w.takesNext(text) {
				at++
			}
		case w.assigns && strings.Contains(text, "="):
		case w.operands > 0:
			w.operands--
		default:
			return args[:at], args[at:]
		}
	}
	return args, nil
}

func (w wrapper) takesNext(option string) bool {
	if name, long := strings.CutPrefix(option, "--"); long {
		return name != "" && slices.ContainsFunc(strings.Fields(w.long), func(full string) bool { return strings.HasPrefix(full, name) })
	}
	return strings.IndexAny(option, w.valued) == len(option)-1
}

// addNested adds the commands that a program such as eval, find or sudo takes as arguments.
func (l *Line) addNested(name string, args []word, depth int) {
	switch name {
	case "eval":
		_, script := wrapper{}.split(args)
		l.addScript(script, depth)
	case "trap":
		_, rest := wrapper{}.split(args)
		l.addScript(rest[:min(1, len(rest))], depth)
	case "source", ".":
		l.addFile(args)
	case "find":
		l.addFindCommands(args, depth)
	case "hash":
		l.unknown = l.unknown || hasOption(args, "p")
	case "alias", "parallel", "runuser", "script", "su":
		l.unknown = true
	default:
		if w, known := wrapperNamed(name); known {
			own, command := w.split(args)
			l.addWrapped(name, own, command, depth)
		}
	}
}

func (l *Line) addWrapped(name string, own, command []word, depth int) {
	shifts := func(w word) bool { return w.unknown || w.glob && strings.HasPrefix(w.text, "*") } // it may move the command's start
	l.unknown = l.unknown || slices.ContainsFunc(own, shifts)
	switch {
	case name == "command" && hasOption(own, "vV"): // it only looks the name up
	case name == "env" && (hasOption(own, "S") || hasPrefixedWord(own, "--s")), name == "sudo" && command == nil && hasOption(own, "is"):
		l.unknown = true
	case name == "xargs" && command != nil:
		l.add(append(replacePlaceholder(command, placeholder(own)), anyWords()), depth)
	case name == "watch" && !hasOption(own, "x"), name == "flock" && (hasOption(own, "c") || hasPrefixedWord(own, "--command")):
		l.addScript(command, depth)
	case isShell(name) && hasOption(own, "c") && command != nil:
		l.addScript(command[:1], depth)
	case isShell(name):
		l.unknown = l.unknown || hasOption(own, "s")
		l.addFile(command)
	default:
		l.add(command, depth)
	}
}

// addFile adds a script file and its arguments. With no file, a shell reads unknown commands from its input.
func (l *Line) addFile(words []word) {
	if len(words) == 0 || words[0].isUncertain() || hasPrefixedWord(words[:1], "/dev/") || hasPrefixedWord(words[:1], "/proc/") {
		l.unknown = true
	} else {
		l.files = append(l.files, words)
	}
}

// addFindCommands adds each command of a find.
func (l *Line) addFindCommands(args []word, depth int) {
	start := 0
	for i, arg := range args {
		switch {
		case start == 0 && inList("-exec -execdir -ok -okdir", arg.text):
			start = i + 1
		case start > 0 && (arg.text == ";" || arg.text == "+" && args[i-1].text == "{}"):
			l.add(replacePlaceholder(args[start:i], "{}"), depth)
			start = 0
		}
		l.unknown = l.unknown || arg.unknown
	}
	l.unknown = l.unknown || start > 0
}

// placeholder is the text that xargs is told to replace.
func placeholder(own []word) string {
	for i, w := range own {
		if text, ok := strings.CutPrefix(w.text, "--replace="); ok {
			return text
		}
		if at := strings.IndexAny(w.text, "IJi"); at > 0 && hasOption(own[i:i+1], "IJi") {
			if at == len(w.text)-1 && w.text[at] != 'i' && i+1 < len(own) {
				return own[i+1].text
			}
			return cmp.Or(w.text[at+1:], "{}")
		}
	}
	return "{}"
}

func replacePlaceholder(words []word, placeholder string) []word {
	words = slices.Clone(words)
	for i, w := range words {
		if placeholder != "" && strings.Contains(w.text, placeholder) {
			words[i].text, words[i].glob = strings.ReplaceAll(w.text, placeholder, "*"), true
		}
	}
	return words
}

// EndsWithSetting reports whether the last command only changes the shell itself: its folder or its environment.
func (l *Line) EndsWithSetting() bool {
	if len(l.parts) == 0 {
		return false
	}
	last := l.parts[len(l.parts)-1]
	isActivation := len(last) > 1 && (last[1].text == "activate" || last[0].text == "nvm" && last[1].text == "use")
	return slices.Contains([]string{"cd", "pushd", "source", ".", "export"}, last[0].text) || isActivation
}

// EndsInBackground reports whether an & follows the last command.
func (l *Line) EndsInBackground() bool { return l.endsInBackground }
