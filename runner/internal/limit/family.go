package limit

import (
	"slices"

	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/runner/internal/process"
)

// member is a running process.
type member struct {
	id, parent, group int
	name              string
	threads           uint64
	// resident is in bytes.
	resident uint64
}

// family returns the processes in the children's groups, and their descendants.
// Under bubblewrap that is all of them, since an orphan's new parent is in the sandbox.
func family(all []member, children []*process.Process) []member {
	var found []member
	others := map[int][]member{}
	for _, m := range all {
		if slices.ContainsFunc(children, func(child *process.Process) bool { return child.Group() == m.group }) {
			found = append(found, m)
		} else {
			others[m.parent] = append(others[m.parent], m)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, others[found[i].id]...)
	}
	return found
}

// total adds a figure up, and names the program with the largest part.
func total(members []member, figure func(member) uint64) (sum uint64, most string) {
	var largest uint64
	byName := map[string]uint64{}
	for _, m := range members {
		part := figure(m)
		sum += part
		byName[m.name] += part
		if byName[m.name] > largest {
			largest = byName[m.name]
			most = m.name
		}
	}
	return sum, markdown.Code(most)
}
