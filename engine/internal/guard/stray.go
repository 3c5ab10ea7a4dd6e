package guard

import (
	"fmt"
	"path"

	"agent/reins/tools"
)

var (
	// placingFile captures the file of an order that is about where it is, and not what it holds.
	placingFile   = pattern(opening + `(rename|move|copy) (the )?(file )?(?P<file>` + namedFile + `) (to|into|as) \S+\W*$`)
	makingDotfile = pattern(opening + `(create|write|make) (an? |the )?(new )?(?P<file>\.\w[\w.]*\w)`)
)

// addProduct notes a sentence whose whole point is one file.
func (r *request) addProduct(order string) {
	if found := placingFile().FindStringSubmatch(order); found != nil {
		r.placed = found[placingFile().SubexpIndex("file")]
		return
	}
	if found := makingDotfile().FindStringSubmatch(order); found != nil {
		r.dotfile = found[makingDotfile().SubexpIndex("file")]
	}
	r.mends = r.mends || extending().MatchString(order) || altering().MatchString(order) || rewriting().MatchString(describing().ReplaceAllString(order, ""))
}

// stray objects to a change to a file that the task was only to read or move: a small model edits whatever it has just read.
// It goes by the user's wording, so it objects only once for each file.
func (s *Set) stray(change tools.Change) Verdict {
	r, name := s.request, path.Base(change.Path)
	product := r.dotfile
	if first := r.targets.first(); first.made {
		product = first.name
	}
	var instead string
	switch {
	case r.mends:
	case r.placed != "" && path.Base(r.placed) == name:
		instead = "Move or copy it as it is, with mv or cp in shell."
	case r.placed == "" && product != "" && !r.run && path.Base(product) != name && !s.deeds.exists(product):
		instead = fmt.Sprintf("The file to write is %s: use write_file.", product)
	}
	if instead == "" || !s.firstTime("stray "+change.Path) {
		return Verdict{}
	}
	if product != "" {
		s.runs.spared[change.Path] = product
	}
	return Verdict{
		Guard: "damage", Note: fmt.Sprintf("this would change %s, which you did not ask for", change.Path),
		Hint: fmt.Sprintf("Not written: the user did not ask you to change what %s holds. %s", change.Path, instead),
	}
}
