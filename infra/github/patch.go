package github

import (
	"context"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// patchesPerPage is how many files of a diff one page shows.
//
//drover:limit console
const patchesPerPage = 30

// Patches reads a page of a pull request's diff. It gives way to the cards' own calls when quota is short.
func (a *App) Patches(ctx context.Context, repo board.Repo, pull, page int) (forge.Patches, error) {
	owner, name := place(repo)
	files, response, err := a.clientFor(repo.Installation).PullRequests.ListFiles(deferrable(ctx), owner, name, pull, &rest.ListOptions{Page: page, PerPage: patchesPerPage})
	if err != nil {
		return forge.Patches{}, err
	}
	patches := forge.Patches{More: response.NextPage != 0}
	for _, file := range files {
		patches.Files = append(patches.Files, forge.Patch{
			Path: file.GetFilename(), OldPath: file.GetPreviousFilename(), Added: file.GetAdditions(), Removed: file.GetDeletions(), Hunks: file.GetPatch(),
		})
	}
	return patches, nil
}
