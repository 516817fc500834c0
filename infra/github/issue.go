package github

import (
	"context"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
)

type issueNode struct {
	ID           board.NodeID
	Title, Body  string
	State        githubv4.IssueState
	CreatedAt    time.Time
	LastEditedAt *time.Time
	Author       *actor
	Editor       *actor
	Labels       labelNodes `graphql:"labels(first: 100)"`
	Edits        struct {
		TotalCount int
		Nodes      []struct {
			EditedAt time.Time
			Editor   *actor
		}
	} `graphql:"userContentEdits(first: 100)"`
	Labellings struct {
		Nodes []struct {
			Event struct {
				ID        board.EventID
				CreatedAt time.Time
				Actor     *actor
				Label     struct{ Name string }
			} `graphql:"... on LabeledEvent"`
		}
	} `graphql:"labellings: timelineItems(last: 100, itemTypes: [LABELED_EVENT])"`
	Renames struct {
		PageInfo struct{ HasPreviousPage bool }
		Nodes    []struct {
			Event struct {
				CreatedAt time.Time
				Actor     *actor
			} `graphql:"... on RenamedTitleEvent"`
		}
	} `graphql:"renames: timelineItems(last: 100, itemTypes: [RENAMED_TITLE_EVENT])"`
	Comments connection[commentNode] `graphql:"comments(first: 100)"`
}

func (c client) completeIssue(ctx context.Context, node *issueNode, bot board.Login) (*board.Issue, error) {
	issue := &board.Issue{Title: node.Title, Body: node.Body, Open: node.State == githubv4.IssueStateOpen, OpenedAt: node.CreatedAt, Labels: node.Labels.names()}
	for _, item := range node.Labellings.Nodes {
		event, by := item.Event, item.Event.Actor.login()
		issue.Labellings = append(issue.Labellings, board.Labelling{Event: event.ID, Label: event.Label.Name, By: by, At: event.CreatedAt, Ours: by.Is(bot)})
	}
	node.addBodyEdits(issue)
	node.addRenames(issue)
	comments, err := remaining(ctx, c, node.ID, "Issue", "comments", node.Comments)
	issue.Comments = commentFacts(comments)
	return issue, err
}

// addBodyEdits relies on no order of the history, since GitHub promises none.
func (n *issueNode) addBodyEdits(issue *board.Issue) {
	for _, edit := range n.Edits.Nodes {
		issue.Edits = append(issue.Edits, board.Edit{By: edit.Editor.login(), At: edit.EditedAt})
	}
	// Once there is an edit, the history lists the original text as one too.
	original := slices.IndexFunc(issue.Edits, func(e board.Edit) bool { return e.By == n.Author.login() && e.At.Equal(n.CreatedAt) })
	if original >= 0 && len(issue.Edits) > 1 {
		issue.Edits = slices.Delete(issue.Edits, original, original+1)
	}
	if n.LastEditedAt == nil {
		return
	}
	issue.Edits = append(issue.Edits, board.Edit{By: n.Editor.login(), At: *n.LastEditedAt})
	if n.Edits.TotalCount > len(n.Edits.Nodes) {
		issue.UnlistedEditsBefore = *n.LastEditedAt
	}
}

func (n *issueNode) addRenames(issue *board.Issue) {
	for i, item := range n.Renames.Nodes {
		issue.Edits = append(issue.Edits, board.Edit{By: item.Event.Actor.login(), At: item.Event.CreatedAt})
		if i == 0 && n.Renames.PageInfo.HasPreviousPage && item.Event.CreatedAt.After(issue.UnlistedEditsBefore) {
			issue.UnlistedEditsBefore = item.Event.CreatedAt
		}
	}
}
