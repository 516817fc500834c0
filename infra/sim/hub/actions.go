package hub

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Check is a job of GitHub Actions. The hub runs none: its owner reports them.
type Check struct {
	Name string
	// Workflow groups jobs into one run. The default is "CI".
	Workflow string
	// File and Event are as in Run. The job goes to the newest run that has all three.
	File, Event string
	// Conclusion is "success", "failure" and so on. Empty means still running.
	Conclusion     string
	Title, Summary string
	Log            string
	// Annotations are failures on one line, unless they say otherwise.
	Annotations []Annotation
}

// Rerun is a job that someone has asked to run again. ReportCheck answers it.
type Rerun struct {
	SHA, Workflow, Name string
}

// ReportCheck is Actions reporting on a branch's head or a commit. It updates
// the job of that name if it is unfinished, and otherwise adds a newer one.
func (h *Hub) ReportCheck(repoName, ref string, check Check) error {
	annotations := each(check.Annotations, func(a Annotation) Annotation {
		a.EndLine, a.Level = cmp.Or(a.EndLine, a.Line), cmp.Or(a.Level, "failure")
		return a
	})
	request := checkRequest{
		Name: check.Name, Status: inProgress, Conclusion: check.Conclusion,
		Output: &checkOutput{Title: &check.Title, Summary: &check.Summary, Annotations: annotations},
	}
	return h.changeWorkflow(repoName, ref, Run{Workflow: check.Workflow, File: check.File, Event: check.Event}, func(s *suite) error {
		run := s.newest(check.Name)
		if run == nil || run.status == completed {
			run = &checkRun{suite: s}
		}
		changed, err := request.applied(*run)
		if err != nil {
			return fmt.Errorf("check %q: %w", check.Name, err)
		}
		changed.log, s.workflow.held = check.Log, false
		h.saveRun(run, changed)
		return nil
	})
}

// HoldWorkflow starts a workflow run that awaits approval. It has no check
// runs, so only its suite shows it. Approving or ReportCheck releases it.
func (h *Hub) HoldWorkflow(repoName, ref, workflow string) error {
	return h.changeWorkflow(repoName, ref, Run{Workflow: workflow}, func(s *suite) error {
		s.workflow.held = true
		h.emitSuite(s, s.app.bot, completed)
		return nil
	})
}

// Reruns lists the jobs that wait to be run again.
func (h *Hub) Reruns(repoName string) (waiting []Rerun, err error) {
	err = h.change(repoName, func(r *repo) error {
		for _, s := range r.workflows() {
			for _, run := range where(s.latest(), func(run *checkRun) bool { return run.status == queued }) {
				waiting = append(waiting, Rerun{s.sha, s.workflow.name, run.name})
			}
		}
		return nil
	})
	return waiting, err
}

func (r *repo) workflows() []*suite {
	return where(r.suites, func(s *suite) bool { return s.workflow != nil })
}

func withWorkflow(serve func(*call, *suite) (any, error)) func(*call) (any, error) {
	return func(c *call) (any, error) {
		s := first(c.repo.workflows(), func(s *suite) bool { return s.workflow.id == c.number("run_id") })
		if s == nil {
			return nil, errNotFound
		}
		return serve(c, s)
	}
}

func (c *call) workflowAPI(s *suite) string {
	return c.repoAPI(c.repo) + "/actions/runs/" + s.workflow.fullID()
}

func (c *call) workflowJSON(s *suite) object {
	w, repository := s.workflow, c.repoJSON(c.repo)
	return withURLs(with(c.progressJSON(s), object{
		"id": w.id, "node_id": w.nodeID, "name": w.name, "display_title": w.name, "event": w.event,
		"path": ".github/workflows/" + w.file, "workflow_id": w.workflowID,
		"run_number": slices.Index(c.repo.workflows(), s) + 1, "run_attempt": w.attempt,
		"check_suite_id": s.id, "check_suite_url": c.suiteAPI(s), "repository": repository, "head_repository": repository,
		"url": c.workflowAPI(s), "html_url": c.repoPage(c.repo) + "/actions/runs/" + w.fullID(),
		"workflow_url": c.repoAPI(c.repo) + "/actions/workflows/" + w.fullID(),
	}), c.workflowAPI(s), map[string]string{"jobs": "/jobs", "logs": "/logs", "cancel": "/cancel", "rerun": "/rerun", "artifacts": "/artifacts"})
}

func (c *call) listWorkflowRuns() (any, error) {
	runs := where(reversed(c.repo.workflows()), func(s *suite) bool {
		status, conclusion := s.progress()
		return c.asks("head_sha", s.sha) && c.asks("check_suite_id", s.fullID()) && (c.asks("status", status) || c.asks("status", conclusion))
	})
	return counted(c, "workflow_runs", runs, c.workflowJSON), nil
}

func (c *call) getWorkflowRun(s *suite) (any, error) { return c.workflowJSON(s), nil }

func (c *call) actionsJobJSON(run *checkRun) object {
	s := run.suite
	return with(c.jobJSON(run), object{
		"run_id": s.workflow.id, "run_url": c.workflowAPI(s), "workflow_name": s.workflow.name, "head_branch": c.progressJSON(s)["head_branch"],
		"url": c.repoAPI(c.repo) + "/actions/jobs/" + run.fullID(), "check_run_url": c.runAPI(run), "created_at": run.created,
		"labels": []string{}, "runner_id": nil, "runner_name": nil, "runner_group_id": nil, "runner_group_name": nil,
	})
}

func (c *call) listJobs(s *suite) (any, error) {
	return counted(c, "jobs", c.runsOf(s), c.actionsJobJSON), nil
}

func (c *call) getJob(run *checkRun) (any, error) { return c.actionsJobJSON(run), nil }

// rerun needs the whole workflow run to have finished, even for one job.
func (c *call) rerun(s *suite, again func(*checkRun) bool) (any, error) {
	runs := where(s.latest(), again)
	if status, _ := s.progress(); status != completed {
		return nil, refuse(http.StatusForbidden, "This workflow is already running")
	} else if len(runs) == 0 {
		return nil, refuse(http.StatusForbidden, "This workflow run cannot be retried")
	}
	s.workflow.attempt++
	for _, run := range runs {
		c.saveRun(&checkRun{}, checkRun{suite: s, name: run.name, status: queued})
	}
	return object{}, nil
}

func (c *call) rerunAll(s *suite) (any, error) {
	return c.rerun(s, func(*checkRun) bool { return true })
}

func (c *call) rerunFailed(s *suite) (any, error) {
	return c.rerun(s, func(run *checkRun) bool { return run.verdict() == failed })
}

func (c *call) rerunJob(job *checkRun) (any, error) {
	return c.rerun(job.suite, func(run *checkRun) bool { return run == job })
}

func (c *call) approveWorkflow(s *suite) (any, error) {
	if !s.workflow.held {
		return nil, refuse(http.StatusForbidden, "This run is not waiting for approval")
	}
	s.workflow.held = false
	return object{}, nil
}

// download is a job's log behind a signed link.
type download struct {
	text    string
	expires time.Time
}

const logsPath = "/_blobs/"

func (c *call) redirectToLog(run *checkRun) (any, error) {
	if run.status != completed {
		return nil, errNotFound
	}
	var text strings.Builder
	for line := range strings.Lines(run.log) {
		text.WriteString(run.started.Format("2006-01-02T15:04:05.0000000Z ") + line)
	}
	key := rand.Text()
	c.downloads[key] = download{"\ufeff" + text.String(), c.now().Add(time.Minute)}
	c.header.Set("Location", c.url+logsPath+key)
	return nil, nil
}

// serveLog stands for a storage service, which must never be sent a token.
func (h *Hub) serveLog(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	d := h.downloads[r.PathValue("key")]
	h.mu.Unlock()
	if r.Header.Get("Authorization") != "" || !h.now().Before(d.expires) {
		http.Error(w, "Server failed to authenticate the request.", http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, d.text)
}

func actionsRoutes() []*route {
	read, write := inRepo(reading("actions")), inRepo(writing(Write, "actions"))
	return []*route{
		on("GET R/actions/runs", ok, read, (*call).listWorkflowRuns),
		on("GET R/actions/runs/{run_id}", ok, read, withWorkflow((*call).getWorkflowRun)),
		on("GET R/actions/runs/{run_id}/jobs", ok, read, withWorkflow((*call).listJobs)),
		on("POST R/actions/runs/{run_id}/approve", created, write, withWorkflow((*call).approveWorkflow)),
		on("POST R/actions/runs/{run_id}/rerun", created, write, withWorkflow((*call).rerunAll)),
		on("POST R/actions/runs/{run_id}/rerun-failed-jobs", created, write, withWorkflow((*call).rerunFailed)),
		on("GET R/actions/jobs/{job_id}", ok, read, withRun((*call).getJob)),
		on("GET R/actions/jobs/{job_id}/logs", http.StatusFound, read, withRun((*call).redirectToLog)),
		on("POST R/actions/jobs/{job_id}/rerun", created, write, withRun((*call).rerunJob)),
	}
}
