package board_test

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func TestAttemptsThatNeverReportSpendTheBudgets(t *testing.T) {
	for budget, words := range map[string]string{"cost: 5": "its $5.00", "time: 10m": "its 10m"} {
		t.Run(budget, func(t *testing.T) {
			b := newBench(t, "budget: {"+budget+"}")
			b.file()
			for _, file := range []string{"b.txt", "c.txt"} {
				b.claim(1)
				b.jobs[1].Unreported = job.Usage{Seconds: 400, CostUSD: 3}
				b.Edit(maintainer, 1, boardtest.Text(file))
			}
			b.expect(board.Ready, rule.BlockBudget, words)

			b.say("/drover retry")
			b.claim(1)
			b.jobs[1].Unreported = job.Usage{Seconds: 100, CostUSD: 1} // by a runner that fell silent
			result := b.passed()
			result.Usage = job.Usage{Seconds: 50, CostUSD: 2}
			b.finish(1, result)
			same(t, "the total", b.cards[1].Total, job.Usage{Seconds: 950, CostUSD: 9})
		})
	}
}

func buildingAtACost(t *testing.T, policy string, dollars float64) *bench {
	b := newBench(t, policy)
	b.file()
	b.claim(1)
	b.jobs[1].Unreported = job.Usage{CostUSD: dollars}
	return b
}

func TestTakeoverNeedsBudget(t *testing.T) {
	b := buildingAtACost(t, "budget: {cost: 5}", 6)
	b.expect(board.InProgress, "", "has started to build it")
	b.jobs[1].Attempts, b.jobs[1].Superseded = 2, job.Usage{CostUSD: 4}
	b.expect(board.InProgress, "", "has started to build it")
	b.jobs[1].Attempts, b.jobs[1].Superseded = 3, job.Usage{CostUSD: 6}
	b.expect(board.Ready, rule.BlockBudget, "its $5.00")
}

func TestRetryForgivesWhatTheOpenJobHasUsed(t *testing.T) {
	b := buildingAtACost(t, "budget: {cost: 5}", 6)
	b.say("/drover retry")
	b.jobs[1].Attempts, b.jobs[1].Superseded = 2, job.Usage{CostUSD: 6}
	result := b.passed()
	result.Usage.CostUSD = 1
	b.finish(1, result)
	same(t, "the cost against the budget", b.cards[1].Spent.Usage.CostUSD, 1)
	same(t, "the total cost", b.cards[1].Total.CostUSD, 7)
}

func TestRetryFreshDuringABuildLeavesTheBudgetsWhole(t *testing.T) {
	b := buildingAtACost(t, "budget: {runs: 1, cost: 2}", 3)
	b.say("/drover retry fresh")
	b.expect(board.Ready, "", "free runner")
	same(t, "the total cost", b.cards[1].Total.CostUSD, 3)
}
