package main

import (
	"context"
	"fmt"
	"time"
)

// labelToClaim times from just before the call that labels an issue until a runner has its job.
func labelToClaim(ctx context.Context, w *world, scale int) (line, error) {
	const labels = 100
	cards, runners := labels*scale, scale
	if err := w.serve(ctx, small(repo)); err != nil {
		return line{}, err
	}
	numbers, err := w.file(repo, cards, "backlog")
	if err != nil {
		return line{}, err
	}
	fleet, err := w.startFleet(ctx, runners)
	defer fleet.stop()
	if err != nil {
		return line{}, err
	}
	var times []time.Duration
	for _, number := range numbers[:labels] {
		if err := w.settle(ctx); err != nil {
			return line{}, err
		}
		began := time.Now()
		if err := w.maintainer.Label(repo, number, "ready"); err != nil {
			return line{}, err
		}
		claim, err := fleet.next()
		if err != nil {
			return line{}, err
		} else if got := claim.Order.Brief.Issue; got != number {
			return line{}, fmt.Errorf("issue %d was labelled, and %d was claimed", number, got)
		}
		times = append(times, claim.at.Sub(began))
	}
	p99 := percentile(times, 99)
	return line{
		fmt.Sprintf("Label to job claimed, %s cards, %s", count(cards), counted(runners, "idle runner")), "p99 at most 100 ms",
		fmt.Sprintf("p99 **%s**, median %s", millis(p99), millis(median(times))), judge(p99 <= 100*time.Millisecond),
		costs{"median": median(times).Seconds()},
	}, nil
}

// waitingRunners measures the service while runners wait, and then gives them jobs.
func waitingRunners(ctx context.Context, w *world, scale int) (line, error) {
	const window = 8 * time.Second
	runners, jobs, maxMemory, maxShare := 1000*scale, 20*scale, megabytes(200*scale), 5*scale
	if err := w.serve(ctx, small(repo)); err != nil {
		return line{}, err
	}
	fleet, err := w.startFleet(ctx, runners)
	defer fleet.stop()
	if err != nil {
		return line{}, err
	}
	waiting, err := w.service.during(func() error { return pause(fleet.failed, window) })
	if err != nil {
		return line{}, err
	}
	var twice int
	began := time.Now()
	working, err := w.service.during(func() (err error) {
		twice, err = w.handOut(ctx, fleet, jobs)
		return err
	})
	share := 100 * waiting.cpu.Seconds() / window.Seconds()
	// The runners go on calling meanwhile, which is no cost of the jobs.
	working.cpu -= time.Duration(share / 100 * float64(time.Since(began)))
	return line{
		fmt.Sprintf("%s waiting runners, then %d jobs", count(runners), jobs),
		fmt.Sprintf("under %s and %d%% of a core; no job claimed twice", maxMemory, maxShare),
		fmt.Sprintf("**%s** at the peak, **%.1f%%**; %d claimed twice, %s of CPU for each card", working.peak, share, twice, millis(working.cpu/time.Duration(jobs))),
		judge(working.peak < maxMemory && share < float64(maxShare) && twice == 0),
		costs{"memory": float64(working.peak), "CPU for the jobs": working.cpu.Seconds()},
	}, err
}

// handOut files issues that are ready, and waits until each has been claimed.
func (w *world) handOut(ctx context.Context, fleet *fleet, issues int) (twice int, err error) {
	if _, err := w.file(repo, issues, "ready"); err != nil {
		return 0, err
	}
	claims := 0
	for taken := map[int]bool{}; len(taken) < issues; claims++ {
		claim, err := fleet.next()
		if err != nil {
			return 0, err
		}
		taken[claim.Order.Brief.Issue] = true
	}
	err = w.settle(ctx)
	return claims + len(fleet.claims) - issues, err
}
