package prompt

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

const (
	readOnly     = "Read what you need of the repository in the current directory. You can change nothing."
	draftShape   = `"spec": "what should change and why", "criteria": ["When …, the … shall …"], "files": [{"path": "from/the/root", "new": false}]`
	outlineShape = `{"summary": "the approach, in a few paragraphs", ` +
		`"decisions": [{"title": "…", "context": "…", "options": ["…", "…"], "chosen": "one of options, word for word", "because": "…", "consequences": ["Good, because …", "Bad, because …"]}], ` +
		`"epics": [{"title": "…", "summary": "…", "milestones": [{"title": "…", "summary": "…", ` +
		`"features": [{"id": "f1", "title": "…", ` + draftShape + `, "depends_on": ["ids of earlier features"]}]}]}]}`
	asJSON = "End your reply with JSON in a code block, in this form: "
)

func (t Task) draftRules() []string {
	rules := []string{
		"Write each criterion so that a test can check it, in EARS form.",
		"List the files that will change, tests too. Confirm that each exists, or mark it new.",
	}
	if t.Order.MaxFiles > 0 {
		rules = append(rules, fmt.Sprintf("One issue lists %d files at most.", t.Order.MaxFiles))
	}
	return rules
}

// Refine asks for a thin issue to be filled in.
func (t Task) Refine() string {
	var p page
	p.heading("Refine")
	p.say("Issue #%d of %s is too thin to build from. Draft its spec, acceptance criteria and files. %s %s", t.Order.Brief.Issue, t.Repo, readOnly, unattended)
	t.describe(&p)
	p.list("How to draft", append(t.draftRules(), "Repeat the parts that it has, and widen nothing.", asJSON+"{"+draftShape+"}"))
	return p.String()
}

// Decompose asks for an idea's outline.
func (t Task) Decompose() string {
	var p page
	p.feedback(t.Order.Feedback)
	p.heading("Decompose")
	p.say("Plan the idea in issue #%d of %s. %s Record what you assume. %s", t.Order.Brief.Issue, t.Repo, readOnly, t.conduct())
	t.describe(&p)
	p.list("How to plan", slices.Concat([]string{
		"An epic is approved as one. A milestone is worth having by itself. A feature is one small pull request that leaves the project working.",
		fmt.Sprintf("Use as few of each as the idea needs, and %d features at most. A feature's builder sees only its own text.", job.MaxFeatures),
		"Record each choice that is costly to undo as a decision, with the options that you rejected.",
	}, t.draftRules(), []string{asJSON + outlineShape}))
	return p.String()
}

// Antagonise opens the session that attacks each Outline.
func (t Task) Antagonise() string {
	var p page
	p.feedback(t.Order.Feedback)
	p.heading("Antagonise")
	p.say("Someone else has planned the idea in issue #%d of %s. Find what would make the plan fail. %s Nobody can answer questions.", t.Order.Brief.Issue, t.Repo, readOnly)
	t.describe(&p)
	p.list("How to judge", []string{
		"Look for parts of the idea that no feature covers, work that it does not ask for, false claims about the code, missing dependencies, criteria that no test can check, and simpler ways.",
		"Object only to what you have confirmed and what matters. Repeat an earlier objection only if it still holds.",
		asJSON + `{"objections": ["what is wrong, and why"]}. An empty list accepts the plan.`,
	})
	return p.String() + "\n"
}

// Outline puts one before the antagonist.
func Outline(outline job.Outline) string {
	text, _ := json.MarshalIndent(outline, "", " ") // It holds only strings and lists.
	var p page
	p.heading("Outline to judge")
	p.quote(string(text))
	return p.String()
}

// Objections puts them before the decomposer.
func Objections(objections []string) string {
	var p page
	p.list("Objections", objections)
	p.say("Meet each, or say in the summary why it is mistaken. End with the whole outline again, as JSON in a code block.")
	return p.String()
}

// Malformed sends a JSON answer back with its errors.
func Malformed(why error) string {
	var p page
	p.heading("Malformed answer")
	p.quote(process.First(why.Error(), job.MaxOutput))
	p.say("Mend that, and end with the whole answer again, as JSON in a code block.")
	return p.String()
}

// ReadDraft reads the answer to Refine.
func ReadDraft(messages []string) (*job.Draft, error) {
	return readJSON[job.Draft](messages, "criteria")
}

// ReadOutline reads the answer to Decompose.
func ReadOutline(messages []string) (*job.Outline, error) {
	outline, err := readJSON[job.Outline](messages, "epics")
	if err == nil {
		outline.Objections = nil // Those are the antagonist's to give.
	}
	return outline, err
}

// ReadObjections takes only an explicit, empty list for agreement.
func ReadObjections(messages []string) ([]string, error) {
	answer, err := readJSON[struct {
		Objections []string `json:"objections"`
	}](messages, "objections")
	if err != nil {
		return nil, err
	}
	if answer.Objections == nil {
		return nil, errors.New("objections must be a list")
	}
	var objections []string
	for _, objection := range answer.Objections[:min(len(answer.Objections), job.MaxObjections)] {
		if objection = strings.TrimSpace(objection); objection != "" {
			objections = append(objections, process.First(objection, maxRemark))
		}
	}
	return objections, nil
}
