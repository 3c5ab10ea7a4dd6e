package journal

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// NetChange is a run of changes to one path, as one. Its line counts are their sums.
type NetChange struct {
	Change
	Midway bool // something else changed the path between two of them, so Before is from then
}

// Net adds up changes that were made in this order. It returns the paths that they left different, sorted.
func Net(changes []Change) []NetChange {
	nets := make([]NetChange, 0, len(changes))
	places := make(map[string]int, len(changes))
	for _, change := range changes {
		if i, known := places[change.Path]; known {
			nets[i].add(change)
		} else {
			places[change.Path] = len(nets)
			nets = append(nets, NetChange{Change: change})
		}
	}
	nets = slices.DeleteFunc(nets, func(net NetChange) bool { return net.Before.Same(net.After) })
	slices.SortFunc(nets, func(a, b NetChange) int { return strings.Compare(a.Path, b.Path) })
	return nets
}

func (n *NetChange) add(next Change) {
	follows := n.After.Same(next.Before) || n.After.Kind == Folder && next.Before.Kind == Folder
	takesBack := next.After.Same(n.Before)
	switch {
	case n.Before.Same(n.After) && !n.Midway:
		n.Change = next
	case !follows, n.Doubt != "" && next.Doubt == "" && !takesBack: // to go back any further could lose what another did
		*n = NetChange{Change: next, Midway: !n.Before.Same(next.Before)}
	default:
		n.After, n.Reflog, n.Added, n.Removed = next.After, next.Reflog, n.Added+next.Added, n.Removed+next.Removed
		n.Doubt, n.ByTool, n.ByProduct = cmp.Or(next.Doubt, n.Doubt), n.ByTool && next.ByTool, n.ByProduct && next.ByProduct
	}
}

// Visible returns the changes that a person would call work. It leaves out by-products, and a folder that came or went with
// what is listed in it.
func Visible(nets []NetChange) []NetChange {
	holds := map[string]bool{}
	for _, net := range nets {
		for folder := path.Dir(net.Path); !holds[folder]; folder = path.Dir(folder) {
			holds[folder] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(nets), func(net NetChange) bool {
		return net.ByProduct || net.IsFolder() && holds[net.Path] && net.Before.Exists() != net.After.Exists() && net.Before.Uncopied+net.After.Uncopied == ""
	})
}

// Moves pairs each new path with a removed one that held the same content. It returns the old paths, by the new.
func Moves(nets []NetChange) map[string]string {
	type content struct {
		kind       FileKind
		hash, name string
	}
	if !slices.ContainsFunc(nets, func(net NetChange) bool { return !net.Before.Exists() }) {
		return nil
	}
	removed, moves, taken := map[content][]string{}, map[string]string{}, map[string]bool{}
	for _, net := range nets {
		if old := net.Before; old.Hash != "" && !net.After.Exists() {
			for _, name := range []string{path.Base(net.Path), ""} {
				removed[content{old.Kind, old.Hash, name}] = append(removed[content{old.Kind, old.Hash, name}], net.Path)
			}
		}
	}
	for _, sameName := range []bool{true, false} { // among equal files, each finds its namesake first
		for _, net := range nets {
			wanted := content{kind: net.After.Kind, hash: net.After.Hash}
			if sameName {
				wanted.name = path.Base(net.Path)
			} else if net.After.Size == 0 && net.After.Uncopied == "" { // all empty files are alike
				continue
			}
			for ; !net.Before.Exists() && moves[net.Path] == "" && len(removed[wanted]) > 0; removed[wanted] = removed[wanted][1:] {
				if from := removed[wanted][0]; !taken[from] {
					moves[net.Path], taken[from] = from, true
				}
			}
		}
	}
	return moves
}

// Tally is the size of some changes.
type Tally struct {
	Files          int // a moved file is one, and so is a folder that is shown
	Added, Removed int // lines
	Unsure         int // of Files, those that may be someone else's changes
	Git            bool
}

// TallyOf measures the work in changes that were made in this order.
func TallyOf(changes []Change) (tally Tally) {
	nets := Net(changes)
	shown := Visible(nets)
	moves := Moves(shown)
	for _, net := range shown {
		tally.Added, tally.Removed = tally.Added+net.Added, tally.Removed+net.Removed
		if moves[net.Path] != "" {
			continue
		}
		if tally.Files++; net.Doubt != "" {
			tally.Unsure++
		}
	}
	tally.Git = slices.ContainsFunc(nets, func(net NetChange) bool { return net.Git })
	return tally
}
