package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
)

func TestAChainOfFiveIsBuiltAtOnceAndSquashedInTurn(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + noCI + "ready: {after: review}\n")
	chain := []int{w.file("1.md", "merge-hold")}
	for below := 1; below < 5; below++ {
		chain = append(chain, w.fileAfter(fmt.Sprint(below+1, ".md"), fmt.Sprint("#", below)))
	}
	w.serveWithSignIn()
	w.run(nil)
	expectOwnChange := func(number int, base string) {
		if pull := w.awaitPull(number); pull.GetBase().GetRef() != base || pull.GetChangedFiles() != 1 {
			t.Errorf("the pull request of #%d changes %d files of %s", number, pull.GetChangedFiles(), pull.GetBase().GetRef())
		}
	}
	for _, number := range chain[1:] {
		w.awaitNext(number, "can be reviewed now")
		expectOwnChange(number, board.Key{Number: number - 1}.Branch())
	}
	w.expectText("the item", w.awaitItem(5, board.InReview).Values["Drover next action"], "stacked on #4")
	w.signedInAs("maintainer").open(w.url+"/cards/"+repo+"/5", nil, http.StatusOK, "Stacked on", repo+"#4")
	var plan portfolio.Plan
	w.get("/api/v1/portfolio/plan", w.apiToken, &plan)
	if len(plan.Cards) != 5 || len(plan.Edges) != 4 {
		t.Errorf("the plan has %d cards and %d edges", len(plan.Cards), len(plan.Edges))
	}

	must(w.maintainer.Push(repo, board.Key{Number: 1}.Branch(), "Reword it", hub.Files{"1.md": "Reworded.\n"}))
	w.until("the top has followed", func() bool {
		text, _ := w.maintainer.File(repo, board.Key{Number: 5}.Branch(), "1.md")
		return text == "Reworded.\n"
	})

	check(w.maintainer.Unlabel(repo, 1, "merge-hold"))
	for _, number := range chain {
		w.expectDone(number)
		pull := must(w.maintainer.Pull(repo, *w.card(number).PR))
		if files := must(w.maintainer.Commit(repo, pull.GetMergeCommitSHA())).Files; len(files) != 1 || pull.GetBase().GetRef() != "main" {
			t.Errorf("#%d has merged %d files into %s", number, len(files), pull.GetBase().GetRef())
		}
	}
}

func TestDispatchChoosesABaseAndACoder(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + noCI)
	must(w.maintainer.Push(repo, "release/1", "Release", hub.Files{policyPath: "gate: exit 1\n"}))
	w.serve()
	w.runListed(listedCoder{Name: "usual", Command: w.coder(nil)}, listedCoder{Name: "careful", Tier: 2, Command: w.coder(nil)})
	m := w.manager()
	m.refused("valid branch name", "dispatch", repo, "Backport", "--base", "a..b")
	m.do("dispatch", repo, "Backport", "--ready", "--spec", issueText("fix.md"), "--base", "release/1", "--coder", "careful")
	w.expectDone(1)
	if !w.hasFile("release/1", "fix.md") || w.hasFile("main", "fix.md") {
		t.Error("the change is not on the release's branch alone")
	}
	w.expectText("the pull request", w.pullsOf(1)[0].GetBody(), "Written by `careful`")

	for at, way := range m.transports() {
		number := 3 + at
		way.ask(m, "dispatch", fmt.Sprintf(`{"repo": %q, "title": "By %s", "ready": true, "base": "release/1", "coder": "nobody"}`, repo, way.name))
		w.await(number, "has its base", func(card query.Card) bool { return card.Base == "release/1" })
		w.expectText(way.name, w.awaitBlock(number, rule.BlockSpec).Blocked.Reason, "`nobody`", "`careful`, `usual`")
	}
}
