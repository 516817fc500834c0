package github

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

type commitNode struct {
	ID     forge.NodeID
	Oid    job.SHA
	Rollup *struct {
		Contexts connection[contextNode] `graphql:"contexts(first: 100)"`
	} `graphql:"statusCheckRollup"`
	Suites connection[suiteNode] `graphql:"checkSuites(first: 100)"`
}

type contextNode struct {
	Type string `graphql:"__typename"`
	Run  struct {
		DatabaseID int64 `graphql:"databaseId"`
		Name       string
		Title      string
		progress
		CheckSuite suiteOrigin
	} `graphql:"... on CheckRun"`
	Status struct {
		Context, Description string
		State                githubv4.StatusState
	} `graphql:"... on StatusContext"`
}

type suiteNode struct {
	suiteOrigin
	progress
}

type suiteOrigin struct {
	ID  forge.NodeID
	App struct {
		DatabaseID int64 `graphql:"databaseId"`
		Slug       string
	}
	// WorkflowRun is zero for another App's suite, and for a run that GitHub does not show.
	WorkflowRun workflowRun
}

func (s suiteOrigin) isActions() bool {
	return s.App.Slug == "github-actions" || s.WorkflowRun.DatabaseID != 0
}

type workflowRun struct {
	DatabaseID int64 `graphql:"databaseId"`
	Event      string
	Workflow   struct {
		DatabaseID   int64 `graphql:"databaseId"`
		Name         string
		ResourcePath string
	}
}

// trigger is what the runs have in common of which a newer replaces an older.
func (r workflowRun) trigger() forge.Trigger {
	if r.DatabaseID == 0 {
		return forge.Trigger{}
	}
	return forge.Trigger{File: path.Base(r.Workflow.ResourcePath), Workflow: r.Workflow.Name, Event: r.Event}
}

type progress struct {
	Status     githubv4.CheckStatusState
	Conclusion githubv4.CheckConclusionState
}

// state passes only what would satisfy a required check.
func (p progress) state() forge.CheckState {
	switch {
	case p.Status == githubv4.CheckStatusStateWaiting, p.Conclusion == githubv4.CheckConclusionStateActionRequired:
		return forge.CheckUnapproved
	case p.Status != githubv4.CheckStatusStateCompleted:
		return forge.CheckPending
	case p.Conclusion == githubv4.CheckConclusionStateSuccess, p.Conclusion == githubv4.CheckConclusionStateNeutral, p.Conclusion == githubv4.CheckConclusionStateSkipped:
		return forge.CheckPassed
	}
	return forge.CheckFailed
}

var statusStates = map[githubv4.StatusState]forge.CheckState{
	githubv4.StatusStateSuccess: forge.CheckPassed,
	githubv4.StatusStateFailure: forge.CheckFailed,
	githubv4.StatusStateError:   forge.CheckFailed,
}

func (c client) checksOf(ctx context.Context, commit commitNode) (forge.Checks, error) {
	var contexts []contextNode
	if commit.Rollup != nil {
		var err error
		if contexts, err = remaining(ctx, c, commit.ID, "Commit", "statusCheckRollup.contexts", commit.Rollup.Contexts); err != nil {
			return nil, err
		}
	}
	suites, err := remaining(ctx, c, commit.ID, "Commit", "checkSuites", commit.Suites)
	if err != nil {
		return nil, err
	}

	obsolete := obsoleteSuites(suites)
	var checks forge.Checks
	for _, node := range contexts {
		run := node.Run
		switch {
		case node.Type == "StatusContext":
			status := node.Status
			checks = append(checks, forge.Check{
				ID: forge.CheckID("status " + status.Context), Name: status.Context, Summary: status.Description,
				State: cmp.Or(statusStates[status.State], forge.CheckPending),
			})
		case node.Type == "CheckRun" && !obsolete[run.CheckSuite.ID] && !isRepeated(node, contexts):
			workflow := run.CheckSuite.WorkflowRun
			checks = append(checks, forge.Check{
				ID: forge.CheckID(fmt.Sprint("run ", run.DatabaseID)), Name: run.Name, Summary: run.Title, State: run.state(),
				CheckRun: run.DatabaseID, WorkflowRun: workflow.DatabaseID, Trigger: workflow.trigger(), Ours: run.CheckSuite.App.DatabaseID == c.appID,
				Skipped: run.Conclusion == githubv4.CheckConclusionStateSkipped,
			})
		}
	}
	for _, suite := range suites {
		if !obsolete[suite.ID] && suite.saysMoreThan(checks) {
			run := suite.WorkflowRun
			checks = append(checks, forge.Check{
				ID: forge.CheckID("workflow " + suite.ID), Name: cmp.Or(run.Workflow.Name, "GitHub Actions"), State: suite.state(),
				WorkflowRun: run.DatabaseID, Trigger: run.trigger(),
			})
		}
	}
	return checks, nil
}

// obsoleteSuites are the runs that say nothing about the commit, with all their jobs.
func obsoleteSuites(suites []suiteNode) map[forge.NodeID]bool {
	obsolete := map[forge.NodeID]bool{}
	for _, suite := range suites {
		obsolete[suite.ID] = suite.isUnapprovedReaction() || slices.ContainsFunc(suites, suite.isReplacedBy)
	}
	return obsolete
}

// reactionEvents start a workflow because someone has spoken, not because the code has changed.
var reactionEvents = []string{"pull_request_review", "pull_request_review_comment"}

// isUnapprovedReaction is true of what a bot's review leaves behind. It is no CI,
// and nobody is going to approve it.
func (s suiteNode) isUnapprovedReaction() bool {
	return s.state() == forge.CheckUnapproved && slices.Contains(reactionEvents, s.WorkflowRun.Event)
}

// isReplacedBy tells runs apart by workflow and event. A run that was skipped whole
// has tested nothing, so it replaces nothing.
func (s suiteNode) isReplacedBy(other suiteNode) bool {
	run, newer := s.WorkflowRun, other.WorkflowRun
	same := run.DatabaseID != 0 && run.Workflow.DatabaseID != 0 && newer.Workflow.DatabaseID == run.Workflow.DatabaseID && newer.Event == run.Event
	return same && newer.DatabaseID > run.DatabaseID && other.Conclusion != githubv4.CheckConclusionStateSkipped && !other.isUnapprovedReaction()
}

// isRepeated reports whether a check run has been made again: by a rerun, or by an
// App other than Actions in any of its suites.
func isRepeated(node contextNode, all []contextNode) bool {
	run, suite := node.Run, node.Run.CheckSuite
	return slices.ContainsFunc(all, func(other contextNode) bool {
		later := other.Run
		sameApp := !suite.isActions() && suite.App.DatabaseID != 0 && later.CheckSuite.App == suite.App
		return later.DatabaseID > run.DatabaseID && later.Name == run.Name && (later.CheckSuite.ID == suite.ID || sameApp)
	})
}

// saysMoreThan reports whether a workflow's state shows in none of its jobs: it awaits
// approval, failed to start, or is between two stages. The suites of other Apps say
// nothing, since an empty one stays queued for ever.
func (s suiteNode) saysMoreThan(checks forge.Checks) bool {
	run, state := s.WorkflowRun.DatabaseID, s.state()
	switch {
	case s.Conclusion == githubv4.CheckConclusionStateStartupFailure:
		return true
	case !s.isActions(), state == forge.CheckPassed:
		return false
	case run == 0 && (s.Status == githubv4.CheckStatusStateQueued || s.Conclusion == githubv4.CheckConclusionStateStale):
		return false
	}
	return !slices.ContainsFunc(checks, func(check forge.Check) bool {
		return check.CheckRun != 0 && check.WorkflowRun == run && check.State == state
	})
}

// hiddenChecks stands in for the checks of a head that GitHub has left out of its answers.
func hiddenChecks(gaps *gapLog) (hidden forge.Checks) {
	for _, gap := range gaps.found {
		if gap.in(checkFields) && !gap.in(optionalFields) && !strings.Contains(gap.path, "mergeQueueEntry") {
			hidden = append(hidden, forge.Check{ID: forge.CheckID("hidden " + gap.path), Name: dotted(gap.path), Summary: gap.reason, State: forge.CheckHidden})
		}
	}
	return hidden
}

// ChecksOn reads the checks on a commit.
func (a *App) ChecksOn(ctx context.Context, repo board.Repo, commit job.SHA) (forge.Checks, error) {
	var query struct {
		Repository struct {
			Object struct {
				Commit commitNode `graphql:"... on Commit"`
			} `graphql:"object(oid: $commit)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["commit"] = githubv4.GitObjectID(commit)
	ctx, gaps := acceptGaps(ctx, checkFields...)
	c := a.clientFor(repo.Installation)
	if err := c.graph.Query(ctx, &query, variables); err != nil {
		return nil, err
	}
	checks, err := c.checksOf(ctx, query.Repository.Object.Commit)
	return append(checks, hiddenChecks(gaps)...), err
}
