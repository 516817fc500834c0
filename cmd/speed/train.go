package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/hub"
)

const (
	gateTime   = 4 * time.Second
	trainSlots = 4
	// trainPolicy takes its gate from a file, so that the builds need not wait for it.
	trainPolicy = "gate: sh gate.sh\nci: false\nmerge: {auto: true}\npreflight: false\nproject: false\nlimits: {builds: 10000, in_review: 10000, daily_runs: 0}\n"
)

// mergeTrain lets green pull requests go together, none of which has been verified with the base as it is.
func mergeTrain(ctx context.Context, w *world, scale int) (line, error) {
	pulls := 8 * scale
	if err := w.serve(ctx, hub.Repo{Name: repo, Files: hub.Files{policyPath: trainPolicy, "gate.sh": "true\n"}}); err != nil {
		return line{}, err
	}
	if err := w.startRunner(ctx, nil, "--slots", fmt.Sprint(trainSlots)); err != nil {
		return line{}, err
	}
	numbers, err := w.heldPulls(ctx, pulls)
	if err != nil {
		return line{}, err
	}

	// The baseline merges one at a time, which would take six minutes at ten times the size.
	awaited := pulls
	if w.isBaseline && scale > 1 {
		awaited = trainSlots
	}
	before := w.hub.Counts()
	took, err := w.timeMerges(ctx, numbers, awaited)
	after := w.hub.Counts()
	calls := after.Reads + after.Writes - before.Reads - before.Writes
	gates := took.Seconds() / gateTime.Seconds()
	if err == nil && gates < float64(awaited/trainSlots) {
		return line{}, errors.New("they were merged sooner than their gates can have run")
	}
	figure := fmt.Sprintf("**%.1f** gate times, %s to GitHub", gates, counted(calls, "call"))
	if awaited < pulls {
		figure = fmt.Sprintf("%.1f gate times for the first %d", gates, awaited)
	}
	return line{
		fmt.Sprintf("%d green pull requests to all merged, %d slots, a gate of %.0f s", pulls, trainSlots, gateTime.Seconds()),
		fmt.Sprintf("at most %d gate times; the limit is %d", 3*scale, pulls/trainSlots),
		figure, judge(gates <= float64(3*scale)), costs{"time": gates, "calls": float64(calls)},
	}, err
}

// heldPulls has cards built and held, and then moves the base to a slow gate.
func (w *world) heldPulls(ctx context.Context, pulls int) ([]int, error) {
	numbers, err := w.file(repo, pulls, "merge-hold", "ready")
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		if _, err := w.awaitLane(ctx, number, board.InReview); err != nil {
			return nil, err
		}
	}
	slowGate := hub.Files{"gate.sh": fmt.Sprintf("sleep %.0f\n", gateTime.Seconds())}
	if _, err := w.maintainer.Push(repo, "main", "Add tests", slowGate); err != nil {
		return nil, err
	}
	return numbers, w.rest(ctx)
}

func (w *world) timeMerges(ctx context.Context, numbers []int, awaited int) (time.Duration, error) {
	began := time.Now()
	for _, number := range numbers {
		if err := w.maintainer.Unlabel(repo, number, "merge-hold"); err != nil {
			return 0, err
		}
	}
	err := until(ctx, "the pull requests are merged", func() (bool, error) {
		done, err := w.db.count(ctx, `cards WHERE lane = $1`, board.Done)
		return done >= awaited, err
	})
	return time.Since(began), err
}
