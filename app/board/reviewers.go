package board

import (
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
)

// ReviewRequests is what came of asking people and teams to review one head.
type ReviewRequests struct {
	// Asked are those whom GitHub has asked, last at AskedAt, and Refused those whom it would not.
	Asked   []string  `json:"asked,omitempty"`
	AskedAt time.Time `json:"asked_at,omitzero"`
	Refused []string  `json:"refused,omitempty"`
	// Earlier are the heads from which this one differs only by GitHub's merges of the base.
	Earlier []job.SHA `json:"earlier,omitempty"`
}

func (r *ReviewRequests) confirm(reviewer string, now time.Time) {
	r.Asked = append(withoutName(r.Asked, reviewer), reviewer)
	r.AskedAt = now
	r.Refused = withoutName(r.Refused, reviewer)
}

func (r *ReviewRequests) refuse(reviewer string) {
	r.Refused = append(withoutName(r.Refused, reviewer), reviewer)
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func withoutName(names []string, name string) (others []string) {
	for _, other := range names {
		if !strings.EqualFold(other, name) {
			others = append(others, other)
		}
	}
	return others
}

// keepApprovals lets the reviews of the last head stand, if the new one is the update
// that Drover asked GitHub for. Otherwise a busy base would void each approval in turn.
func (s *situation) keepApprovals(last Evidence) {
	if s.card.Evidence.Head == last.Head || last.UpdatedAt.IsZero() || s.Pull.MergedInto != last.Head || s.Job != nil {
		return
	}
	kept := last.Reviewers
	kept.Earlier = append(slices.Clip(kept.Earlier), last.Head)
	s.card.Evidence.Reviewers = kept
}

// awaitReviewers holds a merge until all whom the policy asks have approved the head.
// One whom GitHub refuses to ask is not waited for, but some approval always is.
func awaitReviewers(s *situation) bool {
	named := slices.DeleteFunc(slices.Clone(s.policy.Review.Request), func(name string) bool { return forge.Login(name).IsBot() })
	if len(named) == 0 || !s.mergesByItself() {
		return false
	}
	requests, approvers := s.card.Evidence.Reviewers, s.approvers(named)
	var awaited []string
	for _, name := range named {
		if hasName(approvers, name) || hasName(requests.Refused, name) {
			continue
		}
		if !hasName(requests.Asked, name) {
			s.queueWrite(forge.RequestReview{Number: s.Pull.Number, Reviewer: name})
		}
		if isTeam := strings.Contains(name, "/"); !isTeam || len(approvers) == 0 || s.awaitsTeam(name) {
			awaited = append(awaited, name)
		}
	}
	switch {
	case len(awaited) > 0:
		return s.awaitSomeone("Waiting for %s to approve the pull request as it is now, or for a person to merge it.", prose.Quoted(awaited))
	case len(approvers) == 0:
		s.alert = alertNoReviewer
		return s.awaitSomeone("Waiting for someone with write access to approve the pull request: GitHub refused to ask %s.", prose.Quoted(named))
	}
	return false
}

// approvers are the trusted or named people whose latest review approves the head.
func (s *situation) approvers(named []string) (logins []string) {
	for _, review := range s.Pull.Opinions {
		current := review.Approves == s.Pull.Head || slices.Contains(s.card.Evidence.Reviewers.Earlier, review.Approves)
		if current && !review.Ours && (hasName(named, string(review.By)) || s.trusts(review.By)) {
			logins = append(logins, string(review.By))
		}
	}
	return logins
}

// awaitsTeam relies on GitHub, which drops a team's request once a member has reviewed.
func (s *situation) awaitsTeam(team string) bool {
	requests := s.card.Evidence.Reviewers
	asking := slices.Contains(s.card.pendingWrites(), forge.Write(forge.RequestReview{Number: s.Pull.Number, Reviewer: team}))
	if asking || s.Pull.RequestsHidden || hasName(s.Pull.Requested, team) {
		return true
	}
	// A read may not show a request that has just been made.
	settled := requests.AskedAt.Add(forge.SettleTime)
	if s.now.Before(settled) {
		s.lookAgain(settled)
		return true
	}
	return false
}
