package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v62/github"
)

// Person acts on a hub as anyone could: over HTTP and git, with their own token.
// Repositories are named "owner/name". A refusal is a *github.ErrorResponse.
type Person struct {
	Login, Token string
	hub          *Hub
}

// As returns the person with this login, creating them if need be.
func (h *Hub) As(login string) *Person { return &Person{login, h.AddUser(login), h} }

// Do makes any REST call. The path is below the API's root; in and out are
// JSON bodies, and either may be nil.
func (p *Person) Do(method, path string, in, out any) error {
	return p.send(method, p.hub.APIURL()+path, in, out)
}

// GraphQL runs an operation and decodes its data into out, which may be nil.
func (p *Person) GraphQL(query string, variables map[string]any, out any) error {
	answer := struct {
		Data   any
		Errors []struct{ Type, Message string }
	}{Data: out}
	if err := p.send(http.MethodPost, p.hub.GraphQLURL(), object{"query": query, "variables": variables}, &answer); err != nil {
		return err
	}
	if len(answer.Errors) > 0 {
		return fmt.Errorf("GraphQL %s: %s", answer.Errors[0].Type, answer.Errors[0].Message)
	}
	return nil
}

func (p *Person) send(method, address string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(context.Background(), method, address, &body)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+p.Token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return github.CheckResponse(resp)
	}
	if out == nil {
		_, err = io.Copy(io.Discard, resp.Body)
		return err
	}
	return json.NewDecoder(resp.Body).Decode(out)
}

func fetch[T any](p *Person, method, path string, in any) (T, error) {
	var out T
	err := p.Do(method, path, in, &out)
	return out, err
}

// fetchAll reads every page of a list.
func fetchAll[T any](p *Person, path, query string) ([]T, error) {
	const size = 100
	var all []T
	for n := 1; ; n++ {
		items, err := fetch[[]T](p, http.MethodGet, fmt.Sprintf("%s?per_page=%d&page=%d%s", path, size, n, query), nil)
		if all = append(all, items...); err != nil || len(items) < size {
			return all, err
		}
	}
}

func issuePath(repo string, number int) string {
	return fmt.Sprintf("/repos/%s/issues/%d", repo, number)
}

func pullPath(repo string, number int) string { return fmt.Sprintf("/repos/%s/pulls/%d", repo, number) }

// OpenIssue returns the new issue's number. Labels need the triage role; see Hub.FileForm.
func (p *Person) OpenIssue(repo, title, body string, labels ...string) (int, error) {
	i, err := fetch[*github.Issue](p, http.MethodPost, "/repos/"+repo+"/issues",
		object{"title": title, "body": body, "labels": append([]string{}, labels...)})
	return i.GetNumber(), err
}

// Label adds labels to an issue or a pull request.
func (p *Person) Label(repo string, number int, labels ...string) error {
	return p.Do(http.MethodPost, issuePath(repo, number)+"/labels", object{"labels": labels}, nil)
}

// Unlabel takes a label off.
func (p *Person) Unlabel(repo string, number int, label string) error {
	return p.Do(http.MethodDelete, issuePath(repo, number)+"/labels/"+url.PathEscape(label), nil, nil)
}

// Edit replaces the body of an issue or a pull request.
func (p *Person) Edit(repo string, number int, body string) error {
	return p.Do(http.MethodPatch, issuePath(repo, number), object{"body": body}, nil)
}

// Retitle replaces the title.
func (p *Person) Retitle(repo string, number int, title string) error {
	return p.Do(http.MethodPatch, issuePath(repo, number), object{"title": title}, nil)
}

// Close closes an issue as completed.
func (p *Person) Close(repo string, number int) error {
	return p.Do(http.MethodPatch, issuePath(repo, number), object{"state": "closed"}, nil)
}

// CloseNotPlanned closes an issue as not planned.
func (p *Person) CloseNotPlanned(repo string, number int) error {
	return p.Do(http.MethodPatch, issuePath(repo, number), object{"state": "closed", "state_reason": "not_planned"}, nil)
}

// Reopen reopens an issue or a pull request.
func (p *Person) Reopen(repo string, number int) error {
	return p.Do(http.MethodPatch, issuePath(repo, number), object{"state": "open"}, nil)
}

// Comment writes on an issue or a pull request and returns the comment's id.
func (p *Person) Comment(repo string, number int, body string) (int64, error) {
	m, err := fetch[*github.IssueComment](p, http.MethodPost, issuePath(repo, number)+"/comments", object{"body": body})
	return m.GetID(), err
}

// EditComment replaces a comment's text.
func (p *Person) EditComment(repo string, id int64, body string) error {
	return p.Do(http.MethodPatch, fmt.Sprintf("/repos/%s/issues/comments/%d", repo, id), object{"body": body}, nil)
}

// DeleteComment deletes a comment.
func (p *Person) DeleteComment(repo string, id int64) error {
	return p.Do(http.MethodDelete, fmt.Sprintf("/repos/%s/issues/comments/%d", repo, id), nil, nil)
}

// OpenPull returns the new pull request's number.
func (p *Person) OpenPull(repo, head, base, title, body string) (int, error) {
	pr, err := fetch[*github.PullRequest](p, http.MethodPost, "/repos/"+repo+"/pulls", pullRequest{Title: title, Body: body, Head: head, Base: base})
	return pr.GetNumber(), err
}

// Merge merges a pull request by "merge", "squash" or "rebase".
func (p *Person) Merge(repo string, number int, method string) error {
	return p.Do(http.MethodPut, pullPath(repo, number)+"/merge", object{"merge_method": method}, nil)
}

// ClosePull closes a pull request unmerged.
func (p *Person) ClosePull(repo string, number int) error {
	return p.Do(http.MethodPatch, pullPath(repo, number), object{"state": "closed"}, nil)
}

// DeleteBranch deletes a branch, which closes its pull requests.
func (p *Person) DeleteBranch(repo, branch string) error {
	return p.Do(http.MethodDelete, "/repos/"+repo+"/git/refs/heads/"+branch, nil, nil)
}

// Issue reads an issue.
func (p *Person) Issue(repo string, number int) (*github.Issue, error) {
	return fetch[*github.Issue](p, http.MethodGet, issuePath(repo, number), nil)
}

// Labels names the labels of an issue or a pull request.
func (p *Person) Labels(repo string, number int) ([]string, error) {
	labels, err := fetchAll[*github.Label](p, issuePath(repo, number)+"/labels", "")
	return each(labels, (*github.Label).GetName), err
}

// Comments lists a conversation, oldest first.
func (p *Person) Comments(repo string, number int) ([]*github.IssueComment, error) {
	return fetchAll[*github.IssueComment](p, issuePath(repo, number)+"/comments", "")
}

// Pull reads a pull request.
func (p *Person) Pull(repo string, number int) (*github.PullRequest, error) {
	return fetch[*github.PullRequest](p, http.MethodGet, pullPath(repo, number), nil)
}

// Pulls lists pull requests in any state, oldest first. As on GitHub, the list
// has MergedAt but not Merged.
func (p *Person) Pulls(repo string) ([]*github.PullRequest, error) {
	return fetchAll[*github.PullRequest](p, "/repos/"+repo+"/pulls", "&state=all&direction=asc")
}

// Branches names the branches.
func (p *Person) Branches(repo string) ([]string, error) {
	branches, err := fetchAll[*github.Branch](p, "/repos/"+repo+"/branches", "")
	return each(branches, (*github.Branch).GetName), err
}

// Commit reads the commit that a branch, a ref or an id names.
func (p *Person) Commit(repo, ref string) (*github.RepositoryCommit, error) {
	return fetch[*github.RepositoryCommit](p, http.MethodGet, "/repos/"+repo+"/commits/"+ref, nil)
}

// File reads a file at a branch or commit; "" is the default branch.
func (p *Person) File(repo, ref, path string) (string, error) {
	escaped := strings.Join(each(strings.Split(path, "/"), url.PathEscape), "/")
	file, err := fetch[github.RepositoryContent](p, http.MethodGet, "/repos/"+repo+"/contents/"+escaped+"?ref="+url.QueryEscape(ref), nil)
	if err != nil {
		return "", err
	}
	return file.GetContent()
}
