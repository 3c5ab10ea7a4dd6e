package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// mostTargets is how many files are taken from one sentence.
const mostTargets = 10

const documentsIn = `((describe|explain) (it|them)|(document|mention|note|record) (it|them|this|that|the changes?)) in`

var (
	// ordersTarget ends at the name of a file that is to be made or changed, and not merely read.
	ordersTarget = pattern(opening + `(update|edit|modify|fix|(write|save|put|store|export|add|append)\b.*? (to|into|as|at the (end|top|start) of)|(save|put|store)\b.*? in|(` + tuneVerbs + `)\b[^,]*? in|` +
		documentsIn + `|(` + amendVerbs + `)\b[^,]*? (in|from)|` + amendVerbs + `|create|write|save) ` +
		`((an?|the) )?(new )?(file |(\w+ ){0,2}(script|program|module|page) )?((called|named) )?["']?` + namedFile +
		`|(写入|写到|保存到|保存为|创建|新建|修改|删除)(文件)? ?` + namedFile)
	makingTarget = pattern(`\b(create|write|save|export)\b|写入|写到|保存|创建|新建`)
	unmaker      = pattern(`\b(empty|blank|delete|remove|rename|move|if|unless)\b|空|删除|如果`)
	conditional  = pattern(`\b(if|unless|any|needed|necessary)\b|如果`)
	repairing    = pattern(`\b(fix|correct)\b`)
	documenting  = pattern(documentsIn)
)

// target is a file that the user wants made or changed.
type target struct {
	name       string
	made       bool // it is to be there in the end, and hold something; only the first, as a later one may be its output
	mustChange bool // if it is there; not so when it is to be fixed, as a fault may have its cause in another file
}

type targets []target

func (t *targets) add(order, forbidden string) {
	*t = slices.DeleteFunc(*t, func(old target) bool { return strings.Contains(forbidden, old.name) })
	orders := ordersTarget().FindAllString(order, mostTargets)
	// With a further file in the sentence, or a source beside a product, it is unclear which is only to be read.
	certain := len(fileNames(order)) == len(orders) && !conditional().MatchString(order) && (len(orders) == 1 || !makingTarget().MatchString(order))
	for _, found := range orders {
		if names := fileNames(found); len(names) > 0 {
			*t = append(*t, target{
				name:       names[len(names)-1],
				made:       len(*t) == 0 && makingTarget().MatchString(found) && !unmaker().MatchString(order),
				mustChange: certain && (!repairing().MatchString(found) || documenting().MatchString(found)),
			})
		}
	}
}

// loosen allows for a new message, which may take an order back.
func (t targets) loosen() {
	for i := range t {
		t[i].mustChange = false
	}
}

// first has no name if there is none.
func (t targets) first() target {
	if len(t) == 0 {
		return target{}
	}
	return t[0]
}

// targetMissed sees a model that has not tried to change a file that it was told to, or has forgotten one.
func (s *Set) targetMissed() Verdict {
	for _, target := range s.request.targets {
		switch name := target.name; {
		case !s.deeds.triedChange && s.request.placed != "":
			return tooSoon(fmt.Sprintf("the model was asked to move %s and did not try", name),
				fmt.Sprintf("The user asked you to move or rename %s, and you have not. Do it now, with mv in shell.", name))
		case !s.deeds.triedChange:
			return tooSoon(fmt.Sprintf("the model was asked to write or change %s and did not try", name),
				fmt.Sprintf("The user asked you to write or change %s, and you have not. A reply is not saved. "+
					"Do it now, with write_file, edit_file or shell.", name))
		case s.deeds.denied || s.deeds.failed[path.Base(name)]:
		case target.made && (s.deeds.lacks(name) || s.deeds.blank(name)):
			return tooSoon(fmt.Sprintf("the model was asked to write %s, which is missing or empty", name),
				fmt.Sprintf("The user asked you to write %s, but it is missing or empty. Write it now, with write_file.", name))
		case target.mustChange && s.deeds.changed && s.deeds.leftAlone(name):
			return tooSoon(fmt.Sprintf("the model was asked to change %s, and did not", name),
				fmt.Sprintf("The user asked for a change to %s, which has not changed. Make it now, with edit_file.", name))
		}
	}
	return Verdict{}
}
