// Package service wires the store, GitHub, the use cases and the handlers into
// Drover's service, for every way of running it.
package service

import (
	"cmp"
	"log/slog"
	"maps"
	"net/http"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/policycheck"
	"github.com/drover/drover/app/project"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/app/retention"
	"github.com/drover/drover/cmd/internal/metrics"
	"github.com/drover/drover/handlers"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/store"
)

// Defaults of a Config.
const (
	DefaultLease = time.Minute
	// DefaultPoll is the time between looks at GitHub without webhooks.
	DefaultPoll = 30 * time.Second
	// DefaultSweep is that time with them.
	DefaultSweep = 10 * time.Minute
)

// Config is what a service is made from.
type Config struct {
	Store         *store.Store
	GitHub        *github.App
	WebhookSecret string
	// Accounts are those of the settings, which the operator's decisions overrule.
	Accounts access.Scope
	// AccountCopy is what webhooks are sorted by, if the store is not to be read for them.
	AccountCopy accounts.Source
	// PublicURL is where browsers reach the service, if that is known.
	PublicURL string
	// Lease and Poll are zero for their defaults.
	Lease, Poll time.Duration
	// Pace is set where requests cannot be held open or streamed, as on Lambda.
	// Each is then answered at once, and its caller asks again after this long.
	Pace time.Duration
	// Hints takes the webhooks' hints, if the store is not to.
	Hints due.Sink
	// PushLimit is the most bytes that can arrive in one push, or zero for any.
	PushLimit int64
	Keep      retention.Periods
	Now       func() time.Time
	Log       *slog.Logger
}

func (c Config) gate() *accounts.Gate {
	if c.AccountCopy != nil {
		// Each reading of a copy is paid for.
		return &accounts.Gate{Settings: c.Accounts, Source: c.AccountCopy, Rest: time.Second, Now: c.Now}
	}
	return &accounts.Gate{Settings: c.Accounts, Source: c.Store, Now: c.Now}
}

// Service is a handler, and the background work that goes with it.
type Service struct {
	Handler http.Handler
	Worker  *due.Worker

	store    *store.Store
	log      *slog.Logger
	stopping chan struct{}
}

// New wires a service, and starts nothing.
func New(c Config) *Service { return wire(c, make(chan struct{})) }

// wire takes the channel that is closed at shutdown, to let held requests go.
func wire(c Config, stopping chan struct{}) *Service {
	measures := metrics.New(c.Store)
	c.GitHub.Observe(measures.CountCall)
	c.GitHub.ShareLimits(c.Store)
	lease, interval := cmp.Or(c.Lease, DefaultLease), cmp.Or(c.Poll, DefaultPoll)
	if c.WebhookSecret != "" {
		interval = cmp.Or(c.Poll, DefaultSweep)
	}
	installations := &reconcile.Installations{Store: c.Store, GitHub: c.GitHub, Accounts: c.Accounts, Interval: interval, Now: c.Now, Log: c.Log}
	repositories := &reconcile.Repositories{Store: c.Store, GitHub: c.GitHub, Interval: interval, Now: c.Now}
	pulls := &reconcile.Pulls{Store: c.Store, GitHub: c.GitHub, Interval: interval, Now: c.Now}
	cards := &reconcile.Cards{Store: c.Store, GitHub: c.GitHub, Polling: c.WebhookSecret == "", Console: c.PublicURL, Now: c.Now, Log: c.Log}
	projects := &project.Follower{Store: c.Store, GitHub: c.GitHub, Interval: interval, Now: c.Now, Log: c.Log}
	threads := &reconcile.Threads{Store: c.Store, GitHub: c.GitHub, Now: c.Now, Log: c.Log}
	policies := &policycheck.Checker{Store: c.Store, GitHub: c.GitHub, Now: c.Now, Log: c.Log}
	routines := &reconcile.Routines{Store: c.Store, GitHub: c.GitHub, Now: c.Now}
	bases := &reconcile.Bases{Store: c.Store, GitHub: c.GitHub, Interval: interval, Now: c.Now, Log: c.Log}
	keeper := &retention.Keeper{Store: c.Store, Periods: c.Keep, Now: c.Now}
	queues := &dispatch.Queues{Store: c.Store, Grace: lease / 4, Now: c.Now}

	s := &Service{store: c.Store, log: c.Log, stopping: stopping}
	s.Worker = &due.Worker{
		Store: c.Store, Lease: lease / 4, Now: c.Now, Log: c.Log,
		Passes: map[due.Kind]due.Pass{
			due.KindApp:          installations.AppPass,
			due.KindInstallation: installations.Pass,
			due.KindRepository:   repositories.Pass,
			due.KindPulls:        pulls.PollPass,
			due.KindPush:         pulls.PushPass,
			due.KindLabels:       repositories.LabelsPass,
			due.KindQueue:        queues.Pass,
			due.KindCard:         cards.Pass,
			due.KindThread:       threads.Pass,
			due.KindProjects:     projects.Pass,
			due.KindPolicyCheck:  policies.Pass,
			due.KindRoutines:     routines.Pass,
			due.KindBases:        bases.Pass,
			due.KindDestination:  notifier(c).Pass,
			due.KindRetention:    keeper.Pass,
		},
	}
	maps.Copy(s.Worker.Passes, portfolioPasses(c))
	s.Worker.Passes = measures.Passes(s.Worker.Passes)
	pages := console(c)
	cases := useCases(c, stopping)
	cases.Health = pages.Health
	s.Handler = handlers.New(handlers.Config{
		WebhookSecret: c.WebhookSecret, Accounts: c.gate(), Bot: c.GitHub.KnownBot, Hints: cmp.Or[due.Sink](c.Hints, c.Store),
		Tokens:     c.Store,
		Dispatcher: &dispatch.Dispatcher{Store: c.Store, GitHub: c.GitHub, Lease: lease, Pace: c.Pace, PushLimit: c.PushLimit, Stopping: s.stopping, Now: c.Now, Log: c.Log},
		Git:        c.GitHub,
		UseCases:   cases,
		Console:    pages,
		Health:     c.Store.Health, Metrics: measures, Log: c.Log,
	})
	return s
}
