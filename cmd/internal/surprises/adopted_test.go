package surprises

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/infra/sim/hub"
)

const adoptsBots = autoMerge + "adopt: {bots: [Dependabot]}\n"

func bumpTo(version string) hub.Update {
	return hub.Update{Branch: "dependabot/lib-" + version, Title: "Bump lib to " + version, Body: "Release notes.", Files: hub.Files{"lib.lock": version}}
}

// turnTo makes someone's own pull request the one that is checked.
func (w *world) turnTo(number int) {
	w.issue = number
	w.pull = number
	w.head = must(w.maintainer.Pull(repo, number)).GetHead().GetSHA()
}

// openOwn has the maintainer open a pull request that is no issue's.
func (w *world) openOwn(branch, base string) {
	must(w.maintainer.Push(repo, branch, "Work on "+branch, hub.Files{branch + ".md": "\n"}))
	w.turnTo(must(w.maintainer.OpenPull(repo, branch, base, "My title", "My words.")))
}

func (w *world) expectNoCard(number int) {
	w.Helper()
	if _, card, err := w.db.FindCard(w.Context(), repo, number); err == nil && card.Number == number {
		w.Errorf("#%d is a card, and says %q", number, said(card))
	}
}

func TestPollingAdoptsAPullRequestThatIsMadeReady(t *testing.T) {
	w := newWorld(t, autoMerge)
	w.openOwn("labelled", "main")
	w.poll(1)
	w.expectNoCard(w.pull)
	check(w.maintainer.Label(repo, w.pull, "ready"))
	w.expectHeld("Waiting for CI")
	check(w.maintainer.Unlabel(repo, w.pull, "ready"))
	w.green()
	w.expectHeld("handed back")

	must(w.maintainer.Comment(repo, w.pull, "/drover ready"))
	w.expectMerged()
	if pull := must(w.maintainer.Pull(repo, w.pull)); pull.GetTitle() != "My title" || pull.GetBody() != "My words." {
		t.Errorf("it now reads %q, %q", pull.GetTitle(), pull.GetBody())
	}
	must(w.maintainer.Commit(repo, "labelled")) // The branch is still there.

	w.openOwn("commanded", "main")
	w.poll(1)
	must(w.maintainer.Comment(repo, w.pull, "/drover ready"))
	w.green()
	w.expectMerged()
}

func TestACardsOwnPullRequestIsNotAdoptedAgain(t *testing.T) {
	w := newWorld(t, byHand)
	w.propose()
	check(w.maintainer.Label(repo, w.pull, "ready"))
	w.poll(2)
	w.expectNoCard(w.pull)
}

func TestABotsUpdatesAreFoundFollowedAndMerged(t *testing.T) {
	w := newWorld(t, autoMerge)
	bot := w.hub.AsBot("dependabot")
	old := must(bot.Propose(repo, bumpTo("2")))
	other := must(w.hub.AsBot("renovate").Propose(repo, bumpTo("9")))
	w.poll(5)
	w.expectNoCard(old)

	// What is open already is found when the policy names the bot.
	must(w.maintainer.Push(repo, "main", "Adopt updates", hub.Files{policy.Path: adoptsBots}))
	w.turnTo(old)
	w.expectHeld("Waiting for CI")
	w.expectNoCard(other)

	newer := must(bot.Supersede(repo, old, bumpTo("3")))
	w.expectHeld("has replaced the pull request with #3")

	w.turnTo(newer)
	w.green()
	must(w.maintainer.Push(repo, "main", "Move on", hub.Files{"a.md": "\n"}))
	check(bot.Rebase(repo, bumpTo("3")))
	w.expectHeld("Waiting for")
	w.turnTo(newer)
	w.green()
	w.expectMerged()
	if card := w.card(); card.Kind != board.Adopted {
		t.Errorf("the card is a %s", card.Kind)
	}
}

func TestAnotherBotsPushVoidsAnApproval(t *testing.T) {
	w := newWorld(t, autoMerge)
	w.openOwn("mine", "main")
	w.poll(1)
	check(w.maintainer.Label(repo, w.pull, "ready"))
	w.poll(1)
	check(w.hub.AsBot("autofix").Recreate(repo, hub.Update{Branch: "mine", Title: "Tidy up", Files: hub.Files{"mine.md": "Tidy.\n"}}))
	w.turnTo(w.pull)
	w.green()
	w.expectHeld("pushed by autofix[bot]")
	must(w.maintainer.Comment(repo, w.pull, "/drover ready"))
	w.expectMerged()
}
