package github

import (
	"context"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
)

type issueNode struct {
	Title, Body  string
	State        githubv4.IssueState
	CreatedAt    time.Time
	LastEditedAt *time.Time
	Author       *actor
	Editor       *actor
	Labels       struct{ Nodes []struct{ Name string } } `graphql:"labels(first: 100)"`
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

type commentNode struct {
	ID              bigInt `graphql:"fullDatabaseId"`
	Body            string
	ViewerDidAuthor bool
}

func (n commentNode) fact() board.Comment {
	return board.Comment{ID: board.CommentID(n.ID), Body: n.Body, Ours: n.ViewerDidAuthor}
}

func (c client) completeIssue(ctx context.Context, repo board.Repo, number int, node *issueNode) (*board.Issue, error) {
	issue := &board.Issue{Title: node.Title, Body: node.Body, Open: node.State == githubv4.IssueStateOpen, OpenedAt: node.CreatedAt}
	for _, label := range node.Labels.Nodes {
		issue.Labels = append(issue.Labels, label.Name)
	}
	for _, item := range node.Labellings.Nodes {
		event := item.Event
		issue.Labellings = append(issue.Labellings, board.Labelling{Event: event.ID, Label: event.Label.Name, By: event.Actor.login(), At: event.CreatedAt})
	}
	node.addBodyEdits(issue)
	node.addRenames(issue)

	comments, err := node.Comments.all(func(after *githubv4.String) (connection[commentNode], error) {
		var query struct {
			Repository struct {
				Issue struct {
					Comments connection[commentNode] `graphql:"comments(first: 100, after: $after)"`
				} `graphql:"issue(number: $number)"`
			} `graphql:"repository(owner: $owner, name: $name)"`
		}
		variables := variablesOf(repo)
		variables["number"], variables["after"] = githubv4.Int(number), after
		err := c.graph.Query(ctx, &query, variables)
		return query.Repository.Issue.Comments, err
	})
	for _, comment := range comments {
		issue.Comments = append(issue.Comments, comment.fact())
	}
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
