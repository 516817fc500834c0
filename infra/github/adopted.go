package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

// adoptedNode is a pull request with the history that an issue's approval rests on.
type adoptedNode struct {
	digestedPull
	HeadRefName    string
	HeadRef        *refNode
	HeadRepository *struct{ NameWithOwner forge.RepoName }
	Editor         *actor
	Edits          bodyEdits  `graphql:"userContentEdits(first: 100)"`
	Labellings     labellings `graphql:"labellings: timelineItems(last: 100, itemTypes: [LABELED_EVENT])"`
	Renames        renames    `graphql:"renames: timelineItems(last: 100, itemTypes: [RENAMED_TITLE_EVENT])"`
}

// readAdopted completes the reading of a card whose number is no issue's. It adds nothing
// unless that is a pull request's, and the pull request is no other card's.
func (a *App) readAdopted(ctx context.Context, repo board.Repo, card board.Card, lists *sieve, reading reconcile.Reading) (reconcile.Reading, error) {
	var query struct {
		Repository struct {
			Pull *adoptedNode `graphql:"pullRequest(number: $number)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
		Approver *profile `graphql:"user(login: $approver) @include(if: $hasApprover)"`
	}
	approver := card.Approver()
	variables := variablesOf(repo)
	variables["number"] = githubv4.Int(card.Number)
	variables["approver"] = githubv4.String(approver)
	variables["hasApprover"] = githubv4.Boolean(approver != "")
	if err := lists.graph.Query(ctx, &query, variables); err != nil {
		return reading, err
	}
	node := query.Repository.Pull
	if node == nil {
		return reading, nil
	}
	if _, isCards := board.IssueOfBranch(node.HeadRefName); isCards && !node.IsCrossRepository {
		return reading, nil
	}
	bot, err := a.readBot(ctx)
	if err != nil {
		return reading, err
	}
	pull, err := lists.completePull(ctx, &node.pullNode, bot)
	if err != nil {
		return reading, err
	}
	asIssue := node.asIssue()
	reading.Issue = asIssue.fact(bot)
	reading.Issue.People = a.people(asIssue, approver, query.Approver)
	reading.Issue.Comments = pull.Comments
	pull.Comments = nil
	pull.FromFork = node.IsCrossRepository
	if node.HeadRepository != nil {
		pull.HeadRepo = node.HeadRepository.NameWithOwner
	}
	reading.Pull = pull
	reading.Seen = node.seen(node.ID)
	reading.Branch = node.HeadRef.fact(node.HeadRefName)
	if pull.FromFork { // The App may be unable to read the fork.
		reading.Branch = forge.Ref{Name: node.HeadRefName, Head: pull.Head}
	}
	return reading, nil
}

func (n *adoptedNode) asIssue() *issueNode {
	return &issueNode{
		ID: n.ID, Title: n.Title, Body: n.Body, State: githubv4.IssueState(n.State), StateReason: githubv4.IssueStateReasonNotPlanned,
		CreatedAt: n.CreatedAt, LastEditedAt: n.LastEditedAt, Author: n.Author, Editor: n.Editor, Labels: n.Labels,
		Edits: n.Edits, Labellings: n.Labellings, Unlabellings: n.Unlabellings, Renames: n.Renames, Comments: n.Comments,
	}
}

// Pushes lists the last hundred moves of a branch, which may be in a fork of the
// repository. There are none if the App cannot read that.
func (a *App) Pushes(ctx context.Context, repo board.Repo, in forge.RepoName, branch string) (forge.Pushes, error) {
	type activity struct {
		Before, After string
		Timestamp     time.Time
		Type          string `json:"activity_type"`
		Actor         struct{ Login forge.Login }
	}
	if in == "" {
		return nil, nil
	}
	bot, err := a.readBot(ctx)
	if err != nil {
		return nil, err
	}
	path := fmt.Sprintf("repos/%s/activity?per_page=100&ref=%s", in, url.QueryEscape(heads+branch))
	listed, _, err := get[[]activity](ctx, a.clientFor(repo.Installation), path)
	if hasStatus(err, http.StatusForbidden, http.StatusNotFound) && unlessRefused(err) == nil {
		return nil, nil
	}
	var pushes forge.Pushes
	for _, entry := range listed {
		by := forge.Act{By: entry.Actor.Login, At: entry.Timestamp, Ours: entry.Actor.Login.Is(bot)}
		pushes = append(pushes, forge.Push{Act: by, Before: commitOrNone(entry.Before), After: commitOrNone(entry.After), Forced: entry.Type == "force_push"})
	}
	return pushes, err
}

// commitOrNone reads git's zeros as no commit.
func commitOrNone(name string) job.SHA {
	if strings.Trim(name, "0") == "" {
		return ""
	}
	return job.SHA(name)
}

// advanceGuest moves someone else's branch, only forward and only if it is still at from.
func (w writer) advanceGuest(ctx context.Context, branch string, from, to job.SHA) error {
	protected, err := w.isProtected(ctx, w.repo, branch)
	if err != nil {
		return err
	}
	if protected {
		return &reconcile.Refusal{Message: "Drover pushes to no default or protected branch."}
	}
	return w.swapHead(ctx, branch, from, to, false)
}
