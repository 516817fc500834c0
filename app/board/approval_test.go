package board_test

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func TestApproval(t *testing.T) {
	text := boardtest.Text("a.txt")
	for name, c := range map[string]struct {
		story func(*bench)
		lane  board.Lane
		class rule.BlockClass
		next  string
	}{
		"no label": {func(b *bench) { b.Open(maintainer, "A", text) }, "", "", ""},
		"backlog":  {func(b *bench) { b.Open(maintainer, "A", text, "backlog") }, board.Backlog, "", "add the `ready` label"},
		"any letter case": {
			func(b *bench) { b.Open(maintainer, "A", text, "READY") }, board.Ready, "", "free runner"},
		"an outsider's label": {
			func(b *bench) { b.Open(outsider, "A", text, "ready") }, board.Backlog, rule.BlockApproval, "write access"},
		"an outsider's text, approved": {
			func(b *bench) { b.Label(maintainer, b.Open(outsider, "A", text), "ready") }, board.Ready, "", ""},
		"an outsider's edit in the second of the approval": {
			func(b *bench) { b.Edit(outsider, b.file(), "Other. "+text) }, board.Backlog, rule.BlockApproval, "edited by outsider"},
		"an outsider's edit that a maintainer's follows": {
			func(b *bench) { b.Edit(outsider, b.file(), "Other. "+text); b.Edit(maintainer, 1, text) }, board.Backlog, rule.BlockApproval, "by outsider"},
		"a fresh approval after that": {func(b *bench) {
			b.Edit(outsider, b.file(), "Other. "+text)
			b.settle()
			b.say("/drover ready")
		}, board.Ready, "", ""},
		"labelled before the install": {
			func(b *bench) { b.file(); b.Repo.Since = b.now.Add(time.Second) }, board.Backlog, "", "before Drover was installed"},
		"a stranger's command": {func(b *bench) { b.Comment(outsider, b.Open(outsider, "A", text), "/drover ready") }, "", "", ""},
		"a thin issue": {
			func(b *bench) { b.Open(maintainer, "A", "Do it.", "ready") }, board.Backlog, rule.BlockSpec, "edit the issue"},
		"a guessed path": {func(b *bench) {
			b.Open(maintainer, "A", strings.Replace(text, " (new)", "", 1), "ready")
		}, board.Backlog, rule.BlockSpec, "`a.txt` does not exist on `main`"},
		"too wide": {func(b *bench) {
			b.Open(maintainer, "A", text+"- b (new)\n- c (new)\n- d (new)\n- e (new)\n- go.sum (new)\n", "ready")
		}, board.Backlog, rule.BlockSpec, "lists 5 files"},
		"wide and large": {func(b *bench) {
			b.Open(maintainer, "A", text+"- b (new)\n- c (new)\n- d (new)\n- e (new)\n", "ready", "size:large")
		}, board.Ready, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, strict)
			c.story(b)
			b.expect(c.lane, c.class, c.next)
			same(t, "whether a job is open", b.jobs[1] != nil, c.lane == board.Ready)
		})
	}
}

func TestTrustedEditRestartsTheBuildAndRenewsNoBudget(t *testing.T) {
	b := newBench(t, "budget: {runs: 2}")
	b.file()
	for _, file := range []string{"b.txt", "c.txt"} {
		b.claim(1)
		b.Edit(maintainer, 1, boardtest.Text(file))
	}
	b.expect(board.Ready, rule.BlockBudget, "its 2 runs")
	b.say("/drover retry")
	same(t, "the files", b.claim(1).Brief.Files, []string{"c.txt"})
}

func TestDependentWaitsForItsBlocker(t *testing.T) {
	dependent := func(b *bench, labels ...string) {
		b.file(labels...)
		b.Open(maintainer, "B", "Depends on #1\n\n"+boardtest.Text("b.txt"), "ready")
		b.finish(1, b.passed())
	}
	b := newBench(t, "")
	dependent(b)
	b.expectOf(2, board.Ready, "", "Waiting for #1")
	b.MergePull(1)
	b.expectOf(2, board.Ready, "", "free runner")

	b = newBench(t, "")
	dependent(b)
	b.say("/drover cancel")
	b.expectOf(2, board.Ready, rule.BlockDependency, "closed as not planned")

	b = newBench(t, autoMerge+"ci: false\nready: {after: review}")
	dependent(b, "merge-hold")
	b.finish(2, b.passed())
	b.expectOf(2, board.InReview, "", "stacked on #1")

	b = newBench(t, "ready: {after: review}")
	dependent(b, "foundation")
	b.expectOf(2, board.Ready, "", "Waiting for #1")
}

func TestFailures(t *testing.T) {
	t.Run("a transient one is retried twice", func(t *testing.T) {
		b := newBench(t, "")
		b.file()
		for range 2 {
			b.finish(1, failed(job.Infrastructure))
			b.expect(board.Ready, rule.BlockTransient, "try again at")
			b.wait(5 * time.Minute)
		}
		b.finish(1, failed(job.Infrastructure))
		b.wait(24 * time.Hour)
		b.expect(board.Ready, rule.BlockInfrastructure, "/drover retry")
		same(t, "the mentions", len(b.comments(1, "@maintainer")), 1)
	})
	t.Run("no diff climbs while there is a tier", func(t *testing.T) {
		b := newBench(t, "")
		b.runners[0].Coders = append(b.runners[0].Coders, job.Coder{Name: "better", Tier: 2})
		b.file()
		result := failed(job.NoDiff)
		result.Tier = b.finish(1, result).Tier
		result.Tier = b.claim(1).Tier
		same(t, "the tier", result.Tier, 2)
		b.finish(1, result)
		b.expect(board.Ready, rule.BlockNoDiff, "")
	})
	t.Run("a rate limit spends nothing", func(t *testing.T) {
		b := newBench(t, "budget: {runs: 1}")
		b.file()
		for range 5 {
			b.finish(1, failed(job.Unavailable))
			b.wait(time.Minute)
		}
		b.expect(board.Ready, "", "free runner")
	})
	t.Run("a person's block stays, whatever it says", func(t *testing.T) {
		b := newBench(t, "")
		b.file()
		b.claim(1)
		b.say("/drover block the network team has a timeout")
		b.wait(24 * time.Hour)
		b.expect(board.Ready, rule.BlockManual, "network team")
		same(t, "the job", b.jobs[1], nil)
	})
	t.Run("a search is told what is left", func(t *testing.T) {
		b := newBench(t, "budget: {cost: 5, time: 1h}")
		b.file()
		result := failed(job.Unavailable)
		result.Usage = job.Usage{Seconds: 600, CostUSD: 2}
		b.finish(1, result)
		same(t, "the allowance", b.claim(1).Solve.Allowance, job.Usage{Seconds: 3000, CostUSD: 3})
	})
	t.Run("the reported cost is capped", func(t *testing.T) {
		b := newBench(t, "budget: {cost: 1}")
		b.file()
		result := b.passed()
		result.Usage.CostUSD = 1.5
		b.finish(1, result)
		b.say("/drover fix more")
		b.expect(board.InReview, rule.BlockBudget, "$1.00")
	})
}

func TestTheLaterWordCountsWhenBothAreHeardAtOnce(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.say("/drover block wait for the lawyers")
	b.expect(board.Ready, rule.BlockManual, "lawyers")

	b.say("/drover backlog")
	b.wait(time.Minute)
	b.Unlabel(maintainer, 1, "ready")
	b.Label(maintainer, 1, "ready")
	b.expect(board.Ready, "", "free runner")
}

func TestHintReachesTheNextBuild(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.finish(1, failed(job.NoDiff))
	b.say("/drover fix It goes in docs.\n/drover retry")
	same(t, "the hint", b.finish(1, b.passed()).Feedback.Comments[0].Body, "It goes in docs.")
	same(t, "jobs left", len(b.jobs), 0)
}
