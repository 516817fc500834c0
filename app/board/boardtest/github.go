// Package boardtest is one repository's GitHub, in memory and in the board's own
// terms. It is for tests that need thousands of histories; what Drover sends over
// the wire is tested against the simulator in infra/sim/hub.
package boardtest

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/workflow"
)

// The accounts. Only Maintainer has write access.
const (
	Maintainer forge.Login = "maintainer"
	Outsider   forge.Login = "outsider"
	app        forge.Login = "drover[bot]"
)

// Main is the default branch.
const Main = "main"

// GitHub is not safe for concurrent use.
type GitHub struct {
	Repo board.Repo
	// Base is the head of Main.
	Base job.SHA
	// Others are the heads of the branches that are no card's.
	Others map[string]job.SHA
	// DeletesMerged is the repository's setting by which a merge deletes its branch.
	DeletesMerged bool
	Rules         forge.BranchRules
	// Workflows are those of every commit.
	Workflows workflow.Files
	// Queue says whether Main has a merge queue.
	Queue  bool
	Issues map[int]*Issue
	Checks map[job.SHA]forge.Checks
	// Merges are those that the App made.
	Merges []Merge
	// Originals has the staged commit that each signed one is a copy of.
	Originals map[job.SHA]job.SHA
	// Changed hears of each change to an issue, its branch or its pull request, as a
	// webhook would. Number 0 is a push to Main.
	Changed func(number int)

	now      func() time.Time
	stranded map[string]job.SHA
	changes  map[job.SHA][]job.SHA
	numbers  int
	ids      int
}

// Issue is an issue with all that belongs to it.
type Issue struct {
	forge.Issue
	// Parent is the number of the issue that it is a sub-issue of.
	Parent int
	// NotPlanned is why a closed issue was closed.
	NotPlanned bool
	ClosedAt   time.Time
	Branch     job.SHA
	// Pulls are from its branch, oldest first, and Files is what they change.
	Pulls []*forge.Pull
	Files []string

	// IsPull is true for someone's own pull request. Pushes and Protected are then about its branch.
	IsPull    bool
	Pushes    forge.Pushes
	Protected bool
}

// Merge is a pull request's head going into a base.
type Merge struct {
	Issue      int
	Head, Base job.SHA
}

// New returns an empty repository, on which the App has just been installed.
func New(now func() time.Time) *GitHub {
	g := &GitHub{Issues: map[int]*Issue{}, Checks: map[job.SHA]forge.Checks{}, Changed: func(int) {}, now: now}
	g.Originals = map[job.SHA]job.SHA{}
	g.Others = map[string]job.SHA{}
	g.stranded = map[string]job.SHA{}
	g.changes = map[job.SHA][]job.SHA{}
	g.Repo = board.Repo{ID: 1, Installation: 1, Name: "acme/app", Standing: board.Active, Since: g.time()}
	g.Base = g.Commit()
	return g
}

// Snapshot is the repository as it is now, for reading. Later changes do not reach it.
func (g *GitHub) Snapshot() *GitHub {
	past := *g
	past.Issues = map[int]*Issue{}
	past.Others = maps.Clone(g.Others)
	past.Checks = maps.Clone(g.Checks)
	for number, live := range g.Issues {
		issue := *live
		issue.Labels = slices.Clone(live.Labels)
		issue.Comments = slices.Clone(live.Comments)
		issue.Pulls = nil
		for _, pull := range live.Pulls {
			issue.Pulls = append(issue.Pulls, clonePull(*pull))
		}
		past.Issues[number] = &issue
	}
	return &past
}

func clonePull(pull forge.Pull) *forge.Pull {
	pull.Comments = slices.Clone(pull.Comments)
	pull.Opinions = slices.Clone(pull.Opinions)
	pull.Threads = slices.Clone(pull.Threads)
	return &pull
}

// time is in whole seconds, as GitHub's are.
func (g *GitHub) time() time.Time { return g.now().Truncate(time.Second) }

func (g *GitHub) id() int {
	g.ids++
	return g.ids
}

func (g *GitHub) nodeID() forge.NodeID { return forge.NodeID(fmt.Sprint("node", g.id())) }

// Commit makes a commit that is on no branch yet.
func (g *GitHub) Commit() job.SHA { return job.SHA(fmt.Sprintf("%07x%033x", g.id(), 0)) }

// Key names an issue's card.
func (g *GitHub) Key(number int) board.Key { return board.Key{Repo: g.Repo.ID, Number: number} }

// Pull is a merged pull request if the issue has one, else its newest, or nil.
func (i *Issue) Pull() *forge.Pull {
	if at := slices.IndexFunc(i.Pulls, func(pull *forge.Pull) bool { return pull.State == forge.PullMerged }); at >= 0 {
		return i.Pulls[at]
	}
	if len(i.Pulls) == 0 {
		return nil
	}
	return i.Pulls[len(i.Pulls)-1]
}

// OpenPull is nil when the issue has none.
func (i *Issue) OpenPull() *forge.Pull {
	if pull := i.Pull(); pull != nil && pull.State == forge.PullOpen {
		return pull
	}
	return nil
}

// Read gives what one query tells of an issue. Later changes do not reach it.
func (g *GitHub) Read(number int) board.Facts {
	facts := board.Facts{Repo: g.Repo, Base: forge.Ref{Name: Main, Head: g.Base, Tree: g.TreeOf(g.Base)}, Branch: forge.Ref{Name: g.Key(number).Branch()}}
	issue := g.Issues[number]
	if issue == nil {
		return facts
	}
	facts.Issue = new(issue.Issue)
	facts.Branch.Head = issue.Branch
	facts.HasStacked = len(g.stackedOn(number)) > 0
	facts.Issue.Labels = slices.Clone(issue.Labels)
	facts.Issue.Comments = slices.Clone(issue.Comments)
	if live := issue.Pull(); live != nil {
		facts.Pull = clonePull(*live)
		facts.Pull.Checks = slices.Clone(g.Checks[live.Head])
		facts.Pull.Queue.Enabled = g.Queue && live.Base == Main
	}
	if issue.IsPull {
		return asGuest(facts)
	}
	return facts
}

// Blockers gives the issues that a text names, without their cards.
func (g *GitHub) Blockers(named []forge.IssueRef) []board.Blocker {
	blockers := []board.Blocker{}
	for _, ref := range named {
		blocker := board.Blocker{Ref: ref, Key: g.Key(ref.Number), Watched: true}
		switch issue := g.Issues[ref.Number]; {
		case issue == nil || ref.Repo != g.Repo.Name:
			blocker = board.Blocker{Ref: ref, State: board.BlockerUnreadable}
		case issue.Open:
			blocker.State = board.BlockerOpen
		case issue.NotPlanned:
			blocker.State = board.BlockerDropped
		default:
			blocker.State = board.BlockerDone
			blocker.ClosedAt = issue.ClosedAt
		}
		blockers = append(blockers, blocker)
	}
	return blockers
}

// Children gives an issue's sub-issues, without their cards.
func (g *GitHub) Children(parent int) []board.Child {
	children := []board.Child{}
	for _, number := range slices.Sorted(maps.Keys(g.Issues)) {
		if issue := g.Issues[number]; issue.Parent == parent {
			blocker := g.Blockers([]forge.IssueRef{{Repo: g.Repo.Name, Number: number}})[0]
			child := board.Child{Blocker: blocker, Writing: g.writing(issue.Author, issue.Body)}
			child.At = issue.OpenedAt
			children = append(children, child)
		}
	}
	return children
}

// Work is that of any commit: each changes a.txt, and no workflow.
func (g *GitHub) Work() forge.Work {
	return forge.Work{Changed: forge.ChangedFiles{Paths: []string{"a.txt"}}, Own: g.Workflows, OnBase: g.Workflows, OnDefault: g.Workflows}
}

// OwnIssues are those that the App has opened.
func (g *GitHub) OwnIssues() []forge.OwnIssue {
	own := []forge.OwnIssue{}
	for _, number := range slices.Sorted(maps.Keys(g.Issues)) {
		if issue := g.Issues[number]; issue.Author == app {
			own = append(own, forge.OwnIssue{OpenedIssue: forge.OpenedIssue{Number: number, ID: issue.ID}, Body: issue.Body})
		}
	}
	return own
}

// Text is an issue that passes the Ready gate, and asks for one new file.
func Text(file string) string {
	return fmt.Sprintf("The project needs %s.\n\n## Acceptance criteria\n- The project shall have %[1]s.\n\n## Files to modify\n- %[1]s (new)\n", file)
}
