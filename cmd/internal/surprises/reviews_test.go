package surprises

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/hub"
)

// awaitingReview has a green pull request. Ada and Bob can write, and Ada is in acme/core.
func awaitingReview(t *testing.T, request string) *world {
	w := newWorld(t, autoMerge+"review: {request: ["+request+"]}\n")
	check(w.hub.Grant(repo, "ada", hub.Write))
	check(w.hub.Grant(repo, "bob", hub.Write))
	check(w.hub.Grant(repo, "reader", hub.Read))
	check(w.hub.AddTeam(repo, "core", "ada"))
	w.propose()
	w.green()
	return w
}

func (w *world) approve(login string) { check(w.hub.As(login).Approve(repo, w.pull)) }

func TestAMergeWaitsForEachPersonWhoWasAsked(t *testing.T) {
	w := awaitingReview(t, "Ada, bob")
	w.expectHeld("`Ada` and `bob` to approve")
	w.approve("ada")
	check(w.hub.As("bob").Review(repo, w.pull, "Looks good!"))
	w.expectHeld("for `bob` to approve")
	w.approve("bob")
	w.expectMerged()
}

func TestAMergeWaitsForATeam(t *testing.T) {
	w := awaitingReview(t, "acme/core")
	w.approve("bob")
	w.expectHeld("`acme/core` to approve")
	w.approve("ada")
	w.expectMerged()
}

func TestARefusedRequestStillNeedsAnApproval(t *testing.T) {
	for request, reason := range map[string]string{"nobody": "collaborators", "acme/core": "Could not resolve"} {
		t.Run(request, func(t *testing.T) {
			w := awaitingReview(t, request)
			w.revoke("members")
			w.approve("reader")
			w.expectHeld("GitHub refused to ask `" + request + "`")
			w.expectComments("@maintainer", 1)
			w.expectComments(reason, 1)
			w.approve("bob")
			w.expectMerged()
		})
	}
}

func TestAnApprovalOfAnOlderHeadDoesNotCount(t *testing.T) {
	w := awaitingReview(t, "ada")
	w.poll(1)
	w.approve("ada")
	w.head = must(w.maintainer.Push(repo, board.Key{Number: w.issue}.Branch(), "More", hub.Files{"more.md": "\n"}))
	w.green()
	w.expectHeld("`ada` to approve")
	if asked := must(w.maintainer.Pull(repo, w.pull)).RequestedReviewers; len(asked) != 1 {
		t.Errorf("%d people are asked to review the new head", len(asked))
	}
	w.approve("ada")
	w.expectMerged()
}

func TestAnApprovalOutlastsAnUpdateFromTheBase(t *testing.T) {
	w := awaitingReview(t, "ada")
	check(w.hub.SetRules(repo, "main", hub.Rules{Strict: true}))
	must(w.maintainer.Push(repo, "main", "More", hub.Files{"more.md": "\n"}))
	w.expectHeld("`ada` to approve")
	w.approve("ada")
	w.expectHeld("CI to report")
	w.head = must(w.maintainer.Pull(repo, w.pull)).GetHead().GetSHA()
	w.green()
	w.expectMerged()
}

func TestAHiddenTeamDoesNotFreezeACard(t *testing.T) {
	w := awaitingReview(t, "")
	w.revoke("members")
	check(w.maintainer.Do("POST", "/repos/acme/app/pulls/2/requested_reviewers", map[string][]string{"team_reviewers": {"core"}}, nil))
	w.expectMerged()
}
