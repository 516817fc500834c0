package demo

import (
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/infra/sim/hub"
)

const lintCheck = "lint"

// cast plays the sample's CI and its reviewer.
type cast struct {
	// linted holds the commits that CI has reported on.
	linted map[string]bool
}

func (c *cast) attend(w *world, t *thread) error {
	repo, reviewer := w.repos[0], w.hub.As(maintainer)
	pull, err := reviewer.Pull(repo, *t.card.PR)
	if err != nil || pull.GetState() != "open" {
		return err
	}
	if pull.GetDraft() {
		return w.giveUp(t, pull.GetBody())
	}
	reruns, err := w.hub.Reruns(repo)
	if err != nil {
		return err
	}
	head := pull.GetHead().GetSHA()
	if !c.linted[head] || slices.ContainsFunc(reruns, func(rerun hub.Rerun) bool { return rerun.SHA == head }) {
		c.linted[head] = true
		return lint(w, t, head)
	}
	if len(pull.RequestedReviewers) == 0 || t.approved == head {
		return nil
	}
	return review(w, t, pull)
}

// lint is a check that the gate does not have, so that CI has something to find.
func lint(w *world, t *thread, head string) error {
	source, err := w.hub.As(maintainer).File(w.repos[0], head, "greet.sh")
	if err != nil {
		return err
	}
	isBroken, err := w.callsWhatIsGone(head)
	if err != nil {
		return err
	}
	check := hub.Check{Name: lintCheck, Conclusion: "failure"}
	switch {
	case strings.Contains(source, " \n"):
		check.Log = "greet.sh:1: trailing space\n"
		w.tell(t, "CI", "fails: greet.sh has a trailing space")
	case isBroken:
		check.Log = caller + ":2: box: not found\n"
		w.tell(t, "CI", "fails: %s calls a function that the new version lacks", caller)
	default:
		check.Conclusion = "success"
		w.tell(t, "CI", "passes")
	}
	return w.hub.ReportCheck(w.repos[0], head, check)
}

func review(w *world, t *thread, pull *github.PullRequest) error {
	repo, reviewer := w.repos[0], w.hub.As(maintainer)
	switch {
	case t.objection != nil && !t.objected:
		t.objected = true
		w.tell(t, maintainer, "requests a change: %q", t.objection.Body)
		return reviewer.RequestChanges(repo, pull.GetNumber(), "Nearly there.", *t.objection)
	case t.meanwhile != nil && !t.interfered:
		t.interfered = true
		w.tell(t, maintainer, "changes the same line on main, which makes a conflict")
		if _, err := reviewer.Push(repo, "main", "Be polite", t.meanwhile); err != nil {
			return err
		}
	}
	t.approved = pull.GetHead().GetSHA()
	w.tell(t, maintainer, "approves pull request #%d", pull.GetNumber())
	return reviewer.Approve(repo, pull.GetNumber())
}
