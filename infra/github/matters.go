package github

import (
	"context"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/spec"
)

// maxBystanders is how many people are looked up in one read of a long conversation, of those who have only talked and
// whom GitHub does not tie to the repository. One may be a private member.
//
//drover:limit comments
const maxBystanders = 50

func (a *App) sieveFor(repo board.Repo, card board.Card) *sieve {
	lists := a.newSieve(repo, card.Sifted)
	lists.skims = card.Lane == ""
	return lists
}

func (a *App) newSieve(repo board.Repo, known board.Sifted) *sieve {
	return &sieve{
		client:   a.clientFor(repo.Installation),
		canWrite: func(ctx context.Context, who forge.Login) (bool, error) { return a.CanWrite(ctx, repo, who) },
		before:   known, after: board.Sifted{}, writers: map[forge.Login]bool{},
	}
}

// matters keeps what bots have written, because the policy may trust any of them.
func (n writingNode) matters(ctx context.Context, s *sieve) (bool, error) {
	who := n.Author.login()
	if n.ViewerDidAuthor || who.IsBot() {
		return true, nil
	}
	if can, known := s.writers[who]; known || who == "" {
		return can, nil
	}
	can, err := s.canWrite(ctx, who)
	if err != nil {
		return false, err
	}
	s.writers[who] = can
	return can, nil
}

// matters always looks up the author of a command, so that none is missed.
func (n commentNode) matters(ctx context.Context, s *sieve) (bool, error) {
	who := n.Author.login()
	_, known := s.writers[who]
	isBystander := !known && !who.IsBot() && !slices.Contains(memberships, n.AuthorAssociation) && !spec.MayCommand(n.Body)
	if isBystander && len(s.writers) >= maxBystanders {
		return false, nil
	}
	return n.writingNode.matters(ctx, s)
}

func (n threadNode) matters(ctx context.Context, s *sieve) (bool, error) {
	kept, err := keep(ctx, s, n.Comments.Nodes)
	return len(kept) > 0 || n.Comments.PageInfo.HasNextPage, err
}

func (n commentNode) nodeID() forge.NodeID       { return n.NodeID }
func (n reviewNode) nodeID() forge.NodeID        { return n.ID }
func (n threadNode) nodeID() forge.NodeID        { return n.ID }
func (n threadCommentNode) nodeID() forge.NodeID { return n.ID }
