package prompt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// GoalCheck asks which requirements the work with this diff leaves unmet.
func (t Task) GoalCheck(fork, head job.SHA, diff string) string {
	var p page
	p.heading("Goal check")
	p.say("The current directory holds work that is meant to implement issue #%d of %s. Check it against each requirement. Change nothing. %s",
		t.Order.Brief.Issue, t.Repo, unattended)
	t.describe(&p)
	p.heading("Diff")
	p.diff(diff, maxDiff, fork, head)
	p.list("How to judge", []string{
		"A requirement is unmet only if you have confirmed that in the files. Style and taste do not count.",
		"End your reply with JSON in a code block: " + `{"unmet": [{"id": "r1", "reason": "what is missing"}]}. An empty list means that all are met.`,
	})
	return p.String()
}

// ReadUnmet returns the requirements that a goal check opens. Only an explicit,
// empty list opens none.
func ReadUnmet(messages []string, requirements []job.Requirement) ([]job.Disposition, error) {
	check, err := readJSON[struct {
		Unmet []job.Disposition `json:"unmet"`
	}](messages, "unmet")
	if err != nil {
		return nil, err
	}
	if check.Unmet == nil {
		return nil, errors.New("unmet must be a list")
	}
	for i, said := range check.Unmet {
		open := job.Disposition{ID: strings.ToLower(oneLine(said.ID)), State: job.Open, Reason: process.First(oneLine(said.Reason), maxRemark)}
		if !slices.ContainsFunc(requirements, func(r job.Requirement) bool { return r.ID == open.ID }) {
			return nil, fmt.Errorf("%.40q is none of the requirements", said.ID)
		}
		if open.Reason == "" {
			return nil, fmt.Errorf("%s has no reason", open.ID)
		}
		check.Unmet[i] = open
	}
	return check.Unmet, nil
}

// Unmet asks for a build to be finished after the goal check.
func (t Task) Unmet(unmet []job.Disposition) string {
	var p page
	p.heading("Unmet requirements")
	p.say("A second coder has checked the work in the files, and finds these unmet. Finish them, and sum up the whole work.")
	for _, open := range unmet {
		p.quote(open.ID + ": " + open.Reason)
	}
	return p.String() + "\n" + t.Build()
}
