package landing

import (
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Evidence is what has been found, and tried, on one head of the pull request.
// A new head keeps only Started.
type Evidence struct {
	Head job.SHA `json:"head"`
	// SeenAt starts the clock on CI.
	SeenAt time.Time `json:"seen_at"`
	// Finished is true while every check has ended.
	Finished bool `json:"finished,omitempty"`
	// Expected are the checks that should start. It is nil until they have been worked out.
	Expected *[]Expectation `json:"expected,omitempty"`
	// Started are the checks that this head and earlier ones have had.
	Started []Expectation `json:"started,omitempty"`
	// QuietSince is when nothing was left to wait for but expected checks that had not started.
	QuietSince time.Time `json:"quiet_since,omitzero"`
	// Parent is the head that a job of Drover's moved on from to this one.
	Parent job.SHA `json:"parent,omitempty"`

	// Rerun are the failed checks that were started again, at RerunAt.
	Rerun   []forge.CheckID `json:"rerun,omitempty"`
	RerunAt time.Time       `json:"rerun_at,omitzero"`
	// DescribedAt is when a round last changed the title, or only the description.
	DescribedAt time.Time `json:"described_at,omitzero"`
	// Fixed is set once red checks have had their round.
	Fixed bool `json:"fixed,omitempty"`
	// RedBase is the base on which the failing checks failed too.
	RedBase job.SHA `json:"red_base,omitempty"`
	// UpdatedAt is when GitHub was asked to merge the base in.
	UpdatedAt time.Time `json:"updated_at,omitzero"`

	// Blocked is true when GitHub's last verdict on the merge was that a rule blocks it.
	Blocked bool `json:"blocked,omitempty"`

	Reviewers ReviewRequests `json:"reviewers,omitzero"`
	Review    *ReviewVerdict `json:"review,omitempty"`
	// Reported is the merge queue's commit that Review was last reported on.
	Reported job.SHA `json:"reported,omitempty"`
	// ProofReport is zero until the proof has a check run.
	ProofReport ProofReport `json:"proof_report,omitzero"`
	// Merged is the gate's verdict on the head merged with Merged.Base.
	Merged *job.Gate `json:"merged,omitempty"`
	// Gate is the fingerprint of the commands that gave that verdict.
	Gate job.Fingerprint `json:"gate,omitempty"`
	// Failures counts the merged states in a row on which the gate has failed.
	Failures int `json:"failures,omitempty"`
	// Conflict is a base that git could not merge in, whatever GitHub says.
	Conflict job.SHA `json:"conflict,omitempty"`

	// Offered is set before the merge queue is asked, whose answer may be lost.
	Offered bool `json:"offered,omitempty"`
	// SentAt is when GitHub accepted the merge, or took it into its queue.
	SentAt time.Time `json:"sent_at,omitzero"`
	// DequeuedAt is when Drover last took the pull request out of that queue.
	DequeuedAt time.Time `json:"dequeued_at,omitzero"`
	// Refusals counts the times that GitHub refused the merge, and Refusal is its last reason.
	Refusals  int       `json:"refusals,omitempty"`
	Refusal   string    `json:"refusal,omitempty"`
	RefusedAt time.Time `json:"refused_at,omitzero"`
}

func (e *Evidence) observe(head job.SHA, now time.Time) {
	lagging := head == e.Parent && now.Before(e.SeenAt.Add(HeadLag))
	if head != e.Head && !lagging {
		*e = Evidence{Head: head, SeenAt: now, Started: e.Started}
	}
}

// observeQueue takes a place in the merge queue as Drover's, if Drover asked for one.
// After a restore only GitHub knows that. It may still show a place that was just given up.
func (e *Evidence) observeQueue(queue forge.MergeQueue, now time.Time) {
	ours := e.Offered || queue.Ours && now.After(e.DequeuedAt.Add(forge.SettleTime))
	if queue.Entered && ours && e.SentAt.IsZero() {
		e.SentAt = now
	}
}

// observeChecks restarts the clock on CI when a check is started again.
func (e *Evidence) observeChecks(finished bool, now time.Time) {
	if e.Finished && !finished {
		e.SeenAt = now
	}
	if !finished {
		e.QuietSince = time.Time{}
	}
	e.Finished = finished
}

// takeVerdict records what the gate, with these commands, has said of a merged state.
func (e *Evidence) takeVerdict(gate job.Gate, commands job.Fingerprint) {
	e.Merged = &gate
	e.Gate = commands
	switch {
	case gate.Verdict == job.Failed:
		e.Failures++
	case Clears(gate):
		e.Failures = 0
	}
}

// FailedAgain reports whether the last verdict is a failure that the head has had before.
func (e Evidence) FailedAgain() bool { return e.Failures > 1 && e.Merged.Verdict == job.Failed }

// redescribed gives red checks another chance, because one may be about the title or the body.
func (e *Evidence) redescribed(now time.Time) {
	e.DescribedAt = now
	e.Rerun = nil
	e.RerunAt = time.Time{}
}

// forgive forgets what was tried, and keeps what was proved.
func (e *Evidence) forgive(now time.Time) {
	if e.Head == "" {
		return
	}
	kept := Evidence{Head: e.Head, SeenAt: now, Parent: e.Parent, Offered: e.Offered, DequeuedAt: e.DequeuedAt, Review: e.Review, Reviewers: e.Reviewers, Started: e.Started}
	if e.Merged != nil && Clears(*e.Merged) {
		kept.Merged = e.Merged
		kept.Gate = e.Gate
	}
	*e = kept
}

// observeStarts remembers a head's checks, so that they are expected on the next.
func (e *Evidence) observeStarts(checks forge.Checks) {
	for _, check := range checks.Reported() {
		started := expectationOf(check)
		if len(e.Started) < maxStarted && !slices.Contains(e.Started, started) {
			e.Started = append(slices.Clip(e.Started), started)
		}
	}
}

// HeadLag is how long GitHub may go on showing the head from before a push.
const HeadLag = time.Minute

// Clears reports whether a gate leaves nothing in a merge's way.
func Clears(gate job.Gate) bool {
	return gate.Verdict == job.Passed || gate.Verdict == job.GateOff || gate.Verdict == job.GateNotFound
}
