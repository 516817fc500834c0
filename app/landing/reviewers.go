package landing

import (
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// requestReviewers asks people for their time only once the pull request is
// green, and again after each round. It never settles.
func requestReviewers(s State, in view) (State, rule.Step) {
	// Many repositories run no CI for a pull request into another one's branch.
	if s.Build.Requested || in.Pull.Draft || in.awaitsCI() && !in.isStacked() {
		return s, pass
	}
	s.changeBuild(func(build *Build) { build.Requested = true })
	reviewers := slices.Clone(in.Policy.Review.Request)
	// Whoever asked for a change is asked again only once it has been answered.
	if len(s.AnsweredComments) > 0 {
		reviewers = append(reviewers, in.changeRequesters()...)
	}
	slices.Sort(reviewers)
	// Each gets a call of their own, since one name that GitHub refuses would sink them all.
	var step rule.Step
	for _, reviewer := range withoutBots(slices.Compact(reviewers)) {
		step.Once = append(step.Once, in.requestOf(reviewer))
	}
	return s, step
}

func (in view) requestOf(reviewer string) forge.Write {
	return forge.RequestReview{Number: in.Pull.Number, Reviewer: reviewer}
}

func withoutBots(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return forge.Login(name).IsBot() })
}

// changeRequesters are the trusted people whose latest review asks for changes.
func (in view) changeRequesters() (logins []string) {
	for _, review := range in.Pull.Opinions {
		if review.WantsChanges && in.lookup.Trusts(review.By) {
			logins = append(logins, string(review.By))
		}
	}
	return logins
}

// awaitReviewers holds a merge until all whom the policy asks have approved the head.
// It does not wait for someone whom GitHub refuses to ask, but it always wants one approval.
func awaitReviewers(s State, in view) (State, rule.Step) {
	named := withoutBots(in.Policy.Review.Request)
	if len(named) == 0 || !mergesByItself(s, in) {
		return s, pass
	}
	requests := s.Evidence.Reviewers
	approvers := in.approvers(named, requests)
	var asking rule.Step
	var awaited []string
	for _, name := range named {
		if hasName(approvers, name) || hasName(requests.Refused, name) {
			continue
		}
		asked := hasName(requests.Asked, name)
		if !asked {
			asking.Once = append(asking.Once, in.requestOf(name))
		}
		isTeam := strings.Contains(name, "/")
		switch shownAt := requests.AskedAt.Add(forge.SettleTime); {
		case !isTeam || len(approvers) == 0 || !asked || in.awaitsTeam(name):
			awaited = append(awaited, name)
		case in.Now.Before(shownAt):
			// A read may not show a request that has just been made.
			asking.Again = shownAt
			awaited = append(awaited, name)
		}
	}
	switch {
	case len(awaited) > 0:
		wait := rule.WaitForReview("Waiting for %s to approve the pull request as it is now, or for a person to merge it.", prose.Quoted(awaited))
		return s, wait.After(asking)
	case len(approvers) == 0:
		wait := rule.WaitForReview("Waiting for someone with write access to approve the pull request: GitHub refused to ask %s.", prose.Quoted(named))
		return s, wait.Alerting(alertNoReviewer)
	}
	return s, pass
}

// approvers are the trusted or named people whose latest review approves the head.
func (in view) approvers(named []string, requests ReviewRequests) (logins []string) {
	for _, review := range in.Pull.Opinions {
		current := review.Approves == in.Pull.Head || slices.Contains(requests.Earlier, review.Approves)
		if current && !review.Ours && (hasName(named, string(review.By)) || in.lookup.Trusts(review.By)) {
			logins = append(logins, string(review.By))
		}
	}
	return logins
}

// awaitsTeam relies on GitHub, which drops a team's request once a member has reviewed.
func (in view) awaitsTeam(team string) bool {
	asking := slices.ContainsFunc(in.Pending, func(write forge.Write) bool {
		request, isRequest := write.(forge.RequestReview)
		return isRequest && request.Reviewer == team
	})
	return asking || in.Pull.RequestsHidden || hasName(in.Pull.Requested, team)
}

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
