// Package retention removes history and transcripts once they are old. Cards, and
// the daily figures behind the charts, stay.
package retention

import (
	"context"
	"time"

	"github.com/drover/drover/app/due"
)

// Days is how long something is kept. Zero is for ever.
type Days uint16

// Periods says how long each thing is kept.
type Periods struct{ History, Transcripts Days }

// Default keeps a year of history, and a month of transcripts, which are far larger.
var Default = Periods{History: 365, Transcripts: 30}

// Store removes a small batch at each call, so that no other write waits long.
type Store interface {
	ForgetTranscripts(ctx context.Context, before time.Time) (some bool, err error)
	// ForgetHistory removes events, handled requests, and ended jobs with all that belongs to them.
	ForgetHistory(ctx context.Context, before time.Time) (some bool, err error)
}

// Keeper makes the passes that hold the store to its periods.
type Keeper struct {
	Store Store
	Periods
	Now func() time.Time
}

const day = 24 * time.Hour

// Pass comes again at once for as long as it finds something, and then daily.
func (k *Keeper) Pass(ctx context.Context, _ due.Lease) (time.Time, error) {
	for _, thing := range []struct {
		kept   Days
		forget func(context.Context, time.Time) (bool, error)
	}{{k.Transcripts, k.Store.ForgetTranscripts}, {k.History, k.Store.ForgetHistory}} {
		if thing.kept == 0 {
			continue
		}
		if some, err := thing.forget(ctx, k.Now().Add(-time.Duration(thing.kept)*day)); some || err != nil {
			return k.Now(), err
		}
	}
	return k.Now().Add(day), nil
}
