package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

type commitNode struct {
	ID     board.NodeID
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
	App struct {
		DatabaseID int64 `graphql:"databaseId"`
	}
	WorkflowRun struct {
		DatabaseID int64 `graphql:"databaseId"`
		Workflow   struct{ Name string }
	}
}

type progress struct {
	Status     githubv4.CheckStatusState
	Conclusion githubv4.CheckConclusionState
}

// state passes only what would satisfy a required check.
func (p progress) state() board.CheckState {
	switch {
	case p.Status == githubv4.CheckStatusStateWaiting, p.Conclusion == githubv4.CheckConclusionStateActionRequired:
		return board.CheckUnapproved
	case p.Status != githubv4.CheckStatusStateCompleted:
		return board.CheckPending
	case p.Conclusion == githubv4.CheckConclusionStateSuccess, p.Conclusion == githubv4.CheckConclusionStateNeutral, p.Conclusion == githubv4.CheckConclusionStateSkipped:
		return board.CheckPassed
	}
	return board.CheckFailed
}

var statusStates = map[githubv4.StatusState]board.CheckState{
	githubv4.StatusStateSuccess: board.CheckPassed,
	githubv4.StatusStateFailure: board.CheckFailed,
	githubv4.StatusStateError:   board.CheckFailed,
}

func (c client) checksOf(ctx context.Context, commit commitNode) (board.Checks, error) {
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

	var checks board.Checks
	for _, node := range contexts {
		if run := node.Run; node.Type != "CheckRun" {
			status := node.Status
			checks = append(checks, board.Check{
				ID: board.CheckID("status " + status.Context), Name: status.Context, Summary: status.Description,
				State: cmp.Or(statusStates[status.State], board.CheckPending),
			})
		} else if !superseded(node, contexts) {
			checks = append(checks, board.Check{
				ID: board.CheckID(fmt.Sprint("run ", run.DatabaseID)), Name: run.Name, Summary: run.Title, State: run.state(),
				CheckRun: run.DatabaseID, WorkflowRun: run.CheckSuite.WorkflowRun.DatabaseID, Ours: run.CheckSuite.App.DatabaseID == c.appID,
			})
		}
	}
	return append(checks, unseenWorkflows(suites, checks)...), nil
}

// superseded reports whether a check run has been repeated, by a rerun or by a
// second trigger of its workflow.
func superseded(node contextNode, all []contextNode) bool {
	run := node.Run
	return slices.ContainsFunc(all, func(other contextNode) bool {
		later := other.Run
		return later.DatabaseID > run.DatabaseID && later.Name == run.Name && later.CheckSuite.App == run.CheckSuite.App &&
			later.CheckSuite.WorkflowRun.Workflow == run.CheckSuite.WorkflowRun.Workflow
	})
}

// unseenWorkflows stands in for the jobs that a workflow has not created: it
// awaits approval, failed to start, or is between two stages. The suites of
// other Apps say nothing, since an empty one stays queued for ever.
func unseenWorkflows(suites []suiteNode, checks board.Checks) (unseen board.Checks) {
	for _, suite := range suites {
		run, state := suite.WorkflowRun, suite.state()
		repeated := slices.ContainsFunc(suites, func(other suiteNode) bool {
			return other.WorkflowRun.Workflow == run.Workflow && other.WorkflowRun.DatabaseID > run.DatabaseID
		})
		shown := slices.ContainsFunc(checks, func(check board.Check) bool { return check.WorkflowRun == run.DatabaseID && check.State == state })
		if run.DatabaseID != 0 && state != board.CheckPassed && !repeated && !shown {
			unseen = append(unseen, board.Check{ID: board.CheckID(fmt.Sprint("workflow ", run.DatabaseID)), Name: run.Workflow.Name, State: state, WorkflowRun: run.DatabaseID})
		}
	}
	return unseen
}

// ChecksOn reads the checks on a commit.
func (a *App) ChecksOn(ctx context.Context, repo board.Repo, commit job.SHA) (board.Checks, error) {
	var query struct {
		Repository struct {
			Object struct {
				Commit commitNode `graphql:"... on Commit"`
			} `graphql:"object(oid: $commit)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["commit"] = githubv4.GitObjectID(commit)
	c := a.clientFor(repo.Installation)
	if err := c.graph.Query(ctx, &query, variables); err != nil {
		return nil, err
	}
	return c.checksOf(ctx, query.Repository.Object.Commit)
}
