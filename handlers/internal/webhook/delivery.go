package webhook

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/job"
)

// delivery holds the few fields of a payload that say where to look.
type delivery struct {
	event event

	Action       string
	Installation struct {
		ID      board.InstallationID
		Account account
	}
	Repository struct {
		ID            board.RepoID
		Owner         account
		DefaultBranch string `json:"default_branch"`
	}
	Sender account
	Issue  struct {
		Number      int
		Labels      []struct{ Name string }
		PullRequest *struct{} `json:"pull_request"`
	}
	PullRequest struct {
		Number int
		Head   struct{ Ref string }
	} `json:"pull_request"`
	CheckRun   commitEvent `json:"check_run"`
	CheckSuite commitEvent `json:"check_suite"`
	SHA        job.SHA
	Ref        string
}

type account struct{ Login board.Login }

type commitEvent struct {
	HeadSHA job.SHA `json:"head_sha"`
}

// event says which actions of an event matter, and what they hint at.
type event struct {
	// actions is empty for an event that has none.
	actions string
	hint    func(*delivery) due.Hint
	// echoes is true when the App's own actions need no second look.
	echoes bool
}

var events = map[string]event{
	"issues":        {"opened edited labeled unlabeled closed reopened transferred deleted", (*delivery).aboutIssue, true},
	"issue_comment": {"created edited deleted", (*delivery).aboutIssue, true},
	"pull_request":  {"opened edited synchronize closed reopened ready_for_review converted_to_draft", (*delivery).aboutPull, true},
	"push":          {"", (*delivery).aboutRef, false},
	"check_run":     {"created completed", (*delivery).aboutCommit, false},
	"check_suite":   {"completed", (*delivery).aboutCommit, false},
	"status":        {"", (*delivery).aboutCommit, false},

	"installation":              {"created deleted suspend unsuspend new_permissions_accepted", (*delivery).aboutInstallation, false},
	"installation_repositories": {"added removed", (*delivery).aboutInstallation, false},
	"installation_target":       {"renamed", (*delivery).aboutInstallation, false},
	"repository":                {"created deleted renamed transferred archived unarchived", (*delivery).aboutInstallation, false},
}

// decode only checks that an unknown event is JSON: its fields may have any shape.
func decode(name string, body []byte) (*delivery, error) {
	event, known := events[name]
	if !known {
		return &delivery{}, json.Unmarshal(body, &struct{}{})
	}
	d := &delivery{event: event}
	return d, json.Unmarshal(body, d)
}

func (d *delivery) hint(accounts access.Scope, bot board.Login) (due.Hint, bool) {
	owner := cmp.Or(d.Installation.Account.Login, d.Repository.Owner.Login)
	switch {
	case d.event.hint == nil, d.Installation.ID == 0:
	case d.event.actions != "" && !slices.Contains(strings.Fields(d.event.actions), d.Action):
	case owner != "" && !accounts.CoversAccount(owner):
	case d.event.echoes && bot != "" && d.Sender.Login.Is(bot):
	default:
		hint := d.event.hint(d)
		hint.Installation, hint.Repo = d.Installation.ID, d.Repository.ID
		return hint, hint.About != ""
	}
	return due.Hint{}, false
}

func (d *delivery) aboutInstallation() due.Hint { return due.Hint{About: due.AboutInstallation} }

func (d *delivery) aboutIssue() due.Hint {
	if d.Issue.PullRequest != nil {
		return due.Hint{About: due.AboutPull, Number: d.Issue.Number}
	}
	hint := due.Hint{About: due.AboutIssue, Number: d.Issue.Number}
	for _, label := range d.Issue.Labels {
		hint.Labels = append(hint.Labels, label.Name)
	}
	return hint
}

func (d *delivery) aboutPull() due.Hint {
	return due.Hint{About: due.AboutPull, Number: d.PullRequest.Number, Branch: d.PullRequest.Head.Ref}
}

func (d *delivery) aboutRef() due.Hint {
	branch, isBranch := strings.CutPrefix(d.Ref, "refs/heads/")
	switch {
	case !isBranch:
		return due.Hint{}
	case branch == d.Repository.DefaultBranch:
		return due.Hint{About: due.AboutRepository}
	}
	return due.Hint{About: due.AboutRef, Branch: branch}
}

// aboutCommit goes by the commit, because a check's list of pull requests is often empty.
func (d *delivery) aboutCommit() due.Hint {
	return due.Hint{About: due.AboutCommit, Commit: cmp.Or(d.CheckRun.HeadSHA, d.CheckSuite.HeadSHA, d.SHA)}
}
