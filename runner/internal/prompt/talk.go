package prompt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

const (
	askRule = "Decide what you can for yourself. Ask only when a decision is truly a person's, and a wrong guess would waste the work. " +
		"To ask, stop, and end your reply with a section headed `## Question` in place of all others, with the choices and the one that you would take. " +
		"Your files are kept, and the answer may take hours."
	assumptionsRule = "If you had to assume something that a reviewer might not, list it before your summary in a section headed `## Assumptions`."
	nothingToDoRule = "If there is nothing to do, or the request is mistaken, change nothing and say why. All of that reply is shown."
)

// conduct says whether the coder may stop for a question.
func (t Task) conduct() string {
	if t.Order.MayAsk {
		return "Do not stop at a plan. " + askRule
	}
	return unattended
}

// NobodyAnswers is for a coder that has asked although it may not.
const NobodyAnswers = "## No answer\n\nNobody can answer now. Take the choice that you think best, say what you assumed, and finish the task.\n"

// CarryOn opens a turn whose only purpose is to bring Steering.
const CarryOn = "The task is not over yet.\n"

// Steering brings what people have said since the job began.
func Steering(notes []job.Remark) string {
	if len(notes) == 0 {
		return ""
	}
	var p page
	p.heading("New instructions")
	p.say("The repository's maintainers have just written this. Where it differs from the issue or from what was said before, it holds.")
	for _, note := range notes {
		p.remark(note)
	}
	p.say("Keep the work that still fits, see whether a step that was cut short took effect, and carry on. " +
		"End with a whole reply in the form that your task asks for.")
	return "\n" + p.String()
}

// InSession is the task for a coder whose resumed session has heard these words already.
func (t Task) InSession(heard []job.Mark) Task {
	t.inSession = true
	t.Order.Thread.Omitted = 0
	t.Order.Thread.Remarks = slices.DeleteFunc(slices.Clone(t.Order.Thread.Remarks), func(r job.Remark) bool {
		return slices.Contains(heard, r.Mark())
	})
	if t.Order.Kind != job.Fix { // A round still owes each of its comments a reply.
		t.Order.Feedback.Comments = slices.DeleteFunc(slices.Clone(t.Order.Feedback.Comments), func(c job.Comment) bool {
			return slices.Contains(heard, c.Mark())
		})
	}
	return t
}

var saysNone = regexp.MustCompile(`(?i)^\PL*(none|n/?a|no (open |further )?questions?)?\PL*$`)

// LastWords returns the whole of a reply's last message.
func LastWords(messages []string) string { return Words(lastMessage(messages)) }

// Words fits a coder's text for Failure.Words.
func Words(text string) string {
	return process.First(strings.ReplaceAll(text, "\r\n", "\n"), job.MaxWords)
}

func lastMessage(messages []string) string {
	for _, message := range slices.Backward(messages) {
		if message = strings.TrimSpace(message); message != "" {
			return message
		}
	}
	return ""
}

// ReadAssumptions returns those that the coder has listed last, or else the earlier ones.
func ReadAssumptions(earlier, messages []string) []string {
	for _, message := range messages {
		if listed := section(message, "Assumptions"); listed != "" {
			earlier = slices.DeleteFunc(statements(listed), saysNone.MatchString)
		}
	}
	return earlier
}
