package service

import (
	"strings"
	"time"

	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/hook"
	"github.com/drover/drover/store"
)

// Notifier has the operator's use cases, which need no service.
func Notifier(db *store.Store, now func() time.Time) *notify.Notifier {
	return &notify.Notifier{Store: db, Feed: &query.Queries{Store: db, Now: now}, Sender: hook.Sender{Now: now}, Now: now}
}

// notifier can make passes too.
func notifier(c Config) *notify.Notifier {
	n := Notifier(c.Store, c.Now)
	n.Links = notify.Links{GitHub: c.GitHub.Site().Web, Console: strings.TrimSuffix(c.PublicURL, "/")}
	n.Log = c.Log
	return n
}
