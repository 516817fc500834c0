package main

import (
	"context"
	"fmt"
	"time"

	"github.com/drover/drover/infra/sim/hub"
)

// idleService measures a service that has just taken in its boards, and has nothing more to do.
func idleService(ctx context.Context, w *world, scale int) (line, error) {
	const cardsEach, window = 20, 2 * time.Second
	repos, limit := 5*scale, megabytes(25*scale)
	var boards []hub.Repo
	for i := range repos {
		boards = append(boards, small(fmt.Sprint(repo, "-", i)))
	}
	if err := w.serve(ctx, boards...); err != nil {
		return line{}, err
	}
	if err := w.startRunner(ctx, nil); err != nil {
		return line{}, err
	}
	for name := range w.repos {
		if _, err := w.file(name, cardsEach, "backlog"); err != nil {
			return line{}, err
		}
	}
	if err := w.settle(ctx); err != nil {
		return line{}, err
	}
	used, err := w.service.during(func() error { return pause(ctx, window) })
	return line{
		fmt.Sprintf("Idle service, %d repositories, %s cards, a runner", repos, count(repos*cardsEach)), "under " + limit.String() + " besides the program's file",
		fmt.Sprintf("**%s**, or %s with the file; %.1f%% of a core", used.own, used.memory, 100*used.cpu.Seconds()/window.Seconds()), judge(used.own < limit),
		costs{"memory": float64(used.own)},
	}, err
}
