package surprises

import (
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/hub"
)

// openFromFork has a stranger propose their fork's own main branch.
func (w *world) openFromFork() (stranger *hub.Person, fork string) {
	check(w.hub.Grant(repo, "stranger", hub.Read))
	stranger = w.hub.As("stranger")
	fork = must(stranger.Fork(repo))
	must(stranger.Push(fork, "main", "Add theirs", hub.Files{"theirs.md": "\n"}))
	w.turnTo(must(stranger.OpenPull(repo, "stranger:main", "main", "Add theirs", "")))
	w.poll(1)
	return stranger, fork
}

func (w *world) say(body string) {
	must(w.maintainer.Comment(repo, w.pull, body))
	w.poll(6)
}

func TestOnlyARuleThatSinglesABranchOutProtectsIt(t *testing.T) {
	for name, c := range map[string]struct {
		pattern   string
		rules     hub.Rules
		protected bool
	}{
		"signatures everywhere":    {"**", hub.Rules{Signatures: true, NoRewrite: true}, false},
		"pull requests everywhere": {"**", hub.Rules{PullRequest: true}, true},
		"a ruleset for releases":   {"release/*", hub.Rules{NoRewrite: true}, true},
		"classic protection":       {"release/*", hub.Rules{Classic: true}, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, byHand)
			w.openOwn("release/1", "main")
			check(w.hub.SetRules(repo, c.pattern, c.rules))
			w.poll(1)
			w.say("/drover fix Rename it.")
			want := "Waiting for a runner"
			if c.protected {
				want = "default or protected branch. Comment `/drover carry`"
			}
			w.expectComments(want, 1)
			w.expectNoCard(w.pull)
		})
	}
}

func TestAPrivateForkIsCarriedThoughTheAppCannotReadIt(t *testing.T) {
	w := newWorld(t, byHand)
	w.openFromFork()
	w.say("/drover help")
	w.expectComments("has not taken this pull request on", 1)
	w.say("/drover carry")
	w.expectComments("has carried the work to #2", 1)
	if carried := must(w.maintainer.Pull(repo, 2)).GetHead(); carried.GetSHA() != w.head || carried.GetRef() != board.CarriedBranch(1) {
		t.Errorf("the new pull request has %v", carried)
	}
	w.expectNoCard(1)
}

func TestAPushToAnAdoptedForkVoidsItsApproval(t *testing.T) {
	w := newWorld(t, autoMerge)
	stranger, fork := w.openFromFork()
	w.say("/drover ready")
	w.pass(5 * time.Minute)
	w.say("/drover ready") // GitHub shows no pushes in a private fork, so only a head that the card has seen counts.
	w.expectHeld("Waiting for CI")
	must(stranger.Push(fork, "main", "Add more", hub.Files{"more.md": "\n"}))
	w.turnTo(w.pull)
	w.green()
	w.poll(1)
	w.pass(5 * time.Minute)
	w.expectHeld("GitHub does not show who pushed")
	w.say("/drover ready")
	w.expectMerged()
	if branches := must(stranger.Branches(fork)); !slices.Equal(branches, []string{"main"}) {
		t.Errorf("the fork has %v", branches)
	}
}
