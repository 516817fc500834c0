package github

import (
	"context"
	"net/http"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
)

// place is a repository as go-github's methods take it.
func place(repo board.Repo) (owner, name string) { return string(repo.Name.Owner()), repo.Name.Short() }

// pages calls list for one page after another.
func pages[T any](list func(rest.ListOptions) ([]T, *rest.Response, error)) ([]T, error) {
	var all []T
	for options := (rest.ListOptions{PerPage: 100}); ; {
		page, response, err := list(options)
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
		// A full page keeps its ETag when another starts after it, so its remembered links may be out of date.
		if response.NextPage == 0 && len(page) < options.PerPage {
			return all, nil
		}
		options.Page = max(options.Page, 1) + 1
	}
}

// get reads what go-github has no fitting method for.
func get[T any](ctx context.Context, c client, path string) (value T, response *rest.Response, err error) {
	request, err := c.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return value, nil, err
	}
	response, err = c.Do(ctx, request, &value)
	return value, response, err
}

// send writes what go-github has no fitting method for.
func send[T any](ctx context.Context, c client, method, path string, body T) error {
	request, err := c.NewRequest(method, path, body)
	if err == nil {
		_, err = c.Do(ctx, request, nil)
	}
	return err
}
