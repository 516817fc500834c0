package store_test

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/infra/testenv"
)

func (d *desk) submission(cookie, form string) session.Submission {
	return session.NewSubmission(cookie, form, d.now().Add(time.Hour))
}

func TestAFormSentToSeveralReplicasRunsOnce(t *testing.T) {
	t.Parallel()
	testenv.Stores(t, func(t *testing.T, url string) {
		d := newDesk(t, url)
		replicas := []*session.Sessions{{Store: d.Store, Now: d.now}, {Store: opened(t, url), Now: d.now}}
		form := d.submission("cookie", "form")
		var runs atomic.Int64
		action := func(context.Context) ([]byte, error) {
			runs.Add(1)
			return []byte("a secret"), nil
		}

		var repeats sync.WaitGroup
		first, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		_, err := replicas[0].Once(first, form, func(ctx context.Context) ([]byte, error) {
			hangUp()
			for i := range 4 {
				repeats.Go(func() {
					if answer, err := replicas[i%2].Once(t.Context(), form, action); err != nil || string(answer) != "a secret" {
						t.Errorf("a repeat got %q, %v", answer, err)
					}
				})
			}
			return action(ctx)
		})
		d.OK(err)
		repeats.Wait()
		d.Expect("the runs", runs.Load(), "1")

		stored, err := d.SubmissionAnswer(t.Context(), access.HashOf(form.Key))
		if d.OK(err); len(stored) == 0 || bytes.Contains(stored, []byte("secret")) {
			t.Errorf("the store has the answer %q", stored)
		}

		for _, other := range []session.Submission{d.submission("other cookie", "form"), d.submission("cookie", "other form")} {
			_, err := replicas[0].Once(t.Context(), other, action)
			d.OK(err)
		}
		d.Expect("the runs with two other submissions", runs.Load(), "3")

		d.clock.Add(int64(time.Hour))
		_, err = replicas[0].Once(t.Context(), d.submission("cookie", "later"), action)
		d.OK(err)
		stored, err = d.SubmissionAnswer(t.Context(), access.HashOf(form.Key))
		d.OK(err)
		d.Expect("the answer once its session is over", stored, "[]")
	})
}

func TestAFormOutlivesAFailureAndACrash(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		sessions := &session.Sessions{Store: d.Store, Now: d.now}
		form := d.submission("cookie", "form")
		createToken := func(ctx context.Context) ([]byte, error) {
			secret, err := (&health.Health{Store: d.Store, Now: d.now}).CreateRunnerToken(ctx, operator, "laptop", nil, form.Secret)
			return []byte(secret), err
		}

		_, err := sessions.Once(d.Context(), form, func(context.Context) ([]byte, error) { return nil, errors.New("down") })
		d.Expect("the failure", err, "down")

		var crash sync.WaitGroup
		crash.Go(func() {
			_, _ = sessions.Once(d.Context(), form, func(ctx context.Context) ([]byte, error) {
				defer runtime.Goexit()
				return createToken(ctx)
			})
		})
		crash.Wait()
		before, err := d.Tokens(d.Context())
		d.OK(err)
		d.clock.Add(int64(time.Minute))

		secret, err := sessions.Once(d.Context(), form, createToken)
		d.OK(err)
		token, err := d.Token(d.Context(), access.HashOf(string(secret)))
		d.OK(err)
		after, err := d.Tokens(d.Context())
		d.OK(err)
		d.Expect("the token, and how many there were and are", []any{token.Name, len(before), len(after)}, "[laptop 2 2]")
	})
}
