package board_test

import (
	"context"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/reconcile"
)

// SaveSeen keeps nothing, because the bench has no polls.
func (*benchPass) SaveSeen(context.Context, due.Lease, reconcile.Seen) error { return nil }
