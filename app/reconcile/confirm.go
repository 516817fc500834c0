package reconcile

import (
	"context"
	"errors"
	"reflect"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/routine"
)

// confirmStore is the store as the last look at an issue of the policy's needs it.
type confirmStore interface {
	FindRepo(ctx context.Context, name forge.RepoName) (board.Repo, error)
	RedBases(ctx context.Context, repo forge.RepoID) (map[string]board.RedBase, error)
	// ReviseFiling replaces the issue of a filing that has yet to create it.
	ReviseFiling(ctx context.Context, lease due.Lease, issue board.NewIssue) error
	WithdrawFiling(ctx context.Context, lease due.Lease, why string) error
}

var errInvalidPolicy = errors.New("the policy is invalid")

// confirm gives the issue as the default branch's policy approves it now. It can return errWithdrawn or errInvalidPolicy.
func (f *Filings) confirm(ctx context.Context, lease due.Lease, repo board.Repo, issue board.NewIssue) (board.NewIssue, error) {
	if issue.Trigger.IsZero() {
		return issue, nil
	}
	moment, err := f.readMoment(ctx, repo, issue.Trigger)
	if err != nil {
		return issue, err
	}
	switch verdict := routine.Confirm(issue, moment); {
	case verdict.Wait:
		return issue, errInvalidPolicy
	case verdict.Withdrawn != "":
		if err := f.Store.WithdrawFiling(ctx, lease, verdict.Withdrawn); err != nil {
			return issue, err
		}
		return issue, errWithdrawn
	case !reflect.DeepEqual(verdict.Issue, issue):
		return verdict.Issue, f.Store.ReviseFiling(ctx, lease, verdict.Issue)
	}
	return issue, nil
}

func (f *Filings) readMoment(ctx context.Context, repo board.Repo, trigger board.Trigger) (moment routine.Moment, err error) {
	moment.Repo = repo
	moment.Repo.Policy, err = f.readPolicies(ctx, repo)
	if err != nil {
		return moment, err
	}
	moment.RedBases, err = f.Store.RedBases(ctx, repo.ID)
	if err != nil || trigger.After == 0 {
		return moment, err
	}
	last, err := f.GitHub.IssueState(ctx, repo, trigger.After)
	moment.LastOpen = last.State == board.BlockerOpen
	return moment, err
}

// readPolicies reads the repository's own policy and, if it has any, its account's defaults. A routine can come from either.
func (f *Filings) readPolicies(ctx context.Context, repo board.Repo) (files board.PolicyFiles, err error) {
	files.Own, err = f.GitHub.ReadPolicy(ctx, repo)
	if err != nil || repo.Policy.Defaults == "" {
		return files, err
	}
	home, err := f.Store.FindRepo(ctx, forge.RepoName(repo.Name.Owner()+"/"+board.DefaultsRepo))
	if err != nil {
		return files, err
	}
	files.Defaults, err = f.GitHub.ReadPolicy(ctx, home)
	return files, err
}
