package github

import (
	"context"
	"slices"
	"strings"

	rest "github.com/google/go-github/v62/github"
	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

// maxReworded bounds the commits that one rewording has signed again.
const maxReworded = 100

// publishCommit returns the branch's new head. That is empty if the job has to be
// done again, because the branch has moved or the base's workflows have.
func (w writer) publishCommit(ctx context.Context, write forge.PublishCommit) (job.SHA, error) {
	staged, err := w.commit(ctx, write.Commit)
	if err != nil {
		return "", err
	}
	head, err := w.headOf(ctx, write.Branch)
	if err != nil || head == "" && write.From != "" {
		return "", err
	}
	if head != write.From {
		// An earlier try may have got through without its answer.
		there, err := w.commit(ctx, head)
		if err != nil || !isCopy(there, staged) {
			return "", err
		}
		return head, nil
	}
	next := write.Commit
	if write.Sign {
		next, err = w.sign(ctx, write.Onto, staged)
		if err != nil {
			return "", err
		}
	}
	if write.Guest {
		return next, w.advanceGuest(ctx, write.Branch, head, next)
	}
	if write.Onto != "" {
		return next, w.swapHead(ctx, write.Branch, head, next, true)
	}
	err = w.moveBranch(ctx, write.Branch, head, next)
	// GitHub took the commit when it was staged, so it only lags behind the base's workflows.
	if head == "" && says(err, "without `workflows` permission") {
		return "", nil
	}
	return next, err
}

// sign makes commits again with the same files, parents and messages. GitHub
// signs one that names no author.
func (w writer) sign(ctx context.Context, onto job.SHA, top *rest.Commit) (job.SHA, error) {
	chain, err := w.chainAbove(ctx, onto, top)
	if err != nil {
		return "", err
	}
	return w.copyChain(ctx, chain)
}

func (w writer) commit(ctx context.Context, sha job.SHA) (*rest.Commit, error) {
	commit, _, err := w.Git.GetCommit(ctx, w.owner, w.name, string(sha))
	return commit, err
}

func isCopy(a, b *rest.Commit) bool {
	return a.GetTree().GetSHA() == b.GetTree().GetSHA() && strings.TrimSpace(a.GetMessage()) == strings.TrimSpace(b.GetMessage())
}

// chainAbove follows first parents from top down to onto, and returns the commits
// above that, oldest first. Without onto it is top alone.
func (w writer) chainAbove(ctx context.Context, onto job.SHA, top *rest.Commit) ([]*rest.Commit, error) {
	chain := []*rest.Commit{top}
	for onto != "" {
		parents := chain[0].Parents
		if len(parents) == 0 || len(chain) > maxReworded {
			return nil, &reconcile.Refusal{Message: "the reworded commits do not lead back to " + onto.Short()}
		}
		parent := job.SHA(parents[0].GetSHA())
		if parent == onto {
			break
		}
		commit, err := w.commit(ctx, parent)
		if err != nil {
			return nil, err
		}
		chain = slices.Insert(chain, 0, commit)
	}
	return chain, nil
}

// copyChain returns the copy of the last commit.
func (w writer) copyChain(ctx context.Context, chain []*rest.Commit) (job.SHA, error) {
	var copied *rest.Commit
	for _, commit := range chain {
		parents := slices.Clone(commit.Parents)
		if copied != nil {
			parents[0] = copied
		}
		var err error
		copied, _, err = w.Git.CreateCommit(ctx, w.owner, w.name, &rest.Commit{Message: commit.Message, Tree: commit.Tree, Parents: parents}, nil)
		if err != nil {
			return "", err
		}
	}
	return job.SHA(copied.GetSHA()), nil
}

// swapHead moves a branch to a commit, if it is still at from. Only GraphQL
// takes such a condition.
func (w writer) swapHead(ctx context.Context, branch string, from, to job.SHA, force bool) error {
	var query struct {
		Repository struct{ ID forge.NodeID } `graphql:"repository(owner: $owner, name: $name)"`
	}
	if err := w.graph.Query(ctx, &query, variablesOf(w.repo)); err != nil {
		return err
	}
	var mutation struct {
		Payload mutated `graphql:"updateRefs(input: $input)"`
	}
	update := githubv4.RefUpdate{
		Name: githubv4.GitRefname(heads + branch), BeforeOid: new(githubv4.GitObjectID(from)), AfterOid: githubv4.GitObjectID(to), Force: new(githubv4.Boolean(force)),
	}
	refused := w.graph.Mutate(ctx, &mutation, githubv4.UpdateRefsInput{RepositoryID: query.Repository.ID, RefUpdates: []githubv4.RefUpdate{update}}, nil)
	if refused == nil {
		return nil
	}
	// GitHub does not document how it says that the condition failed.
	head, err := w.headOf(ctx, branch)
	if err != nil {
		return err
	}
	if head != from {
		return errOvertaken
	}
	return refused
}
