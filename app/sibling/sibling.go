// Package sibling decides which other repositories a job may read.
//
// Whatever a coder reads, it can write into a commit or a reply. So a job gets a
// repository that is not public only if all who read the job's own can read that one too.
package sibling

import (
	"context"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Host is GitHub as this package needs it. Every answer is of now.
type Host interface {
	LookUp(ctx context.Context, id forge.InstallationID, name forge.RepoName) (forge.Repository, error)
	// Readers leaves out those who read by the repository's visibility alone. It can return forge.ErrReadersHidden.
	Readers(ctx context.Context, id forge.InstallationID, name forge.RepoName) ([]forge.Login, error)
	// CanRead can return that too.
	CanRead(ctx context.Context, id forge.InstallationID, name forge.RepoName, who forge.Login) (bool, error)
}

// Choose says what a job gets of its policy's siblings, on a runner whose token has this scope.
func Choose(ctx context.Context, host Host, repo board.Repo, order job.Order, scope access.Scope) (job.Siblings, error) {
	var chosen job.Siblings
	readers := newAudience(ctx, host, repo)
	refused := map[refusal][]string{}
	for _, name := range namedBy(repo) {
		found, err := host.LookUp(ctx, repo.Installation, name)
		if err != nil {
			return job.Siblings{}, err
		}
		why, err := readers.refuse(ctx, found)
		if err != nil {
			return job.Siblings{}, err
		}
		isPrivate := found.Visibility != forge.Public
		if why == allowed && isPrivate {
			why = refuseJob(order, scope, found.Name)
		}
		if why != allowed {
			refused[why] = append(refused[why], string(name))
			continue
		}
		given := job.Repository{ID: int64(found.ID), Name: string(found.Name), CloneURL: found.CloneURL}
		chosen.Given = append(chosen.Given, job.Sibling{Repository: given, Private: isPrivate})
	}
	chosen.Refusals = word(refused)
	chosen.Withheld = refused[unvouched] != nil
	return chosen, nil
}

// Lost returns those of the siblings that a job was given which no job would get now.
func Lost(ctx context.Context, host Host, repo board.Repo, given []job.Repository) ([]job.Repository, error) {
	var lost []job.Repository
	readers := newAudience(ctx, host, repo)
	for _, sibling := range given {
		found, err := host.LookUp(ctx, repo.Installation, forge.RepoName(sibling.Name))
		if err != nil {
			return nil, err
		}
		why, err := readers.refuse(ctx, found)
		if err != nil {
			return nil, err
		}
		if why != allowed || found.ID != forge.RepoID(sibling.ID) {
			lost = append(lost, sibling)
		}
	}
	return lost, nil
}

// namedBy leaves out repeats, and the repository itself, which an account's defaults may list.
func namedBy(repo board.Repo) []forge.RepoName {
	rules, _ := repo.Rules()
	names := []forge.RepoName{repo.Name}
	for _, name := range rules.Siblings {
		if !strings.Contains(name, "/") {
			name = string(repo.Name.Owner()) + "/" + name
		}
		if !slices.ContainsFunc(names, func(earlier forge.RepoName) bool { return strings.EqualFold(string(earlier), name) }) {
			names = append(names, forge.RepoName(name))
		}
	}
	return names[1:]
}

// refuseJob is for a private repository that all of the audience can read.
func refuseJob(order job.Order, scope access.Scope, name forge.RepoName) refusal {
	switch {
	case order.Kind.IsInquiry() || order.Kind == job.Trial:
		return unapproved
	case order.IsForeign() || !order.Vouched && order.Kind != job.Preflight:
		return unvouched
	case !scope.Covers(name):
		return outOfScope
	}
	return allowed
}
