package boardtest

import (
	"fmt"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Bot opens pull requests, as Dependabot does.
const Bot forge.Login = "dependabot[bot]"

// OpenGuest opens someone's own pull request. It is kept as an Issue whose one pull request has the same number.
func (g *GitHub) OpenGuest(by forge.Login, title, body string) int {
	number := g.Open(by, title, body)
	issue := g.Issues[number]
	issue.IsPull = true
	g.PushAs(by, number, g.Commit(), false)
	issue.Pulls = []*forge.Pull{{
		ID: g.nodeID(), Number: number, State: forge.PullOpen, Head: issue.Branch, Base: Main, OpenedBy: by, OpenedAt: g.time(), HeadRepo: g.Repo.Name,
	}}
	return number
}

// PushAs moves the branch of someone's own pull request, from wherever it is.
func (g *GitHub) PushAs(by forge.Login, number int, to job.SHA, forced bool) {
	issue := g.Issues[number]
	push := forge.Push{Act: forge.Act{By: by, At: g.time(), Ours: by == app}, Before: issue.Branch, After: to, Forced: forced}
	issue.Pushes = slices.Concat(forge.Pushes{push}, issue.Pushes)
	g.move(number, to)
}

// GuestBranch names that branch.
func GuestBranch(number int) string { return fmt.Sprint("topic-", number) }

// OfBranch is the pull request that has such a branch, or nil.
func (g *GitHub) OfBranch(branch string) *Issue {
	for number, issue := range g.Issues {
		if issue.IsPull && GuestBranch(number) == branch {
			return issue
		}
	}
	return nil
}

// asGuest shows the facts as those of an adopted card.
func asGuest(facts board.Facts) board.Facts {
	facts.Branch.Name = GuestBranch(facts.Pull.Number)
	facts.Pull.Title = facts.Issue.Title
	facts.Pull.Body = facts.Issue.Body
	facts.Pull.Comments = nil
	return facts
}
