package setup

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/handlers/internal/browser"
)

// notice is a page that is no step of setup. It says what has happened, and leads on.
type notice struct {
	Title, Advice string
	// Next is where its button leads, if it has one.
	Next link
	// Aside is a second way on.
	Aside link
	// Cause is what the operator has to mend, and Ways are what they can choose from.
	Cause string
	Ways  []string
	// ReloadAfter is the seconds after which the page loads itself again, or zero.
	ReloadAfter int
}

func (n notice) write(w http.ResponseWriter, status int) {
	if n.ReloadAfter > 0 {
		w.Header().Set("Refresh", strconv.Itoa(n.ReloadAfter))
	}
	noticePage.Write(w, status, "", n)
}

type link struct{ Label, URL string }

var (
	goOn       = link{"Go on with setup", setup.Path}
	theConsole = link{"Open the console", browser.StartPath}

	finished = notice{
		Title: "Setup is finished", Next: theConsole,
		Advice: "Drover has its GitHub App, so this link has done its job. To sign in as the operator, run “drover console” where the service runs.",
	}
	laterInstallation = notice{
		Title: "Thank you. Nothing more is needed here", Next: link{theConsole.Label, "/"},
		Advice: "If this Drover serves the account, its repositories show in the console within a minute. " +
			"If it does not, the installation waits for the operator under “Needs you”.",
	}
	laterRequest = notice{
		Title: "An owner has to approve this", Next: link{theConsole.Label, "/"},
		Advice: "The App is not installed there yet. GitHub has passed your request to the account's owners, and Drover notices once one of them agrees.",
	}
	lateApp = notice{
		Title: "Setup was already finished", Next: theConsole,
		Advice: "Drover works through the App that was installed before. It has not fetched the key of the one that you have just created, " +
			"and will not use it. You can delete that one in its owner's developer settings on GitHub.",
	}
	keyUnderWay = notice{
		Title: "Waiting for the App's key", ReloadAfter: 1,
		Advice: "GitHub is slow to hand it over. This page goes on by itself, within five minutes.",
	}
	spentCode = notice{
		Title: "The App's key is lost", Next: goOn,
		Advice: "GitHub gives it out once, and only within an hour. Either its answer never arrived, or the hour is over. There are two ways on:",
		Ways: []string{
			"Delete the App in its owner's developer settings on GitHub, and create another. That is the quicker way.",
			"Or keep it. Press “Generate a private key” in its settings, and start “drover serve” with --app-id, --private-key and --accounts. " +
				"On Lambda, put those in the App's secret. A webhook needs a new secret too, and so does signing in.",
		},
	}
	foreignAnswer = notice{
		Title: "This answer belongs to another setup", Next: goOn,
		Advice: "It was begun with a link that no longer works, so Drover takes no key for it. The next page lists every App whose key is stored. " +
			"If GitHub has made one that is not among them, delete that one and create another.",
	}
)

func vaultNotice(failure *setup.VaultFailure, again link) notice {
	why := notice{
		Title: "Drover cannot store the App's key", Cause: failure.Cause.Error(), Next: again,
		Advice: "GitHub gives a key out only once, so Drover has not asked for one. Mend this, and try again:",
	}
	if failure.Held == nil {
		return why
	}
	why.ReloadAfter = 10
	why.Advice = "Nothing is lost yet: Drover holds the key of " + failure.Held.Slug + " for as long as the setup link lasts. " +
		"Keep this page open, since only its address unlocks the key. "
	if failure.InMemory {
		why.Advice += "Do not restart the service, because its store has failed too. "
	}
	why.Advice += "Mend this, and the page goes on by itself:"
	return why
}

func (p *Pages) refuse(w http.ResponseWriter, r *http.Request, err error) {
	status, why := p.explain(r, err)
	if status >= http.StatusFailedDependency {
		p.Log.Error("setup cannot go on", "error", err)
	}
	why.write(w, status)
}

func (p *Pages) explain(r *http.Request, err error) (status int, why notice) {
	again := link{"Try again", r.URL.RequestURI()}
	if failure, ok := errors.AsType[*setup.VaultFailure](err); ok {
		return http.StatusServiceUnavailable, vaultNotice(failure, again)
	}
	switch {
	case errors.Is(err, setup.ErrSpentCode):
		return http.StatusBadRequest, spentCode
	case errors.Is(err, setup.ErrClosed):
		return http.StatusGone, finished
	case errors.Is(err, setup.ErrWrongLink):
		why = notice{
			Title: "Setup needs its link",
			Advice: "Open the link that “drover serve” printed, in this browser. It lasts a day, and a restart prints a new one. " +
				"On Lambda, give the stack's SetupSecret a new value for a new link.",
		}
		if twin := session.Twin(p.site().Base(r)); twin != "" {
			why.Aside = link{"I opened it at " + twin, twin + setup.Path}
		}
		return http.StatusForbidden, why
	case errors.Is(err, setup.ErrWrongState):
		return http.StatusForbidden, foreignAnswer
	case errors.Is(err, forge.ErrNoAnswer):
		return http.StatusFailedDependency, notice{
			Title: "GitHub is not answering", Next: again,
			Advice: "Your App is created, and Drover has an hour to fetch its key. Do not create another yet; try again in a moment.",
		}
	}
	return http.StatusServiceUnavailable, notice{Title: "Setup cannot go on", Advice: "The service's log says why. Try again once that is put right.", Next: again}
}
