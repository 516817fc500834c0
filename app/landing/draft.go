package landing

import (
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// undraftGrace is how long checks get to start after a draft is marked ready.
//
//drover:limit merging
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
func awaitUndraftedChecks(s State, in view) (State, rule.Step) {
	deadline := s.Drafting.EndedAt.Add(undraftGrace)
	if !mergesByItself(s, in) || !in.Policy.CI || in.Pull.Draft || !in.Now.Before(deadline) {
		return s, pass
	}
	return s, rule.Wait("Waiting a minute for checks that start once the pull request is no longer a draft.").Until(deadline)
}

// regateDraft runs the gate again on a pull request that is a draft because of
// commands that the policy no longer has.
func regateDraft(s State, in view) (State, rule.Step) {
	if !in.Pull.Draft || !s.Build.failedOtherThan(in.Policy.Commands(), in.Pull.Head) {
		return s, pass
	}
	return s, in.verifyAlone()
}

// failedOtherThan reports whether the gate failed on this head, with commands other than these.
func (b *Build) failedOtherThan(commands job.Commands, head job.SHA) bool {
	return b != nil && b.Gate.Verdict == job.Failed && b.Latest().Head == head && b.Commands != "" && b.Commands != commands.Fingerprint()
}

// regate puts a new verdict in place of the one that made the pull request a draft.
func (b *Build) regate(order job.Order, gate job.Gate) {
	b.Commands = order.Commands.Fingerprint()
	b.Head = order.Head
	b.Gate = gate
	if b.Round != nil {
		round := *b.Round
		round.Gate = gate
		b.Round = &round
	}
}

// releaseDraft marks a pull request ready once its red gate has been mended,
// unless a requirement is still open.
func (s State) releaseDraft(pull *forge.Pull) []forge.Write {
	if s.Build.hasOpenRequirements() || !pull.Is(forge.PullOpen) || !pull.Ours {
		return nil
	}
	return []forge.Write{forge.MarkReady{Pull: pull.ID}}
}
