package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/store"
)

const censusTimeout = 5 * time.Second

var (
	storeUp = prometheus.NewDesc("drover_store_up", "1 when the store answers and takes writes. The other gauges are absent if it does not answer.", nil, nil)
	cards   = prometheus.NewDesc("drover_cards", "Cards in each lane.", []string{"lane"}, nil)
	blocked = prometheus.NewDesc("drover_cards_blocked", "Cards that are blocked.", nil, nil)
	jobs    = prometheus.NewDesc("drover_jobs", "Open jobs in each state: queued, running, lapsed or reported.", []string{"state"}, nil)
	backlog = prometheus.NewDesc("drover_due_backlog", "Subjects that are due and wait for a pass.", nil, nil)
	failing = prometheus.NewDesc("drover_due_failing", "Subjects whose last pass failed or was postponed.", nil, nil)
	runners = prometheus.NewDesc("drover_runners_online", "Runners that have called in lately.", nil, nil)
)

// census asks the store at each scrape, so every replica gives the same numbers.
type census struct{ store *store.Store }

func (census) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{storeUp, cards, blocked, jobs, backlog, failing, runners} {
		out <- desc
	}
}

func (c census) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), censusTimeout)
	defer cancel()
	counts, err := c.store.Census(ctx)
	if err != nil {
		gauge(storeUp, 0)
		return
	}
	if c.store.Health(ctx) == nil {
		gauge(storeUp, 1)
	} else {
		gauge(storeUp, 0)
	}
	for _, lane := range []board.Lane{board.Backlog, board.Ready, board.InProgress, board.InReview, board.Done, board.Cancelled} {
		gauge(cards, counts.Cards[lane], string(lane))
	}
	for _, state := range []board.JobState{board.Queued, board.Running, board.Lapsed, board.Reported} {
		gauge(jobs, counts.Jobs[state], string(state))
	}
	gauge(blocked, counts.Blocked)
	gauge(backlog, counts.Due)
	gauge(failing, counts.Failing)
	gauge(runners, counts.Runners)
}
