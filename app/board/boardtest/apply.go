package boardtest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

// ErrOvertaken is a write whose condition no longer holds.
var ErrOvertaken = errors.New("GitHub has moved on since the card was read")

// ErrRefused is a write that GitHub does not take, however often it is sent.
var ErrRefused = errors.New("GitHub refuses it")

// Apply makes one of the App's writes for an issue.
func (g *GitHub) Apply(number int, write board.Write) (receipt board.Receipt, err error) {
	issue := g.Issues[number]
	switch write := write.(type) {
	case board.Approve:
		g.Label(app, number, write.Label)
	case board.AddLabels:
		for _, label := range write.Names {
			g.Label(app, number, label)
		}
	case board.RemoveLabel:
		g.Unlabel(app, number, write.Name)
	case board.EditIssue:
		g.Edit(app, number, write.Body)
	case board.OpenIssue:
		child := g.Open(app, write.Title, write.Body, write.Labels...)
		g.Issues[child].Parent = int(write.Parent)
		receipt.Issue = board.OpenedIssue{Number: child, ID: g.Issues[child].ID}
	case board.CloseIssue:
		g.SetOpen(number, false)
		issue.NotPlanned = write.NotPlanned
	case board.PostComment:
		g.Comment(app, write.On, write.Body)
	case board.EditComment:
		issue.changeComment(write.ID, func(comment *board.Comment) { comment.Body = write.Body })
	case board.DeleteComment:
		issue.Comments = slices.DeleteFunc(issue.Comments, func(comment board.Comment) bool { return comment.ID == write.ID })
	case board.React:
		issue.changeComment(write.Comment, func(comment *board.Comment) { comment.Acknowledged = true })
	case board.SignCommit:
		receipt.Commit = g.sign(number, write)
	case board.SetAside:
		return g.setAside(number, write.As), nil
	case board.DeleteBranch:
		g.Push(number, issue.Branch, "")
	case board.DeleteRef:
	default:
		return g.applyToPull(number, write)
	}
	return receipt, nil
}

// sign finds the copy that an earlier try has made.
func (g *GitHub) sign(number int, write board.SignCommit) job.SHA {
	if signed := g.Commit(); g.Push(number, write.From, signed) {
		g.Originals[signed] = write.Commit
	}
	if head := g.Issues[number].Branch; g.Originals[head] == write.Commit {
		return head
	}
	return ""
}

// setAside never overwrites what an earlier try has saved, and leaves a newer branch alone.
func (g *GitHub) setAside(number int, as string) board.Receipt {
	if head := g.Issues[number].Branch; g.stranded[as] == "" || g.stranded[as] == head {
		g.stranded[as] = head
		g.Push(number, head, "")
	}
	return board.Receipt{Commit: g.stranded[as]}
}

func (i *Issue) changeComment(id board.CommentID, change func(*board.Comment)) {
	conversations := [][]board.Comment{i.Comments}
	for _, pull := range i.Pulls {
		conversations = append(conversations, pull.Comments)
	}
	for _, comments := range conversations {
		if at := slices.IndexFunc(comments, func(comment board.Comment) bool { return comment.ID == id }); at >= 0 {
			change(&comments[at])
		}
	}
}

func (g *GitHub) applyToPull(number int, write board.Write) (receipt board.Receipt, err error) {
	switch write := write.(type) {
	case board.OpenPull:
		if g.Issues[number].Branch == "" {
			err = ErrRefused
		} else if receipt.Pull = g.Propose(app, number, write.Draft); receipt.Pull == 0 {
			err = ErrOvertaken
		} else {
			g.describe(number, write.Title, write.Body)
		}
	case board.DescribePull:
		g.describe(number, write.Title, write.Body)
		g.ChangePull(number, func(pull *board.Pull) { pull.Edited = pull.Edited || write.Body != "" })
	case board.Assign:
	case board.ClosePull:
		if g.isOpen(number, write.Number) {
			g.ClosePull(number)
		}
	case board.MarkReady:
		g.ChangePull(number, func(pull *board.Pull) { pull.Draft = false })
	case board.RequestReview:
		g.ChangePull(number, func(pull *board.Pull) { pull.Requested = append(slices.Clip(pull.Requested), write.Reviewer) })
	case board.Reply:
		g.reply(number, write)
	case board.Rerun:
		g.rerun(number, write.Run)
	case board.PostCheck:
		state := map[bool]board.CheckState{true: board.CheckPassed, false: board.CheckFailed}[write.Passed]
		g.setCheck(write.Commit, board.Check{ID: board.CheckID(g.nodeID()), Name: write.Name, State: state, Ours: true})
	case board.UpdateBranch:
		if !g.isOpen(number, write.Number) || !g.Push(number, write.Head, g.Commit()) {
			return receipt, ErrOvertaken
		}
		g.Issues[number].OpenPull().MergedInto = write.Head
	case board.Merge:
		err = g.merge(number, write)
	case board.Enqueue:
		if pull := g.Issues[number].OpenPull(); pull == nil || pull.Head != write.Head || pull.Draft || pull.Conflicts {
			return receipt, ErrRefused
		}
		g.ChangePull(number, func(pull *board.Pull) {
			pull.Queue.Entered = true
			pull.Queue.Ours = true
		})
	case board.Dequeue:
		g.ChangePull(number, func(pull *board.Pull) { pull.Queue.Entered = false })
	default:
		panic(fmt.Sprintf("boardtest has no %T", write))
	}
	return receipt, err
}

func (g *GitHub) describe(number int, title, body string) {
	g.ChangePull(number, func(pull *board.Pull) {
		pull.Title = cmp.Or(title, pull.Title)
		pull.Body = cmp.Or(body, pull.Body)
	})
}

func (g *GitHub) reply(number int, write board.Reply) {
	for _, pull := range g.Issues[number].Pulls {
		if at := slices.IndexFunc(pull.Threads, func(thread board.Thread) bool { return thread.ID == write.Thread }); at >= 0 {
			thread := &pull.Threads[at]
			thread.Comments = append(thread.Comments, board.ThreadComment{ID: g.nodeID(), Writing: g.writing(app, write.Body)})
			g.Changed(number)
		}
	}
}

func (g *GitHub) rerun(number int, run int64) {
	head := g.Issues[number].Branch
	if at := slices.IndexFunc(g.Checks[head], func(check board.Check) bool { return check.WorkflowRun == run }); at >= 0 {
		g.Report(head, g.Checks[head][at].Name, board.CheckPending)
	}
}

func (g *GitHub) isOpen(number, pull int) bool {
	open := g.Issues[number].OpenPull()
	return open != nil && open.Number == pull
}

// merge takes whatever head is there when none is expected, as GitHub does.
func (g *GitHub) merge(number int, write board.Merge) error {
	switch pull := g.Issues[number].OpenPull(); {
	case write.Base.Head != g.Base:
		return ErrOvertaken
	case !g.isOpen(number, write.Number) || pull.Conflicts || pull.Draft:
		return ErrRefused
	case write.Head != "" && write.Head != pull.Head:
		return ErrOvertaken
	}
	g.Merges = append(g.Merges, Merge{Issue: number, Head: g.Issues[number].Branch, Base: g.Base})
	g.MergePull(number)
	return nil
}
