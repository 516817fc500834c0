package main

import (
	"context"
	"fmt"
	"net/http"
	"syscall"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/sim/hub"
)

const (
	// hourlyQuota is the points that GitHub gives the smallest installation.
	hourlyQuota  = 5000
	pollsPerHour = int(time.Hour / service.DefaultPoll)
	// pollingLimit leaves a point of each poll for the refresh of one card. Those
	// begin after ten minutes, which is longer than the benchmark runs.
	pollingLimit = hourlyQuota/2 - pollsPerHour
)

// pollingQuota counts the points of one poll while cards wait for a maintainer's merge.
func pollingQuota(ctx context.Context, w *world, scale int) (line, error) {
	cards := 50 * scale
	if err := w.serve(ctx, small(repo)); err != nil {
		return line{}, err
	}
	w.service.end(syscall.SIGTERM)
	w.hub.SetWebhookURL("")
	if err := w.propose(cards); err != nil {
		return line{}, err
	}
	if err := w.startService(ctx, ""); err != nil {
		return line{}, err
	}
	if err := until(ctx, "the cards are in review", func() (bool, error) {
		waiting, err := w.db.count(ctx, `cards WHERE lane = 'in_review' AND blocked = ''`)
		return waiting == cards, err
	}); err != nil {
		return line{}, err
	}
	// The first poll still finds Drover's own writes.
	if _, err := w.nextPoll(ctx); err != nil {
		return line{}, err
	}
	poll, err := w.nextPoll(ctx)
	points := poll.Points * pollsPerHour
	return line{
		fmt.Sprintf("Quota while polling, %d cards waiting in review", cards),
		fmt.Sprintf("at most %s points an hour, which with refreshes is half the quota", count(pollingLimit)),
		fmt.Sprintf("**%s** points an hour, in %s a poll", count(points), counted(poll.Reads, "read")), judge(points > 0 && points <= pollingLimit),
		costs{"points": float64(points)},
	}, err
}

// nextPoll counts the calls of a poll, and of the passes that it causes.
func (w *world) nextPoll(ctx context.Context) (hub.Counts, error) {
	return w.callsDuring(ctx, func() error {
		before := w.hub.Counts()
		return until(ctx, "the service polls", func() (bool, error) {
			return w.hub.Counts().Points > before.Points, pause(ctx, 100*time.Millisecond)
		})
	})
}

// propose files issues that are ready, each with a green pull request. They share one commit, which is quicker to set up.
func (w *world) propose(cards int) error {
	head, err := w.maintainer.Push(repo, "notes", "Add notes", hub.Files{"notes.md": "Notes.\n"})
	if err != nil {
		return err
	}
	numbers, err := w.file(repo, cards, "ready")
	if err != nil {
		return err
	}
	for _, number := range numbers {
		branch := board.Key{Number: number}.Branch()
		ref := map[string]string{"ref": "refs/heads/" + branch, "sha": head}
		if err := w.maintainer.Do(http.MethodPost, "/repos/"+repo+"/git/refs", ref, nil); err != nil {
			return err
		}
		if _, err := w.maintainer.OpenPull(repo, branch, "main", "Add notes", ""); err != nil {
			return err
		}
	}
	return w.hub.ReportCheck(repo, head, hub.Check{Name: "test", Conclusion: "success"})
}
