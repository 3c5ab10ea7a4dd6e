package guard

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"mvdan.cc/sh/v3/syntax"

	"agent/reins/store/journal"
)

const (
	fewestRows  = 5 // a model manages fewer in its head
	sampledRows = 8
	mostColumns = 12
	recentSteps = 8 // in which to look for the data
)

//go:embed reckoning.md
var reckoningAdvice string

var (
	summing   = pattern(`\b(totals?|sums?|add (\w+ )?up|in all|altogether)\b|总[和计共数额]|合计|一共`)
	grouping  = pattern(`\b(each|per)\b|每|各|按`)
	averaging = pattern(`\b(average|the mean)\b|平均`)
	// A word such as "oldest" is in both, since the column may be an age or a year.
	seekingMost  = pattern(`\b(the most|maximum|(high|larg|bigg|great|long|young|old|heavi|fast|slow|hott|warm)est)\b|最[大高多贵]`)
	seekingLeast = pattern(`\b(the (least|fewest)|most (affordable|economical|inexpensive)|minimum|(low|small|cheap|short|young|old|light|fast|slow|cold)est)\b|最[小低少]|最便宜`)
	sorting      = pattern(`\bsort (the|these|those)\b|\balphabetical|排序`)
	notReckoning = pattern(`\b(fix|correct|rename|change|replace|insert|append|delete|remove|add (an?|one))\b|修改|添加|删除`)
	labelColumn  = pattern(`(\b|_)(id|no|year|zip|code)\s*$`)
	dataFile     = pattern(`\.([ct]sv|txt|dat)$`)
)

// reckoning is what a message wants worked out.
type reckoning struct{ Total, Each, Average, Most, Least, Order bool }

func reckoningIn(text string) reckoning {
	if notReckoning().MatchString(text) {
		return reckoning{}
	}
	totals := len(summing().FindAllString(text, 2))
	return reckoning{
		Total: totals > 0, Each: totals == 1 && grouping().MatchString(text),
		Average: averaging().MatchString(text), Most: seekingMost().MatchString(text), Least: seekingLeast().MatchString(text),
		Order: sorting().MatchString(text),
	}
}

// table is the shape of a file of data. Its columns count from 1, as in awk.
type table struct {
	File, Separator string // quoted for the shell; a plain list has no separator
	Columns         string
	Number, Group   int // the columns to add up, and to add up by; 0 if there is none
}

// useACommand keeps a model from adding up or sorting in its head, once it has seen the data. It shows
// commands that fit the file, since a small model can copy one that it cannot compose.
func (s *Set) useACommand(session journal.Session) string {
	wanted := s.request.reckoning
	if wanted == (reckoning{}) || s.request.noRun || s.deeds.triedCommand || s.raised["reckoning"] || !session.Prefix.Offers("shell") {
		return ""
	}
	for _, step := range session.Steps[max(0, len(session.Steps)-recentSteps):] {
		if step.Name != "read_file" || step.Result == nil || step.Result.Outcome != journal.OK || !dataFile().MatchString(step.Subject) {
			continue
		}
		shape, found := tableOf(step.Subject, step.Result.Output, session.Task.Goal)
		if found && (shape.Number > 0 || wanted.Order) && s.firstTime("reckoning") {
			s.runs.commandNext = session.Task.Spent.Rounds + 1
			var advice strings.Builder
			if err := template.Must(template.New("").Parse(reckoningAdvice)).Execute(&advice, struct {
				table
				reckoning
			}{shape, wanted}); err != nil {
				panic(err) // the template is embedded
			}
			return strings.TrimSpace(advice.String())
		}
	}
	return ""
}

// tableOf goes by the first rows. It takes no file with quoted fields, which awk would misread.
func tableOf(file, text, goal string) (shape table, found bool) {
	rows := strings.SplitN(strings.TrimSpace(text), "\n", sampledRows+1)
	rows = rows[:min(len(rows), sampledRows)]
	name, err := syntax.Quote(file, syntax.LangBash)
	if err != nil || len(rows) < fewestRows || strings.Contains(text, `"`) || strings.HasPrefix(file, "-") {
		return shape, false
	}
	for _, separator := range []struct{ text, quoted string }{{"\t", `$'\t'`}, {";", `';'`}, {",", ","}} {
		if heads := strings.Split(rows[0], separator.text); len(heads) > 1 {
			shape = table{File: name, Separator: separator.quoted}
			return shape, len(heads) <= mostColumns && shape.takeColumns(heads, rows[1:], separator.text, strings.ToLower(goal))
		}
	}
	if shape.File = name; allNumbers(rows) {
		shape.Number = 1
	}
	return shape, true
}

// takeColumns prefers a column that the goal names, and else the last of its kind.
func (t *table) takeColumns(heads, rows []string, separator, goal string) (isTable bool) {
	columns := make([][]string, len(heads))
	for _, row := range rows {
		cells := strings.Split(row, separator)
		if len(cells) != len(heads) {
			return false
		}
		for i, cell := range cells {
			columns[i] = append(columns[i], cell)
		}
	}
	named := func(column int) bool {
		return column > 0 && strings.Contains(goal, strings.ToLower(strings.TrimSpace(heads[column-1])))
	}
	var labels []string
	for i, cells := range columns {
		labels = append(labels, fmt.Sprintf("$%d %.20q", i+1, strings.TrimSpace(heads[i])))
		choice := &t.Number
		if !allNumbers(cells) || labelColumn().MatchString(heads[i]) {
			if choice = &t.Group; len(slices.Compact(slices.Sorted(slices.Values(cells)))) == len(cells) {
				continue // no two rows share a value
			}
		}
		if named(i+1) || !named(*choice) {
			*choice = i + 1
		}
	}
	t.Columns = strings.Join(labels, ", ")
	return !slices.ContainsFunc(heads, isNumber) // else the first row is data, which the commands would skip
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
	return err == nil
}

func allNumbers(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !isNumber(cell) })
}
