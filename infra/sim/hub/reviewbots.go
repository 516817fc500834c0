package hub

import "fmt"

// Bot is another App's user, which reviews pull requests or opens them. It has no role in any repository.
type Bot struct {
	hub *Hub
	// login ends in [bot].
	login string
}

// AsBot returns the user of the App with this slug.
func (h *Hub) AsBot(slug string) Bot { return Bot{hub: h, login: slug + "[bot]"} }

func (b Bot) onPull(repoName string, number int, do func(*call) error) error {
	return b.hub.change(repoName, func(r *repo) error {
		i := r.numbered(number)
		if i == nil || i.pull == nil {
			return fmt.Errorf("%s has no pull request #%d", repoName, number)
		}
		return do(&call{Hub: b.hub, who: &principal{account: b.account()}, repo: r, issue: i})
	})
}

// Request asks for the bot's review, as a ruleset does for Copilot's.
func (b Bot) Request(repo string, number int) error {
	return b.onPull(repo, number, func(c *call) error {
		c.issue.pull.reviewers = append(c.issue.pull.reviewers, c.who.account)
		c.issue.updated = c.now()
		return nil
	})
}

// Review submits a review. Its event is APPROVE, REQUEST_CHANGES or COMMENT.
func (b Bot) Review(repo string, number int, event, body string, comments ...LineComment) error {
	return b.onPull(repo, number, func(c *call) error {
		_, err := c.submitReview(reviewRequest{Event: event, Body: body, Comments: comments})
		return err
	})
}

// Reply answers the thread that starts with a review comment.
func (b Bot) Reply(repo string, number int, commentID int64, body string) error {
	return b.onPull(repo, number, func(c *call) error {
		_, err := c.replyTo(commentID, body)
		return err
	})
}
