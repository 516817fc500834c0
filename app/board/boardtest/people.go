package boardtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// What cannot be done, such as a review of no pull request, does nothing.

// Open opens an issue, and returns its number.
func (g *GitHub) Open(by forge.Login, title, body string, labels ...string) int {
	g.numbers++
	number := g.numbers
	g.Issues[number] = &Issue{Issue: forge.Issue{ID: forge.IssueID(number), Title: title, Body: body, Open: true, OpenedAt: g.time(), Author: by, Ours: by == app}}
	for _, label := range labels {
		g.Label(by, number, label)
	}
	g.Changed(number)
	return number
}

// Label puts a label on an issue.
func (g *GitHub) Label(by forge.Login, number int, label string) {
	if issue := g.Issues[number]; !issue.Labels.Has(label) {
		issue.Labels = append(issue.Labels, label)
		issue.Labellings = append(issue.Labellings, forge.Labelling{Event: forge.EventID(g.nodeID()), Label: label, By: by, At: g.time(), Ours: by == app})
		g.Changed(number)
	}
}

// Unlabel takes a label off.
func (g *GitHub) Unlabel(by forge.Login, number int, label string) {
	issue := g.Issues[number]
	if !issue.Labels.Has(label) {
		return
	}
	issue.Unlabellings = append(issue.Unlabellings, forge.Labelling{Event: forge.EventID(g.nodeID()), Label: label, By: by, At: g.time(), Ours: by == app})
	issue.Labels = slices.DeleteFunc(issue.Labels, func(has string) bool { return strings.EqualFold(has, label) })
	g.Changed(number)
}

// Edit replaces an issue's body.
func (g *GitHub) Edit(by forge.Login, number int, body string) {
	issue := g.Issues[number]
	issue.Body = body
	issue.Edits = append(issue.Edits, forge.Act{By: by, At: g.time(), Ours: by == app})
	g.Changed(number)
}

// SetOpen closes or reopens an issue.
func (g *GitHub) SetOpen(number int, open bool) {
	g.Issues[number].Open = open
	g.Issues[number].NotPlanned = false
	g.Issues[number].ClosedAt = g.time()
	g.Changed(number)
}

func (g *GitHub) writing(by forge.Login, body string) forge.Writing {
	return forge.Writing{Body: body, By: by, At: g.time(), Ours: by == app}
}

// EditComment replaces the text of an issue's comment, which is named by its place.
func (g *GitHub) EditComment(by forge.Login, number, index int, body string) {
	comment := &g.Issues[number].Comments[index]
	comment.Body = body
	comment.EditedBy = &by
	comment.EditedAt = g.time()
	g.Changed(number)
}

// Comment comments on the issue or the pull request with this number.
func (g *GitHub) Comment(by forge.Login, on int, body string) {
	comment := forge.Comment{ID: forge.CommentID(g.id()), Writing: g.writing(by, body)}
	for number, issue := range g.Issues {
		if number == on {
			issue.Comments = append(issue.Comments, comment)
			g.Changed(number)
		}
		for _, pull := range issue.Pulls {
			if pull.Number == on && !issue.IsPull {
				pull.Comments = append(pull.Comments, comment)
				g.Changed(number)
			}
		}
	}
}

// Push moves an issue's branch, if that is still at from. On someone's own pull request, it is the App's.
func (g *GitHub) Push(number int, from, to job.SHA) (pushed bool) {
	issue := g.Issues[number]
	if issue.Branch != from {
		return false
	}
	if issue.IsPull {
		g.PushAs(app, number, to, false)
	} else {
		g.move(number, to)
	}
	return true
}

func (g *GitHub) move(number int, to job.SHA) {
	issue := g.Issues[number]
	issue.Branch = to
	if to == "" {
		g.orphan(number)
	}
	if pull := issue.OpenPull(); pull != nil && to == "" {
		issue.Open = issue.Open && !issue.IsPull
		pull.State = forge.PullClosed
		pull.ClosedAt = g.time()
	} else if pull != nil {
		pull.Head = to
		pull.Conflicts = false
		pull.Merge = ""
		pull.Queue = forge.MergeQueue{}
		pull.MergedInto = ""
	}
	g.Changed(number)
}

// PushBase adds a commit to Main.
func (g *GitHub) PushBase() {
	commit := g.Commit()
	g.advanceBase(commit, commit)
}

// Propose opens a pull request from an issue's branch, and returns its number or 0.
func (g *GitHub) Propose(by forge.Login, number int, draft bool) int {
	issue := g.Issues[number]
	if issue.Branch == "" || slices.ContainsFunc(issue.Pulls, func(pull *forge.Pull) bool { return pull.State == forge.PullOpen }) {
		return 0
	}
	g.numbers++
	issue.Pulls = append(issue.Pulls, &forge.Pull{ID: g.nodeID(), Number: g.numbers, State: forge.PullOpen, Draft: draft, Head: issue.Branch, Base: Main, Ours: by == app, OpenedBy: by})
	g.Changed(number)
	return g.numbers
}

// ChangePull changes an issue's open pull request.
func (g *GitHub) ChangePull(number int, change func(*forge.Pull)) {
	issue := g.Issues[number]
	if pull := issue.OpenPull(); pull != nil {
		change(pull)
		if issue.IsPull {
			issue.Open = pull.State == forge.PullOpen
		}
		g.Changed(number)
	}
}

// ClosePull closes an issue's pull request unmerged.
func (g *GitHub) ClosePull(number int) {
	g.ChangePull(number, func(pull *forge.Pull) {
		pull.State = forge.PullClosed
		pull.ClosedAt = g.time()
		pull.Queue = forge.MergeQueue{}
	})
}

// ReopenPull reopens it, if its branch is still there.
func (g *GitHub) ReopenPull(by forge.Login, number int) {
	issue := g.Issues[number]
	if pull := issue.Pull(); pull != nil && pull.State == forge.PullClosed && issue.Branch == pull.Head && g.Ref(pull.Base).Head != "" {
		pull.Orphaned = false
		pull.State = forge.PullOpen
		pull.ClosedAt = time.Time{}
		pull.OpenedBy = by
		pull.Reopened = true
		pull.ReopenedAt = g.time()
		issue.Open = issue.Open || issue.IsPull
		g.Changed(number)
	}
}

// MergePull merges it.
func (g *GitHub) MergePull(number int) {
	g.ChangePull(number, func(pull *forge.Pull) {
		pull.State = forge.PullMerged
		pull.ClosedAt = g.time()
		pull.Queue = forge.MergeQueue{}
		pull.MergedAs = g.Commit()
		g.advance(*pull)
		if g.DeletesMerged {
			g.deleteBranch(number, pull.Base)
		}
	})
}

// Review replaces someone's opinion of it.
func (g *GitHub) Review(by forge.Login, number int, body string, wantsChanges bool) {
	g.ChangePull(number, func(pull *forge.Pull) {
		pull.Opinions = slices.DeleteFunc(pull.Opinions, func(review forge.Review) bool { return review.By == by })
		review := forge.Review{ID: g.nodeID(), Writing: g.writing(by, body), WantsChanges: wantsChanges}
		if !wantsChanges {
			review.Approves = pull.Head
		}
		pull.Opinions = append(pull.Opinions, review)
	})
}

// Remark starts a thread on its diff.
func (g *GitHub) Remark(by forge.Login, number int, body string) {
	g.ChangePull(number, func(pull *forge.Pull) {
		pull.Threads = append(pull.Threads, forge.Thread{ID: g.nodeID(), Path: "a.txt", Line: 1, Comments: []forge.ThreadComment{{ID: g.nodeID(), Writing: g.writing(by, body)}}})
	})
}

func (g *GitHub) changeThread(number int, id forge.NodeID, change func(*forge.Thread)) {
	g.ChangePull(number, func(pull *forge.Pull) {
		if at := slices.IndexFunc(pull.Threads, func(thread forge.Thread) bool { return thread.ID == id }); at >= 0 {
			pull.Threads[at].Comments = slices.Clone(pull.Threads[at].Comments) // Earlier reads share them.
			change(&pull.Threads[at])
		}
	})
}

// Reply adds to a thread.
func (g *GitHub) Reply(by forge.Login, number int, id forge.NodeID, body string) {
	g.changeThread(number, id, func(thread *forge.Thread) {
		thread.Comments = append(thread.Comments, forge.ThreadComment{ID: g.nodeID(), Writing: g.writing(by, body)})
	})
}

// EditRemark replaces the text of a thread's first comment.
func (g *GitHub) EditRemark(by forge.Login, number int, id forge.NodeID, body string) {
	g.changeThread(number, id, func(thread *forge.Thread) {
		first := &thread.Comments[0]
		first.Body = body
		first.EditedBy = &by
		first.EditedAt = g.time()
	})
}

// Resolve resolves a thread, or opens it again.
func (g *GitHub) Resolve(number int, id forge.NodeID, resolved bool) {
	g.changeThread(number, id, func(thread *forge.Thread) { thread.Resolved = resolved })
}

// Report gives an Actions job's state on a commit.
func (g *GitHub) Report(commit job.SHA, name string, state forge.CheckState) {
	id := int64(g.id())
	g.setCheck(commit, forge.Check{ID: forge.CheckID(fmt.Sprint(id)), Name: name, State: state, CheckRun: id, WorkflowRun: id})
}

func (g *GitHub) setCheck(commit job.SHA, check forge.Check) {
	g.Checks[commit] = append(slices.DeleteFunc(slices.Clone(g.Checks[commit]), func(old forge.Check) bool { return old.Name == check.Name }), check)
	for number, issue := range g.Issues {
		if issue.Branch == commit {
			g.Changed(number)
		}
	}
}
