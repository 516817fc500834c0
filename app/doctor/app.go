package doctor

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/drover/drover/app/setup"
)

// ErrKeyRefused is GitHub's answer to a key that is not the App's.
var ErrKeyRefused = errors.New("GitHub does not accept this key for this App id")

// Webhook is where GitHub sends the App's events, and how that has gone.
type Webhook struct {
	// URL is empty for an App without one.
	URL string
	// Recent are the last deliveries, newest first.
	Recent []Delivery
}

// Delivery is one attempt to send an event.
type Delivery struct {
	// Code is the service's HTTP status, or 0 if it was not reached.
	Code int
	// Status is GitHub's word on it.
	Status string
}

func (d Delivery) arrived() bool {
	return d.Code >= http.StatusOK && d.Code < http.StatusMultipleChoices
}

func (v *visit) meetRunners(ctx context.Context) Findings {
	if v.Store == nil {
		return nil
	}
	var err error
	if v.runners, err = v.Store.OnlineRunners(ctx); err != nil {
		v.Store = nil
		return storeIsDown(err)
	}
	if err := v.Store.Health(ctx); err != nil {
		return about(Storage, "").problem("the store cannot take work: %v", err).
			fix("Free some space on its disk, and check that the database is not read-only.", "")
	}
	return about(Storage, "").ok("the store answers")
}

func (v *visit) meetApp(ctx context.Context) Findings {
	it := about(Key, "")
	var err error
	if v.app, err = v.GitHub.Describe(ctx); errors.Is(err, ErrKeyRefused) {
		return it.problem("%v", err).
			fix("Check --app-id and this machine's clock, or generate a new private key on the App's settings page.", v.Site.Web+"/settings/apps")
	} else if err != nil {
		return it.unread(err)
	}
	return it.ok("GitHub accepts the key of %s, owned by %s", v.app.Slug, v.app.Owner)
}

func (v *visit) checkDeliveries(ctx context.Context) Findings {
	it, settings := about(Deliveries, ""), v.Site.AppSettings(v.app)
	wanted := "the service's public address followed by " + setup.WebhookPath
	if v.PublicURL != "" {
		wanted = v.PublicURL + setup.WebhookPath
	}
	hook, err := v.GitHub.Webhook(ctx)
	switch {
	case err != nil:
		return it.unread(err)
	case !v.Webhooks && hook.URL == "":
		return it.ok("no webhooks are set up, so Drover polls")
	case !v.Webhooks:
		return it.warning("the App's webhook is %s, but Drover has no webhook secret, and polls", hook.URL).
			fix("Give Drover the App's secret with --webhook-secret, or switch the webhook off.", settings)
	case hook.URL == "":
		return it.problem("Drover waits for webhooks, but the App has no webhook URL").
			fix("Set the webhook URL to "+wanted+", or drop --webhook-secret so that Drover polls.", settings)
	case v.PublicURL != "" && hook.URL != wanted:
		return it.problem("GitHub sends webhooks to the wrong URL, %s", hook.URL).fix("Set the webhook URL to "+wanted+".", settings)
	case len(hook.Recent) == 0:
		return it.warning("GitHub has sent nothing to %s lately", hook.URL).fix("See that the webhook is active, edit an issue, and try again.", settings)
	}

	const retry = " Then redeliver an event, under Advanced."
	failed := len(slices.DeleteFunc(slices.Clone(hook.Recent), Delivery.arrived))
	switch last := hook.Recent[0]; {
	case failed == 0:
		return it.ok("all recent deliveries arrived (%d)", len(hook.Recent))
	case last.arrived():
		return it.warning("%d of the last %d deliveries failed, though the newest arrived", failed, len(hook.Recent)).
			fix("Drover's sweep makes up for them. GitHub lists each with its answer.", settings+"/advanced")
	case last.Code == http.StatusUnauthorized:
		return it.problem("the last delivery was refused for its signature: the webhook secret is wrong").
			fix("Give the App and --webhook-secret the same secret."+retry, settings)
	case last.Code >= http.StatusMultipleChoices && last.Code < http.StatusInternalServerError:
		return it.problem("%s answered %d to the last delivery: it is the wrong URL, or the service there has no webhook secret", hook.URL, last.Code).
			fix("Set the webhook URL to "+wanted+"."+retry, settings)
	default:
		return it.problem("the last delivery to %s failed: %s", hook.URL, last.Status).
			fix("Start the service, and check its tunnel, proxy or certificate."+retry, settings+"/advanced")
	}
}
