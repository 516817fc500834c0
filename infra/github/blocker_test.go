package github

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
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
