package board

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// PendingWrite is the intent to make a one-off write. It is committed before the write
// is sent and stays until GitHub confirms or shows it, so a crash neither loses
// the write nor doubles it. One of its writes is set.
type PendingWrite struct {
	// Marker is how a comment or a reply is recognised.
	Marker forge.Marker `json:"marker,omitempty"`
	SentAt time.Time    `json:"sent_at,omitzero"`

	Comment       *forge.PostComment   `json:"comment,omitempty"`
	Reply         *forge.Reply         `json:"reply,omitempty"`
	Resolve       *forge.ResolveThread `json:"resolve,omitempty"`
	Check         *forge.PostCheck     `json:"check,omitempty"`
	Rerun         *forge.Rerun         `json:"rerun,omitempty"`
	React         *forge.React         `json:"react,omitempty"`
	RequestReview *forge.RequestReview `json:"request_review,omitempty"`
	Assign        *forge.Assign        `json:"assign,omitempty"`
	MarkReady     *forge.MarkReady     `json:"mark_ready,omitempty"`
	ClosePull     *forge.ClosePull     `json:"close_pull,omitempty"`
	CloseIssue    *forge.CloseIssue    `json:"close_issue,omitempty"`
	SetAside      *forge.SetAside      `json:"set_aside,omitempty"`
	DeleteBranch  *forge.DeleteBranch  `json:"delete_branch,omitempty"`
	DeleteRef     *forge.DeleteRef     `json:"delete_ref,omitempty"`
}

// pendingOf puts a write in its field. A kind of write that has none is a mistake in the program.
func pendingOf(write forge.Write) PendingWrite {
	switch write := write.(type) {
	case forge.PostComment:
		return PendingWrite{Comment: &write, Marker: forge.MarkerOf(write.Body)}
	case forge.Reply:
		return PendingWrite{Reply: &write, Marker: forge.MarkerOf(write.Body)}
	case forge.ResolveThread:
		return PendingWrite{Resolve: &write}
	case forge.PostCheck:
		return PendingWrite{Check: &write}
	case forge.Rerun:
		return PendingWrite{Rerun: &write}
	case forge.React:
		return PendingWrite{React: &write}
	case forge.RequestReview:
		return PendingWrite{RequestReview: &write}
	case forge.Assign:
		return PendingWrite{Assign: &write}
	case forge.MarkReady:
		return PendingWrite{MarkReady: &write}
	case forge.ClosePull:
		return PendingWrite{ClosePull: &write}
	case forge.CloseIssue:
		return PendingWrite{CloseIssue: &write}
	case forge.SetAside:
		return PendingWrite{SetAside: &write}
	case forge.DeleteBranch:
		return PendingWrite{DeleteBranch: &write}
	case forge.DeleteRef:
		return PendingWrite{DeleteRef: &write}
	}
	panic(fmt.Sprintf("PendingWrite has no field for %T", write))
}

// write is the inverse of pendingOf.
func (p PendingWrite) write() forge.Write {
	return cmp.Or(
		writeOf(p.Comment), writeOf(p.Reply), writeOf(p.Resolve), writeOf(p.Check), writeOf(p.Rerun), writeOf(p.React), writeOf(p.RequestReview),
		writeOf(p.Assign), writeOf(p.MarkReady), writeOf(p.ClosePull), writeOf(p.CloseIssue), writeOf(p.SetAside), writeOf(p.DeleteBranch), writeOf(p.DeleteRef),
	)
}

func writeOf[W forge.Write](write *W) forge.Write {
	if write == nil {
		return nil
	}
	return *write
}

// repeatable reports whether sending the write twice does no more than once.
func (p PendingWrite) repeatable() bool {
	return p.Comment == nil && p.Reply == nil && p.Check == nil && p.Rerun == nil
}

func (p PendingWrite) is(write forge.Write) bool { return reflect.DeepEqual(p.write(), write) }

// pendingWrites are those that GitHub has yet to confirm, oldest first.
func (c Card) pendingWrites() []forge.Write {
	var writes []forge.Write
	for _, pending := range c.PendingWrites {
		writes = append(writes, pending.write())
	}
	return writes
}

// queueWrite has a write made once, unless it is pending already.
func (d *decider) queueWrite(write forge.Write) {
	if !slices.ContainsFunc(d.card.PendingWrites, func(pending PendingWrite) bool { return pending.is(write) }) {
		d.card.PendingWrites = append(d.card.PendingWrites, pendingOf(write))
	}
}

func (d *decider) queueComment(marker forge.Marker, on int, body string) {
	d.queueWrite(forge.PostComment{On: on, Body: marker.Mark(body)})
}

func (d *decider) sendPendingWrites() {
	d.card.dropPendingWrites(d.alreadyDone)
	for i := range d.card.PendingWrites {
		if pending := &d.card.PendingWrites[i]; pending.repeatable() {
			d.write(pending.write())
		} else {
			d.send(&pending.SentAt, pending.write())
		}
	}
}

func (c *Card) dropPendingWrites(drop func(PendingWrite) bool) {
	c.PendingWrites = slices.DeleteFunc(c.PendingWrites, drop)
	if len(c.PendingWrites) == 0 {
		c.PendingWrites = nil
	}
}

// alreadyDone reports whether the facts show a pending write done, or no longer called for.
func (s situation) alreadyDone(p PendingWrite) bool {
	pull := cmp.Or(s.Pull, &forge.Pull{})
	switch {
	case p.Comment != nil && p.Comment.On == s.card.Number:
		return len(p.Marker.Find(s.Issue.Comments)) > 0
	case p.Comment != nil:
		// Off the card's pull request its marker cannot be seen, so it gets one try.
		return len(p.Marker.Find(pull.Comments)) > 0 || p.Comment.On != pull.Number && !p.SentAt.IsZero()
	case p.Reply != nil:
		at := slices.IndexFunc(pull.Threads, func(thread forge.Thread) bool { return thread.ID == p.Reply.Thread })
		return at < 0 || slices.ContainsFunc(pull.Threads[at].Comments, func(c forge.ThreadComment) bool { return p.Marker.IsOn(c.Writing) })
	case p.Resolve != nil:
		return !slices.ContainsFunc(pull.Threads, func(thread forge.Thread) bool { return thread.ID == p.Resolve.Thread && !thread.Resolved })
	case p.Check != nil && p.Check.Commit == pull.Head:
		return pull.Checks.Shows(*p.Check)
	case p.Check != nil:
		return p.Check.Commit != pull.Queue.Commit || pull.Queue.Checks.Shows(*p.Check)
	case p.Rerun != nil:
		return !slices.ContainsFunc(pull.Checks, func(check forge.Check) bool { return check.WorkflowRun == p.Rerun.Run && s.card.IsBeingRerun(check) })
	case p.RequestReview != nil:
		return pull.State != forge.PullOpen
	case p.MarkReady != nil:
		return pull.State != forge.PullOpen || !pull.Draft
	case p.ClosePull != nil:
		return pull.State != forge.PullOpen
	case p.CloseIssue != nil:
		return !s.Issue.Open
	case p.DeleteBranch != nil:
		// Commits pushed after the merge exist nowhere else.
		return s.Branch.Head != p.DeleteBranch.Head
	}
	return false
}

// sendOnce takes the steps of forge.Once within a decision, and returns the time of
// the last try for the card to keep. The steps keep their order because a pass
// commits the card before it sends the decision's writes.
func (s situation) sendOnce(sentAt time.Time, write forge.Write, find func() (bool, error)) (time.Time, rule.Step) {
	var sending rule.Step
	retryAt, _ := forge.Once{ // No step of a decision can fail.
		SentAt: sentAt,
		ReadAt: cmp.Or(s.ReadAt, s.now),
		Find:   find,
		Record: func() error {
			sentAt = s.now
			return nil
		},
		Send: func() error {
			sending.Writes = []forge.Write{write}
			return nil
		},
	}.Do()
	return sentAt, sending.Until(retryAt)
}

// send makes a write that must not be doubled, and that the facts do not show.
func (d *decider) send(sentAt *time.Time, write forge.Write) {
	at, sending := d.sendOnce(*sentAt, write, nil)
	*sentAt = at
	d.apply(step{Step: sending})
}

const statusMarker forge.Marker = "status"
