package github

import (
	"net/http"
	"strings"
)

// Observe has each request to GitHub reported, with its kind (read, write,
// graphql or git) and its status, which is 0 when no answer came. Call it
// before the App is used.
func (a *App) Observe(report func(kind string, status int)) {
	a.network = observed{next: a.network, report: report}
	// Below the judge, which turns statuses into errors.
	asApp := a.asApp.(*judge)
	asApp.next = observed{next: asApp.next, report: report}
}

type observed struct {
	next   http.RoundTripper
	report func(kind string, status int)
}

func (o observed) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := o.next.RoundTrip(request)
	status := 0
	if err == nil {
		status = response.StatusCode
	}
	o.report(kindOfCall(request), status)
	return response, err
}

func kindOfCall(request *http.Request) string {
	switch path := request.URL.Path; {
	case strings.HasSuffix(path, "/info/refs"), strings.HasSuffix(path, "/git-receive-pack"):
		return "git"
	case isGraphQL(request):
		return "graphql"
	case request.Method == http.MethodGet:
		return "read"
	}
	return "write"
}
