package shell

import (
	"slices"
	"strings"
)

// sameOptions lists, for the programs that deny rules most often name, the options that mean the same.
var sameOptions = map[string][]string{
	"rm":           {"-r -R --recursive", "-f --force", "-d --dir"},
	"cp":           {"-r -R --recursive", "-f --force"},
	"mv":           {"-f --force"},
	"ln":           {"-f --force", "-s --symbolic"},
	"chmod":        {"-R --recursive"},
	"chown":        {"-R --recursive"},
	"chgrp":        {"-R --recursive"},
	"sed":          {"-i --in-place"},
	"kill":         {"-9 -KILL -SIGKILL"},
	"pkill":        {"-9 -KILL -SIGKILL", "-f --full"},
	"killall":      {"-9 -KILL -SIGKILL"},
	"curl":         {"-X --request", "-d --data", "-F --form", "-T --upload-file", "-k --insecure"},
	"npm":          {"-g --global", "-f --force"},
	"docker":       {"-f --force", "-a --all"},
	"kubectl":      {"-n --namespace", "-A --all-namespaces"},
	"git push":     {"-f --force", "-d --delete"},
	"git clean":    {"-f --force"},
	"git checkout": {"-f --force"},
	"git switch":   {"-f --force --discard-changes"},
	"git rm":       {"-f --force"},
	"git add":      {"-f --force", "-A --all"},
	"git commit":   {"-n --no-verify", "-a --all"},
	"git branch":   {"-f --force", "-d --delete"},
	"git tag":      {"-f --force", "-d --delete"},
}

// withOtherSpellings returns a command's arguments, and then the other spellings of its options.
func withOtherSpellings(command []word) []word {
	program, args := programName(command[0].text), command[1:]
	groups := sameOptions[program]
	for _, arg := range args {
		groups = append(slices.Clip(groups), sameOptions[program+" "+arg.text]...)
	}
	var others []string
	for _, group := range groups {
		if spellings := strings.Fields(group); slices.ContainsFunc(spellings, func(option string) bool { return isGiven(option, args) }) {
			others = append(others, spellings...)
		}
	}
	if program == "git" && hasWord(args, "push") && hasStart(args, "+") { // as in +main
		others = append(others, "-f", "--force")
	}
	if program == "git" && hasWord(args, "branch") && slices.Contains(others, "-d") && slices.Contains(others, "-f") {
		others = append(others, "-D")
	}
	args = slices.Clone(args)
	for _, option := range others {
		args = append(args, word{text: option})
	}
	return args
}

// isGiven knows that letters can be grouped, and that a long option can be cut short.
func isGiven(option string, args []word) bool {
	if len(option) == len("-f") {
		return hasOption(args, option[1:])
	}
	return slices.ContainsFunc(args, func(arg word) bool {
		name, _, _ := strings.Cut(arg.text, "=")
		return name == option || len(name) > len("--") && strings.HasPrefix(name, "--") && strings.HasPrefix(option, name)
	})
}
