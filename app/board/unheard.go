package board

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/prose"
)

func marksOf(thread job.Thread) []job.Mark {
	var marks []job.Mark
	for _, remark := range thread.Remarks {
		marks = append(marks, remark.Mark())
	}
	return marks
}

// threadFor is the thread as a job of this kind is told it.
func (s situation) threadFor(kind job.Kind) job.Thread {
	thread := s.card.Conversation.Thread
	thread.Remarks = s.card.withSaid(thread.Remarks, kind)
	if !kind.Begins() && s.card.Build != nil {
		for i, remark := range thread.Remarks {
			thread.Remarks[i].Late = s.card.isLate(remark)
		}
	}
	return thread
}

// isLate reports whether the work was done without a person's remark. A note that shows
// as delivered may be late too, since it may have reached a run that came to nothing.
func (c Card) isLate(remark job.Remark) bool {
	return remark.Kind != job.QuestionRemark && !slices.Contains(c.Told, remark.Mark())
}

// missesRemarks reports whether a job is worth queueing again for a newer thread.
// One that has begun is not: a comment must cost no run.
func (j Job) missesRemarks(wanted job.Order) bool {
	return j.State == Queued && j.Attempts == 0 && !reflect.DeepEqual(j.Order.Thread, wanted.Thread)
}

// noteTold remembers what a job has heard, if it was free to act on it.
func (d *decider) noteTold(order job.Order, result job.Result) {
	delivered := result.Failure == nil || result.Deliverable != ""
	if delivered && (order.Kind.Begins() || order.Kind == job.Fix) {
		d.card.Told = d.marksIn(order)
	}
}

// marksIn stands for the remarks that an order has, in its thread or as its feedback.
func (s situation) marksIn(order job.Order) []job.Mark {
	marks := marksOf(order.Thread)
	for _, remark := range slices.Concat(s.card.Conversation.Thread.Remarks, s.card.Said) {
		if isFeedback(remark, order.Feedback) {
			marks = append(marks, remark.Mark())
		}
	}
	return marks
}

// forgetTold is for a job whose work is given up. What only that job has heard is late again.
func (c *Card) forgetTold(order job.Order) {
	var lost []job.Mark
	for _, remark := range slices.Concat(c.Conversation.Thread.Remarks, c.Said, order.Thread.Remarks) {
		if remark.Late || isFeedback(remark, order.Feedback) {
			lost = append(lost, remark.Mark())
		}
	}
	for _, note := range order.Steering {
		lost = append(lost, note.Mark())
	}
	c.Told = slices.DeleteFunc(slices.Clone(c.Told), func(mark job.Mark) bool { return slices.Contains(lost, mark) })
}

// lateRemarks are the comments and notes that the work on the pull request was done without.
func (s situation) lateRemarks() (late []job.Remark) {
	for _, remark := range s.card.withSaid(s.card.Conversation.Thread.Remarks, job.Fix) {
		if s.card.isLate(remark) && !s.card.Adoption.isChatter(remark) {
			remark.ID = feedbackID(remark)
			late = append(late, remark)
		}
	}
	return late
}

// feedbackID stands for a remark's present wording. A note has only one.
func feedbackID(remark job.Remark) job.CommentID {
	if remark.Kind == job.NoteRemark {
		return remark.ID
	}
	return job.CommentID(remark.Mark())
}

func isFeedback(remark job.Remark, feedback job.Feedback) bool {
	id := feedbackID(remark)
	return slices.ContainsFunc(feedback.Comments, func(comment job.Comment) bool { return comment.ID == id })
}

// withoutFeedback keeps a coder from being told a remark twice.
func withoutFeedback(thread job.Thread, feedback job.Feedback) job.Thread {
	var others []job.Remark
	for _, remark := range thread.Remarks {
		if !isFeedback(remark, feedback) {
			others = append(others, remark)
		}
	}
	thread.Remarks = others
	return thread
}

// unheard names the remarks that are not among these, as in "2 comments by `ada`".
// It is empty when there are none.
func (s situation) unheard(told []job.Mark) string {
	var authors []string
	for _, remark := range s.card.Conversation.Thread.Remarks {
		if !slices.Contains(told, remark.Mark()) {
			authors = append(authors, remark.Author)
		}
	}
	if authors == nil {
		return ""
	}
	return prose.Counted(len(authors), "comment") + " by " + prose.Quoted(authors)
}

// unheardByBuild says, in plain text, what the work on the pull request was done without.
func (s situation) unheardByBuild() string {
	unheard := s.unheard(s.card.Told)
	if unheard == "" || s.card.Build == nil || s.card.Build.Adopted {
		return ""
	}
	return "The build did not hear " + unheard + ", written or edited after it began. The next round gets the whole thread, and `/drover fix TEXT` starts one."
}

// unheardAdvice says what the work under way, or the work delivered, has not heard.
func (d *decider) unheardAdvice() string {
	card := d.card
	switch {
	case d.Job != nil && (d.Job.Order.Kind.Begins() || d.Job.Order.Kind == job.Fix || d.Job.Order.Kind == job.Refine):
		if unheard := d.unheard(d.marksIn(d.Job.Order)); unheard != "" && d.Job.Order.Kind.NeedsCoder() {
			return "The coder began without " + unheard + ". The next round gets the whole thread, and `/drover fix TEXT` reaches the coder now."
		}
	case d.decision.Queue != nil && d.decision.Queue.Order.Kind == job.Fix:
	case card.Kind.HasPull():
		return d.unheardByBuild()
	case card.Deliverable != nil && card.Deliverable.By == "", card.Kind == Plan && card.Build != nil && !card.planIsFinal():
		if unheard := d.unheard(card.Told); unheard != "" {
			return "The coder did not hear " + unheard + ". After `/drover reject WHY` it gets the whole thread."
		}
	}
	return ""
}

// threadAdvice names all that was said and does not reach the coder.
func (d *decider) threadAdvice() []string {
	if d.card.Lane == Done || d.card.Lane == Cancelled {
		return nil
	}
	var advice []string
	read := d.card.Conversation
	if leftOut := read.LeftOut + d.card.LeftOutReviews; leftOut > 0 {
		advice = append(advice, fmt.Sprintf("Left out of the prompts: %s written or edited by people without write access. To pass one on, quote it.", prose.Counted(leftOut, "comment")))
	}
	if read.Unchecked > 0 {
		advice = append(advice, fmt.Sprintf("So many people have commented that Drover did not look up the authors of %d of those. `/drover fix TEXT` is always heard.", read.Unchecked))
	}
	if omitted := read.Thread.Omitted; omitted > 0 {
		advice = append(advice, fmt.Sprintf("The thread is too long for a prompt, so the coder does not get its first %s. Put what still matters in the issue.", prose.Counted(omitted, "comment")))
	}
	for _, remark := range read.Thread.Remarks {
		if remark.Cut {
			advice = append(advice, fmt.Sprintf("The coder gets only the first %d bytes of a comment by `%s`.", maxRemarkBytes, remark.Author))
		}
	}
	for _, note := range d.card.NotesToCoder() {
		if note.Cut {
			advice = append(advice, fmt.Sprintf("The coder gets only the first %d bytes of a note by `%s`.", landing.MaxCommentBytes, note.Author))
		}
	}
	if unheard := d.unheardAdvice(); unheard != "" {
		advice = append(advice, unheard)
	}
	return slices.Compact(append(advice, d.noteAdvice()...))
}
