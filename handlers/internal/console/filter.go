package console

import (
	"net/url"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

// maxChoices keeps a page light. Choosing an account narrows the repositories.
const maxChoices = 400

// narrowing are the parts of an address that leave things out.
var narrowing = []string{"account", "repo", "lane", "need", "text"}

// filter is what a page is narrowed to, which is all in its address.
type filter struct {
	url.Values
	path            string
	Accounts, Repos []choice
}

type choice struct {
	Name   string
	Chosen bool
}

func (c *Console) filter(v visit) (filter, error) {
	f := v.bareFilter()
	where := v.where()
	boards, err := c.Cases.OwnBoards(v.Context(), v.Reader())
	for _, b := range boards {
		account := b.Repo.Owner()
		isChosen := account.Is(forge.Login(where.Account))
		f.Accounts = append(f.Accounts, choice{string(account), isChosen})
		repo := choice{string(b.Repo), strings.EqualFold(string(b.Repo), where.Repo)}
		isInAccount := isChosen || where.Account == ""
		if repo.Chosen || isInAccount && len(f.Repos) < maxChoices {
			f.Repos = append(f.Repos, repo)
		}
	}
	f.Accounts = slices.Compact(f.Accounts)
	return f, err
}

func (v visit) bareFilter() filter { return filter{Values: v.URL.Query(), path: v.URL.EscapedPath()} }

// With is the first page's address with some names and values changed.
func (f filter) With(pairs ...string) string {
	values := url.Values{}
	for name := range f.Values {
		values.Set(name, f.Get(name))
	}
	values.Del("after")
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	for name := range values {
		if values.Get(name) == "" {
			values.Del(name)
		}
	}
	return address(f.path, values)
}

// Narrows reports whether anything is filtered out.
func (f filter) Narrows() bool {
	return slices.ContainsFunc(narrowing, func(name string) bool { return f.Get(name) != "" })
}

// Cleared is the first page's address with nothing filtered out.
func (f filter) Cleared() string {
	var pairs []string
	for _, name := range narrowing {
		pairs = append(pairs, name, "")
	}
	return f.With(pairs...)
}

// MaxText is the length at which the browser cuts a search off. What is left of a long title still finds it.
func (filter) MaxText() int { return query.MaxSearch }

// nextPage is empty for the last one.
func (v visit) nextPage(after string) string {
	if after == "" {
		return ""
	}
	return v.bareFilter().With("after", after)
}

// boardsPerPage is for the tables that have a row for each repository.
const boardsPerPage = 50

func (v visit) boards() query.BoardsQuery {
	return query.BoardsQuery{Where: v.where(), Limit: boardsPerPage, After: v.FormValue("after")}
}

func first[T any](all []T, most int) (kept []T, left int) {
	return all[:min(len(all), most)], max(len(all)-most, 0)
}
