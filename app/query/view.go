package query

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

// Where narrows a question to some of the caller's boards.
type Where struct {
	Account string `json:"account,omitempty" query:"account" doc:"Only this account's boards."`
	Repo    string `json:"repo,omitempty" query:"repo" doc:"Only this board, as owner/name."`
}

func (w Where) tidy() Where {
	return Where{Account: strings.TrimPrefix(strings.TrimSpace(w.Account), "@"), Repo: string(portfolio.RepoNamed(w.Repo))}
}

// Takes reports whether a repository is among the boards.
func (w Where) Takes(repo forge.RepoName) bool { return w.tidy().takes(repo) }

func (w Where) takes(repo forge.RepoName) bool {
	return (w.Account == "" || repo.Owner().Is(forge.Login(w.Account))) && (w.Repo == "" || strings.EqualFold(w.Repo, string(repo)))
}

// view is what one caller can see. Every query starts from one, and asks the
// store about nothing else.
type view struct {
	scope access.Scope
	where Where
	// visible are this service's boards within the scope.
	visible map[forge.RepoID]*Board
	// boards are those that the question is about, remote ones last. repos are the others' ids.
	boards  []Board
	repos   []forge.RepoID
	remotes []Remote
}

func (q *Queries) view(ctx context.Context, caller access.Caller, where Where) (*view, error) {
	if err := caller.Require(access.RoleRead); err != nil {
		return nil, err
	}
	boards, err := q.Store.Boards(ctx)
	if err != nil {
		return nil, err
	}
	v := &view{scope: caller.Scope, where: where.tidy(), visible: map[forge.RepoID]*Board{}, boards: []Board{}}
	for i, b := range boards {
		if !caller.Scope.Covers(b.Repo) {
			continue
		}
		if v.visible[b.ID] = &boards[i]; v.where.takes(b.Repo) {
			v.boards, v.repos = append(v.boards, b), append(v.repos, b.ID)
		}
	}
	return v, nil
}

// localView is for a question that remotes have no part in.
func (q *Queries) localView(ctx context.Context, caller access.Caller, where Where) (*view, error) {
	v, err := q.view(ctx, caller, where)
	if err != nil {
		return nil, err
	} else if strings.Contains(v.where.Account+v.where.Repo, ":") {
		return nil, errRemote
	}
	return v, v.check()
}

// wideView has the boards of remotes too, unless local is set.
func (q *Queries) wideView(ctx context.Context, caller access.Caller, where Where, local bool) (*view, error) {
	v, err := q.view(ctx, caller, where)
	if err != nil {
		return nil, err
	}
	if !local {
		if v.remotes, err = q.Store.Remotes(ctx); err != nil {
			return nil, err
		}
	}
	for _, remote := range v.remotes {
		v.boards = append(v.boards, slices.DeleteFunc(remote.boards(), func(b Board) bool { return !v.takes(b.Repo) })...)
	}
	return v, v.check()
}

// check keeps a mistyped name from passing for an empty board.
func (v *view) check() error {
	if v.where != (Where{}) && len(v.boards) == 0 {
		return ErrNoBoard
	}
	return nil
}

func (v *view) visibleRepos() []forge.RepoID { return slices.Sorted(maps.Keys(v.visible)) }

func (v *view) takes(repo forge.RepoName) bool { return v.scope.Covers(repo) && v.where.takes(repo) }

// conceal is for all that Drover has written about a card, which may name others.
func (v *view) conceal(text string) string {
	if v.scope.Unlimited() {
		return text
	}
	return portfolio.Conceal(text, v.scope.Covers)
}

// show names a row from the store.
func (v *view) show(row Row) Row {
	row.Repo = v.visible[row.RepoID].Repo
	return v.showNamed(row)
}

func (v *view) showNamed(row Row) Row {
	row.Card, row.NextAction = portfolio.Ref{Repo: row.Repo, Number: row.Number}.Name(), v.conceal(row.NextAction)
	if row.Blocked != nil {
		row.Blocked = &Blocked{Class: row.Blocked.Class, Reason: v.conceal(row.Blocked.Reason)}
	}
	return row
}
