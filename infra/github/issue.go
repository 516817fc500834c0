package github

import (
	"context"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

type issueNode struct {
	ID           forge.NodeID
	DatabaseID   bigInt `graphql:"fullDatabaseId"`
	Title, Body  string
	State        githubv4.IssueState
	StateReason  githubv4.IssueStateReason
	CreatedAt    time.Time
	LastEditedAt *time.Time
	Author       *actor
	Editor       *actor
	Labels       labelNodes                                    `graphql:"labels(first: 100)"`
	Edits        bodyEdits                                     `graphql:"userContentEdits(first: 100)"`
	Labellings   labellings                                    `graphql:"labellings: timelineItems(last: 100, itemTypes: [LABELED_EVENT])"`
	Unlabellings unlabellings                                  `graphql:"unlabellings: timelineItems(last: 100, itemTypes: [UNLABELED_EVENT])"`
	Assignees    struct{ Nodes []struct{ Login forge.Login } } `graphql:"assignees(first: 10)"`
	Renames      renames                                       `graphql:"renames: timelineItems(last: 100, itemTypes: [RENAMED_TITLE_EVENT])"`
	Comments     connection[commentNode]                       `graphql:"comments(first: 100)"`
}

type bodyEdits struct {
	TotalCount int
	Nodes      []struct {
		EditedAt time.Time
		Editor   *actor
	}
}

type renames struct {
	PageInfo struct{ HasPreviousPage bool }
	Nodes    []struct {
		Event struct {
			CreatedAt time.Time
			Actor     *actor
		} `graphql:"... on RenamedTitleEvent"`
	}
}

type labelEvent struct {
	ID        forge.EventID
	CreatedAt time.Time
	Actor     *actor
	Label     struct{ Name string }
}

func (e labelEvent) fact(bot forge.Login) forge.Labelling {
	return forge.Labelling{Event: e.ID, Label: e.Label.Name, By: e.Actor.login(), At: e.CreatedAt, Ours: e.Actor.login().Is(bot)}
}

type labellings struct {
	Nodes []struct {
		Event labelEvent `graphql:"... on LabeledEvent"`
	}
}

type unlabellings struct {
	Nodes []struct {
		Event labelEvent `graphql:"... on UnlabeledEvent"`
	}
}

func (u unlabellings) facts(bot forge.Login) (facts []forge.Labelling) {
	for _, item := range u.Nodes {
		facts = append(facts, item.Event.fact(bot))
	}
	return facts
}

func (s *sieve) completeIssue(ctx context.Context, node *issueNode, bot forge.Login) (*forge.Issue, error) {
	issue := node.fact(bot)
	comments, err := sift(ctx, s, list{owner: node.ID, ownerType: "Issue", field: "comments", entryType: "IssueComment"}, node.Comments)
	issue.Comments = commentFacts(comments)
	return issue, err
}

// fact leaves the comments out.
func (n *issueNode) fact(bot forge.Login) *forge.Issue {
	issue := &forge.Issue{
		ID: forge.IssueID(n.DatabaseID), Title: n.Title, Body: n.Body, Open: n.State == githubv4.IssueStateOpen, OpenedAt: n.CreatedAt,
		Completed: blockingIssue{State: n.State, StateReason: n.StateReason}.fact().State == board.BlockerDone,
		Labels:    n.Labels.names(), Unlabellings: n.Unlabellings.facts(bot),
		Author: n.Author.login(), Ours: n.Author.login().Is(bot),
	}
	for _, item := range n.Labellings.Nodes {
		issue.Labellings = append(issue.Labellings, item.Event.fact(bot))
	}
	for _, assignee := range n.Assignees.Nodes {
		issue.Assignees = append(issue.Assignees, assignee.Login)
	}
	n.addEdits(issue, bot)
	return issue
}

func (n *issueNode) addEdits(issue *forge.Issue, bot forge.Login) {
	n.addBodyEdits(issue)
	n.addRenames(issue)
	for i, edit := range issue.Edits {
		issue.Edits[i].Ours = edit.By.Is(bot)
	}
}

// addBodyEdits relies on no order of the history, since GitHub promises none.
func (n *issueNode) addBodyEdits(issue *forge.Issue) {
	for _, edit := range n.Edits.Nodes {
		issue.Edits = append(issue.Edits, forge.Act{By: edit.Editor.login(), At: edit.EditedAt})
	}
	// Once there is an edit, the history lists the original text as one too.
	original := slices.IndexFunc(issue.Edits, func(e forge.Act) bool { return e.By == n.Author.login() && e.At.Equal(n.CreatedAt) })
	if original >= 0 && len(issue.Edits) > 1 {
		issue.Edits = slices.Delete(issue.Edits, original, original+1)
	}
	if n.LastEditedAt == nil {
		return
	}
	issue.Edits = append(issue.Edits, forge.Act{By: n.Editor.login(), At: *n.LastEditedAt})
	if n.Edits.TotalCount > len(n.Edits.Nodes) {
		issue.UnlistedEditsBefore = *n.LastEditedAt
	}
}

func (n *issueNode) addRenames(issue *forge.Issue) {
	for i, item := range n.Renames.Nodes {
		issue.Edits = append(issue.Edits, forge.Act{By: item.Event.Actor.login(), At: item.Event.CreatedAt})
		if i == 0 && n.Renames.PageInfo.HasPreviousPage && item.Event.CreatedAt.After(issue.UnlistedEditsBefore) {
			issue.UnlistedEditsBefore = item.Event.CreatedAt
		}
	}
}
