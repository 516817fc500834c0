package github

import (
	"fmt"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// profile is what a commit needs in order to credit a person.
type profile struct {
	DatabaseID int64 `graphql:"databaseId"`
	Name       string
}

// noreply is the address by which GitHub credits an account, also after a rename.
func (a *App) noreply(id int64, login forge.Login) string {
	return fmt.Sprintf("%d+%s@users.noreply.%s", id, login, a.urls.mailDomain())
}

// people has those who may have approved an issue: whoever labelled it or
// commented on it, and the approver that its card already has.
func (a *App) people(issue *issueNode, approver forge.Login, known *profile) map[forge.Login]job.Identity {
	people := map[forge.Login]job.Identity{}
	add := func(login forge.Login, p profile) {
		if p.DatabaseID != 0 {
			people[login] = job.Identity{Name: p.Name, Email: a.noreply(p.DatabaseID, login)}
		}
	}
	var actors []*actor
	for _, item := range issue.Labellings.Nodes {
		actors = append(actors, item.Event.Actor)
	}
	for _, comment := range issue.Comments.Nodes {
		actors = append(actors, comment.Author)
	}
	for _, who := range actors {
		if who != nil {
			add(who.login(), who.Profile)
		}
	}
	if known != nil {
		add(approver, *known)
	}
	return people
}
