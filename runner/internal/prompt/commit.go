package prompt

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/drover/drover/app/job"
)

const messageSection = "in a code block under the heading `## Commit message`, before your summary"

// commitRules say how the work gets its message, and the pull request its title.
func (t Task) commitRules(p *page) {
	rules := []string{
		"Commit your work on the current branch, as one commit, with a message in the repository's style. If you cannot commit, give the message " + messageSection + ".",
		"Only what git would commit is tested and kept. If the work needs a file that git ignores, add it with `git add --force`.",
		"Leave out the issue's number and any sign-off. They are added for you.",
	}
	switch {
	case t.Order.Guest != nil:
		rules = append(rules, guestRules...)
	case t.Order.Kind == job.Fix:
		rules = append(rules,
			"If the feedback is about an earlier commit's message, reword that commit with `git commit --amend` or `git rebase --interactive --keep-base`. Only Drover's own commits can be reworded.",
			"The pull request's title is "+oneLine(t.Order.Title)+". Only if that should change, give the new one under the heading `## Title`, before your summary.")
	default:
		rules = append(rules, "The commit's subject becomes the title of the pull request.")
	}
	p.list("How to commit", rules)
	t.recentSubjects(p)
}

func (t Task) recentSubjects(p *page) {
	if t.Subjects != nil {
		p.say("The repository's recent commits have these subjects:")
		p.quote(strings.Join(t.Subjects, "\n"))
	}
}

// ReadCommitMessage returns the message that a reply gives, if it does.
func ReadCommitMessage(messages []string) string { return literalSection(messages, "Commit message") }

// ReadTitle returns the title that a reply gives, if it does.
func ReadTitle(messages []string) string {
	title, _, _ := strings.Cut(literalSection(messages, "Title"), "\n")
	title = strings.TrimSpace(title)
	if bare := strings.Trim(title, "`"); title == "`"+bare+"`" && !strings.Contains(bare, "`") {
		return bare
	}
	return title
}

// literalSection returns the first code block of the last such section, or else all of it.
func literalSection(messages []string, title string) string {
	for _, message := range slices.Backward(messages) {
		source := []byte(section(message, title))
		if len(source) == 0 {
			continue
		}
		var block string
		walk(source, func(node ast.Node) bool {
			if node.Kind() == ast.KindFencedCodeBlock && block == "" {
				block = string(node.Lines().Value(source))
			}
			return node.Kind() == ast.KindDocument
		})
		if block == "" {
			return string(source)
		}
		return strings.TrimSpace(block)
	}
	return ""
}

// LeftOut tells a coder why the gate may have seen less than it did.
func LeftOut(paths []string) string {
	if paths == nil {
		return ""
	}
	const most = 20
	var p page
	p.say("The command ran in a fresh clone of your commit, which lacks these files of yours. Add any that belong to the work with `git add --force`.")
	p.quote(strings.Join(paths[:min(len(paths), most)], "\n"))
	return "\n" + p.String()
}
