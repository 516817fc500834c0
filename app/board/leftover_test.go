package board_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown/markdowntest"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/testenv"
)

func TestARefinementRunsOnWhenAHigherTierComesOnline(t *testing.T) {
	b := newBench(t, "")
	b.Open(maintainer, "Add a.txt", "We need it.", "size:architectural")
	b.say("/drover refine")
	b.claim(1)
	b.runners = append(b.runners, job.Runner{Name: "big", Coders: []job.Coder{{Name: "best", Tier: 3}}})
	b.settle()
	same(t, "the jobs queued and the runs charged", []int{len(b.orders), b.cards[1].Spent.Runs}, []int{1, 0})
}

func TestACancelledCardsCheckpointMovesToABranch(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.claim(1)
	b.jobs[1].Checkpoints = []job.SHA{"saved"}
	b.say("/drover cancel")
	b.settle()
	var deleted []forge.DeleteRef
	for _, write := range b.writes {
		if write, ok := write.(forge.DeleteRef); ok {
			deleted = append(deleted, write)
		}
	}
	if len(deleted) != 1 || deleted[0].Name != job.CheckpointRef(1) || !job.IsStranded(deleted[0].KeepAs, 1, false) {
		t.Fatalf("the deletions are %+v", deleted)
	}
	same(t, "notes of the branch", len(b.comments(1, deleted[0].KeepAs)), 1)
}

func TestPatternsAndLongListsOfFilesAreComparedCheaply(t *testing.T) {
	var many []string
	for i := range 6000 {
		many = append(many, strings.Repeat("a", i%7)+string(rune('一'+i)))
	}
	for name, files := range map[string][2][]string{
		"alternatives": {{strings.Repeat("{a,a}", 26) + "b"}, {strings.Repeat("a", 26) + "c"}},
		"long lists":   {many[:3000], many[3000:]},
	} {
		b := newBench(t, "")
		b.Open(maintainer, "Add a.txt", boardtest.Text("a.txt"), "ready")
		b.claim(1)
		running, waiting := *b.jobs[1], *b.jobs[1]
		running.Order.Brief.Files = files[0]
		waiting.Order.Brief.Files = slices.Clone(files[1])
		waiting.State = board.Queued
		waiting.ID = 2
		waiting.Card.Number = 2
		b.runners[0].Kinds = []job.Kind{job.Build}
		load := board.Load{Repo: board.Repo{Standing: board.Active}, Limits: b.policy().Limits, Builds: []board.Footprint{running.Footprint()}, Runners: []board.Runner{{Runner: b.runners[0]}}}
		t.Run(name, func(t *testing.T) {
			testenv.Cheap(t, func() { same(t, "the refusal", board.Admit(waiting, load, b.now).NextAction, "") })
		})
	}
}

func TestAStoppedJobIsChargedWhatItTellsAfterwards(t *testing.T) {
	for command, spent := range map[string]float64{"/drover block Wait.": 5, "/drover retry fresh": 0} {
		b := newBench(t, "")
		b.file()
		b.claim(1)
		b.jobs[1].Unreported = job.Usage{CostUSD: 2}
		late := board.Charge{Job: b.jobs[1].ID, Usage: job.Usage{CostUSD: 5}}
		b.say(command)
		b.settle()
		b.requests[1] = []board.Request{{Key: "once", Late: &late}, {Key: "again", Late: &late}}
		b.settle()
		same(t, "the total and the budget after "+command, []float64{b.cards[1].Total.CostUSD, b.cards[1].Spent.Usage.CostUSD}, []float64{5, spent})
	}
}

func TestSavedSideWorkIsNamedOnceAndIsNotCalledUnfinished(t *testing.T) {
	const note = "Side work is on `stranded/issue-1-a`."
	b := built(t, "", func(r *job.Result) { r.Notes = []string{note} })
	b.requests[1] = []board.Request{{Key: "rescue", Rescue: &job.Rescue{Branch: "stranded/issue-1-a", Note: note}}}
	b.settle()
	same(t, "the notes", b.cards[1].Notes, []string{note})
}

func TestCostlyTextIsRefusedAloudAndAStrangersIsNotRead(t *testing.T) {
	table := markdowntest.Table(8000, 16000)
	b := newBench(t, "")
	b.Open(maintainer, "Add a.txt", table, "ready")
	b.expect(board.Backlog, rule.BlockSpec, "")
	same(t, "mentions of the cause", len(b.comments(1, "too many cells")) > 0, true)

	b.say("/drover cancel\n\n" + table)
	b.settle()
	same(t, "answers", len(b.comments(1, "has obeyed nothing")), 1)

	for range 100 {
		b.Comment("stranger", 1, "/drover retry\n\n"+markdowntest.Table(200, 1000))
	}
	testenv.Cheap(t, func() { b.pass(1) })
}

func TestAnIssueThatBecomesTooCostlyInReviewIsNotMerged(t *testing.T) {
	b := newBench(t, autoMerge)
	b.file()
	b.finish(1, b.passed())
	b.wait(time.Minute)
	text := b.Issues[1].Body
	b.Edit(maintainer, 1, text+"\n\n"+strings.Repeat(">", 60000))
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, rule.BlockSpec, "nested too deeply")
	b.Edit(maintainer, 1, text)
	b.expect(board.Done, "", "")
}

func TestALongThreadIsParsedOnlyAsFarAsAPromptHoldsIt(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.settle()
	for range 60 {
		b.say(markdowntest.Ordinary()["checklist"])
	}
	testenv.Cheap(t, func() { b.pass(1) })
}
