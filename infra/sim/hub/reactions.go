package hub

import (
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

type reaction struct {
	entity
	user    *account
	content string // as REST names it
}

// reactionNames pairs REST's names with GraphQL's.
var reactionNames = [][2]string{
	{"+1", "THUMBS_UP"}, {"-1", "THUMBS_DOWN"}, {"laugh", "LAUGH"}, {"hooray", "HOORAY"},
	{"confused", "CONFUSED"}, {"heart", "HEART"}, {"rocket", "ROCKET"}, {"eyes", "EYES"},
}

func reactionsOf(all []*reaction, content string) []*reaction {
	return where(all, func(r *reaction) bool { return r.content == content })
}

func reactionsJSON(subject string, all []*reaction) object {
	out := object{"url": subject + "/reactions", "total_count": len(all)}
	for _, names := range reactionNames {
		out[names[0]] = len(reactionsOf(all, names[0]))
	}
	return out
}

func (p *prose) reactionBy(a *account, content string) *reaction {
	return first(p.reactions, func(r *reaction) bool { return r.user == a && r.content == content })
}

// react is idempotent, sends no event, and leaves the subject's update time alone.
func (c *call) react(p *prose, content string) *reaction {
	if r := p.reactionBy(c.who.account, content); r != nil {
		c.status = ok
		return r
	}
	r := &reaction{c.newEntity("REA"), c.who.account, content}
	p.reactions = append(p.reactions, r)
	return r
}

func (h *Hub) reactionJSON(r *reaction) object {
	return object{"id": r.id, "node_id": r.nodeID, "user": h.accountJSON(r.user), "content": r.content, "created_at": r.created}
}

// reactionSubject finds the issue or comment that the path names.
func (c *call) reactionSubject() (*prose, error) {
	if c.issue != nil {
		return &c.issue.prose, nil
	}
	if strings.Contains(c.route.path, "/pulls/") {
		m, err := c.remark(c.number("comment_id"))
		if err != nil {
			return nil, err
		}
		return &m.prose, nil
	}
	m, err := c.namedComment()
	if err != nil {
		return nil, err
	}
	return &m.prose, nil
}

func (c *call) listReactions() (any, error) {
	p, err := c.reactionSubject()
	if err != nil {
		return nil, err
	}
	all := p.reactions
	if content := c.query("content"); content != "" {
		all = reactionsOf(all, content)
	}
	return each(page(c, all), c.reactionJSON), nil
}

type reactionRequest struct {
	Content string `json:"content"`
}

func (c *call) createReaction(in reactionRequest) (any, error) {
	p, err := c.reactionSubject()
	if err != nil {
		return nil, err
	}
	for _, names := range reactionNames {
		if names[0] == in.Content {
			return c.reactionJSON(c.react(p, in.Content)), nil
		}
	}
	return nil, invalid("Reaction", "content", "invalid")
}

func (c *call) reactionGroups(p *prose) []object {
	return each(reactionNames, func(names [2]string) object {
		return object{"content": names[1], "viewerHasReacted": p.reactionBy(c.who.account, names[0]) != nil}
	})
}

func (c *call) addReaction(in graph.Args) (any, error) {
	subject, err := lookup[interface {
		node
		text() *prose
		topic() *issue
	}](c, in.String("subjectId"))
	if err != nil {
		return nil, err
	}
	i := subject.topic()
	if err := c.who.may(i.repo, writing(Read, i.permission())); err != nil {
		return nil, err
	}
	for _, names := range reactionNames {
		if names[1] == in.String("content") {
			c.react(subject.text(), names[0])
		}
	}
	return object{"reaction": object{"content": in.String("content")}, "subject": c.lazy(subject)}, nil
}
