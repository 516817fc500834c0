package webhook

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json" // seven times as fast as encoding/json here, where decoding is most of the work

	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

// delivery holds the few fields of a payload that say where to look.
type delivery struct {
	event event
	itemEvent
	pushEvent

	Action       string
	Installation struct {
		ID      forge.InstallationID
		Account accounts.Identity
	}
	Repository struct {
		ID            forge.RepoID
		Owner         accounts.Identity
		DefaultBranch string `json:"default_branch"`
	}
	Sender accounts.Identity
	Issue  struct {
		Number      int
		Labels      labels
		PullRequest *struct{} `json:"pull_request"`
	}
	PullRequest struct {
		Number int
		State  string
		User   accounts.Identity
		Labels labels
		Head   struct {
			Ref string
			SHA job.SHA
		}
	} `json:"pull_request"`
	Comment      struct{ Body string }
	BlockedIssue struct{ Number int } `json:"blocked_issue"`
	ParentIssue  struct{ Number int } `json:"parent_issue"`
	MergeGroup   struct {
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
	CheckRun   commitEvent `json:"check_run"`
	CheckSuite commitEvent `json:"check_suite"`
	SHA        job.SHA
	Ref        string
}

type labels []struct{ Name string }

func (l labels) names() (names forge.Labels) {
	for _, label := range l {
		names = append(names, label.Name)
	}
	return names
}

type commitEvent struct {
	HeadSHA job.SHA `json:"head_sha"`
	App     struct{ Slug string }
}

// isBy goes by the check's App. The sender may be the bot for CI too, if its push started that.
func (e commitEvent) isBy(bot forge.Login) bool {
	return e.App.Slug != "" && bot.Is(forge.Login(e.App.Slug+"[bot]"))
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
	"issues":                      {"opened edited labeled unlabeled assigned unassigned closed reopened transferred deleted", (*delivery).aboutIssue, true},
	"issue_comment":               {"created edited deleted", (*delivery).aboutIssue, true},
	"pull_request":                {"opened edited synchronize closed reopened ready_for_review converted_to_draft labeled unlabeled review_requested review_request_removed enqueued dequeued", (*delivery).aboutPull, false},
	"pull_request_review":         {"submitted edited dismissed", (*delivery).aboutPull, true},
	"pull_request_review_comment": {"created edited deleted", (*delivery).aboutPull, true},
	"pull_request_review_thread":  {"resolved unresolved", (*delivery).aboutPull, true},
	"issue_dependencies":          {"blocked_by_added blocked_by_removed", (*delivery).aboutBlockedIssue, false},
	"sub_issues":                  {"sub_issue_added sub_issue_removed", (*delivery).aboutParentIssue, true},
	"merge_group":                 {"checks_requested", (*delivery).aboutMergeGroup, false},
	"projects_v2_item":            {"edited archived restored deleted", (*delivery).aboutItem, true},
	"push":                        {"", (*delivery).aboutRef, false},
	"check_run":                   {"created completed", (*delivery).aboutCommit, false},
	"check_suite":                 {"completed", (*delivery).aboutCommit, false},
	"status":                      {"", (*delivery).aboutCommit, false},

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

// passes keeps out what happens in a stranger's repositories. That they have
// installed the App, or removed it, is news for the operator.
func (d *delivery) passes(ctx context.Context, gate *accounts.Gate) bool {
	if d.Installation.Account.Login != "" && (d.Action == "created" || d.Action == "deleted") {
		return true
	}
	owner := cmp.Or(d.Installation.Account, d.Repository.Owner)
	return owner.Login == "" || gate.Admits(ctx, owner)
}

func (d *delivery) hint(bot forge.Login) (due.Hint, bool) {
	switch {
	case d.event.hint == nil, d.Installation.ID == 0:
	case d.event.actions != "" && !slices.Contains(strings.Fields(d.event.actions), d.Action):
	case bot != "" && d.Sender.Login.Is(bot) && d.isEcho():
	case d.CheckRun.isBy(bot), d.CheckSuite.isBy(bot):
	default:
		hint := d.event.hint(d)
		hint.Installation, hint.Repo = d.Installation.ID, d.Repository.ID
		return hint, hint.About != ""
	}
	return due.Hint{}, false
}

// isEcho reports whether an action of the App's own is one that the pass which
// took it has allowed for. A merge, or a branch that GitHub updated, is news.
func (d *delivery) isEcho() bool {
	_, ownBranch := board.IssueOfBranch(strings.TrimPrefix(d.Ref, "refs/heads/"))
	return d.event.echoes || ownBranch || d.PullRequest.Number != 0 && !slices.Contains([]string{"synchronize", "closed", "dequeued"}, d.Action)
}

func (d *delivery) aboutBlockedIssue() due.Hint {
	return due.Hint{About: due.AboutIssue, Number: d.BlockedIssue.Number}
}

func (d *delivery) aboutParentIssue() due.Hint {
	return due.Hint{About: due.AboutIssue, Number: d.ParentIssue.Number}
}

var queuedPull = regexp.MustCompile(`/pr-(\d+)-[0-9a-f]+$`)

// aboutMergeGroup finds the pull request in the name of the queue's branch, the only place that has it.
func (d *delivery) aboutMergeGroup() due.Hint {
	match := queuedPull.FindStringSubmatch(d.MergeGroup.HeadRef)
	if match == nil {
		return due.Hint{}
	}
	number, _ := strconv.Atoi(match[1])
	return due.Hint{About: due.AboutPull, Number: number}
}

func (d *delivery) aboutInstallation() due.Hint { return due.Hint{About: due.AboutInstallation} }

func (d *delivery) aboutIssue() due.Hint {
	hint := due.Hint{About: due.AboutIssue, Number: d.Issue.Number, Commanded: spec.MayCommand(d.Comment.Body), OneOff: board.MayHaveOneOff(d.Comment.Body)}
	if d.Issue.PullRequest != nil {
		hint.About = due.AboutPull
		return hint
	}
	hint.Labels = d.Issue.Labels.names()
	return hint
}

func (d *delivery) aboutPull() due.Hint {
	pull := d.PullRequest
	return due.Hint{
		About: due.AboutPull, Number: pull.Number, Branch: pull.Head.Ref, Commit: pull.Head.SHA, Closed: pull.State == "closed",
		Labels: pull.Labels.names(), Author: pull.User.Login,
	}
}

func (d *delivery) aboutRef() due.Hint {
	branch, isBranch := strings.CutPrefix(d.Ref, "refs/heads/")
	switch {
	case !isBranch:
		return due.Hint{}
	case branch == d.Repository.DefaultBranch:
		return due.Hint{About: due.AboutRepository, SamePolicy: d.leavesAlone(policy.Path)}
	}
	return due.Hint{About: due.AboutRef, Branch: branch}
}

// aboutCommit goes by the commit, because a check's list of pull requests is often empty.
func (d *delivery) aboutCommit() due.Hint {
	return due.Hint{About: due.AboutCommit, Commit: cmp.Or(d.CheckRun.HeadSHA, d.CheckSuite.HeadSHA, d.SHA)}
}
