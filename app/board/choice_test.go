package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

const release = "release/1.2"

func withRelease(t tester, policyText string) *bench {
	b := newBench(t, policyText)
	b.Others[release] = b.Commit()
	return b
}

func TestABackportIsMergedIntoItsBase(t *testing.T) {
	b := withRelease(t, autoMerge)
	main := b.Base
	b.file("Base: " + release)
	same(t, "the preflight", b.passOn(1, job.Build, release).Preflight, false)
	b.ci(forge.CheckPassed)
	b.expect(board.Done, "", "merged")
	same(t, "the base", b.pull().Base, release)
	same(t, "main", b.Base, main)
}

func TestOnlyATrustedLabelChooses(t *testing.T) {
	b := withRelease(t, "")
	b.file()
	b.Label(outsider, 1, "base:"+release)
	b.Label(outsider, 1, "coder:other")
	b.settle()
	same(t, "the order", []string{b.jobs[1].Order.Base, b.jobs[1].Order.Coder}, []string{boardtest.Main, ""})
	has(t, "the advice", b.advice(), "`base:release/1.2` does not count: outsider")

	b = withRelease(t, "")
	b.file("base:" + release)
	b.settle()
	b.Unlabel(outsider, 1, "base:"+release)
	b.settle()
	same(t, "the base", b.jobs[1].Order.Base, release)
	has(t, "the advice", b.advice(), "still counts")
	b.Label(maintainer, 1, "base:"+release)
	b.Unlabel(maintainer, 1, "base:"+release)
	same(t, "the base", b.claim(1).Base, boardtest.Main)
}

func TestLabelsThatChooseNothing(t *testing.T) {
	for says, labels := range map[string][]string{
		"which does not exist. These branches do: `release/1.2`": {"base:release/1.3"},
		"more than one base: `main` and `release/1.2`":           {"base:main", "base:" + release},
		"more than one coder":                                    {"coder:a", "coder:b"},
		"lacks a name":                                           {"base:"},
		"Drover's own":                                           {"base:drover/issue-2"},
		"valid branch name":                                      {"base:a..b"},
	} {
		b := withRelease(t, "")
		b.file(labels...)
		b.expect(board.Ready, rule.BlockSpec, says)
	}
}

func TestUnknownNamesAreToldEarlyAndTogether(t *testing.T) {
	const unknownCoder = "`gamma`, which no runner that is online offers. They offer `coder`."
	b := withRelease(t, "")
	b.Open(maintainer, "Add a.txt", boardtest.Text("a.txt"), "backlog", "base:relese/1.2", "coder:gamma")
	b.expect(board.Backlog, "", "")
	b.expectAdvice("`relese/1.2`, which does not exist. These branches do: `release/1.2`", unknownCoder)

	b.Label(maintainer, 1, "ready")
	b.expect(board.Ready, rule.BlockSpec, "`relese/1.2`, which does not exist")
	b.expectAdvice(unknownCoder)

	b = withRelease(t, "")
	b.Open(maintainer, "Add a.txt", boardtest.Text("a.txt"), "backlog", "base:"+release, "coder:Coder")
	b.expect(board.Backlog, "", "")
	same(t, "the advice", b.advice(), "")
}

func TestWorkDoesNotFollowAChangedBase(t *testing.T) {
	b := withRelease(t, "")
	b.claim(b.file())
	b.pushTo(1)
	b.Label(maintainer, 1, "base:"+release)
	b.settle()
	same(t, "the branch", b.Issues[1].Branch, "")
	b.passOn(1, job.Build, release)

	b.Unlabel(maintainer, 1, "base:"+release)
	b.expect(board.InReview, rule.BlockSpec, "`/drover retry fresh`, which builds it on `main`")
	b.say("/drover retry fresh")
	b.passOn(1, job.Build, boardtest.Main)
	same(t, "the base", b.pull().Base, boardtest.Main)
}

func TestABackportIsNotStackedOnItsOriginal(t *testing.T) {
	b := withRelease(t, stacking)
	b.file()
	b.Label(maintainer, b.fileAfter(1), "base:"+release)
	b.passOn(1, job.Build, boardtest.Main)
	b.passOn(2, job.Build, release)
}

func TestAStackDoesNotFollowItsBlockerToAnotherBase(t *testing.T) {
	b := stackOf(t, 2, "")
	b.Others[release] = b.Commit()
	b.Label(maintainer, 1, "base:"+release)
	b.say("/drover retry fresh")
	b.passOn(1, job.Build, release)
	b.expectOf(2, board.InReview, rule.BlockDependency, "which now has another base")
}

func TestAPlanPassesItsChoicesOn(t *testing.T) {
	b := withIdea(t)
	b.Others[release] = b.Commit()
	b.Label(maintainer, idea, "base:"+release)
	b.finish(idea, outline())
	filed := b.numbers()[len(b.Issues)-1]
	same(t, "the base", []any{filed != idea, b.cards[filed].ChosenBase}, []any{true, release})
}

func TestAChosenCoder(t *testing.T) {
	b := newBench(t, "")
	b.runners[0].Coders = []job.Coder{{Name: "small"}, {Name: "big", Tier: 2}}
	b.file("coder:Small", "size:large")
	order := b.finish(1, failed(job.NoDiff))
	b.expect(board.Ready, rule.BlockNoDiff, "") // No other coder takes over.

	admit := func(coders ...job.Coder) board.WaitReason {
		runner := board.Runner{Runner: job.Runner{Kinds: job.Kinds(), Coders: coders}}
		load := board.Load{Repo: b.Repo, Limits: b.policy().Limits, Runners: []board.Runner{runner}}
		return board.Admit(board.Job{Order: order}, load, time.Time{})
	}
	same(t, "the wait", admit(job.Coder{Name: "small"}), board.WaitReason{})
	has(t, "the reason", admit(job.Coder{Name: "big", Tier: 2}, job.Coder{Name: "other"}).Reason, "`Small`, which no runner that is online offers. They offer `big`, `other`.")
}
