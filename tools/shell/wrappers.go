package shell

import (
	"cmp"
	"slices"
	"strings"
)

// wrapper is how a program that runs another tells its own arguments from that command.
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

func isShell(name string) bool { return listed("sh ash bash csh dash fish ksh mksh tcsh zsh", name) }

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

// addCarried adds the commands that a program's arguments spell.
func (l *Line) addCarried(name string, args []word, depth int) {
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
		l.addExecuted(args, depth)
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
	case name == "env" && (hasOption(own, "S") || hasStart(own, "--s")), name == "sudo" && command == nil && hasOption(own, "is"):
		l.unknown = true
	case name == "xargs" && command != nil:
		l.add(append(filledIn(command, placeholder(own)), anyWords()), depth)
	case name == "watch" && !hasOption(own, "x"), name == "flock" && (hasOption(own, "c") || hasStart(own, "--command")):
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

// addFile takes a script file and its arguments. With none, a shell reads its commands from a pipe.
func (l *Line) addFile(words []word) {
	if len(words) == 0 || words[0].isVague() || hasStart(words[:1], "/dev/") || hasStart(words[:1], "/proc/") {
		l.unknown = true
	} else {
		l.files = append(l.files, words)
	}
}

// addExecuted adds each command of a find.
func (l *Line) addExecuted(args []word, depth int) {
	start := 0
	for i, arg := range args {
		switch {
		case start == 0 && listed("-exec -execdir -ok -okdir", arg.text):
			start = i + 1
		case start > 0 && (arg.text == ";" || arg.text == "+" && args[i-1].text == "{}"):
			l.add(filledIn(args[start:i], "{}"), depth)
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

func filledIn(words []word, placeholder string) []word {
	words = slices.Clone(words)
	for i, w := range words {
		if placeholder != "" && strings.Contains(w.text, placeholder) {
			words[i].text, words[i].glob = strings.ReplaceAll(w.text, placeholder, "*"), true
		}
	}
	return words
}
