package landing

import (
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// maxRestacked bounds Build.Restacked.
const maxRestacked = 50

// TakeRestack records a merge of the base that git has made without a coder, and returns the
// writes that must follow once. The change itself is as it was, so people's approvals stand.
func (s *State) TakeRestack(done Delivery, at Arrival) []forge.Write {
	head := done.Result.Head
	s.Evidence.observePush(done, at.Now)
	s.keepProof(done.Order, head, done.Result.Proof)
	if s.Build == nil {
		return nil
	}
	s.changeBuild(func(build *Build) { build.addRestack(done, at.Seconds) })
	if s.Evidence.Head == head {
		s.Evidence.Reviewers.Earlier = s.Build.Restacked
	}
	return s.takeMendedGate(done.Result, at.Pull)
}

func (b *Build) addRestack(done Delivery, seconds float64) {
	head := done.Result.Head
	requested := b.Requested
	b.addRound(done, seconds)
	b.Requested = requested
	if b.Head == done.From {
		b.Head = head
	}
	if len(b.Restacked) == 0 || b.Restacked[len(b.Restacked)-1] != done.From {
		b.Restacked = []job.SHA{done.From}
	}
	b.Restacked = slices.Concat(b.Restacked[max(len(b.Restacked)-maxRestacked, 0):], []job.SHA{head})
}

// wasReviewed reports whether only restacks lead to a head from one whose review was clean.
func (b *Build) wasReviewed(head job.SHA) bool {
	return slices.Contains(b.Restacked, b.Reviewed) && slices.Contains(b.Restacked, head)
}

// isStacked reports whether the pull request is into another one's branch. It is then never
// merged, and the branch rules, which are those of the base that it will have, do not apply yet.
func (in view) isStacked() bool { return in.Base.Unmerged }
