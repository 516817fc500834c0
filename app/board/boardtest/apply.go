package boardtest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// ErrOvertaken is a write whose condition no longer holds.
var ErrOvertaken = errors.New("GitHub has moved on since the card was read")

// ErrRefused is a write that GitHub does not take, however often it is sent.
var ErrRefused = errors.New("GitHub refuses it")

// Apply makes one of the App's writes for an issue.
func (g *GitHub) Apply(number int, write forge.Write) (result forge.WriteResult, err error) {
	issue := g.Issues[number]
	switch write := write.(type) {
	case forge.Approve:
		g.Label(app, number, write.Label)
	case forge.AddLabels:
		for _, label := range write.Names {
			g.Label(app, number, label)
		}
	case forge.RemoveLabel:
		g.Unlabel(app, number, write.Name)
	case forge.EditIssue:
		g.Edit(app, number, write.Body)
	case forge.OpenIssue:
		child := g.Open(app, write.Title, write.Body, write.Labels...)
		g.Issues[child].Parent = int(write.Parent)
		result.Issue = forge.OpenedIssue{Number: child, ID: g.Issues[child].ID}
	case forge.CloseIssue:
		g.SetOpen(number, false)
		issue.NotPlanned = write.NotPlanned
	case forge.PostComment:
		g.Comment(app, write.On, write.Body)
	case forge.EditComment:
		issue.changeComment(write.ID, func(comment *forge.Comment) { comment.Body = write.Body })
	case forge.DeleteComment:
		issue.Comments = slices.DeleteFunc(issue.Comments, func(comment forge.Comment) bool { return comment.ID == write.ID })
	case forge.React:
		issue.changeComment(write.Comment, func(comment *forge.Comment) {
			comment.Acknowledged = comment.Acknowledged || write.Reaction != forge.Eyes
		})
	case forge.PublishCommit:
		result.Commit = g.publish(number, write)
	case forge.SetAside:
		return g.setAside(number, write.As, write.Heir), nil
	case forge.DeleteBranch:
		g.deleteBranch(number, write.Heir)
	case forge.Retarget:
		return result, g.Retarget(number, write.Base)
	case forge.ReopenPull:
		return result, g.reopenOrphan(number, write)
	case forge.DeleteRef:
	default:
		return g.applyToPull(number, write)
	}
	return result, nil
}

// publish finds what an earlier try has put on the branch.
func (g *GitHub) publish(number int, write forge.PublishCommit) job.SHA {
	next := write.Commit
	if write.Sign {
		next = g.Commit()
	}
	if g.Push(number, write.From, next) {
		g.Originals[next] = write.Commit
	}
	if head := g.Issues[number].Branch; g.Originals[head] == write.Commit {
		return head
	}
	return ""
}

// setAside never overwrites what an earlier try has saved, and leaves a newer branch alone.
func (g *GitHub) setAside(number int, as, heir string) forge.WriteResult {
	if head := g.Issues[number].Branch; g.stranded[as] == "" || g.stranded[as] == head {
		g.stranded[as] = head
		g.deleteBranch(number, heir)
	}
	return forge.WriteResult{Commit: g.stranded[as]}
}

func (i *Issue) changeComment(id forge.CommentID, change func(*forge.Comment)) {
	conversations := [][]forge.Comment{i.Comments}
	for _, pull := range i.Pulls {
		conversations = append(conversations, pull.Comments)
	}
	for _, comments := range conversations {
		if at := slices.IndexFunc(comments, func(comment forge.Comment) bool { return comment.ID == id }); at >= 0 {
			change(&comments[at])
		}
	}
}

func (g *GitHub) applyToPull(number int, write forge.Write) (result forge.WriteResult, err error) {
	switch write := write.(type) {
	case forge.OpenPull:
		if g.Issues[number].Branch == "" {
			return result, ErrRefused
		}
		if g.Ref(write.Base).Head == "" {
			return result, ErrOvertaken
		}
		result.Pull = g.Propose(app, number, write.Draft)
		if result.Pull == 0 {
			return result, ErrOvertaken
		}
		g.ChangePull(number, func(pull *forge.Pull) { pull.Base = write.Base })
		g.describe(number, write.Title, write.Body)
	case forge.DescribePull:
		g.describe(number, write.Title, write.Body)
		g.ChangePull(number, func(pull *forge.Pull) { pull.Edited = pull.Edited || write.Body != "" })
	case forge.Assign:
	case forge.ClosePull:
		if g.isOpen(number, write.Number) {
			g.ClosePull(number)
		}
	case forge.MarkReady:
		g.ChangePull(number, func(pull *forge.Pull) { pull.Draft = false })
	case forge.RequestReview:
		g.ChangePull(number, func(pull *forge.Pull) { pull.Requested = append(slices.Clip(pull.Requested), write.Reviewer) })
	case forge.Reply:
		g.reply(number, write)
	case forge.ResolveThread:
		g.Resolve(number, write.Thread, true)
	case forge.Rerun:
		g.rerun(number, write.Run)
	case forge.PostCheck:
		state := map[bool]forge.CheckState{true: forge.CheckPassed, false: forge.CheckFailed}[write.Passed]
		g.setCheck(write.Commit, forge.Check{ID: forge.CheckID(g.nodeID()), Name: write.Name, Summary: write.Title, State: state, Ours: true})
	case forge.UpdateBranch:
		if !g.isOpen(number, write.Number) || !g.Push(number, write.Head, g.Commit()) {
			return result, ErrOvertaken
		}
		g.Issues[number].OpenPull().MergedInto = write.Head
	case forge.Merge:
		err = g.merge(number, write)
	case forge.Enqueue:
		if pull := g.Issues[number].OpenPull(); pull == nil || pull.Head != write.Head || pull.Draft || pull.Conflicts {
			return result, ErrRefused
		}
		g.ChangePull(number, func(pull *forge.Pull) {
			pull.Queue.Entered = true
			pull.Queue.Ours = true
		})
	case forge.Dequeue:
		g.ChangePull(number, func(pull *forge.Pull) { pull.Queue.Entered = false })
	default:
		panic(fmt.Sprintf("boardtest has no %T", write))
	}
	return result, err
}

func (g *GitHub) describe(number int, title, body string) {
	g.ChangePull(number, func(pull *forge.Pull) {
		pull.Title = cmp.Or(title, pull.Title)
		pull.Body = cmp.Or(body, pull.Body)
	})
}

func (g *GitHub) reply(number int, write forge.Reply) {
	for _, pull := range g.Issues[number].Pulls {
		if at := slices.IndexFunc(pull.Threads, func(thread forge.Thread) bool { return thread.ID == write.Thread }); at >= 0 {
			thread := &pull.Threads[at]
			thread.Comments = append(slices.Clip(thread.Comments), forge.ThreadComment{ID: g.nodeID(), Writing: g.writing(app, write.Body)})
			g.Changed(number)
		}
	}
}

func (g *GitHub) rerun(number int, run int64) {
	head := g.Issues[number].Branch
	if at := slices.IndexFunc(g.Checks[head], func(check forge.Check) bool { return check.WorkflowRun == run }); at >= 0 {
		g.Report(head, g.Checks[head][at].Name, forge.CheckPending)
	}
}

func (g *GitHub) isOpen(number, pull int) bool {
	open := g.Issues[number].OpenPull()
	return open != nil && open.Number == pull
}

// merge takes whatever head is there when none is expected, as GitHub does.
func (g *GitHub) merge(number int, write forge.Merge) error {
	switch pull := g.Issues[number].OpenPull(); {
	case write.Base.Head != g.Ref(write.Base.Name).Head:
		return ErrOvertaken
	case !g.isOpen(number, write.Number) || pull.Conflicts || pull.Draft:
		return ErrRefused
	case write.Head != "" && write.Head != pull.Head:
		return ErrOvertaken
	}
	g.Merges = append(g.Merges, Merge{Issue: number, Head: g.Issues[number].Branch, Base: write.Base.Head})
	g.MergePull(number)
	return nil
}
