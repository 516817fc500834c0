package boardtest

import (
	"maps"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// Ref gives any branch. An empty name is Main.
func (g *GitHub) Ref(name string) forge.Ref {
	if name == "" || name == Main {
		return forge.Ref{Name: Main, Head: g.Base, Tree: g.TreeOf(g.Base)}
	}
	if number, isCards := board.IssueOfBranch(name); isCards && g.Issues[number] != nil {
		return forge.Ref{Name: name, Head: g.Issues[number].Branch}
	}
	return forge.Ref{Name: name, Head: g.Others[name], Tree: g.TreeOf(g.Others[name])}
}

// Branches lists those that are no card's.
func (g *GitHub) Branches() []string {
	return append([]string{Main}, slices.Sorted(maps.Keys(g.Others))...)
}

// advance adds the commit that merges a pull request to its base.
func (g *GitHub) advance(merged forge.Pull) {
	number, isCards := board.IssueOfBranch(merged.Base)
	switch {
	case merged.Base == Main:
		g.advanceBase(merged.MergedAs, merged.Head)
	case isCards:
		g.Push(number, g.Issues[number].Branch, merged.MergedAs)
	default:
		g.Others[merged.Base] = merged.MergedAs
	}
}

// stackedOn lists the issues whose open pull requests are into an issue's branch.
func (g *GitHub) stackedOn(number int) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.Issues)), func(other int) bool {
		pull := g.Issues[other].OpenPull()
		return pull == nil || pull.Base != g.Key(number).Branch()
	})
}

// orphan closes the pull requests into a branch that has been deleted.
func (g *GitHub) orphan(number int) {
	for _, above := range g.stackedOn(number) {
		g.Issues[above].OpenPull().Orphaned = true
		g.ClosePull(above)
	}
}

// deleteBranch first gives the pull requests into an issue's branch to its heir, if it has one.
func (g *GitHub) deleteBranch(number int, heir string) {
	for _, above := range g.stackedOn(number) {
		_ = g.Retarget(above, heir) // Without an heir they are closed.
	}
	g.Push(number, g.Issues[number].Branch, "")
}

// Retarget gives an issue's open pull request another base.
func (g *GitHub) Retarget(number int, base string) error {
	switch {
	case g.Issues[number].OpenPull() == nil:
		return ErrOvertaken
	case base == "" || g.Ref(base).Head == "":
		return ErrOvertaken
	}
	g.ChangePull(number, func(pull *forge.Pull) { pull.Base = base })
	return nil
}

func (g *GitHub) reopenOrphan(number int, write forge.ReopenPull) error {
	issue := g.Issues[number]
	switch pull := issue.Pull(); {
	case g.Ref(write.Base.Name).Head == "" || pull.Number != write.Number:
		return ErrOvertaken
	case pull.State == forge.PullMerged || issue.Branch != pull.Head:
		return ErrRefused
	default:
		pull.Base = write.Base.Name
		pull.State = forge.PullOpen
		pull.ClosedAt = time.Time{}
		pull.Orphaned = false
		g.Changed(number)
		return nil
	}
}
