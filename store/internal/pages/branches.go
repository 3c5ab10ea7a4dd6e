package pages

import "fmt"

// CheckBranches makes sure that every way down from a bucket's root page has an end. It reads one leaf.
func (f *File) CheckBranches(root uint64) error {
	bad := fmt.Errorf("%w: its pages lead in a circle, or nowhere", ErrDamaged)
	branches := map[uint64]bool{}
	for level := []uint64{root}; f.page(level[0]).kind() != leafPage; {
		for _, id := range level {
			branches[id] = true
		}
		var below []uint64
		for _, id := range level {
			p := f.page(id)
			if p.kind() != branchPage || p.count() == 0 || !p.holdsItsElements() {
				return bad
			}
			for i := range p.count() {
				if p.child(i) < headPages || branches[p.child(i)] {
					return bad
				}
				below = append(below, p.child(i))
			}
		}
		level = below
	}
	return nil
}

func (p page) holdsItsElements() bool {
	return headerSize+p.count()*elementSize <= uint64(len(p))
}

// child reads the page that an element of a branch leads to.
func (p page) child(i uint64) uint64 {
	return order.Uint64(p[headerSize+i*elementSize+8:])
}
