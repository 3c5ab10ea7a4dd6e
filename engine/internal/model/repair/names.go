package repair

import (
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// otherToolNames lists what other agents call a tool, as fold spells it. A name that means something a little different,
// such as append_file or web_search, does not belong here.
func otherToolNames(tool string) string {
	switch tool {
	case "read_file":
		return "read cat view open viewfile openfile fileread readtextfile"
	case "list_files":
		return "ls list dir glob listfile listdir listdirectory findfiles"
	case "search":
		return "grep rg ripgrep grepsearch searchtext searchcode"
	case "write_file":
		return "write createfile savefile filewrite writetofile"
	case "edit_file":
		return "edit replace strreplace searchreplace replaceinfile fileedit"
	case "edit_function":
		return "replacefunction updatefunction rewritefunction editmethod replacemethod"
	case "shell":
		return "bash sh run exec execute terminal runcommand runshell runshellcommand shellcommand execcommand executecommand executebash"
	case "fetch":
		return "webfetch fetchurl urlfetch httprequest http readurl openurl"
	case "plan":
		return "todo todowrite updateplan setplan"
	}
	return ""
}

// otherArgumentNames does the same for arguments.
func otherArgumentNames(argument string) string {
	switch argument {
	case "path":
		return "file filepath filename targetfile absolutepath relativepath dir dirpath directory folder"
	case "content":
		return "contents text filetext filecontent filecontents"
	case "old_string":
		return "old oldstr oldtext oldcontent search find"
	case "new_string":
		return "new newstr newtext newcontent replace replacement"
	case "name":
		return "functionname methodname"
	case "code":
		return "newcode newfunction functioncode"
	case "sql":
		return "query statement sqlquery"
	case "command":
		return "cmd script commandline shellcommand"
	case "pattern":
		return "query regex glob searchterm searchpattern"
	case "offset":
		return "startline linestart"
	case "limit":
		return "maxlines numlines linecount"
	case "timeout":
		return "timeoutseconds"
	case "url":
		return "uri link address href"
	case "method":
		return "httpmethod verb"
	case "body":
		return "data payload requestbody"
	case "background":
		return "runinbackground isbackground"
	case "steps":
		return "plan todos items checklist"
	}
	return ""
}

const (
	maxName = 256 // bytes, of a tool or an argument

	wrappers = "arguments parameters args params input"
	remarks  = "description explanation reason reasoning rationale justification purpose thought" // arguments that are safe to drop
)

// decorated matches a name with a template's markers around it. Only known prefixes are removed: browser.search is not search.
var decorated = lazyPattern(`^(?:.*\bto=)?\s*(?:(?:functions?|tools?|default_api|repo_browser|container)[.:/])*` +
	`([\w. -]+?)(?::\d+|\(\))?\s*(?:<[|｜].*)?$`)

// find returns the one tool that name can mean, trying an exact match first and an alias last.
func find(name string, tools []journal.Tool) (journal.Tool, bool) {
	plain := ""
	if len(name) <= maxName {
		if parts := decorated().FindStringSubmatch(name); parts != nil {
			plain = parts[1]
		}
	}
	for _, fits := range []func(tool string) bool{
		func(tool string) bool { return tool == name },
		func(tool string) bool { return tool == plain },
		func(tool string) bool { return fold(tool) == fold(plain) },
		func(tool string) bool { return among(otherToolNames(tool), plain) },
	} {
		switch found := slices.DeleteFunc(slices.Clone(tools), func(tool journal.Tool) bool { return !fits(tool.Name) }); len(found) {
		case 0:
		case 1:
			return found[0], true
		default:
			return journal.Tool{}, false
		}
	}
	return journal.Tool{}, false
}

// fold makes old_string, oldString and Old-String alike.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_- ", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func among(names, name string) bool { return slices.Contains(strings.Fields(names), fold(name)) }
