package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/spec"
)

// Work is what a new card asks for.
type Work struct {
	Title    string     `json:"title" doc:"The issue's title."`
	Spec     string     `json:"spec,omitempty" doc:"What should change and why, in Markdown. It may be a whole issue, with its own criteria and files."`
	Criteria []string   `json:"criteria,omitempty" doc:"What must be true when it is done, one statement each."`
	Files    []string   `json:"files,omitempty" doc:"The paths to modify, with (new) after any that does not exist yet."`
	Kind     board.Kind `json:"kind,omitempty" doc:"feature, unless it is a task (which yields a text), an epic (which holds sub-issues) or a plan (an idea to break down into epics)."`
	Priority *int       `json:"priority,omitempty" doc:"From 0, which goes first, to 4. The default is 2."`
	Base     string     `json:"base,omitempty" doc:"The branch to build it on and merge it into, as for a backport. The default is the policy's."`
	Coder    string     `json:"coder,omitempty" doc:"The coder that is to work on it, by the name that a runner gives it."`
	Labels   []string   `json:"labels,omitempty" doc:"Further labels, such as size:large."`
	Keyed
}

// KindNames are the values of Work.Kind.
func KindNames() []string {
	var names []string
	for _, kind := range board.Kinds(board.Kind.CanBeChosen) {
		names = append(names, string(kind))
	}
	return names
}

// KindChoices words them as "a, b or c".
func KindChoices() string {
	names := KindNames()
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// GitHub's limits.
const (
	// maxTitle is the longest title of a dispatched card.
	//
	//drover:limit api characters
	maxTitle = 256
	maxLabel = 50
	// maxLabels is the most further labels of a dispatched card.
	//
	//drover:limit api
	maxLabels = 20
)

const lowestPriority = 4

// issue refuses work that GitHub would refuse, or that is approved and would
// only be blocked as not ready.
func (w Work) issue(rules policy.Policy, by forge.Login, approved bool) (board.NewIssue, error) {
	issue := board.NewIssue{Title: oneLine(w.Title), Body: w.body(), By: by, Approved: approved}
	kind := w.kind()
	var err error
	switch {
	case issue.Title == "" || utf8.RuneCountInString(issue.Title) > maxTitle:
		return issue, query.Invalid.Errorf("title takes from 1 to %d characters", maxTitle)
	case utf8.RuneCountInString(issue.Body) > spec.MaxChars-board.MarkerRoom:
		return issue, query.Invalid.Errorf("spec, criteria and files take up to %d characters together", spec.MaxChars-board.MarkerRoom)
	}
	if issue.Labels, err = w.labels(rules.Labels, kind, approved); err != nil || !approved {
		return issue, err
	}
	var problems []string
	for _, problem := range spec.Parse(issue.Body).Problems(kind.Required(rules)) {
		problems = append(problems, problem.What)
	}
	if problems != nil {
		return issue, query.Invalid.Errorf("this is not ready to build: %s Give what is missing, or dispatch it to the backlog.", strings.Join(problems, " "))
	}
	return issue, nil
}

func (w Work) kind() board.Kind {
	return board.Kind(strings.ToLower(cmp.Or(strings.TrimSpace(string(w.Kind)), string(board.Feature))))
}

func (w Work) labels(names policy.Labels, kind board.Kind, approved bool) (labels forge.Labels, err error) {
	if !kind.CanBeChosen() {
		return nil, query.Invalid.Errorf("unknown kind %.40q: use %s", w.Kind, KindChoices())
	}
	if len(w.Labels) > maxLabels {
		return nil, query.Invalid.Errorf("labels takes up to %d", maxLabels)
	}
	chosen, err := w.choices()
	if err != nil {
		return nil, err
	}
	wanted := append(slices.Concat(w.Labels, chosen), kind.Label(names))
	if w.Priority != nil {
		if *w.Priority < 0 || *w.Priority > lowestPriority {
			return nil, query.Invalid.Errorf("priority must be between 0 and %d", lowestPriority)
		}
		wanted = append(wanted, names.PriorityPrefix+strconv.Itoa(*w.Priority))
	}
	if !approved {
		wanted = append(wanted, names.Backlog)
	}
	for _, label := range wanted {
		switch label = oneLine(label); {
		case strings.EqualFold(label, names.Ready):
			return nil, query.Invalid.Errorf("%s is not given as a label; set ready instead", names.Ready)
		case utf8.RuneCountInString(label) > maxLabel:
			return nil, query.Invalid.Errorf("a label takes up to %d characters", maxLabel)
		case label != "" && !labels.Has(label):
			labels = append(labels, label)
		}
	}
	return labels, nil
}

// choices are the labels that choose the base and the coder. The card says if no such one exists.
func (w Work) choices() (labels []string, err error) {
	if base := oneLine(w.Base); base != "" {
		if err := policy.CheckBase(base); err != nil {
			return nil, query.Invalid.Errorf("base %v", err)
		}
		labels = append(labels, board.BaseChoice.Label(base))
	}
	if coder := oneLine(w.Coder); coder != "" {
		labels = append(labels, board.CoderChoice.Label(coder))
	}
	for _, label := range labels {
		if utf8.RuneCountInString(label) > maxLabel {
			return nil, query.Invalid.Errorf("%.60q is too long for a label, which takes up to %d characters", label, maxLabel)
		}
	}
	return labels, nil
}

// body writes the work as a person would.
func (w Work) body() string {
	return strings.TrimSpace(clean(w.Spec) + section("Acceptance criteria", w.Criteria, oneLine) + section("Files to modify", w.Files, path))
}

func section(heading string, items []string, write func(string) string) string {
	var list strings.Builder
	for _, item := range items {
		if item = write(item); item != "" {
			list.WriteString("\n- " + item)
		}
	}
	if list.Len() == 0 {
		return ""
	}
	return "\n\n## " + heading + list.String()
}

// path puts a path in a code span, where __init__.py is not bold.
func path(typed string) string {
	name, note := oneLine(typed), ""
	if name == "" || strings.Contains(name, "`") {
		return name
	}
	if at := len(name) - len("(new)"); at > 0 && strings.EqualFold(name[at:], "(new)") {
		name, note = strings.TrimSpace(name[:at]), " (new)"
	}
	return fmt.Sprintf("`%s`%s", name, note)
}

var stray = strings.NewReplacer("\r\n", "\n", "\x00", "", "\uFEFF", "")

func clean(text string) string {
	return strings.TrimSpace(stray.Replace(strings.ToValidUTF8(text, "\uFFFD")))
}

func oneLine(text string) string { return strings.Join(strings.Fields(clean(text)), " ") }
