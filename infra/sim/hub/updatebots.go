package hub

import (
	"fmt"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

// Update is a bot's change of dependencies, as Dependabot and Renovate make one.
type Update struct {
	Branch, Title, Body string
	Files               Files
}

// Propose makes the update's branch from the default one, and opens its pull request.
func (b Bot) Propose(repoName string, update Update) (number int, err error) {
	err = b.hub.change(repoName, func(r *repo) error {
		if err := b.recreate(r, update); err != nil {
			return err
		}
		opened, err := b.hub.openPull(r, b.account(), pullRequest{Title: update.Title, Body: update.Body, Head: update.Branch, Base: r.defaultBranch})
		if err == nil {
			number = opened.number
		}
		return err
	})
	return number, err
}

// Recreate forces the branch to one new commit on the default branch, whoever has pushed to it.
func (b Bot) Recreate(repoName string, update Update) error {
	return b.hub.change(repoName, func(r *repo) error { return b.recreate(r, update) })
}

// Rebase is Recreate as a bot does it unasked: only while nobody else has committed last.
func (b Bot) Rebase(repoName string, update Update) error {
	return b.hub.change(repoName, func(r *repo) error {
		if r.git.Commit(r.tip(update.Branch)).Author.Email != b.account().email() {
			return nil
		}
		return b.recreate(r, update)
	})
}

// Supersede proposes a newer update, then closes the older one's pull request and deletes its branch.
func (b Bot) Supersede(repoName string, number int, newer Update) (successor int, err error) {
	successor, err = b.Propose(repoName, newer)
	if err != nil {
		return 0, err
	}
	return successor, b.onPull(repoName, number, func(c *call) error {
		if _, err := c.createComment(commentRequest{Body: fmt.Sprintf("Superseded by #%d.", successor)}); err != nil {
			return err
		}
		return c.moveRef(c.repo, c.who.account, heads+c.issue.pull.head, "")
	})
}

func (b Bot) account() *account { return b.hub.ensureAccount(b.login, kindBot) }

func (b Bot) recreate(r *repo, update Update) error {
	base := r.tip(r.defaultBranch)
	tree, err := writeFiles(r.git, base, update.Files)
	if err != nil {
		return err
	}
	sha, err := b.hub.writeCommit(r, b.account(), bare.Commit{Tree: tree, Parents: []string{base}, Message: update.Title})
	if err != nil {
		return err
	}
	return b.hub.moveRef(r, b.account(), heads+update.Branch, sha)
}
