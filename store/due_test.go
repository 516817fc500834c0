package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

func TestNotIdleWhileOnePassHandsOverToAnother(t *testing.T) {
	t.Parallel()
	testenv.Stores(t, func(t *testing.T, url string) {
		d := newDesk(t, url)
		d.clock.Add(int64(time.Second))
		d.take(due.Subject{}) // None is that, so all that is due is cleared.
		running := d.lease(due.Card(numbered(1).Key))

		// The watcher is held up just after it has read the time.
		var meanwhile func()
		watcher, err := store.Open(t.Context(), url, func() time.Time {
			if meanwhile != nil {
				defer meanwhile()
			}
			return d.now()
		})
		d.OK(err)
		meanwhile = func() {
			d.clock.Add(int64(time.Millisecond))
			d.OK(d.MarkDue(t.Context(), due.Card(numbered(2).Key)))
			d.OK(d.ReleaseDue(t.Context(), running, time.Time{}, 0))
		}
		idle, err := watcher.Idle(t.Context())
		if d.OK(errors.Join(err, watcher.Close())); idle {
			t.Error("the store is idle, though there was work at every moment")
		}
	})
}
