package hub

import (
	"cmp"
	"slices"
	"time"
)

const (
	queued     = "queued"
	inProgress = "in_progress"
	completed  = "completed"
)

// suite holds one App's check runs on a commit. Actions has one for each run of a workflow.
type suite struct {
	entity
	repo     *repo
	app      *app
	sha      string
	runs     []*checkRun
	workflow *workflowRun
}

type checkRun struct {
	entity
	suite                    *suite
	name, status, conclusion string
	detailsURL, externalID   string
	title, summary, text     string
	annotations              []Annotation
	buttons                  []button
	started, finished        time.Time
	log                      string // of an Actions job
}

// Annotation is a check's remark on some lines.
type Annotation struct {
	Path    string `json:"path"`
	Line    int    `json:"start_line"`
	EndLine int    `json:"end_line"`
	Level   string `json:"annotation_level"` // notice, warning or failure
	Title   string `json:"title"`
	Message string `json:"message"`
	Details string `json:"raw_details"`
	// The columns are nil for whole lines.
	Column    *int `json:"start_column"`
	EndColumn *int `json:"end_column"`
}

type button struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Identifier  string `json:"identifier"`
}

// conclusions are those that an App may set, worst first.
var conclusions = []string{"action_required", "failure", "timed_out", "cancelled", "success", "neutral", "skipped"}

func (run *checkRun) verdict() verdict {
	switch run.conclusion {
	case "":
		return pending
	case "success", "neutral", "skipped":
		return passed
	}
	return failed
}

func (r *repo) suitesOn(sha string) []*suite {
	return where(r.suites, func(s *suite) bool { return s.sha == sha })
}

// latest leaves out the runs that a newer one of the same name has replaced.
func (s *suite) latest() []*checkRun {
	return where(s.runs, func(run *checkRun) bool { return s.newest(run.name) == run })
}

func (s *suite) newest(name string) *checkRun {
	return first(reversed(s.runs), func(run *checkRun) bool { return run.name == name })
}

func (r *repo) latestRuns(sha string) []*checkRun {
	return slices.Concat(each(r.suitesOn(sha), (*suite).latest)...)
}

func (r *repo) checkRun(id int64) *checkRun {
	all := slices.Concat(each(r.suites, func(s *suite) []*checkRun { return s.runs })...)
	return first(all, func(run *checkRun) bool { return run.id == id })
}

// progress keeps a suite without runs queued for ever, as GitHub does.
func (s *suite) progress() (status, conclusion string) {
	if s.workflow != nil && s.workflow.held {
		return completed, "action_required"
	}
	if s.workflow != nil && s.workflow.broken {
		return completed, "startup_failure"
	}
	runs := s.latest()
	if !slices.ContainsFunc(runs, func(run *checkRun) bool { return run.status != queued }) {
		return queued, ""
	}
	worst := slices.MinFunc(runs, func(a, b *checkRun) int {
		return cmp.Compare(slices.Index(conclusions, a.conclusion), slices.Index(conclusions, b.conclusion))
	})
	if worst.conclusion == "" {
		return inProgress, ""
	}
	return completed, worst.conclusion
}

func (h *Hub) addSuite(r *repo, a *app, sha string) *suite {
	s := &suite{entity: h.newEntity("CS"), repo: r, app: a, sha: sha}
	r.suites = append(r.suites, s)
	return s
}

// ownSuite returns the App's suite on a commit, and whether it had to be made.
func (h *Hub) ownSuite(r *repo, sha string) (s *suite, isNew bool) {
	if s := first(r.suitesOn(sha), func(s *suite) bool { return s.app == h.app }); s != nil {
		return s, false
	}
	return h.addSuite(r, h.app, sha), true
}

// requestSuite gives an App that may write checks a suite for a pushed commit, wanted or not.
func (h *Hub) requestSuite(r *repo, by *account, sha string) {
	if in := h.installationFor(r); in == nil || !in.permissions.allow("checks", "write") || sha == "" {
		return
	}
	if s, isNew := h.ownSuite(r, sha); isNew {
		h.emitSuite(s, by, "requested")
	}
}

// saveRun stores a new or changed run and sends the events that follow.
func (h *Hub) saveRun(run *checkRun, changed checkRun) {
	isNew, finishes := run.id == 0, run.status != completed && changed.status == completed
	*run = changed
	s := run.suite
	if finishes {
		run.finished = h.now()
	}
	if isNew {
		run.entity, run.started, s.runs = h.newEntity("CR"), h.now(), append(s.runs, run)
		h.emitRun(run, s.app.bot, "created", nil)
	}
	if finishes {
		h.emitRun(run, s.app.bot, completed, nil)
		if status, _ := s.progress(); status == completed {
			h.emitSuite(s, s.app.bot, completed)
		}
	}
}

func (h *Hub) emitRun(run *checkRun, by *account, action string, fields object) {
	h.emit(run.suite.repo, by, "check_run", action, func() object {
		return with(object{"check_run": with(h.runJSON(run), object{"check_suite": h.suiteJSON(run.suite)})}, fields)
	})
}

func (h *Hub) emitSuite(s *suite, by *account, action string) {
	h.emit(s.repo, by, "check_suite", action, func() object {
		app := h.appJSON(s.app)
		delete(app, "events") // optional here, where the description lacks the newer ones
		return object{"check_suite": with(h.suiteJSON(s), object{"app": app})}
	})
}

// pullsAtJSON lists only open pull requests whose head is sha now, and none from a fork.
func (h *Hub) pullsAtJSON(r *repo, sha string) []object {
	end := func(branch, sha string) object {
		return object{"ref": branch, "sha": sha, "repo": object{"id": r.id, "name": r.name, "url": h.repoAPI(r)}}
	}
	return each(where(r.openPulls(), func(i *issue) bool { return i.pull.headSHA == sha && i.pull.fork == nil }), func(i *issue) object {
		p := i.pull
		return object{"id": p.id, "number": i.number, "url": h.pullAPI(i), "head": end(p.head, sha), "base": end(p.base, p.baseSHA)}
	})
}

func (r *repo) branchesAt(sha string) []string {
	return where(r.git.Refs(heads), func(ref string) bool { return r.git.Ref(ref) == sha })
}

// progressJSON is what a suite and its workflow run share.
func (h *Hub) progressJSON(s *suite) object {
	status, conclusion := s.progress()
	var branch any
	if refs := s.repo.branchesAt(s.sha); len(refs) > 0 {
		branch = refs[0][len(heads):]
	}
	return object{
		"status": status, "conclusion": orNull(conclusion), "created_at": s.created, "updated_at": s.created,
		"head_sha": s.sha, "head_branch": branch, "head_commit": simpleCommitJSON(s.repo.git.Commit(s.sha)),
		"pull_requests": h.pullsAtJSON(s.repo, s.sha),
	}
}

func (h *Hub) suiteAPI(s *suite) string { return h.repoAPI(s.repo) + "/check-suites/" + s.fullID() }

func (h *Hub) suiteJSON(s *suite) object {
	return with(h.progressJSON(s), object{
		"id": s.id, "node_id": s.nodeID, "url": h.suiteAPI(s), "app": h.appJSON(s.app), "before": zeroSHA, "after": s.sha,
		"latest_check_runs_count": len(s.latest()), "check_runs_url": h.suiteAPI(s) + "/check-runs",
	})
}

func (h *Hub) runPage(run *checkRun) string {
	if w := run.suite.workflow; w != nil {
		return h.repoPage(run.suite.repo) + "/actions/runs/" + w.fullID() + "/job/" + run.fullID()
	}
	return h.repoPage(run.suite.repo) + "/runs/" + run.fullID()
}

func (h *Hub) runAPI(run *checkRun) string {
	return h.repoAPI(run.suite.repo) + "/check-runs/" + run.fullID()
}

// jobJSON is what a check run and its Actions job share, the id included.
func (h *Hub) jobJSON(run *checkRun) object {
	return object{
		"id": run.id, "node_id": run.nodeID, "name": run.name, "head_sha": run.suite.sha, "html_url": h.runPage(run),
		"status": run.status, "conclusion": orNull(run.conclusion), "started_at": run.started, "completed_at": orNull(run.finished),
	}
}

func (h *Hub) runJSON(run *checkRun) object {
	s := run.suite
	return with(h.jobJSON(run), object{
		"url": h.runAPI(run), "details_url": cmp.Or(run.detailsURL, h.runPage(run)), "external_id": run.externalID,
		"check_suite": object{"id": s.id}, "app": h.appJSON(s.app), "pull_requests": h.pullsAtJSON(s.repo, s.sha),
		"output": object{
			"title": orNull(run.title), "summary": orNull(run.summary), "text": orNull(run.text),
			"annotations_count": len(run.annotations), "annotations_url": h.runAPI(run) + "/annotations",
		},
	})
}
