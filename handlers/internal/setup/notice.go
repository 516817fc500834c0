package setup

import (
	"errors"
	"net/http"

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
		Title:  "Waiting for the App's key",
		Advice: "GitHub is slow to hand it over. This page goes on by itself, within a minute.",
	}
	spentCode = notice{
		Title: "GitHub's code is used or has expired", Next: goOn,
		Advice: "No key has come for it. " + strayAppAdvice,
	}
	foreignAnswer = notice{
		Title: "This answer belongs to another setup", Next: goOn,
		Advice: "It was begun with a link that no longer works, so Drover has fetched no key for it. " + strayAppAdvice,
	}
)

const strayAppAdvice = "The next page lists every App whose key is stored. If GitHub has made one that is not among them, delete that one and create another."

func (p *Pages) refuse(w http.ResponseWriter, r *http.Request, err error) {
	status, why := p.explain(r, err)
	if status >= http.StatusFailedDependency {
		p.Log.Error("setup cannot go on", "error", err)
	}
	noticePage.Write(w, status, "", why)
}

func (p *Pages) explain(r *http.Request, err error) (status int, why notice) {
	again := link{"Try again", r.URL.RequestURI()}
	switch lost, isLost := errors.AsType[*setup.KeyLost](err); {
	case isLost:
		return http.StatusServiceUnavailable, notice{
			Title: "The App's key could not be stored", Next: link{"Delete it on GitHub", p.Flow.Site.AdvancedSettings(lost.App)}, Aside: goOn,
			Advice: "GitHub has created " + lost.App.Slug + ", and gives its key out only once. The service's log says what went wrong. " +
				"Put that right, delete this App, and create another.",
		}
	case errors.Is(err, setup.ErrClosed):
		return http.StatusGone, finished
	case errors.Is(err, setup.ErrWrongLink):
		why = notice{Title: "Setup needs its link", Advice: "Open the link that “drover serve” printed, in this browser. It lasts a day, and a restart prints a new one."}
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
