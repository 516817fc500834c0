package notify_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/testenv"
)

const day = 24 * time.Hour

func TestEachDestinationGetsItsOwnEventsOnceAndNoHistory(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.commit(card(app, 1, needing(rule.NeedReview)))
		usual := w.add("usual", notify.NewDestination{})
		merges := w.add("merges", notify.NewDestination{Events: []string{"Merged"}})
		narrow := w.add("narrow", notify.NewDestination{Scope: []string{"ACME/app"}, Events: []string{"all"}})
		w.commit(
			card(app, 1, needing(rule.NeedReview)),
			card(app, 2, needing(rule.NeedMerge)),
			card(app, 3, blocked(rule.BlockTransient, "GitHub is slow.")),
			card(vault, 4, blocked(rule.BlockQuestion, "The coder asks.")),
		)
		w.merge(app, 5, 0)
		w.wait(time.Minute)
		w.commit(card(app, 2, needing(rule.NeedMerge)), card(app, 6, blocked(rule.BlockDependency, "It depends on acme/vault#4 and acme/app#1.")))
		w.wait(day)

		w.Expect("by default", usual.events(), "[needs_merge acme/app#2 needs_answer acme/vault#4 blocked acme/app#6]")
		w.Expect("the merges", merges.events(), "[merged acme/app#5]")
		got := narrow.take()
		w.Expect("the messages within the scope", len(got), "3")
		w.Expect("the last", string(got[2].body), `{"type":"blocked","timestamp":"2030-01-02T12:01:00Z","data":{"repo":"acme/app","card":"acme/app#6","title":"Card 6",`+
			`"text":"It depends on another card and acme/app#1. Waiting for a maintainer.","issue_url":"https://github.invalid/acme/app/issues/6",`+
			`"pull_url":"https://github.invalid/acme/app/pull/1006","console_url":"https://drover.invalid/cards/acme/app/6"}}`)
		next, err := w.db.NextDue(w.Context())
		w.OK(err)
		w.Expect("whether anything is left to wake for", !next.IsZero(), "false")
	})
}

func TestWithoutDestinationsAnEventMakesNothingDue(t *testing.T) {
	w := newWorld(t)
	w.wait(time.Minute)
	w.commit(card(app, 1, needing(rule.NeedReview)))
	next, err := w.db.NextDue(w.Context())
	w.OK(err)
	w.Expect("whether anything is due", !next.IsZero(), "false")
}

func TestEveryTryHasTheSameIDAndAFreshSignature(t *testing.T) {
	onBothStores(t, func(w *world) {
		r := w.add("hook", notify.NewDestination{})
		r.answerWith(http.StatusServiceUnavailable)
		w.commit(card(app, 1, needing(rule.NeedReview)))
		w.wait(10 * time.Second)
		w.commit(card(app, 2, needing(rule.NeedReview))) // It must not cut the pause short.
		w.wait(10 * time.Second)
		w.ExpectIn("the summary", w.listed("hook").Summary, "Failing since 12:00:02", "503 Service Unavailable", "next try is at 12:00:37")
		r.answerBy(func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Retry-After", "600")
			out.WriteHeader(http.StatusTooManyRequests)
		})
		w.wait(time.Minute)
		r.answerWith(http.StatusAccepted)
		w.wait(time.Hour)

		tries := r.take()
		verifier, err := standardwebhooks.NewWebhook(r.Secret)
		w.OK(err)
		var times []string
		for i, try := range tries {
			times = append(times, try.at.Format(time.TimeOnly))
			w.OK(verifier.VerifyIgnoringTimestamp(try.body, try.header)) // The library reads the real clock.
			w.Expect("the timestamp", try.header.Get("Webhook-Timestamp"), strconv.FormatInt(try.at.Unix(), 10))
			w.Expect("whether the id is the first's", try.header.Get("Webhook-Id") == tries[0].header.Get("Webhook-Id"), fmt.Sprint(i < 5))
		}
		w.Expect("the tries", times, "[12:00:02 12:00:07 12:00:17 12:00:37 12:10:37 12:10:37]")
		w.Expect("the state", w.listed("hook").IsTroubled(), "false")
	})
}

// crashing is a store whose process dies once, after a send and before that is stored.
type crashing struct {
	notify.Store
	died atomic.Bool
}

func (c *crashing) SaveProgress(ctx context.Context, lease due.Lease, d notify.Destination) error {
	if !d.Progress.DeliveredAt.IsZero() && !c.died.Swap(true) {
		return due.ErrLeaseLost // The worker then leaves the lease to lapse.
	}
	return c.Store.SaveProgress(ctx, lease, d)
}

func TestACrashAfterASendRepeatsThatMessageAlone(t *testing.T) {
	w := newWorld(t)
	w.Store = &crashing{Store: w.db}
	r := w.add("hook", notify.NewDestination{})
	w.commit(card(app, 1, needing(rule.NeedReview)), card(app, 2, needing(rule.NeedMerge)))
	w.wait(time.Hour)
	got := r.take()
	w.Expect("the requests", len(got), "3")
	w.Expect("the second id", got[1].header.Get("Webhook-Id"), got[0].header.Get("Webhook-Id"))
	w.ExpectIn("the message", string(got[2].body), "needs_merge")
}

func TestADeadDestinationStopsUntilATestSucceeds(t *testing.T) {
	w := newWorld(t)
	r := w.add("hook", notify.NewDestination{Digest: "13:00"})
	r.answerWith(http.StatusNotFound)
	for number := 1; number <= 20; number++ {
		w.commit(card(app, number, needing(rule.NeedReview)))
	}
	w.wait(2 * day)
	w.Expect("the state after two days", w.listed("hook").State, "failing")
	w.wait(2 * day)
	stopped := w.listed("hook")
	w.ExpectIn("the summary", stopped.Summary, "Drover gave up", "404 Not Found")
	r.take()
	w.commit(card(app, 21, needing(rule.NeedReview)))
	next, err := w.db.NextDue(w.Context())
	w.OK(err)
	w.Expect("whether it is ever due again", !next.IsZero(), "false")

	failed := w.test("hook")
	w.Expect("a test", failed.Delivered, "false")
	if shown := fmt.Sprint(stopped, failed, w.log.String()); strings.Contains(shown, "hush") || strings.Contains(shown, "127.0.0.1") || strings.Contains(shown, r.Secret) {
		t.Errorf("a secret is shown: %s", shown)
	}
	r.answerWith(http.StatusOK)
	w.ExpectIn("the summary", w.test("HOOK").Summary, "delivered", "from now on")
	w.commit(card(app, 22, needing(rule.NeedReview)))
	w.wait(day)
	w.Expect("what follows", r.events(), "[test test needs_review acme/app#22 digest]")
}

func TestGoneStopsADestinationAtOnce(t *testing.T) {
	w := newWorld(t)
	r := w.add("hook", notify.NewDestination{})
	r.answerWith(http.StatusGone)
	w.commit(card(app, 1, needing(rule.NeedReview)), card(app, 2, needing(rule.NeedReview)))
	w.wait(day)
	w.Expect("the tries", len(r.take()), "1")
	w.Expect("the state", w.listed("hook").State, "stopped")
}

func TestARefusedMessageMakesWayForTheNext(t *testing.T) {
	w := newWorld(t)
	r := w.add("hook", notify.NewDestination{})
	r.answerWith(http.StatusBadRequest)
	w.commit(card(app, 1, needing(rule.NeedReview)), card(app, 2, needing(rule.NeedMerge)))
	w.wait(80 * time.Minute)
	r.take()
	r.answerWith(http.StatusOK)
	w.wait(time.Hour)
	w.Expect("what follows", r.events(), "[needs_merge acme/app#2]")
	w.ExpectIn("the summary", w.listed("hook").Summary, "last message was delivered", "given up")
	w.test("hook")
	w.Expect("whether a test leaves the note", w.listed("hook").IsTroubled(), "false")
}

func TestATestEndsThePauseOfAFailingDestination(t *testing.T) {
	onBothStores(t, func(w *world) {
		r := w.add("hook", notify.NewDestination{})
		r.answerWith(http.StatusBadGateway)
		w.commit(card(app, 1, needing(rule.NeedReview)))
		w.wait(30 * time.Minute)
		r.take()
		r.answerWith(http.StatusOK)
		w.test("hook")
		w.wait(5 * time.Second)
		w.Expect("what follows", r.events(), "[test needs_review acme/app#1]")
	})
}

func TestRemovalDropsWhatIsPending(t *testing.T) {
	onBothStores(t, func(w *world) {
		remove := func(name string) {
			if _, err := w.RemoveDestination(w.Context(), operator, notify.DestinationName{Name: name}); err != nil {
				w.Error(err)
			}
		}
		failing := w.add("failing", notify.NewDestination{})
		failing.answerWith(http.StatusBadGateway)
		busy := w.add("busy", notify.NewDestination{})
		busy.answerBy(func(http.ResponseWriter, *http.Request) { remove("busy") })
		w.commit(card(app, 1, needing(rule.NeedReview)), card(app, 2, needing(rule.NeedReview)))
		w.wait(3 * time.Second)
		remove("failing")
		successor := w.add("failing", notify.NewDestination{})
		w.wait(day)
		w.Expect("the requests", []int{len(failing.take()), len(busy.take()), len(successor.take())}, "[1 1 0]")
		next, err := w.db.NextDue(w.Context())
		w.OK(err)
		w.Expect("whether anything is left to wake for", !next.IsZero(), "false")
	})
}

func TestDestinationsThatHangHoldUpNoOther(t *testing.T) {
	w := newWorld(t)
	var dead []*receiver
	for i := range 20 {
		r := w.add(fmt.Sprint("dead", i), notify.NewDestination{})
		r.answerWith(http.StatusBadGateway)
		dead = append(dead, r)
	}
	sound := w.add("sound", notify.NewDestination{})
	w.commit(card(app, 1, needing(rule.NeedReview)))
	w.wait(3 * time.Second)
	sound.take()
	var hanging atomic.Int32
	for _, r := range dead {
		r.answerBy(func(_ http.ResponseWriter, in *http.Request) {
			hanging.Add(1)
			<-in.Context().Done()
		})
	}
	w.commit(card(app, 2, needing(rule.NeedReview)))
	w.clock.Add(int64(10 * time.Second))

	ctx, stop := context.WithCancel(t.Context())
	worker := w.worker()
	worker.Passes[due.KindDestination] = func(_ context.Context, lease due.Lease) (time.Time, error) { return w.Pass(ctx, lease) }
	var cardPassed atomic.Bool
	worker.Passes[due.KindCard] = func(context.Context, due.Lease) (time.Time, error) {
		cardPassed.Store(true)
		return time.Time{}, nil
	}
	ended := make(chan error)
	go func() { ended <- worker.RunDue(ctx) }()
	testenv.Eventually(t, "the dead take all their places", func() bool { return hanging.Load() >= 4 })
	testenv.Eventually(t, "the sound one is told", func() bool { return len(sound.take()) > 0 })
	w.OK(w.db.MarkDue(ctx, due.Card(board.Key{Repo: app, Number: 1})))
	testenv.Eventually(t, "a card gets its pass", cardPassed.Load)
	w.Expect("the tries that hang", hanging.Load(), "4")
	stop()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestRetentionIsNoticedOnlyWhereItLosesSomething(t *testing.T) {
	w := newWorld(t)
	quiet := w.add("quiet", notify.NewDestination{Scope: []string{"acme/vault"}})
	behind := w.add("behind", notify.NewDestination{})
	behind.answerWith(http.StatusBadGateway)
	w.commit(card(app, 1, needing(rule.NeedReview)), card(app, 2, needing(rule.NeedReview)))
	w.wait(time.Minute)
	_, err := w.db.ForgetHistory(w.Context(), w.now())
	w.OK(err)
	behind.take()
	behind.answerWith(http.StatusOK)
	w.commit(card(vault, 3, needing(rule.NeedMerge)))
	w.wait(time.Hour)
	w.Expect("the quiet one's", quiet.events(), "[needs_merge acme/vault#3]")
	w.Expect("whether it has lost any", w.listed("quiet").IsTroubled(), "false")
	w.Expect("the other's", behind.events(), "[needs_review acme/app#1 needs_merge acme/vault#3]")
	w.ExpectIn("the summary", w.listed("behind").Summary, "given up")
}

func TestABurstMakesFewMessagesInChat(t *testing.T) {
	w := newWorld(t)
	r := w.add("chat", notify.NewDestination{Format: "Slack"})
	question := blocked(rule.BlockQuestion, "The coder `claude` has a question.")
	question.Block.Words = "Nil,\nor empty?"
	w.commit(card(app, 1, question))
	for number := 2; number <= 31; number++ {
		w.commit(card(app, number, blocked(rule.BlockPolicy, "The policy is invalid.")))
	}
	w.wait(time.Minute)
	w.Expect("the messages", strings.ReplaceAll(strings.Join(r.texts(), "\n---\n"), "\u200b", ""), ""+
		"*Question* · <https://github.invalid/acme/app/issues/1|acme/app#1> Card 1 · <https://drover.invalid/cards/acme/app/1|console>\n"+
		"> “Nil, or empty?”\n"+
		"> The coder `claude` has a question. Waiting for a maintainer.\n\n"+
		"*Blocked* · <https://github.invalid/acme/app/issues/2|acme/app#2>, <https://github.invalid/acme/app/issues/3|acme/app#3>, "+
		"<https://github.invalid/acme/app/issues/4|acme/app#4> and 27 more\n"+
		"> The policy is invalid. Waiting for a maintainer.")

	for number := 41; number <= 70; number++ {
		w.commit(card(app, number, needing(rule.NeedMerge)))
	}
	w.wait(time.Minute)
	texts := r.texts()
	w.Expect("the messages", len(texts), "3")
	w.Expect("the cards in them", strings.Count(strings.Join(texts, ""), "*Yours to merge*"), "30")
	w.Expect("the secret", r.Secret, "")
}

func TestCardsThatWaitForOneMoveShareALineInChat(t *testing.T) {
	w := newWorld(t)
	r := w.add("chat", notify.NewDestination{Format: "slack"})
	for number := 1; number <= 5; number++ {
		w.commit(card(app, number, needing(rule.NeedAction)))
	}
	w.wait(time.Minute)
	text := strings.Join(r.texts(), "")
	w.Expect("the lines", strings.Count(text, "*Needs a person*"), "1")
	w.ExpectIn("the message", text, "acme/app#1>", "and 2 more")
}

func TestATestDuringASendRepeatsNothing(t *testing.T) {
	w := newWorld(t)
	r := w.add("hook", notify.NewDestination{})
	r.answerBy(func(http.ResponseWriter, *http.Request) {
		r.answerWith(http.StatusOK)
		w.test("hook")
	})
	w.commit(card(app, 1, needing(rule.NeedReview)), card(app, 2, needing(rule.NeedMerge)))
	w.wait(time.Hour)
	w.Expect("the messages", r.events(), "[needs_review acme/app#1 test needs_merge acme/app#2]")
}

func TestACardWithNothingToMergeIsDoneAndNotMerged(t *testing.T) {
	onBothStores(t, func(w *world) {
		r := w.add("hook", notify.NewDestination{Events: []string{"all"}})
		morning := w.add("morning", mornings("json"))
		needless := board.Decision{Card: card(app, 1, board.Status{}), Events: []board.Event{{Type: board.EventMoved, At: w.now(), Detail: board.DoneNeedless}}}
		needless.Card.Lane = board.Done
		w.under(due.Card(needless.Card.Key), func(lease due.Lease) error { return w.db.CommitCard(w.Context(), lease, needless) })
		w.merge(app, 2, 0)
		w.wait(day)
		w.Expect("the messages", r.events(), "[done acme/app#1 merged acme/app#2]")
		w.Expect("the digest", morning.digests(), "[Jan 3 08:30 +01: 1 merged, 0 waiting, $0]")

		diff, err := w.Feed.Diff(w.Context(), operator, query.DiffQuery{})
		w.OK(err)
		var headlines []board.EventType
		for _, change := range diff.Events {
			headlines = append(headlines, change.Type)
		}
		w.Expect("the diff", headlines, "[done merged]")
	})
}
