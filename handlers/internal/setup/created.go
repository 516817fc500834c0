package setup

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/drover/drover/app/setup"
)

// keyPatience is longer than any request waits for GitHub.
const keyPatience = 40 * time.Second

// created takes GitHub's code for a new App.
func (p *Pages) created(w http.ResponseWriter, r *http.Request) {
	if since, err := strconv.ParseInt(r.FormValue("since"), 10, 64); err == nil {
		p.awaitKey(w, r, time.Unix(since, 0))
		return
	}
	err := p.Flow.Created(r.Context(), r.FormValue("code"), r.FormValue("state"))
	switch {
	case errors.Is(err, setup.ErrSpentCode):
		p.awaitKey(w, r, p.Flow.Now())
	case errors.Is(err, setup.ErrClosed):
		noticePage.Write(w, http.StatusConflict, "", lateApp)
	case err != nil:
		p.refuse(w, r, err)
	default:
		p.Log.Info("the App is created, and its credentials are stored")
		http.Redirect(w, r, setup.Path, http.StatusSeeOther)
	}
}

// awaitKey is for a code that is spent. If the page was loaded again while GitHub
// was slow, the first request is about to store the key, perhaps in another process.
func (p *Pages) awaitKey(w http.ResponseWriter, r *http.Request, since time.Time) {
	stored, err := p.Flow.HasKey(r.Context(), r.FormValue("code"))
	switch {
	case err != nil:
		p.refuse(w, r, err)
	case stored:
		http.Redirect(w, r, setup.Path, http.StatusSeeOther)
	case p.Flow.Now().Sub(since) > keyPatience:
		noticePage.Write(w, http.StatusBadRequest, "", spentCode)
	default:
		again := url.Values{"code": {r.FormValue("code")}, "since": {strconv.FormatInt(since.Unix(), 10)}}
		w.Header().Set("Refresh", "1; url="+setup.CreatedPath+"?"+again.Encode())
		noticePage.Write(w, http.StatusOK, "", keyUnderWay)
	}
}
