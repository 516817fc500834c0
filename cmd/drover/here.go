package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/cmd/drover/internal/takeover"
)

// thisRepo stands for the repository of the checkout that a command runs in.
const thisRepo = "."

var bareNumber = regexp.MustCompile(`^#?([1-9]\d*)$`)

// expandArgs spells out the cards and repositories that are named from inside a
// checkout. The command's usage line says which of its arguments are which.
func (c *client) expandArgs(cmd *cobra.Command, args []string) (err error) {
	placeholders := strings.Fields(cmd.Use)[1:]
	for i := range min(len(args), len(placeholders)) {
		switch strings.Trim(placeholders[i], "[]") {
		case "CARD", "BLOCKER":
			args[i], err = c.expandCard(cmd.Context(), args[i])
		case "OWNER/REPO", "ACCOUNT[/REPO":
			args[i], err = c.expandRepo(cmd.Context(), args[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// expandCard gives a bare number its repository, and leaves any other name alone.
func (c *client) expandCard(ctx context.Context, typed string) (string, error) {
	match := bareNumber.FindStringSubmatch(strings.TrimSpace(typed))
	if match == nil {
		return typed, nil
	}
	number := "#" + match[1]
	repo, err := c.boardHere(ctx, number)
	return string(repo) + number, err
}

func (c *client) expandRepo(ctx context.Context, typed string) (string, error) {
	if typed != thisRepo {
		return typed, nil
	}
	repo, err := c.boardHere(ctx, "")
	return string(repo), err
}

// boardHere is the one board that a remote of the checkout leads to. It does not
// guess between two, since the command may cancel a card. The suffix ends a name in its advice.
func (c *client) boardHere(ctx context.Context, suffix string) (forge.RepoName, error) {
	repos, err := takeover.Repos(ctx, ".")
	if err != nil || len(repos) == 0 {
		return "", fmt.Errorf("this is no checkout of a repository on GitHub; run it in one, or write owner/repo%s", suffix)
	}
	boards, err := c.allBoards(ctx)
	if err != nil {
		return "", err
	}
	boards = slices.DeleteFunc(boards, func(board forge.RepoName) bool {
		_, there, isRemote := strings.Cut(string(board), ":")
		if !isRemote {
			there = string(board)
		}
		return !slices.ContainsFunc(repos, func(repo forge.RepoName) bool { return strings.EqualFold(string(repo), there) })
	})
	switch len(boards) {
	case 0:
		return "", fmt.Errorf("this is a checkout of %s, and no board in reach has that name; see 'drover boards', and write owner/repo%s", enumerate(repos, ""), suffix)
	case 1:
		return boards[0], nil
	}
	return "", fmt.Errorf("this checkout leads to several boards; write one of %s", enumerate(boards, suffix))
}

func enumerate(repos []forge.RepoName, suffix string) string {
	var names []string
	for _, repo := range repos {
		names = append(names, harmless(string(repo))+suffix)
	}
	return prose.Enumerate(names)
}

func (c *client) allBoards(ctx context.Context) ([]forge.RepoName, error) {
	var names []forge.RepoName
	in := query.BoardsQuery{Limit: query.MaxPage}
	for {
		page, err := call(ctx, c, catalog.Boards, in)
		for _, board := range page.Boards {
			names = append(names, board.Repo)
		}
		if err != nil || page.Next == "" {
			return names, err
		}
		in.After = page.Next
	}
}
