package setup_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/drover/drover/app/session"
	"github.com/drover/drover/app/setup"
)

func TestNobodyGoesToGitHubWhileNoKeyCanBeStored(t *testing.T) {
	w := newWorld(t)
	b := w.operator()
	check(w.jamVault())
	b.open(w.url+"/setup/review", http.StatusServiceUnavailable, "cannot store", w.vaultLock())
}

func TestNoCodeIsSpentWhileNoKeyCanBeStored(t *testing.T) {
	w := newWorld(t)
	b := w.operator()
	callback := b.create("mine")
	check(w.jamVault())
	w.converted = func() error { return io.ErrUnexpectedEOF }
	b.open(callback, http.StatusServiceUnavailable, "cannot store", w.vaultLock())

	w.mendVault()
	w.converted = func() error { return nil }
	b.open(callback, http.StatusOK, "<b>mine</b> is created")
}

func TestAKeyIsHeldUntilItCanBeStored(t *testing.T) {
	w := newWorld(t)
	b := w.operator()
	callback := b.create("mine")
	w.converted = w.jamVault
	b.open(callback, http.StatusServiceUnavailable, "holds the key of mine", w.vaultLock())
	w.restart()
	b.open(callback, http.StatusServiceUnavailable, "holds the key of mine")

	w.mendVault()
	b.open(callback, http.StatusOK, "<b>mine</b> is created")
	b.open(b.install("mine"), http.StatusOK, signedIn)
}

func TestAKeyIsHeldWhenTheStoreFailsToo(t *testing.T) {
	w := newWorld(t)
	b := w.operator()
	callback := b.create("mine")
	w.storeFull.Store(true)
	w.converted = w.jamVault
	for range 2 {
		b.open(callback, http.StatusServiceUnavailable, "holds the key of mine", "Do not restart")
	}
	w.mendVault()
	b.open(callback, http.StatusOK, "<b>mine</b> is created")
}

func TestAKeyThatIsLostOnTheWayIsCalledLost(t *testing.T) {
	w := newWorld(t)
	b := w.operator()
	callback := b.create("mine")
	w.converted = func() error { return io.ErrUnexpectedEOF }
	b.open(callback, http.StatusFailedDependency, "GitHub is not answering")
	b.open(callback, http.StatusBadRequest, "key is lost", "Generate a private key")
}

func TestAReloadWaitsForASlowAnswer(t *testing.T) {
	w := newWorld(t)
	b := w.operator()
	callback := b.create("mine")
	w.converted = func() error {
		b.open(callback, http.StatusOK, "Waiting for the App")
		w.pass(3 * time.Minute)
		b.open(callback, http.StatusOK, "Waiting for the App")
		return nil
	}
	b.open(callback, http.StatusOK, "<b>mine</b> is created")
}

func TestAKeyThatIsStoredIsNotCalledLost(t *testing.T) {
	w := newWorld(t)
	b := w.operator()
	w.saveUnanswered = true
	b.open(b.create("mine"), http.StatusOK, "<b>mine</b> is created")
}

// Lambda ends a request after a minute, of which a sleeping database takes its share.
func TestNoCodeIsSpentLateInARequest(t *testing.T) {
	w := newWorld(t)
	query := must(url.Parse(w.operator().create("mine"))).Query()
	createdWithin := func(left time.Duration) error {
		ctx, cancel := context.WithTimeout(t.Context(), left)
		defer cancel()
		return w.flow.Load().Created(ctx, setup.Visitor{}, query.Get("code"), query.Get("state"))
	}
	if err := createdWithin(35 * time.Second); !errors.Is(err, session.ErrUnderWay) {
		t.Errorf("late in a request, it gave %v", err)
	}
	if err := createdWithin(57 * time.Second); err != nil {
		t.Errorf("early in the next, it gave %v", err)
	}
}
