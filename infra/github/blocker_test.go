package github

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/infra/sim/hub"
)

func TestAMissingBlockerIsToldFromAnUnreadableOne(t *testing.T) {
	f := newFlooded(t)
	blockers, err := f.app.Blockers(t.Context(), f.repo, f.card.Number, []forge.IssueRef{
		{Repo: floodedRepo, Number: f.card.Pull}, {Repo: "globex/secret", Number: 1}, {Repo: floodedRepo, Number: 99},
	})
	f.ok(err)
	for i, want := range []board.BlockerState{board.BlockerOpen, board.BlockerUnreadable, board.BlockerMissing} {
		if blockers[i].State != want {
			t.Errorf("%s is %s, want %s", blockers[i].Ref, blockers[i].State, want)
		}
	}
}

func TestACardAndItsDigestCountBlockersInTheirOneCall(t *testing.T) {
	f := newFlooded(t)
	f.read()
	look := func() (reconcile.Reading, int) {
		before := len(f.hub.Calls())
		reading, _ := f.read()
		digests := need(f.app.Digests(t.Context(), f.repo.Installation, []reconcile.Watched{{Seen: reading.Seen}}))
		if digests[0].Sum == "" || digests[0] != reading.Seen.Digest {
			t.Errorf("the digest is %+v, and the card has seen %+v", digests[0], reading.Seen.Digest)
		}
		return reading, len(f.hub.Calls()) - before
	}
	if reading, _ := look(); reading.Issue.HasBlockers {
		t.Error("a new issue has blockers")
	}

	f.ok(f.maintainer.AddBlocker(floodedRepo, f.card.Number, floodedRepo, need(f.maintainer.OpenIssue(floodedRepo, "First", ""))))
	if reading, calls := look(); !reading.Issue.HasBlockers || reading.Seen.Blockers != 1 || calls != 2 {
		t.Errorf("%d calls give HasBlockers %t, and the count %d", calls, reading.Issue.HasBlockers, reading.Seen.Blockers)
	}

	f.hub.SetQuirks(hub.Quirks{LaggingSummary: true})
	if reading, _ := f.read(); !reading.Issue.HasBlockers || reading.Seen.Blockers != 0 {
		t.Errorf("a summary that lags gives HasBlockers %t, and the count %d", reading.Issue.HasBlockers, reading.Seen.Blockers)
	}

	f.hub.SetQuirks(hub.Quirks{OldServer: true})
	for _, want := range []int{3, 2} { // It refuses only once.
		if _, calls := look(); calls != want {
			t.Errorf("an old server gets %d calls, want %d", calls, want)
		}
	}
}
