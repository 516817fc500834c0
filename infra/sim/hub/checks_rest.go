package hub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"unicode/utf8"
)

type checkRequest struct {
	Name       string       `json:"name"`
	HeadSHA    string       `json:"head_sha"`
	Status     string       `json:"status"`
	Conclusion string       `json:"conclusion"`
	DetailsURL *string      `json:"details_url"`
	ExternalID *string      `json:"external_id"`
	Output     *checkOutput `json:"output"`
	Actions    *[]button    `json:"actions"`
}

type checkOutput struct {
	Title       *string      `json:"title"`
	Summary     *string      `json:"summary"`
	Text        string       `json:"text"`
	Annotations []Annotation `json:"annotations"`
}

// maxOutput is in bytes, though GitHub's message speaks of characters.
const maxOutput = 65535

func (o *checkOutput) check() error {
	switch {
	case o.Title == nil:
		return notSupplied("title")
	case o.Summary == nil:
		return notSupplied("summary")
	case max(len(*o.Summary), len(o.Text)) > maxOutput:
		return unprocessable("Invalid request.\n\nOnly %d characters are allowed.", maxOutput)
	case len(o.Annotations) > 50:
		return unprocessable("Invalid request.\n\nNo more than 50 items are allowed; %d were supplied.", len(o.Annotations))
	}
	if slices.ContainsFunc(o.Annotations, Annotation.unfit) {
		return invalid("CheckRun", "annotations", "invalid")
	}
	return nil
}

func (a Annotation) unfit() bool {
	hasColumns := a.Column != nil || a.EndColumn != nil
	return a.Path == "" || a.Message == "" || a.Line < 1 || a.EndLine < a.Line || hasColumns && a.EndLine != a.Line ||
		max(len(a.Message), len(a.Details)) > maxOutput || utf8.RuneCountInString(a.Title) > 255 ||
		!slices.Contains([]string{"notice", "warning", "failure"}, a.Level)
}

func (b button) unfit() bool {
	return b.Label == "" || b.Identifier == "" || len(b.Label) > 20 || len(b.Description) > 40 || len(b.Identifier) > 20
}

// applied returns run as the request would leave it.
func (in checkRequest) applied(run checkRun) (checkRun, error) {
	run.name, run.status = cmp.Or(in.Name, run.name), cmp.Or(in.Status, run.status, queued)
	if in.Conclusion != "" {
		run.status, run.conclusion = completed, in.Conclusion
	}
	assign(&run.detailsURL, in.DetailsURL)
	assign(&run.externalID, in.ExternalID)
	assign(&run.buttons, in.Actions)
	switch {
	case run.name == "":
		return run, notSupplied("name")
	case !slices.Contains([]string{queued, inProgress, completed}, run.status):
		return run, invalid("CheckRun", "status", "invalid")
	case run.status == completed && !slices.Contains(conclusions, run.conclusion):
		return run, invalid("CheckRun", "conclusion", "invalid")
	case len(run.buttons) > 3 || slices.ContainsFunc(run.buttons, button.unfit):
		return run, invalid("CheckRun", "actions", "invalid")
	case run.conclusion != "":
		run.status = completed // a finished run cannot be started again; make a new one
	}
	if o := in.Output; o != nil {
		if err := o.check(); err != nil {
			return run, err
		}
		run.title, run.summary, run.text = *o.Title, *o.Summary, o.Text
		run.annotations = slices.Concat(run.annotations, o.Annotations)
	}
	return run, nil
}

var errNotAnApp = refuse(http.StatusForbidden, "You must authenticate via a GitHub App.")

func (c *call) createCheckRun(in checkRequest) (any, error) {
	if c.who.installation == nil {
		return nil, errNotAnApp
	}
	if !c.repo.has("commit", in.HeadSHA) {
		return nil, unprocessable("No commit found for SHA: %s", in.HeadSHA)
	}
	changed, err := in.applied(checkRun{})
	if err != nil {
		return nil, err
	}
	changed.suite, _ = c.ownSuite(c.repo, in.HeadSHA)
	run := &checkRun{}
	c.saveRun(run, changed)
	return c.runJSON(run), nil
}

// withRun adapts a handler for the check run, or Actions job, that the path names.
func withRun(serve func(*call, *checkRun) (any, error)) func(*call) (any, error) {
	return func(c *call) (any, error) {
		run := c.repo.checkRun(max(c.number("check_run_id"), c.number("job_id")))
		if run == nil || c.params["job_id"] != "" && run.suite.workflow == nil {
			return nil, errNotFound
		}
		return serve(c, run)
	}
}

func (c *call) updateCheckRun(in checkRequest) (any, error) {
	run := c.repo.checkRun(c.number("check_run_id"))
	switch {
	case run == nil:
		return nil, errNotFound
	case c.who.installation == nil:
		return nil, errNotAnApp
	case run.suite.app != c.app:
		return nil, refuse(http.StatusForbidden, "Invalid app_id `%d` - check run can only be modified by the GitHub App that created it.", c.app.id)
	}
	changed, err := in.applied(*run)
	if err != nil {
		return nil, err
	}
	c.saveRun(run, changed)
	return c.runJSON(run), nil
}

func (c *call) getCheckRun(run *checkRun) (any, error) { return c.runJSON(run), nil }

func (c *call) listAnnotations(run *checkRun) (any, error) {
	return each(page(c, run.annotations), func(a Annotation) object {
		return object{
			"path": a.Path, "start_line": a.Line, "end_line": a.EndLine, "start_column": a.Column, "end_column": a.EndColumn,
			"annotation_level": a.Level, "title": orNull(a.Title), "message": a.Message, "raw_details": orNull(a.Details),
			"blob_href": fmt.Sprintf("%s/blob/%s/%s", c.repoPage(c.repo), run.suite.sha, a.Path),
		}
	}), nil
}

// asks reports whether a filter in the query is absent or has this value.
func (c *call) asks(filter, value string) bool { return cmp.Or(c.query(filter), value) == value }

// counted is a page in the wrapper that GitHub's CI lists have.
func counted[T any](c *call, name string, items []T, render func(T) object) object {
	return object{"total_count": len(items), name: each(page(c, items), render)}
}

func (c *call) runsOf(s *suite) []*checkRun {
	if c.query("filter") == "all" {
		return s.runs
	}
	return s.latest()
}

func (c *call) listCheckRuns() (any, error) {
	sha, err := c.commitNamed(c.params["ref"])
	if err != nil {
		return nil, err
	}
	runs := where(slices.Concat(each(c.repo.suitesOn(sha), c.runsOf)...), func(run *checkRun) bool {
		return c.asks("check_name", run.name) && c.asks("status", run.status) && c.asks("app_id", run.suite.app.fullID())
	})
	return counted(c, "check_runs", reversed(runs), c.runJSON), nil
}

func (c *call) listCheckSuites() (any, error) {
	sha, err := c.commitNamed(c.params["ref"])
	if err != nil {
		return nil, err
	}
	suites := where(c.repo.suitesOn(sha), func(s *suite) bool { return c.asks("app_id", s.app.fullID()) })
	return counted(c, "check_suites", suites, func(s *suite) object {
		return with(c.suiteJSON(s), object{"repository": c.repoJSON(c.repo)})
	}), nil
}

// PressButton is a person clicking an action of the App's finished check run.
func (h *Hub) PressButton(repoName string, checkRunID int64, identifier, login string) error {
	return h.change(repoName, func(r *repo) error {
		run := r.checkRun(checkRunID)
		if run == nil || run.status != completed || !slices.ContainsFunc(run.buttons, func(b button) bool { return b.Identifier == identifier }) {
			return fmt.Errorf("check run %d shows no button %q", checkRunID, identifier)
		}
		h.emitRun(run, h.ensureAccount(login, kindUser), "requested_action", object{"requested_action": object{"identifier": identifier}})
		return nil
	})
}

func checkRoutes() []*route {
	read, write := inRepo(reading("checks")), inRepo(writing(Write, "checks"))
	readStatus := inRepo(reading("statuses"))
	return []*route{
		on("POST R/check-runs", created, write, withBody((*call).createCheckRun)),
		on("GET R/check-runs/{check_run_id}", ok, read, withRun((*call).getCheckRun)),
		on("PATCH R/check-runs/{check_run_id}", ok, write, withBody((*call).updateCheckRun)),
		on("GET R/check-runs/{check_run_id}/annotations", ok, read, withRun((*call).listAnnotations)),
		on("GET R/commits/{ref}/check-runs", ok, read, (*call).listCheckRuns),
		on("GET R/commits/{ref}/check-suites", ok, read, (*call).listCheckSuites),
		on("GET R/commits/{ref}/status", ok, readStatus, (*call).getCombinedStatus),
		on("GET R/commits/{ref}/statuses", ok, readStatus, (*call).listStatuses),
		on("POST R/statuses/{sha}", created, inRepo(writing(Write, "statuses")), withBody((*call).createStatus)),
	}
}
