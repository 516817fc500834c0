package dispatch

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

// register is a shelf that keeps the runner that checked in last.
type register struct {
	*shelf
	runner job.Runner
}

func (r *register) CheckIn(_ context.Context, _ access.Token, claim job.Claim, _ time.Time) error {
	r.runner = claim.Runner
	return nil
}

func TestAnOlderRunnerGetsNoJobAndIsShownToNeedAnUpgrade(t *testing.T) {
	store := &register{shelf: &shelf{offered: make(chan struct{})}}
	store.offer(board.Job{ID: 1, Order: job.Order{Kind: job.Verify}})
	d := &Dispatcher{Store: store, GitHub: store, Lease: time.Minute, Now: time.Now, Log: slog.New(slog.DiscardHandler)}
	token := access.Token{Scope: access.Everywhere()}
	claim := job.Claim{Runner: job.Runner{ID: "box", Name: "box", Kinds: []job.Kind{job.Verify}}}

	offer, err := d.Claim(t.Context(), token, claim)
	if err != nil || offer.Assignment != nil || !strings.Contains(store.runner.Paused, "upgrade") {
		t.Fatalf("the older runner got %+v and %v, and is stored as %+v", offer.Assignment, err, store.runner)
	}

	claim.Protocol = job.Protocol
	offer, err = d.Claim(t.Context(), token, claim)
	if err != nil || offer.Assignment == nil || store.runner.Paused != "" {
		t.Errorf("the upgraded runner got %+v and %v, and is stored as %+v", offer.Assignment, err, store.runner)
	}
}
