package board

import "time"

// undraftGrace is how long checks get to start after a draft is marked ready.
const undraftGrace = time.Minute

// Drafting follows a pull request out of being a draft. It outlasts the head,
// because the push that mends a draft still starts CI on a draft.
type Drafting struct {
	IsDraft bool      `json:"is_draft,omitempty"`
	EndedAt time.Time `json:"ended_at,omitzero"`
}

func (d *Drafting) observe(isDraft bool, now time.Time) {
	if d.IsDraft && !isDraft {
		d.EndedAt = now
	}
	d.IsDraft = isDraft
}

// awaitUndraftedChecks holds a merge for CI that skips drafts. Its skipped jobs
// read as passed until the new run shows.
func awaitUndraftedChecks(s *situation) bool {
	deadline := s.card.Drafting.EndedAt.Add(undraftGrace)
	if !s.mergesByItself() || !s.policy.CI || s.Pull.Draft || !s.now.Before(deadline) {
		return false
	}
	s.lookAgain(deadline)
	return s.await("Waiting a minute for checks that start once the pull request is no longer a draft.")
}
