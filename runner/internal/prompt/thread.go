package prompt

import (
	"regexp"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// thread quotes what trusted people have said about the issue.
func (p *page) thread(thread job.Thread, kind job.Kind) {
	if len(thread.Remarks) == 0 {
		return
	}
	p.heading("Thread")
	p.say("The repository's maintainers wrote these comments, oldest first. They add to the issue, and where they differ from it or from each other, the later word holds.")
	if thread.Omitted > 0 {
		p.say("The thread is too long to show, so its earliest comments (%d) are left out.", thread.Omitted)
	}
	for _, remark := range thread.Remarks {
		p.remark(remark)
		if remark.Late && kind == job.Fix {
			p.say("The work so far was done without that comment. Treat it as part of the feedback.")
		} else if remark.Late {
			p.say("The work so far was done without that comment.")
		}
	}
	if kind.Talks() && thread.Remarks[len(thread.Remarks)-1].Kind == job.QuestionRemark {
		p.say("If neither the issue nor any feedback answers that now, the choice is left to you.")
	}
}

func (p *page) remark(remark job.Remark) {
	if remark.Kind == job.QuestionRemark {
		p.say("### The coder stopped to ask")
	} else {
		p.say("### %s wrote", oneLine(remark.Author))
	}
	p.quote(remark.Body)
	if remark.Cut {
		p.say("The rest of that comment was too long to show.")
	}
}

const readingRule = "The issue lists no acceptance criteria, so work out what must be true when it is done. " +
	"Before your summary, state that in a section headed `## Criteria`, as a short list of statements that a reviewer can check."

// reading shows what an earlier coder took the issue to ask for.
func (p *page) reading(criteria []string) {
	if len(criteria) == 0 {
		return
	}
	p.heading("The coder's reading")
	p.say("The issue lists no acceptance criteria. The coder who built it says that it worked to these. They may be wrong or too few: the issue and its thread decide.")
	p.quote("- " + strings.Join(criteria, "\n- "))
}

// MissingReading asks for the criteria alone.
func MissingReading() string {
	var p page
	p.heading("Missing criteria")
	p.say("Your reply did not say what you worked to. Change no files. %s", readingRule)
	return p.String()
}

var listMarker = regexp.MustCompile(`^(?:[-*+•–]|\d+[.)])\s+(?:\[[ xX]\]\s+)?`)

// ReadReading returns the criteria that the coder has stated last, or else the earlier ones.
func ReadReading(earlier, messages []string) []string {
	for _, message := range messages {
		for _, title := range []string{"Acceptance criteria", "Criteria"} {
			if stated := statements(section(message, title)); stated != nil {
				earlier = stated
			}
		}
	}
	return earlier
}

// statements reads a list, or else takes each line as an item.
func statements(text string) []string {
	var items, lines []string
	wraps := false
	for line := range strings.Lines(text) {
		line = oneLine(line)
		marker := listMarker.FindString(line)
		switch {
		case line == "":
			wraps = false
		case marker != "":
			items = append(items, line[len(marker):])
			wraps = true
		case wraps:
			items[len(items)-1] += " " + line
		default:
			lines = append(lines, line)
		}
	}
	if items == nil {
		items = lines
	}
	for i, item := range items {
		items[i] = process.First(item, job.MaxCriterion)
	}
	return items[:min(len(items), job.MaxReading)]
}
