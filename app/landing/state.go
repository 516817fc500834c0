package landing

import (
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/train"
)

// State is what Drover remembers about a pull request. It is stored as JSON, so
// fields are added and never renamed.
//
// A copy of a State is independent of the original: no code changes what its
// pointers, slices and maps lead to, but replaces them.
type State struct {
	// Build is the work that was delivered to the branch.
	Build *Build `json:"build,omitempty"`
	// Coder is the one that worked on it last.
	Coder       string      `json:"coder,omitempty"`
	Description Description `json:"description,omitzero"`
	Evidence    Evidence    `json:"evidence,omitzero"`
	Drafting    Drafting    `json:"drafting,omitzero"`
	// Car is set while the pull request stands in line for its base, and once it is merged from there.
	Car *train.Car `json:"car,omitempty"`
	// MustBeUpToDate is set once GitHub has refused the branch for being behind its base.
	MustBeUpToDate bool `json:"must_be_up_to_date,omitempty"`
	// Proof may be of an earlier head.
	Proof *Proved `json:"proof,omitempty"`
	// AnsweredComments are those that a round has dealt with.
	AnsweredComments []job.CommentID `json:"answered,omitempty"`
	// PendingFixes are the texts of `/drover fix` that wait for a round.
	PendingFixes []job.Comment `json:"asked,omitempty"`
	// IgnoredReviews are by people who were found to have no write access.
	IgnoredReviews []job.CommentID `json:"ignored_reviews,omitempty"`
	// LeftOutReviews counts the reviews whose text a stranger has written or edited.
	LeftOutReviews int                          `json:"left_out_reviews,omitempty"`
	Threads        map[forge.NodeID]ThreadState `json:"threads,omitempty"`
	Declined       []Declined                   `json:"declined,omitempty"`
}

// Adopt takes on a pull request that no build of Drover's has led to.
func (s *State) Adopt(pull forge.Pull) {
	s.Build = &Build{Head: pull.Head, Adopted: true}
}

// AdoptAsGuest is Adopt for a pull request whose title and description Drover never changes.
func (s *State) AdoptAsGuest(pull forge.Pull) {
	s.Build = &Build{Head: pull.Head, Adopted: true, Guest: true}
}

// Abandon forgets the pull request and its work. What people have asked for stays.
func (s *State) Abandon() {
	s.Build = nil
	s.Evidence = Evidence{}
	s.Proof = nil
	s.Description = Description{}
	s.LeftOutReviews = 0
	s.Threads = nil
	s.Declined = nil
}

// Observe takes in the pull request as GitHub shows it now. While a job is open,
// a new head may be that job's.
func (s *State) Observe(pull forge.Pull, jobOpen bool, now time.Time) {
	last := s.Evidence
	s.Evidence.observe(pull.Head, now)
	// Reviews stand if the new head is the update that Drover asked GitHub for.
	// Otherwise a busy base would void each approval in turn.
	updated := s.Evidence.Head != last.Head && !last.UpdatedAt.IsZero() && pull.MergedInto == last.Head
	if updated && !jobOpen {
		s.Evidence.Reviewers = last.Reviewers
		s.Evidence.Reviewers.Earlier = append(slices.Clip(last.Reviewers.Earlier), last.Head)
	}
	if pull.State == forge.PullOpen {
		s.Evidence.observeQueue(pull.Queue, now)
		s.Drafting.observe(pull.Draft, now)
	}
}

// Forgive is a person's new start. It forgets what was tried, and keeps what was
// proved. The pull request is nil if there is none.
func (s *State) Forgive(pull *forge.Pull, now time.Time) {
	queuedAt := s.Evidence.SentAt
	s.Evidence.forgive(now)
	s.forgetUncheckedProof()
	s.IgnoredReviews = nil
	s.Declined = nil
	if pull.Is(forge.PullOpen) && pull.Queue.Entered {
		s.Evidence.SentAt = queuedAt
	}
}

// Queued reports whether Drover has the pull request in GitHub's merge queue.
func (s State) Queued(pull *forge.Pull) bool {
	return pull.Is(forge.PullOpen) && pull.Queue.Entered && !s.Evidence.SentAt.IsZero()
}

// Confirm takes in that GitHub has accepted a write.
func (s *State) Confirm(write forge.Write, result forge.WriteResult, now time.Time) {
	switch write := write.(type) {
	case forge.OpenPull:
		s.changeBuild(func(build *Build) { build.Undrafted = result.Undrafted })
	case forge.DescribePull:
		if write.Title != "" {
			s.retitled(now)
		}
	case forge.RequestReview:
		s.Evidence.Reviewers.confirm(write.Reviewer, now)
	case forge.UpdateBranch:
		s.Evidence.UpdatedAt = now
	case forge.Merge, forge.Enqueue:
		s.Evidence.SentAt = now
	case forge.Dequeue:
		s.Evidence.SentAt = time.Time{}
		s.Evidence.Offered = false
		s.Evidence.DequeuedAt = now
	}
}

// Refuse takes in that GitHub has refused a write. It reports whether that settles
// the matter, because Next will try something else or say why it cannot.
func (s *State) Refuse(write forge.Write, message string, now time.Time) (settled bool) {
	switch write := write.(type) {
	case forge.Merge, forge.Enqueue:
		s.Evidence.Refusals++
		s.Evidence.Refusal = message
		s.Evidence.RefusedAt = now
		return true
	case forge.UpdateBranch:
		// If the update was to mend red checks, a round is the other way.
		wasForChecks := s.Evidence.RedBase != ""
		s.Evidence.RedBase = ""
		return wasForChecks
	case forge.DescribePull:
		s.Description = s.Description.settled()
	case forge.RequestReview:
		s.Evidence.Reviewers.refuse(write.Reviewer)
	case forge.Rerun:
		s.Evidence.Rerun = nil
	}
	return false
}
