package boardtest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/drover/drover/app/job"
)

// A commit of Main has the changes of all the commits that were pushed or merged into it, in any order.

// TreeOf names the files of a commit of Main, with some heads merged in.
func (g *GitHub) TreeOf(base job.SHA, heads ...job.SHA) job.SHA {
	return job.SHA(fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, g.changesOf(base, heads)))))
}

func (g *GitHub) changesOf(base job.SHA, heads []job.SHA) []job.SHA {
	changes := slices.Clone(g.changes[base])
	for _, head := range heads {
		changes = append(changes, cmp.Or(g.Originals[head], head))
	}
	slices.Sort(changes)
	return slices.Compact(changes)
}

// advanceBase adds a commit to Main that has the change of a head.
func (g *GitHub) advanceBase(commit, head job.SHA) {
	g.changes[commit] = g.changesOf(g.Base, []job.SHA{head})
	g.Base = commit
	g.Changed(0)
}
