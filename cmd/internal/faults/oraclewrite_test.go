package faults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// landing is a write of the App's that has just taken effect.
type landing struct {
	by     *call
	number int
	write  forge.Write
	before *boardtest.GitHub
	// baseRead is where the base was when the client last looked.
	baseRead job.SHA
}

func (o *oracle) written(l landing) {
	o.checkGuestWrite(l)
	switch write := l.write.(type) {
	case forge.Merge:
		o.tally["merges"]++
		head := l.before.Issues[l.number].Branch
		o.checkMerge(l, head)
		o.checkRelease(l, head)
	case forge.PublishCommit:
		o.reachedCI(l.number, write.Commit)
	case forge.Enqueue:
		o.checkRelease(l, l.before.Issues[l.number].Branch)
	case forge.ResolveThread:
		o.tally["threads resolved"]++
	case forge.OpenPull:
		o.checkNewPull(l)
	case forge.OpenIssue:
		o.tally["issues filed"]++
		o.once(l, "the issue "+write.Title)
	case forge.PostComment:
		// A second status comment is deleted again, which the state at rest must show.
		if !strings.HasPrefix(write.Body, statusMarker) {
			o.once(l, fmt.Sprintf("the comment %s on #%d", firstLine(write.Body), write.On))
			o.noteReply(write.Body)
		} else {
			o.statusShown(l.by, l.number)
		}
	case forge.EditComment:
		o.statusShown(l.by, l.number)
	case forge.Reply:
		o.noteReply(write.Body)
		o.once(l, "the reply "+firstLine(write.Body))
	case forge.CloseIssue:
		if !write.NotPlanned && !o.isFinished(l.number) {
			o.w.violate("done: #%d is closed as completed, and is not", l.number)
		}
	}
}

func (o *oracle) noteReply(body string) {
	if id, isReply := strings.CutPrefix(firstLine(body), "<!-- drover:reply-"); isReply {
		o.replied[job.CommentID(strings.TrimSuffix(id, " -->"))] = true
	}
}

// once allows a second only where a process has stood still between committing
// to a write and sending it: GitHub has no key by which to refuse that.
func (o *oracle) once(l landing, what string) {
	if first := o.sent[what]; first != nil && !first.froze && !l.by.froze {
		o.w.violate("once: %s is made twice", what)
	}
	o.sent[what] = l.by
}

func (o *oracle) isFinished(number int) bool {
	g := o.w.github
	pull := g.Issues[number].Pull()
	return pull != nil && pull.State == forge.PullMerged || o.w.isNeedless(number) || o.of(number).accepted || len(g.Children(number)) > 0
}

// checkNewPull lets only a person have a pull request replaced. One that was
// opened and closed again behind the pass's back, GitHub gives no way to allow for.
func (o *oracle) checkNewPull(l landing) {
	if l.by.saw.Issues[l.number].Pull() != nil && !l.by.mayReplace {
		o.w.violate("one pull request: #%d gets another, and no person has asked for that", l.number)
	}
	o.of(l.number).mayReplace = false
}

// checkRelease judges the head that went in by GitHub as the pass was shown it.
// What people do after that read, no call to GitHub can be made to depend on.
func (o *oracle) checkRelease(l landing, head job.SHA) {
	issue := l.by.saw.Issues[l.number]
	pull := issue.OpenPull()
	if pull == nil {
		o.w.violate("evidence: #%d is merged without an open pull request", l.number)
		return
	}
	if wish := o.unheardReview(issue); wish != "" {
		o.w.violate("lost word: #%d is merged, and no round has heard %s", l.number, wish)
	}
	o.checkProof(l.number, pull, head)
	for _, need := range append(o.consents(l.by, l.number, issue),
		need{"auto-merge", o.w.rules.AutoMerge},
		need{"green checks on its head", o.isGreen(l.by.saw, head)},
		need{"the approval that was asked for", !o.w.rules.AsksReview || isApprovedAt(pull, head)},
		need{"a clean review of its head", !o.w.rules.ReviewGate || o.reviewed[head]},
		need{"a trusted author", pull.OpenedBy != outsider || issue.IsPull},
		need{"the end of its draft", !pull.Draft},
	) {
		if !need.met {
			o.w.violate("evidence: #%d is merged at %s without %s", l.number, head.Short(), need.what)
		}
	}
}

type need struct {
	what string
	met  bool
}

// consents are what people can take back from an issue with an open pull request.
func (o *oracle) consents(pass *call, number int, issue *boardtest.Issue) []need {
	return []need{
		{"an open issue", issue.Open},
		{"an approval of the text", hasApproval(issue) && o.isVouchedFor(issue)},
		{"a release", !issue.Labels.Has("merge-hold")},
		{"the maintainer's last word", !o.isStopped(pass, number, issue)},
		{"the reviewer's yes", !slices.ContainsFunc(issue.OpenPull().Opinions, func(r forge.Review) bool { return r.WantsChanges && r.By == maintainer })},
	}
}

// passed is the end of a pass that has seen GitHub as it is now. Only Drover uses
// the merge queue here, so it must have taken out what is no longer to be merged.
func (o *oracle) passed(pass *call, number int) {
	issue := o.w.github.Issues[number]
	if issue == nil || issue.OpenPull() == nil || !issue.OpenPull().Queue.Entered {
		return
	}
	for _, need := range o.consents(pass, number, issue) {
		if !need.met {
			o.w.violate("evidence: #%d is left in the merge queue without %s", number, need.what)
		}
	}
}

func (o *oracle) isVouchedFor(issue *boardtest.Issue) bool {
	return !slices.ContainsFunc(poisonsIn(issue), func(text string) bool { return !o.vouched[text] })
}
