package faults

import (
	"cmp"
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
)

func (h host) Pushes(ctx context.Context, _ board.Repo, _ forge.RepoName, branch string) (forge.Pushes, error) {
	return read(ctx, h, func(g *boardtest.GitHub) forge.Pushes { return cmp.Or(g.OfBranch(branch), &boardtest.Issue{}).Pushes })
}

func (h host) IsProtected(ctx context.Context, _ board.Repo, branch string) (bool, error) {
	return always(ctx, h, h.github.OfBranch(branch).Protected)
}
