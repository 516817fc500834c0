package hub

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// Run is one run of a workflow on a commit.
type Run struct {
	// Workflow is its name, "CI" by default. File is the name of its file, which
	// follows from Workflow by default: two files can have one name.
	Workflow, File string
	// Event is what triggered it, "push" by default.
	Event string
	// Held awaits approval. Broken has failed to start, and GraphQL shows only its suite.
	Held, Broken bool
}

func (r Run) withDefaults() Run {
	r.Workflow = cmp.Or(r.Workflow, "CI")
	r.File = cmp.Or(r.File, strings.ToLower(r.Workflow)+".yml")
	r.Event = cmp.Or(r.Event, "push")
	return r
}

type workflowRun struct {
	entity
	name, file, event string
	workflowID        int64
	attempt           int
	held              bool // for approval
	broken            bool
}

// StartRun starts another run, whatever has run on the commit before. It has no
// jobs until ReportCheck adds them.
func (h *Hub) StartRun(repoName, ref string, run Run) error {
	return h.changeCommit(repoName, ref, func(r *repo, sha string) error {
		s := h.startRun(r, sha, run.withDefaults())
		if run.Held || run.Broken {
			h.emitSuite(s, s.app.bot, completed)
		}
		return nil
	})
}

func (h *Hub) changeCommit(repoName, ref string, do func(r *repo, sha string) error) error {
	return h.change(repoName, func(r *repo) error {
		sha := r.resolve(ref)
		if sha == "" {
			return fmt.Errorf("%s has no commit %q", repoName, ref)
		}
		return do(r, sha)
	})
}

func (h *Hub) startRun(r *repo, sha string, run Run) *suite {
	if h.actions == nil {
		h.actions = h.newApp("GitHub Actions", "github-actions", h.ensureAccount("github", kindOrg))
	}
	w := &workflowRun{entity: h.newEntity("WFR"), name: run.Workflow, file: run.File, event: run.Event, attempt: 1, held: run.Held, broken: run.Broken}
	w.workflowID = w.id
	if earlier := first(r.workflows(), func(s *suite) bool { return s.workflow.file == run.File }); earlier != nil {
		w.workflowID = earlier.workflow.workflowID
	}
	s := h.addSuite(r, h.actions, sha)
	s.workflow = w
	return s
}

// skipsActions matches the message of a commit for which Actions starts no run.
var skipsActions = regexp.MustCompile(`(?i)\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|\nskip-checks: ?true\s*$`)

// changeWorkflow finds a workflow's newest run on a commit, or starts one. It does
// nothing on a commit that skips Actions.
func (h *Hub) changeWorkflow(repoName, ref string, run Run, do func(*suite) error) error {
	run = run.withDefaults()
	return h.changeCommit(repoName, ref, func(r *repo, sha string) error {
		s := first(reversed(r.suitesOn(sha)), func(s *suite) bool {
			return s.workflow != nil && s.workflow.file == run.File && s.workflow.event == run.Event
		})
		if s == nil && skipsActions.MatchString(r.git.Commit(sha).Message) {
			return nil
		}
		if s == nil {
			s = h.startRun(r, sha, run)
		}
		return do(s)
	})
}

// ReportPrivateCheck is another private App reporting a finished check run.
// GraphQL shows the run, and forbids a look at whose it is.
func (h *Hub) ReportPrivateCheck(repoName, ref, name, conclusion string) error {
	return h.changeCommit(repoName, ref, func(r *repo, sha string) error {
		if h.privateApp == nil {
			h.privateApp = h.newApp("In-house CI", "in-house-ci", r.owner)
		}
		s := first(r.suitesOn(sha), func(s *suite) bool { return s.app == h.privateApp })
		if s == nil {
			s = h.addSuite(r, h.privateApp, sha)
		}
		h.saveRun(&checkRun{}, checkRun{suite: s, name: name, status: completed, conclusion: conclusion})
		return nil
	})
}
