package store

import (
	"context"
	"errors"

	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// FindDispatch gives the filing, or the dispatch to a remote, that has a key on a board. It is nil when there is none.
func (s *Store) FindDispatch(ctx context.Context, ref portfolio.Ref) (*query.Dispatch, error) {
	if portfolio.RemoteOf(ref.Repo) != "" {
		return s.findRemoteDispatch(ctx, ref)
	}
	repo, err := s.FindBoard(ctx, ref.Repo)
	if errors.Is(err, query.ErrNoBoard) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	filing, err := s.FindFiling(ctx, repo.ID, ref.Key)
	if err != nil || filing == nil {
		return nil, err
	}
	return &query.Dispatch{
		Ref: portfolio.Ref{Repo: repo.Name, Key: ref.Key}, Place: filing.Place, Title: filing.Issue.Title, Spec: filing.Issue.Body,
		State: filing.State, Number: filing.Number, Problem: filing.Problem,
	}, nil
}

func (s *Store) findRemoteDispatch(ctx context.Context, ref portfolio.Ref) (*query.Dispatch, error) {
	out, err := s.FindOutgoing(ctx, ref.Repo, ref.Key)
	if err != nil || out == nil {
		return nil, err
	}
	outage, err := s.OutageOf(ctx, out.Remote())
	return new(out.Dispatch(outage)), err
}
