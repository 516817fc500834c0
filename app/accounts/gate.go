package accounts

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/drover/drover/app/access"
)

// trustLife is how long the webhooks of a removed account may still get in. They are only hints.
const trustLife = time.Minute

// Source gives the stored list, or a copy of it.
type Source interface {
	AccountList(ctx context.Context) (List, error)
}

// Gate keeps the webhooks of strangers out, so that their repositories cause no work.
type Gate struct {
	Settings access.Scope
	Source   Source
	// Rest is the least time between two readings for a stranger's sake.
	Rest time.Duration
	Now  func() time.Time

	last atomic.Pointer[reading]
}

type reading struct {
	List
	at time.Time
}

// Admits reports whether an account's webhooks are worth a look. In doubt they are.
func (g *Gate) Admits(ctx context.Context, account Identity) bool {
	now := g.Now()
	if last := g.last.Load(); last != nil {
		served := last.Serves(account)
		if age := now.Sub(last.at); age < g.Rest || served && age < trustLife {
			return served
		}
	}
	list, err := g.Source.AccountList(ctx)
	if err != nil {
		return true
	}
	list = list.Under(g.Settings)
	g.last.Store(&reading{List: list, at: now})
	return list.Serves(account)
}
