package board

import (
	"fmt"
	"time"
)

// githubPatience is how long GitHub may keep a card waiting without giving a reason.
const githubPatience = 15 * time.Minute

// awaitGitHub is for a wait that should end by itself, and of which no hint tells.
// If it does not end, a person is told of the trouble.
func (s *situation) awaitGitHub(trouble, format string, args ...any) bool {
	since := s.was.Status.StalledAt
	if since.IsZero() {
		since = s.now
	}
	// A new head or a retry starts the clock again.
	since = later(since, s.card.Evidence.SeenAt)
	s.card.Status.StalledAt = since
	if s.now.Before(since.Add(githubPatience)) {
		s.lookSoon()
		return s.await(format, args...)
	}
	s.card.Slot = ""
	s.lookAgain(s.now.Add(outsideWatch))
	return s.block(InReview, Block{Class: BlockMerge, Reason: fmt.Sprintf("After %.0f minutes, %s.", githubPatience.Minutes(), trouble)},
		"Waiting for someone with write access to look at the pull request's merge box, then merge it, or deal with the cause and comment `/drover retry`.")
}

// awaitUnnamedRule is for a pull request that GitHub calls blocked, though it meets
// every rule that Drover knows of.
func (s *situation) awaitUnnamedRule() bool {
	trouble := "GitHub still blocks the merge, and does not say why"
	if s.branchRules().Restricted {
		if !s.policy.Merge.Auto {
			return false // The rule need not stop the person who merges.
		}
		trouble = fmt.Sprintf("GitHub still blocks the merge, probably because a rule restricts who can push to `%s`", s.Pull.Base)
	}
	return s.awaitGitHub(trouble, "Waiting for a rule of `%s` to be met. GitHub's merge box on the pull request says which.", s.Pull.Base)
}
