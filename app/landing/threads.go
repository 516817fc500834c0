package landing

import (
	"maps"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// ThreadState is what has become of a thread on the diff.
type ThreadState struct {
	// Dealt is true when the last round on it has done or answered all that it asked.
	Dealt bool `json:"dealt,omitempty"`
	// Resolving is set once Drover has asked GitHub to resolve it. So a person's reopening stands.
	Resolving bool `json:"resolving,omitempty"`
	// ClosedUpTo is the time of its newest comment when someone else resolved it.
	// That took back what it asked until then, but not what is added later.
	ClosedUpTo time.Time `json:"closed_up_to,omitzero"`
}

// Declined is a comment that a round would not act on, and that nobody has let go since.
type Declined struct {
	// Thread is empty for a comment that is not on the diff.
	Thread forge.NodeID `json:"thread,omitempty"`
	Author string       `json:"author"`
	// Advisory is true of a reviewing bot's, which holds no merge.
	Advisory bool      `json:"advisory,omitempty"`
	At       time.Time `json:"at"`
}

func (s *State) setThread(id forge.NodeID, state ThreadState) {
	if s.Threads[id] == state {
		return
	}
	threads := map[forge.NodeID]ThreadState{}
	maps.Copy(threads, s.Threads)
	threads[id] = state
	s.Threads = threads
}

// observeThreads takes in that people have resolved threads, or opened them again.
func (s *State) observeThreads(threads []forge.Thread) {
	for _, thread := range threads {
		state := s.Threads[thread.ID]
		switch {
		case !thread.Resolved:
			state.ClosedUpTo = time.Time{}
		case state.ClosedUpTo.IsZero() && !state.Resolving:
			state = ThreadState{ClosedUpTo: newestIn(thread)}
			s.dropDeclined(thread.ID)
		}
		s.setThread(thread.ID, state)
	}
}

func newestIn(thread forge.Thread) (newest time.Time) {
	for _, comment := range thread.Comments {
		if at := lastWritten(comment.Writing); at.After(newest) {
			newest = at
		}
	}
	return newest.UTC()
}

func (s *State) dropDeclined(thread forge.NodeID) {
	s.Declined = slices.DeleteFunc(slices.Clone(s.Declined), func(declined Declined) bool { return declined.Thread == thread })
}

// takeOutcomes notes what a round has made of each exchange, in place of what earlier
// rounds made of it. Mere talk changes nothing.
func (s *State) takeOutcomes(done Delivery, at Arrival) {
	for _, e := range done.exchanges() {
		if !(job.Feedback{Comments: e.comments}).OnlyAdvice() {
			s.dropDeclined(e.thread)
		}
		if e.thread != "" {
			state := s.Threads[e.thread]
			state.Dealt = !slices.ContainsFunc(done.repliesIn(e), func(reply job.Reply) bool { return !done.settles(reply) })
			state.Resolving = state.Resolving && isResolved(at.Pull, e.thread)
			s.setThread(e.thread, state)
		}
		for _, comment := range e.comments {
			if done.Result.ReplyTo(comment.ID).Outcome == job.CommentDeclined && (e.thread != "" || !comment.Advisory) {
				s.Declined = append(slices.Clip(s.Declined), Declined{Thread: e.thread, Author: comment.Author, Advisory: comment.Advisory, At: at.Now})
			}
		}
	}
}

func isResolved(pull *forge.Pull, id forge.NodeID) bool {
	return pull != nil && slices.ContainsFunc(pull.Threads, func(thread forge.Thread) bool { return thread.ID == id && thread.Resolved })
}

// settles takes a coder's word that something is done only if the round has changed something.
func (d Delivery) settles(reply job.Reply) bool {
	return reply.Outcome == job.CommentAnswered || reply.Outcome == job.CommentDone && d.changes()
}

// awaitDeclined gives people the last word on what the coder would not do. Otherwise
// the merge would follow before they had read why.
func awaitDeclined(s State, in view) (State, rule.Step) {
	var authors []string
	for _, declined := range s.Declined {
		if !declined.Advisory && !in.approvedSince(declined.At) {
			authors = append(authors, declined.Author)
		}
	}
	if authors == nil || !mergesByItself(s, in) {
		return s, pass
	}
	wait := rule.WaitForReview("Waiting for someone with write access to settle %s by %s that the coder declined: "+
		"insist in a reply, or let it go by resolving its thread or approving the pull request.", prose.Counted(len(authors), "comment"), prose.Quoted(authors))
	return s, wait.Alerting(alertDeclined)
}

// approvedSince takes a time by the service's clock.
func (in view) approvedSince(at time.Time) bool {
	return slices.ContainsFunc(in.Pull.Opinions, func(review forge.Review) bool {
		return review.Approves != "" && !review.At.Before(at.Add(in.Skew).Truncate(time.Second)) && in.lookup.Trusts(review.By)
	})
}

// resolveThreads resolves what has been dealt with, where GitHub merges nothing while
// a thread is open. Elsewhere that is left to reviewers, who keep their place by it.
func resolveThreads(s State, in view) (State, rule.Step) {
	var step rule.Step
	for _, thread := range in.Pull.Threads {
		state := s.Threads[thread.ID]
		if thread.Resolved || state.Resolving || !in.lookup.BranchRules().ResolvedThreads {
			continue
		}
		if state.Dealt && len(in.unheardIn(s, thread)) == 0 || in.isOnlyPraise(thread) {
			state.Resolving = true
			s.setThread(thread.ID, state)
			step.Once = append(step.Once, forge.ResolveThread{Thread: thread.ID})
		}
	}
	if step.Once == nil && !slices.ContainsFunc(in.Pending, isResolving) {
		return s, pass
	}
	return s, rule.Wait("Waiting for GitHub to resolve the conversations that have been dealt with.").Until(s.Evidence.NextLook(in.Now)).After(step)
}

func isResolving(write forge.Write) bool {
	_, is := write.(forge.ResolveThread)
	return is
}

func (in view) isOnlyPraise(thread forge.Thread) bool {
	return len(thread.Comments) > 0 && !slices.ContainsFunc(thread.Comments, func(comment forge.ThreadComment) bool {
		return !isThanks(comment.Body) || !in.lookup.TrustsText(comment.Writing)
	})
}

// awaitResolution names the threads that keep GitHub from merging.
func awaitResolution(s State, in view) rule.Step {
	var paths []string
	declined := 0
	for _, thread := range in.Pull.Threads {
		if thread.Resolved {
			continue
		}
		paths = append(paths, thread.Path)
		if slices.ContainsFunc(s.Declined, func(d Declined) bool { return d.Thread == thread.ID }) {
			declined++
		}
	}
	wait := rule.WaitForReview("Waiting for someone with write access to resolve %s on %s, as GitHub requires.", prose.Counted(len(paths), "open conversation"), prose.Quoted(paths))
	if declined == 0 {
		return wait
	}
	wait.Say += " The coder declined " + prose.Counted(declined, "comment") + " there, and has said why."
	return wait.Alerting(alertDeclined)
}
