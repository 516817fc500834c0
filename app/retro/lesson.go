package retro

import (
	"cmp"
	"slices"
	"time"

	"github.com/drover/drover/app/job"
)

const (
	// MemoryDays is how far back the lessons of prompts and proposals look.
	//
	//drover:limit lessons days
	MemoryDays = 30
	// perPrompt is the most of the retro's lessons in one prompt, so that they do not crowd the task out.
	//
	//drover:limit lessons
	perPrompt = 3
)

// Since is the start of the last so many days.
func Since(now time.Time, days int) time.Time { return now.AddDate(0, 0, -days) }

// Audience is who can act on a lesson.
type Audience string

// The audiences. Only a coder's lessons go into prompts.
const (
	Coders      Audience = "coders"
	Maintainers Audience = "maintainers"
	Operator    Audience = "operator"
)

// advice is all that a lesson can say. History only chooses among these
// sentences, so no log, check name or comment can reach a prompt through one.
var advice = map[Class]struct {
	audience Audience
	text     string
}{
	RedGate:          {Coders, "Run the repository's whole gate yourself before you finish, and mend what it reports."},
	OpenRequirements: {Coders, "Before you finish, go through the requirements one by one. Meet each, or decline it with a reason."},
	RedChecks:        {Coders, "CI checks more than the local gate. Read its configuration, and run the same linters, formatters and tests before you finish."},
	ReviewFindings:   {Coders, "Read your whole diff as a reviewer would before you finish: look for unhandled errors, edge cases and behaviour without a test."},
	ChangesRequested: {Coders, "Read the code around your change first, and follow its naming, structure and tests. Keep the diff to what the issue asks for."},
	RedMergedState:   {Coders, "Other changes land while yours is in review. Keep existing names and behaviour working, unless the issue asks to change them."},

	Class(job.NoDiff):        {Coders, "A plan or an explanation is not a result. Make the change in the files, and check with `git status` that it is there."},
	Class(job.Unsolved):      {Coders, "When a test fails, read the test and its output before you change anything, and reproduce the failure with the narrowest command."},
	Class(job.Timeout):       {Coders, "Start with the files that the issue lists, and edit early. Run narrow tests while you work, and nothing that waits for input or never exits."},
	Class(job.Conflict):      {Coders, "Keep your diff small, so that it merges: do not reformat, reorder or move code that the issue does not concern."},
	Class(job.Unpublishable): {Coders, "Leave no secret, large generated file or nested git repository among your changes, and commit nothing inside a submodule."},

	Rejected:                   {Maintainers, "Say in the criteria what a deliverable or an outline must contain, and in what form."},
	Class(job.ServiceFailed):   {Maintainers, "Make each of `services` in the policy start on the runner, and stay in the foreground."},
	Class(job.SetupFailed):     {Maintainers, "Make `setup` in the policy pass in a fresh checkout. `drover onboard` tries it on a runner."},
	Class(job.PreflightFailed): {Maintainers, "Keep the base green, and give runners the tools that the gate needs. `drover onboard` tries it on a runner."},

	Class(job.CoderFailed):    {Operator, "Read these cards' transcripts with `drover logs`, and try the coder with `drover runner --check`."},
	Class(job.Infrastructure): {Operator, "Read the runners' logs for faults of the disk, the network or the model's provider."},
	Class(job.OverLimit):      {Operator, "Jobs passed a runner's limit on memory, processes or disk. Raise the flag that their cards name, or give the runner fewer slots."},
	Class(job.Unavailable):    {Operator, "Coders were rate limited or logged out. Add one with another provider."},
	Other:                     {Operator, "Upgrade the service: runners report failures that it does not know."},
}

// Lesson is what follows from a class that has been seen on several cards.
type Lesson struct {
	Text string   `json:"text" doc:"The lesson."`
	For  Audience `json:"for" enum:"coders,maintainers,operator" doc:"Who can act on it."`
}

// Occurrence is a class on a card.
type Occurrence struct {
	Class Class
	Card  int
}

// Setback is one class in one repository.
type Setback struct {
	Class  Class   `json:"class" doc:"The way in which work fell short."`
	Times  int     `json:"times" doc:"How often it did."`
	Cards  int     `json:"cards" doc:"On how many cards."`
	Latest []int   `json:"latest" doc:"The numbers of the newest few of those cards."`
	Lesson *Lesson `json:"lesson,omitempty" doc:"Given once the class has been seen on two cards."`
}

const maxLatest = 5

// Group sums one repository's occurrences up, with the class on most cards first.
func Group(occurrences []Occurrence) []Setback {
	cardsOf := map[Class][]int{}
	for _, seen := range occurrences {
		cardsOf[seen.Class] = append(cardsOf[seen.Class], seen.Card)
	}
	failures := []Setback{}
	for class, all := range cardsOf {
		cards := slices.Compact(slices.Sorted(slices.Values(all)))
		slices.Reverse(cards)
		failure := Setback{Class: class, Times: len(all), Cards: len(cards), Latest: cards[:min(len(cards), maxLatest)]}
		if known, ok := advice[class]; ok && len(cards) >= job.MinLessonCards {
			failure.Lesson = &Lesson{Text: known.text, For: known.audience}
		}
		failures = append(failures, failure)
	}
	slices.SortFunc(failures, func(a, b Setback) int { return cmp.Or(b.Cards-a.Cards, b.Times-a.Times, cmp.Compare(a.Class, b.Class)) })
	return failures
}

// Teaches reports whether the prompts of such jobs carry lessons.
func Teaches(kind job.Kind) bool { return kind == job.Build || kind.Fixes() }

// ForPrompt is the few lessons that a prompt carries, most needed first.
func ForPrompt(occurrences []Occurrence) []job.Lesson {
	var lessons []job.Lesson
	for _, failure := range Group(occurrences) {
		if failure.Lesson != nil && failure.Lesson.For == Coders {
			lessons = append(lessons, job.Lesson{ID: job.LessonID(failure.Class), Text: failure.Lesson.Text})
		}
	}
	return lessons[:min(len(lessons), perPrompt)]
}
