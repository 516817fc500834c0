package notify_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/notify"
)

// These tests run no worker, so nothing is sent to their URLs.

func TestOnlyTheOperatorHasDestinations(t *testing.T) {
	w := newWorld(t)
	r := w.add("hook", notify.NewDestination{})
	name := notify.DestinationName{Name: "hook"}
	for _, caller := range []access.Caller{
		{Role: access.RoleDispatch, Scope: access.Everywhere()},
		{Role: access.RoleRunner, Scope: access.Everywhere()},
		{Role: access.RoleAdmin, Scope: access.Scope{"acme"}},
	} {
		var errs [4]error
		_, errs[0] = w.AddDestination(t.Context(), caller, notify.NewDestination{DestinationName: name, URL: "https://hook.invalid"})
		_, errs[1] = w.Destinations(t.Context(), caller, struct{}{})
		_, errs[2] = w.TestDestination(t.Context(), caller, notify.DestinationToTest{DestinationName: name})
		_, errs[3] = w.RemoveDestination(t.Context(), caller, name)
		for i, err := range errs {
			if !errors.Is(err, access.ErrWrongRole) {
				t.Errorf("use case %d gave %v to %v", i, err, caller)
			}
		}
	}
	w.Expect("the requests", len(r.take()), "0")
}

func TestAMistakeIsNamedWithoutTheURL(t *testing.T) {
	w := newWorld(t)
	w.add("taken", notify.NewDestination{})
	const url = "https://hook.invalid/services/T000/B000/hush"
	for want, mistake := range map[string]func(*notify.NewDestination){
		"name takes":          func(in *notify.NewDestination) { in.Name = url },
		"has that name":       func(in *notify.NewDestination) { in.Name = " Taken" },
		"starts with https":   func(in *notify.NewDestination) { in.URL = "hook.invalid/hush" },
		"must be one address": func(in *notify.NewDestination) { in.URL = url + "\n" + url },
		"the URL must":        func(in *notify.NewDestination) { in.URL = url + "%zz" },
		"longer than":         func(in *notify.NewDestination) { in.URL = url + strings.Repeat("x", notify.MaxURL) },
		"slack or json":       func(in *notify.NewDestination) { in.Format = url },
		"scope: ":             func(in *notify.NewDestination) { in.Scope = []string{"acme/app/x"} },
		"from needs_answer,":  func(in *notify.NewDestination) { in.Events = []string{"merges"} },
		"nothing would be":    func(in *notify.NewDestination) { in.Events = []string{"none"} },
		"a time of day":       func(in *notify.NewDestination) { in.Digest = "25:00" },
		"digest's time too":   func(in *notify.NewDestination) { in.Zone = "UTC" },
		"zone must be UTC": func(in *notify.NewDestination) {
			in.Digest = "8"
			in.Zone = "Local"
		},
	} {
		in := notify.NewDestination{DestinationName: notify.DestinationName{Name: "new"}, URL: url}
		mistake(&in)
		_, err := w.AddDestination(t.Context(), operator, in)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "hush") {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}

func TestADestinationIsReadAsPeopleTypeIt(t *testing.T) {
	w := newWorld(t)
	for i, row := range []struct{ typed, format, stored string }{
		{"\uFEFF \"HTTPS://Hooks.Slack.com/services/T/B/x\"\r\n", "slack", "https://hooks.slack.com/services/T/B/x"},
		{"https://chat.invalid/hooks/abcdefghijklmnopqrstuvwxyz", "slack", "https://chat.invalid/hooks/abcdefghijklmnopqrstuvwxyz"},
		{"https://discord.com/api/webhooks/1/x?thread_id=2", "slack", "https://discord.com/api/webhooks/1/x/slack?thread_id=2"},
		{"https://discord.com/api/webhooks/1/x/slack", "slack", "https://discord.com/api/webhooks/1/x/slack"},
		{"`https://chat.invalid/hooks/abcdefghijklmnopqrstuvwxyz\u200b`", "slack", "https://chat.invalid/hooks/abcdefghijklmnopqrstuvwxyz"},
		{"http://ci.invalid/hooks/drover", "json", "http://ci.invalid/hooks/drover"},
	} {
		added, err := w.AddDestination(t.Context(), operator, notify.NewDestination{
			DestinationName: notify.DestinationName{Name: fmt.Sprint("#Team-", i)}, URL: row.typed,
			Events: []string{"Job-Failed, default", ""}, Scope: []string{"@Acme, ghes:corp"}, Digest: []string{"7pm", "19.00", "7.00 PM"}[i%3],
		})
		w.OK(err)
		w.Expect("the settings", []any{added.Format, added.EventNames(), added.Scope, added.Digest, added.Boards}, "["+row.format+" default,job_failed [acme ghes:corp] 19:00 UTC 2]")
		stored, err := w.db.Destinations(t.Context())
		w.OK(err)
		w.Expect("the URL", stored[i].URL, row.stored)
	}
}

func TestThereIsALimitToDestinations(t *testing.T) {
	w := newWorld(t)
	for i := range notify.MaxDestinations + 1 {
		_, err := w.AddDestination(t.Context(), operator, notify.NewDestination{DestinationName: notify.DestinationName{Name: fmt.Sprint(i)}, URL: "https://hook.invalid"})
		w.Expect("whether it is refused", errors.Is(err, notify.ErrTooMany), fmt.Sprint(i == notify.MaxDestinations))
	}
}

func TestAFormThatIsSentAgainGetsItsSecretAndNoOtherDoes(t *testing.T) {
	onBothStores(t, func(w *world) {
		for _, format := range []string{"json", "slack"} {
			form := notify.NewDestination{
				DestinationName: notify.DestinationName{Name: format}, URL: "https://hook.invalid", Format: format, Events: []string{"none"}, Digest: "8", Seed: "first",
			}
			first, err := w.AddDestination(w.Context(), operator, form)
			w.OK(err)
			again, err := w.AddDestination(w.Context(), operator, form)
			w.OK(err)
			w.Expect("the secret", again.Secret, first.Secret)

			form.Seed = "second"
			if format == "slack" { // It has no secret to tell the forms apart.
				form.Digest = "9"
			}
			_, err = w.AddDestination(w.Context(), operator, form)
			w.Expect("whether another form is refused", errors.Is(err, notify.ErrNameTaken), "true")
		}
	})
}

func TestATestThatIsSentAgainKeepsItsID(t *testing.T) {
	w := newWorld(t)
	r := w.add("hook", notify.NewDestination{})
	for _, key := range []string{"FIRST", "FIRST", "SECOND"} {
		_, err := w.TestDestination(t.Context(), operator, notify.DestinationToTest{DestinationName: notify.DestinationName{Name: "hook"}, Key: key})
		w.OK(err)
	}
	var ids []string
	for _, request := range r.take() {
		ids = append(ids, request.header.Get("Webhook-Id"))
	}
	w.Expect("the ids", ids, "[msg_first msg_first msg_second]")
}
