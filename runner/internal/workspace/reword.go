package workspace

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
)

// Rewording is what has come of new messages for the branch's commits.
type Rewording struct {
	// Onto is the newest commit that stays. It is empty if none was reworded.
	Onto job.SHA
	// FirstBefore and FirstAfter are the messages of the branch's first commit, if it was reworded.
	FirstBefore, FirstAfter string
	// Refused are the commits that stay as they are, since someone else's would change with them.
	Refused []job.SHA
}

// Reword gives commits of the branch new messages, and has the job's own commit
// go on top of them. Their files, order and dates stay as they are.
func (t *Tree) Reword(ctx context.Context, messages map[job.SHA]string) (Rewording, error) {
	var done Rewording
	branch, err := t.mirror().log(ctx, "--reverse", "--first-parent", string(t.Start()), "^"+string(t.state.Base))
	if err != nil {
		return done, err
	}
	var replacement job.SHA
	for i, commit := range branch {
		message, wanted := messages[commit.ID]
		wanted = wanted && message != commit.Message
		if wanted && slices.ContainsFunc(branch[i:], t.isSomeoneElses) {
			done.Refused = append(done.Refused, commit.ID)
			continue
		}
		switch {
		case replacement != "":
			commit.Parents[0] = replacement
		case wanted:
			done.Onto = commit.Parents[0]
		default:
			continue
		}
		if wanted && i == 0 {
			done.FirstBefore = commit.Message
			done.FirstAfter = message
		}
		if wanted {
			commit.Message = message
		}
		replacement, err = t.commit(ctx, commit)
		if err != nil {
			return done, err
		}
	}
	return done, t.update(func(s *state) { s.Reworded = replacement })
}

// Reworded is the commit that has replaced Start, if one has.
func (t *Tree) Reworded() job.SHA { return t.state.Reworded }

// isSomeoneElses takes GitHub for the committer of what the App has had it sign or merge.
func (t *Tree) isSomeoneElses(c Commit) bool {
	bot := t.state.Assignment.Committer
	isBot := func(who job.Identity) bool { return who.Email == bot.Email }
	isGitHub := c.Committer.Name == "GitHub" || c.Committer.Name == "GitHub Enterprise"
	return len(c.Parents) == 0 || !isBot(c.Author) || !isBot(c.Committer) && !isGitHub
}
