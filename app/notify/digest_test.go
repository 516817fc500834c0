package notify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/testenv"
)

func mornings(format string, scope ...string) notify.NewDestination {
	return notify.NewDestination{Format: format, Scope: scope, Events: []string{"none"}, Digest: "8:30 AM", Zone: "Europe/Berlin"}
}

// digests takes the requests, as their times and figures.
func (r *receiver) digests() (digests []string) {
	for _, request := range r.take() {
		d := decode[notify.Payload[notify.Digest]](request).Data
		digests = append(digests, fmt.Sprintf("%s: %d merged, %d waiting, $%v", d.Until.Format("Jan 2 15:04 -07"), d.Merged.Count, d.Waiting.Count, d.CostUSD))
	}
	return digests
}

func TestTheDigestComesOnceADayWhenThereIsSomethingToSay(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.merge(app, 1, 100)
		all := w.add("all", mornings("json"))
		chat := w.add("chat", mornings("slack", "acme/app"))
		w.merge(app, 2, 1.25)
		w.merge(vault, 3, 10)
		w.commit(card(app, 4, blocked(rule.BlockDependency, "It depends on acme/vault#9.")), card(vault, 5, needing(rule.NeedReview)))
		w.wait(15 * time.Hour)
		w.merge(app, 6, 0.5)
		w.wait(9 * time.Hour)
		w.Expect("the first", all.digests(), "[Jan 3 08:30 +01: 3 merged, 2 waiting, $11.75]")
		w.Expect("the first in chat", strings.ReplaceAll(strings.Join(chat.texts(), "\n---\n"), "\u200b", ""), `*Drover's digest for Thursday, 3 January*

*Merged: 2*
• <https://github.invalid/acme/app/pull/1002|acme/app#2> Card 2
• <https://github.invalid/acme/app/pull/1006|acme/app#6> Card 6

*Waiting for a person: 1*
• <https://github.invalid/acme/app/pull/1004|acme/app#4> Card 4 — Waiting for a maintainer. It depends on another card.

Coders reported a cost of $1.75 since Wednesday 13:00 CET.`)

		w.merge(app, 4, 2)
		w.merge(vault, 5, 0)
		w.wait(3 * day)
		w.Expect("the next three days", all.digests(), "[Jan 4 08:30 +01: 2 merged, 0 waiting, $2]")

		w.merge(app, 7, 3)
		w.clock.Add(int64(3 * day)) // The service is down.
		w.wait(time.Hour)
		w.Expect("after an outage", all.digests(), "[Jan 9 13:00 +01: 1 merged, 0 waiting, $3]")
	})
}

func TestACrashMakesNoSecondDigest(t *testing.T) {
	w := newWorld(t)
	w.Store = &crashing{Store: w.db}
	r := w.add("hook", mornings("json"))
	w.commit(card(app, 1, needing(rule.NeedReview)))
	w.wait(day)
	got := r.take()
	w.Expect("the tries", len(got), "2")
	w.Expect("the second", got[1].header.Get("Webhook-Id")+string(got[1].body), got[0].header.Get("Webhook-Id")+string(got[0].body))
}

func TestADigestOfAThousandCardsIsShort(t *testing.T) {
	testenv.Slow(t)
	w := newWorld(t)
	hook := w.add("hook", mornings("json"))
	chat := w.add("chat", mornings("slack"))
	for number := 1; number <= 1000; number++ {
		c := card(app, number, needing(rule.NeedReview))
		c.Title = strings.Repeat("A <long> title & more. ", 11)
		if number%2 == 0 {
			c.Lane = board.Done
			c.Status = board.Status{}
		}
		w.commit(c)
	}
	w.wait(day)
	digest := decode[notify.Payload[notify.Digest]](hook.take()[0]).Data
	w.Expect("the cards", []int{digest.Merged.Count, len(digest.Merged.Cards), digest.Waiting.Count, len(digest.Waiting.Cards)}, "[500 10 500 10]")
	text := chat.texts()[0]
	w.ExpectIn("the message", text, "*Merged: 500*", "*Waiting for a person: 500*", "acme/app#2>", " more>")
	if length := utf8.RuneCountInString(text); length > 2000 {
		t.Errorf("the digest has %d characters", length)
	}
}
