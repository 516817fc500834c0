package due

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"
)

// cutOff is a store whose first call of each kind goes into a connection that
// has died without a word.
type cutOff struct {
	Store
	asked, taken int
}

func (*cutOff) DueChanged() <-chan struct{} { return nil }

func (c *cutOff) NextDue(ctx context.Context) (time.Time, error) {
	if c.asked++; c.asked == 1 {
		<-ctx.Done()
	}
	return time.Time{}, ctx.Err()
}

func (c *cutOff) TakeDue(ctx context.Context, _ time.Time, _ int) (Lease, bool, error) {
	if c.taken++; c.taken == 1 {
		<-ctx.Done()
	}
	return Lease{}, false, ctx.Err()
}

func TestAWorkerOutlastsASilentStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		store := &cutOff{}
		(&Worker{Store: store, Now: time.Now, Log: slog.New(slog.DiscardHandler)}).Run(ctx)
		if store.taken < 2 {
			t.Error("the worker never looked for work again")
		}
	})
}
