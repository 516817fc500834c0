package policycheck

import (
	"errors"
	"fmt"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
)

const (
	checkName = "Drover policy"
	// A summary holds 64 KB, however many problems there are and whatever they quote.
	maxListed, maxMessage = 50, 500
)

// verdict judges a proposed policy as it would be read once merged. Problems in
// the account's defaults are not this pull request's.
func verdict(repo board.Repo, head job.SHA, text string) forge.PostCheck {
	files := board.PolicyFiles{Own: text}
	if _, err := (board.PolicyFiles{Defaults: repo.Policy.Defaults}).Parse(repo.Name.Owner()); err == nil && repo.Name.Short() != board.DefaultsRepo {
		files.Defaults = repo.Policy.Defaults
	}
	rules, err := files.Parse(repo.Name.Owner())
	problems, _ := errors.AsType[policy.Errors](err)
	if len(problems) == 0 {
		var summary prose.Page
		summary.Paragraph("It applies as soon as it is on the default branch.")
		summary.List(rules.Advice())
		return forge.PostCheck{Name: checkName, Commit: head, Passed: true, Title: "The policy is valid", Summary: summary.String()}
	}
	check := forge.PostCheck{
		Name: checkName, Commit: head, Title: "The policy is invalid",
		Summary: "On the default branch it would hold every card. `drover lint " + policy.Path + "` checks it offline.\n",
	}
	for _, problem := range problems[:min(len(problems), maxListed)] {
		message := markdown.Cut(problem.Message, maxMessage)
		check.Summary += fmt.Sprintf("\n- Line %d: %s", problem.Line, markdown.Text(message))
		check.Annotations = append(check.Annotations, job.Finding{Severity: job.Blocking, Path: policy.Path, Line: problem.Line, Message: message})
	}
	if more := len(problems) - maxListed; more > 0 {
		check.Summary += fmt.Sprintf("\n- And %d more.", more)
	}
	return check
}
