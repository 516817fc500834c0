// Package prompt words what a coder is asked, and reads what it answers.
package prompt

import (
	"strings"

	"github.com/drover/drover/app/job"
)

// Task is what the first prompt of any job is made from.
type Task struct {
	Repo  string
	Order job.Order
	// Gate is the command that will judge the work, if there is one.
	Gate string
	// Resumed says that the files already hold an earlier attempt's work.
	Resumed bool
	Lessons []job.Lesson
	// Subjects are those of the repository's recent commits.
	Subjects []string
	Template Template
	// inSession says that the coder's session goes on from an earlier job.
	inSession bool
}

const (
	unattended = "Nobody can answer questions, so do not ask any and do not stop at a plan."
	ledgerRule = "Report on each requirement in a section headed `## Ledger`, one plain row each and not in a code block: " +
		"`- r1: done`, or `- r2: declined — why`. Any other wording leaves it open."
)

// Build asks for a card's first implementation.
func (t Task) Build() string {
	var p page
	p.feedback(t.Order.Feedback)
	p.say("Implement issue #%d of %s. Edit the files in the current directory now. %s", t.Order.Brief.Issue, t.Repo, t.conduct())
	t.describe(&p)
	t.commitRules(&p)
	rules := t.rules("Do all that the issue asks, with tests where the repository has them. Change other files only where the work needs it.", nothingToDoRule, exhibitRule, assumptionsRule)
	if len(t.Order.Brief.Requirements) > 0 {
		rules = append(rules, ledgerRule)
	} else {
		rules = append(rules, readingRule)
	}
	p.list("How to work", append(rules, "End your reply with a section headed `## Summary` that tells a reviewer what you changed and why. "+
		"It becomes the description of the pull request."))
	t.Template.show(&p)
	return p.String()
}

// Fix asks for an answer to the feedback on a pull request.
func (t Task) Fix() string {
	var p page
	p.feedback(t.Order.Feedback)
	p.heading("Task")
	p.say("The current directory holds %s. Deal with all of the feedback above now, by editing the files where it calls for that. %s",
		t.pullRequest(), t.conduct())
	t.describe(&p)
	t.commitRules(&p)
	rules := t.rules("Mend the cause of each failure. Do not skip or weaken a test, and change nothing that the feedback does not call for.", exhibitRule, assumptionsRule)
	if len(t.Order.Feedback.Comments) > 0 {
		rules = append(rules, repliesRule)
	}
	p.list("How to work", append(rules, "End your reply with a section headed `## Summary` that says what you changed in this round."))
	presentDescription(&p, t.Order)
	return p.String()
}

// Resolve asks for the conflicts in these files to be settled. Git's own
// account of them tells of those that leave no markers.
func (t Task) Resolve(files []string, account string) string {
	var p page
	p.feedback(t.Order.Feedback)
	p.say("The branch %s is being merged into %s. Settle the conflicts by editing the files now. %s",
		t.Order.Base, t.pullRequest(), t.conduct())
	t.describe(&p)
	p.list("Conflicts", files)
	p.quote(account)
	p.list("How to work", append(t.rules(
		"Keep the intent of both sides, remove every conflict marker, and change nothing else.",
		"Do not rebase, reset or abort the merge.",
	), "End your reply with a section headed `## Summary` that says how you settled each conflict."))
	return p.String()
}

func (t Task) describe(p *page) {
	if t.inSession {
		p.say("This goes on from your earlier work in this session, and what people told you then still holds. " +
			"The files were checked out anew and may have changed since, so look at `git status` and `git log` first.")
	} else if t.Resumed {
		p.say("An earlier attempt's work is already here. Read it with `git status`, `git diff` and `git log`, keep what is right, and finish it.")
	}
	if t.Order.Topic != nil {
		p.topic(t.Order)
	} else {
		t.describeCard(p)
	}
	var lessons []string
	for _, lesson := range t.Lessons {
		lessons = append(lessons, lesson.Text)
	}
	p.list("Lessons from earlier work in this repository", lessons)
}

func (t Task) describeCard(p *page) {
	brief := t.Order.Brief
	if guest := t.Order.Guest; guest != nil {
		p.guestText(brief, *guest)
	} else {
		p.say("# %s", oneLine(brief.Title))
		p.say("%s", strings.TrimSpace(brief.Spec))
	}
	p.list("Files to modify", brief.Files)
	p.requirements(brief.Requirements)
	p.thread(t.Order.Thread, t.Order.Kind)
	p.reading(t.Order.Reading)
}

func (t Task) rules(first ...string) []string {
	first = append(first,
		"Follow the repository's conventions, and its AGENTS.md or CONTRIBUTING.md if it has one.",
		"Stay inside the current directory, and leave no scratch files in it.",
		"Do not push or open a pull request. What you leave uncommitted in the files is committed for you.")
	for _, service := range t.Order.Commands.Services {
		first = append(first, "This server is running on localhost for you and the tests, so do not start it: "+oneLine(string(service.Run)))
	}
	if t.Gate != "" {
		first = append(first, "Make this command pass, without weakening what it checks: "+t.Gate)
	}
	return first
}

// RedGate sends a failed gate back to the session that caused it.
func RedGate(gate job.Gate) string {
	var p page
	p.heading("Red gate")
	p.say("This command fails on your work. Mend the cause now, without weakening what it checks.")
	p.quote("$ " + gate.Command + "\n" + gate.Output)
	p.say("If your summary is no longer true, end with a new `## Summary` of the whole work, in the same form.")
	return p.String()
}

// Handover opens the prompt of a coder that takes over in the middle of a job.
const Handover = "\nAnother coder began this task and had to stop. Read its work with `git status` and `git diff`, keep what is right, and finish it.\n\n"

// Probe is the smallest prompt that proves that a coder reaches its model.
const Probe = "Answer with the word OK. Use no tools."
