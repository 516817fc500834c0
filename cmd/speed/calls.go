package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/hub"
)

// quiet is longer than any pass is put off in order to gather hints.
const quiet = 1200 * time.Millisecond

// callsDuring counts the App's calls to GitHub, with those that follow on from what do did.
func (w *world) callsDuring(ctx context.Context, do func() error) (hub.Counts, error) {
	if err := w.rest(ctx); err != nil {
		return hub.Counts{}, err
	}
	before := w.hub.Counts()
	err := cmp.Or(do(), w.rest(ctx))
	return w.hub.Counts().Since(before), err
}

func (w *world) rest(ctx context.Context) error {
	return cmp.Or(w.settle(ctx), pause(ctx, quiet), w.settle(ctx))
}

// callsPerCard labels cards all at once, for one runner. CI passes, and a maintainer merges.
func callsPerCard(ctx context.Context, w *world, cards int) (line, error) {
	if err := w.serve(ctx, small(repo)); err != nil {
		return line{}, err
	}
	if err := w.startRunner(ctx, nil); err != nil {
		return line{}, err
	}
	calls, err := w.callsDuring(ctx, func() error {
		numbers, err := w.file(repo, cards, "ready")
		if err != nil {
			return err
		}
		return w.checkAndMerge(ctx, numbers)
	})
	all := calls.Reads + calls.Writes
	return line{
		fmt.Sprintf("GitHub calls for %s from label to done, Projects off", counted(cards, "card")),
		fmt.Sprintf("at most %d, of which %d writes", 30*cards, 15*cards),
		fmt.Sprintf("**%d**, of which **%d** writes", all, calls.Writes), judge(all <= 30*cards && calls.Writes <= 15*cards),
		costs{"calls": float64(all)},
	}, err
}

func (w *world) checkAndMerge(ctx context.Context, numbers []int) error {
	pulls := map[int]int{}
	for _, number := range numbers {
		card, err := w.awaitLane(ctx, number, board.InReview)
		if err != nil {
			return err
		}
		pulls[number] = card.Pull
		if err := w.hub.ReportCheck(repo, card.Branch(), hub.Check{Name: "test", Conclusion: "success"}); err != nil {
			return err
		}
	}
	if err := w.rest(ctx); err != nil {
		return err
	}
	for _, number := range numbers {
		if err := w.maintainer.Merge(repo, pulls[number], "squash"); err != nil {
			return err
		}
		if _, err := w.awaitLane(ctx, number, board.Done); err != nil {
			return err
		}
	}
	return nil
}

// burstOfChecks has checks start on a pull request's head, each with an event, and all arrive at once.
func burstOfChecks(ctx context.Context, w *world, scale int) (line, error) {
	events := 50 * scale
	if err := w.serve(ctx, small(repo)); err != nil {
		return line{}, err
	}
	if err := w.startRunner(ctx, nil); err != nil {
		return line{}, err
	}
	numbers, err := w.file(repo, 1, "ready")
	if err != nil {
		return line{}, err
	}
	card, err := w.awaitLane(ctx, numbers[0], board.InReview)
	if err != nil {
		return line{}, err
	}
	calls, err := w.callsDuring(ctx, func() error {
		w.hub.HoldDeliveries()
		defer w.hub.ReleaseDeliveries()
		for i := range events {
			if err := w.hub.ReportCheck(repo, card.Branch(), hub.Check{Name: fmt.Sprint("test ", i)}); err != nil {
				return err
			}
		}
		return nil
	})
	return line{
		fmt.Sprintf("%d check events on one head in a burst", events), "at most " + counted(3*scale, "read"),
		"**" + counted(calls.Reads, "read") + "**", judge(calls.Reads > 0 && calls.Reads <= 3*scale),
		costs{"reads": float64(calls.Reads)},
	}, err
}
