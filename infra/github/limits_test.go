package github

import (
	"errors"
	"testing"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

// replicas are two Apps with one store, and GitHub with the App installed on acme.
func replicas(t *testing.T, location string) (apps [2]*App, github *hub.Hub, id forge.InstallationID) {
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	github, err := hub.Start(hub.Config{Dir: t.TempDir()})
	ok(err)
	t.Cleanup(func() { ok(github.Close()) })
	_, err = github.AddRepo(hub.Repo{Name: "acme/app"})
	ok(err)
	installation, err := github.Install("acme")
	ok(err)
	urls, err := ResolveURLs(URLs{Web: github.URL()})
	ok(err)
	db, err := store.Open(t.Context(), location, time.Now)
	ok(err)
	t.Cleanup(func() { ok(db.Close()) })
	for n := range apps {
		apps[n], err = New(Config{AppID: github.App().ID, PrivateKey: github.App().PrivateKey, URLs: urls, Now: time.Now})
		ok(err)
		apps[n].ShareLimits(db)
	}
	return apps, github, forge.InstallationID(installation)
}

func TestALimitThatOneReplicaMeetsHoldsTheOther(t *testing.T) {
	for name, limit := range map[string]func(*hub.Hub, string, time.Duration) error{"primary": (*hub.Hub).ExhaustRateLimit, "secondary": (*hub.Hub).Throttle} {
		t.Run(name, func(t *testing.T) {
			testenv.Stores(t, func(t *testing.T, location string) {
				apps, github, id := replicas(t, location)
				if err := limit(github, "acme", time.Hour); err != nil {
					t.Fatal(err)
				}
				var calls [2]int
				for n, app := range apps {
					_, err := app.Repositories(t.Context(), id)
					if wait, is := errors.AsType[*due.Postponed](err); !is || time.Until(wait.Until) < 50*time.Minute {
						t.Errorf("replica %d got %v", n, err)
					}
					calls[n] = len(github.Calls())
				}
				if calls[1] != calls[0] {
					t.Errorf("the second replica made %d calls", calls[1]-calls[0])
				}
			})
		})
	}
}

func TestReplicasShareTheBudgetForChores(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, location string) {
		apps, _, id := replicas(t, location)
		apps[1].now = func() time.Time { return apps[0].now() }
		now := time.Now()
		apps[0].now = func() time.Time { return now }
		for _, step := range []struct {
			replica, count int
			after          time.Duration
			allowed        bool
		}{{0, 30, 0, true}, {1, 11, 0, false}, {1, 10, 0, true}, {0, 1, 0, false}, {0, 1, choreInterval, true}} {
			now = now.Add(step.after)
			if allowed, err := apps[step.replica].allowChores(t.Context(), id, step.count, choreBurst); err != nil || allowed != step.allowed {
				t.Errorf("%+v gave %v, %v", step, allowed, err)
			}
		}
	})
}
