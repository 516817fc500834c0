package github

import (
	"context"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

// topicNode is what issues and pull requests share.
type topicNode struct {
	ID    forge.NodeID
	Title string
	writingNode
	Edits    bodyEdits               `graphql:"userContentEdits(first: 100)"`
	Renames  renames                 `graphql:"renames: timelineItems(last: 100, itemTypes: [RENAMED_TITLE_EVENT])"`
	Comments connection[commentNode] `graphql:"comments(first: 100)"`
}

type changeNode struct {
	topicNode
	HeadRefOid, BaseRefOid    job.SHA
	BaseRef                   *struct{ Name string }
	IsCrossRepository, Merged bool
}

// ReadTopic reads an issue or a pull request with its conversation. It gives nil when nothing has the number.
func (a *App) ReadTopic(ctx context.Context, repo board.Repo, number int, known board.Sifted) (*forge.Topic, board.Sifted, error) {
	var query struct {
		Repository *struct {
			repoIdentity
			Issue *topicNode  `graphql:"issue(number: $number)"`
			Pull  *changeNode `graphql:"pullRequest(number: $number)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["number"] = githubv4.Int(number)
	lists := a.newSieve(repo, known)
	if err := lists.graph.Query(ctx, &query, variables); err != nil {
		return nil, known, err
	}
	found := query.Repository
	if found == nil || !found.is(repo) {
		return nil, known, reconcile.ErrOutOfReach
	}
	bot, err := a.readBot(ctx)
	if err != nil {
		return nil, known, err
	}

	var topic *forge.Topic
	switch {
	case found.Issue != nil:
		topic, err = lists.completeTopic(ctx, *found.Issue, "Issue", bot)
	case found.Pull != nil:
		topic, err = lists.completeTopic(ctx, found.Pull.topicNode, "PullRequest", bot)
		topic.Change = found.Pull.change()
	}
	if len(lists.after) == 0 {
		return topic, nil, err
	}
	return topic, lists.after, err
}

func (s *sieve) completeTopic(ctx context.Context, node topicNode, ownerType string, bot forge.Login) (*forge.Topic, error) {
	// An issue's history of edits is read in the same way.
	history := issueNode{Author: node.Author, Editor: node.Editor, CreatedAt: node.CreatedAt, LastEditedAt: node.LastEditedAt, Edits: node.Edits, Renames: node.Renames}
	var edited forge.Issue
	history.addEdits(&edited, bot)
	comments, err := sift(ctx, s, list{owner: node.ID, ownerType: ownerType, field: "comments", entryType: "IssueComment"}, node.Comments)
	return &forge.Topic{Title: node.Title, Text: node.writing(), Edits: edited.Edits, EditsHidden: !edited.UnlistedEditsBefore.IsZero(), Comments: commentFacts(comments)}, err
}

func (n changeNode) change() *forge.Change {
	change := &forge.Change{Head: n.HeadRefOid, FromFork: n.IsCrossRepository}
	if n.BaseRef != nil {
		change.Base = n.BaseRef.Name
	}
	if n.Merged {
		change.MergedOnto = n.BaseRefOid
	}
	return change
}
