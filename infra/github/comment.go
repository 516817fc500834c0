package github

import (
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/forge"
)

// writingNode is what issue comments, reviews and review comments share.
type writingNode struct {
	Body            string
	Author, Editor  *actor
	CreatedAt       time.Time
	LastEditedAt    *time.Time
	ViewerDidAuthor bool
}

func (n writingNode) writing() forge.Writing {
	text := forge.Writing{Body: n.Body, By: n.Author.login(), At: n.CreatedAt, Ours: n.ViewerDidAuthor}
	if n.LastEditedAt != nil {
		text.EditedBy = new(n.Editor.login())
		text.EditedAt = *n.LastEditedAt
	}
	return text
}

// draftedNode is a review or one of its comments, which nobody else sees while it is pending.
type draftedNode struct {
	writingNode
	PublishedAt *time.Time
}

func (n draftedNode) writing() forge.Writing {
	text := n.writingNode.writing()
	if n.PublishedAt != nil {
		text.At = *n.PublishedAt
	}
	return text
}

type commentNode struct {
	ID     bigInt       `graphql:"fullDatabaseId"`
	NodeID forge.NodeID `graphql:"id"`
	writingNode
	ReactionGroups    []reactionGroup
	AuthorAssociation githubv4.CommentAuthorAssociation
	IsMinimized       bool
}

var memberships = []githubv4.CommentAuthorAssociation{
	githubv4.CommentAuthorAssociationOwner, githubv4.CommentAuthorAssociationMember, githubv4.CommentAuthorAssociationCollaborator,
}

type reactionGroup struct {
	Content          githubv4.ReactionContent
	ViewerHasReacted bool
}

func (g reactionGroup) acknowledges() bool {
	return g.ViewerHasReacted && g.Content != githubv4.ReactionContentEyes
}

func commentFacts(nodes []commentNode) (comments []forge.Comment) {
	for _, node := range nodes {
		comments = append(comments, forge.Comment{
			ID: forge.CommentID(node.ID), Writing: node.writing(),
			Acknowledged: slices.ContainsFunc(node.ReactionGroups, reactionGroup.acknowledges),
			Member:       slices.Contains(memberships, node.AuthorAssociation), Hidden: node.IsMinimized,
		})
	}
	return comments
}
