package takeover

import (
	"context"
	"fmt"
)

// Outcome is where a card's work has been put.
type Outcome struct {
	Branch string
	// Stayed says why the clone was not switched to the branch. It is empty if it was.
	Stayed string
}

// Take puts work on a local branch, and switches to that if nothing can be lost.
// It moves no branch but forward, and overwrites no file that git does not have.
func (c Clone) Take(ctx context.Context, card Card, work Work) (Outcome, error) {
	commit, err := c.pushable(ctx, work)
	if err != nil {
		return Outcome{}, err
	}
	stay, err := c.reasonToStay(ctx)
	if err != nil {
		return Outcome{}, err
	}
	name := card.Branch
	for next := 2; ; next++ {
		taken, err := c.tryBranch(ctx, name, commit, stay == "")
		if err != nil {
			return Outcome{}, err
		}
		if taken {
			break
		}
		name = fmt.Sprint(card.Branch, "-", next)
	}
	if err := c.track(ctx, name, card.Branch); err != nil {
		return Outcome{}, err
	}

	outcome := Outcome{Branch: name}
	switch {
	case c.isOn(ctx, name):
	case stay != "":
		outcome.Stayed = stay
	default:
		if _, err := c.git(ctx, "switch", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", name); err != nil {
			outcome.Stayed = "git would not switch (" + err.Error() + ")"
		}
	}
	return outcome, nil
}

// reasonToStay covers what git itself would carry along, or leave behind with a mere warning.
func (c Clone) reasonToStay(ctx context.Context) (string, error) {
	changes, err := c.git(ctx, "status", "--porcelain", "--untracked-files=no")
	if err != nil {
		return "", err
	}
	if changes != "" {
		return "you have uncommitted changes", nil
	}
	holders, err := c.git(ctx, "for-each-ref", "--count=1", "--contains=HEAD")
	if hasCommit := err == nil; hasCommit && holders == "" {
		return "your last commit is on no branch", nil
	}
	return "", nil
}

// tryBranch reports whether the branch has the commit now. One with other commits is left alone.
func (c Clone) tryBranch(ctx context.Context, name, commit string, mayChangeFiles bool) (bool, error) {
	head, err := c.git(ctx, "for-each-ref", "--format=%(objectname)", "refs/heads/"+name)
	switch {
	case err != nil:
		return false, err
	case head == "":
		_, err = c.git(ctx, "branch", "--no-track", name, commit)
		return true, err
	case c.contains(ctx, head, commit):
		return true, nil
	case !c.contains(ctx, commit, head):
		return false, nil
	case !c.isOn(ctx, name):
		_, refusal := c.git(ctx, "branch", "--force", "--no-track", name, commit) // It refuses if another worktree has the branch.
		return refusal == nil, nil
	case mayChangeFiles:
		_, refusal := c.git(ctx, "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", commit)
		return refusal == nil, nil
	}
	return false, nil
}

func (c Clone) isOn(ctx context.Context, branch string) bool {
	current, err := c.git(ctx, "branch", "--show-current")
	return err == nil && current == branch
}

// track works before the card's branch exists, which git's own option does not.
func (c Clone) track(ctx context.Context, local, cardBranch string) error {
	if _, err := c.git(ctx, "config", "branch."+local+".remote", c.Remote); err != nil {
		return err
	}
	_, err := c.git(ctx, "config", "branch."+local+".merge", "refs/heads/"+cardBranch)
	return err
}
