package setup_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/drover/drover/app/setup"
)

// installAndLeave goes through setup, but does not follow GitHub back to it.
func (w *world) installAndLeave() (operator tab, wayBack string) {
	operator = w.operator()
	operator.open(operator.create("mine"), http.StatusOK)
	return operator, operator.install("mine")
}

func TestTheLinkEndsSoonAfterTheInstallation(t *testing.T) {
	w := newWorld(t)
	w.installAndLeave()
	w.pass(11 * time.Minute)
	w.browser().open(w.link, http.StatusGone, "Setup is finished")
	if must(w.vault.Load(t.Context())).Provisional {
		t.Error("another App could still take the place of the installed one")
	}
}

func TestARestartAfterTheInstallationMakesNoNewLink(t *testing.T) {
	w := newWorld(t)
	w.installAndLeave()
	w.pass(11 * time.Minute)
	if _, err := w.restart().Open(t.Context(), ""); !errors.Is(err, setup.ErrClosed) {
		t.Errorf("opening setup gave %v", err)
	}
}

func TestAnotherBrowserThatComesBackAtOnceIsSignedIn(t *testing.T) {
	w := newWorld(t)
	w.installAndLeave()
	w.browser().open(w.link, http.StatusOK, signedIn)
}

// An owner can take hours to approve an installation.
func TestTheBrowserThatMadeTheAppMayComeBackLate(t *testing.T) {
	w := newWorld(t)
	operator, wayBack := w.installAndLeave()
	w.pass(5 * time.Hour)
	operator.open(wayBack, http.StatusOK, signedIn)
}

func TestTheBrowserThatMadeTheAppIsKnownUnderANewLink(t *testing.T) {
	w := newWorld(t)
	operator := w.operator()
	operator.open(operator.create("mine"), http.StatusOK)
	operator.open(setup.Link(w.url, must(w.restart().Open(t.Context(), ""))), http.StatusOK)
	wayBack := operator.install("mine")
	w.pass(5 * time.Hour)
	operator.open(wayBack, http.StatusOK, signedIn)
}

func TestNoAppReplacesOneThatMayBeInstalled(t *testing.T) {
	w := newWorld(t)
	b := w.operator()
	b.open(b.create("spare"), http.StatusOK)
	b.open(b.create("in-use"), http.StatusOK)
	w.silentApp = "in-use"
	wayBack := b.install("spare")
	b.open(wayBack, http.StatusOK, "GitHub is not answering")
	w.silentApp = ""
	b.open(wayBack, http.StatusOK, signedIn)
}
