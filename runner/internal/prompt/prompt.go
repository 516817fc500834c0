// Package prompt words what a coder is asked, and reads what it answers.
package prompt

import (
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
)

// Build asks for a card's first implementation.
type Build struct {
	Repo  string
	Brief job.Brief
	// Gate is the command that will judge the work, if there is one.
	Gate string
	// Resumed says that the branch already has work for this card.
	Resumed bool
}

func (b Build) String() string {
	var p strings.Builder
	fmt.Fprintf(&p, "Implement issue #%d of %s. Edit the files in the current directory now. "+
		"Nobody can answer questions, so do not ask any and do not stop at a plan.\n", b.Brief.Issue, b.Repo)
	if b.Resumed {
		p.WriteString("\nAn earlier attempt's work is already committed here. Read it with `git log`, keep what is right, and finish it.\n")
	}
	fmt.Fprintf(&p, "\n# %s\n\n%s\n", oneLine(b.Brief.Title), strings.TrimSpace(b.Brief.Spec))

	var requirements []string
	for _, r := range b.Brief.Requirements {
		requirements = append(requirements, r.ID+": "+r.Text)
	}
	list(&p, "Files to modify", b.Brief.Files)
	list(&p, "Requirements", requirements)

	rules := []string{
		"Meet every requirement, with tests where the repository has them. Change other files only where the work needs it.",
		"Follow the repository's conventions, and its AGENTS.md or CONTRIBUTING.md if it has one.",
		"Stay inside the current directory, and leave no scratch files in it.",
		"Do not push or open a pull request. What you leave in the files is committed for you.",
	}
	if b.Gate != "" {
		rules = append(rules, "Make this command pass, without weakening what it checks: "+b.Gate)
	}
	rules = append(rules, "End your reply with a section headed `## Summary` that tells a reviewer what you changed and why. "+
		"It becomes the description of the pull request.")
	list(&p, "How to work", rules)
	return p.String()
}

func list(p *strings.Builder, heading string, items []string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(p, "\n## %s\n\n", heading)
	for _, item := range items {
		fmt.Fprintf(p, "- %s\n", strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  "))
	}
}

// CommitMessage names the issue without a closing keyword: the service closes
// an issue itself, once its pull request has merged.
func CommitMessage(brief job.Brief) string {
	return fmt.Sprintf("%s\n\nIssue: #%d\n", oneLine(brief.Title), brief.Issue)
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
