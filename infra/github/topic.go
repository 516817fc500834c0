package github

import (
	"cmp"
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
	State                  forge.PullState
	HeadRefOid, BaseRefOid job.SHA
	HeadRefName            string
	HeadRepository         *struct{ NameWithOwner forge.RepoName }
	IsCrossRepository      bool
	BaseRef                *baseNode
	Labels                 labelNodes                    `graphql:"labels(first: 100)"`
	Labellings             labellings                    `graphql:"labellings: timelineItems(last: 100, itemTypes: [LABELED_EVENT])"`
	Reviews                struct{ Nodes []writingNode } `graphql:"reviews(last: 100)"`
	Threads                struct{ Nodes []briefThread } `graphql:"reviewThreads(last: 50)"`
}

type briefThread struct {
	IsResolved         bool
	Path               string
	Line, OriginalLine int
	Comments           struct{ Nodes []writingNode } `graphql:"comments(first: 20)"`
}

func (n briefThread) fact() forge.Thread {
	thread := forge.Thread{Path: n.Path, Line: cmp.Or(n.Line, n.OriginalLine)}
	for _, comment := range n.Comments.Nodes {
		thread.Comments = append(thread.Comments, forge.ThreadComment{Writing: comment.writing()})
	}
	return thread
}

// carriers are the open pull requests from a board.CarriedBranch. A fork's branch can have that name too.
type carriers struct {
	Nodes []struct {
		Number            int
		IsCrossRepository bool
	}
}

func (c carriers) number() int {
	for _, pull := range c.Nodes {
		if !pull.IsCrossRepository {
			return pull.Number
		}
	}
	return 0
}

// ReadTopic reads an issue or a pull request with its conversation. It gives nil when nothing has the number.
func (a *App) ReadTopic(ctx context.Context, repo board.Repo, number int, known board.Sifted) (*forge.Topic, board.Sifted, error) {
	var query struct {
		Repository *struct {
			repoIdentity
			Issue            *topicNode  `graphql:"issue(number: $number)"`
			Pull             *changeNode `graphql:"pullRequest(number: $number)"`
			DefaultBranchRef struct{ Name string }
			Carriers         carriers `graphql:"pullRequests(headRefName: $carried, states: [OPEN], first: 20)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["number"] = githubv4.Int(number)
	variables["carried"] = githubv4.String(board.CarriedBranch(number))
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
		topic.Change = found.Pull.change(bot)
		topic.Change.DefaultBranch = found.DefaultBranchRef.Name
		topic.Change.CarriedTo = found.Carriers.number()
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

func (n changeNode) change(bot forge.Login) *forge.Change {
	change := &forge.Change{Open: n.State == forge.PullOpen, Head: n.HeadRefOid, Branch: n.HeadRefName, FromFork: n.IsCrossRepository, Labels: n.Labels.names()}
	change.Base, change.Protection = n.BaseRef.fact("")
	if n.HeadRepository != nil {
		change.HeadRepo = n.HeadRepository.NameWithOwner
	}
	for _, item := range n.Labellings.Nodes {
		change.Labellings = append(change.Labellings, item.Event.fact(bot))
	}
	for _, review := range n.Reviews.Nodes {
		change.Reviews = append(change.Reviews, review.writing())
	}
	for _, thread := range n.Threads.Nodes {
		if !thread.IsResolved {
			change.Threads = append(change.Threads, thread.fact())
		}
	}
	if n.State == forge.PullMerged {
		change.MergedOnto = n.BaseRefOid
	}
	return change
}
