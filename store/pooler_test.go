package store_test

import (
	"log/slog"
	"sync"
	"testing"

	"github.com/drover/drover/infra/testenv"
)

func TestReplicasWorkThroughPgBouncer(t *testing.T) {
	t.Parallel()
	location := testenv.PgBouncer(t)
	maker := newDesk(t, location)
	waiter := opened(t, location)
	connected := waiter.JobsOffered()
	var listening sync.WaitGroup
	listening.Go(func() { waiter.Listen(t.Context(), slog.New(slog.DiscardHandler)) })
	t.Cleanup(listening.Wait)
	awaitWake(t, "the waiter listens", connected)

	offered := waiter.JobsOffered()
	maker.start(building(numbered(1)), "laptop")
	awaitWake(t, "the waiter hears of the job", offered)
}
