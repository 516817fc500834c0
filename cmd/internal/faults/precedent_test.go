package faults

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
)

func (h host) Precedent(ctx context.Context, _ board.Repo, _ board.Ref) (board.Precedent, error) {
	return read(ctx, h, (*boardtest.GitHub).Precedent)
}
