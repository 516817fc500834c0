package service

import (
	"cmp"
	"time"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/federation"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/infra/drover"
)

// Patience is how long a write waits for its outcome. After that it is `pending`, and is still carried out. On Lambda it
// does not wait.
//
//drover:limit api
const Patience = 8 * time.Second

func useCases(c Config, stopping <-chan struct{}) catalog.UseCases {
	useCases := &commands.Commands{Store: c.Store, Dial: drover.ReadRemote, Now: c.Now}
	if c.Pace == 0 {
		useCases.Patience = Patience
	}
	return catalog.UseCases{Queries: &query.Queries{Store: c.Store, Dial: drover.ReadRemote, Pace: c.Pace, Stopping: stopping, Now: c.Now}, Commands: useCases, Notifier: notifier(c)}
}

func portfolioPasses(c Config) map[due.Kind]due.Pass {
	dial := func(remote query.Endpoint) federation.Host { return drover.Dial(remote) }
	return map[due.Kind]due.Pass{
		due.KindLinks:  (&reconcile.Links{Store: c.Store, GitHub: c.GitHub, Now: c.Now, Log: c.Log}).Pass,
		due.KindFiling: (&reconcile.Filings{Store: c.Store, GitHub: c.GitHub, Now: c.Now}).Pass,
		due.KindRemote: (&federation.Remotes{Store: c.Store, Dial: dial, Interval: cmp.Or(c.Poll, DefaultPoll), Now: c.Now}).Pass,
	}
}
