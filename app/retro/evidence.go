package retro

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// Limits on a study. The sizes are in bytes.
const (
	// MaxAttempts is how many of the newest attempts that were sent back are read for lessons.
	//
	//drover:limit lessons
	MaxAttempts = 300
	// maxStudy is the most evidence that the coder reads. The oldest is left out.
	//
	//drover:limit lessons bytes
	maxStudy = 100_000
	// maxWords is how much of the start of one comment it reads.
	//
	//drover:limit lessons bytes
	maxWords = 1000
	// maxOutput is how much of the end of one log it reads.
	//
	//drover:limit lessons bytes
	maxOutput = 1500
	// maxPerCard is the most comments and logs from one card, so that a long review does not crowd the others out.
	//
	//drover:limit lessons
	maxPerCard = 12
	// maxDecided is how many of the newest earlier lessons a new one is compared with.
	//
	//drover:limit lessons
	maxDecided = 100
	maxName    = 200
)

// Finished is a reported attempt, with what it was asked to do.
type Finished struct {
	Card   int
	Order  job.Order
	Result job.Result
	// Siblings are those that it was given.
	Siblings job.Siblings
}

// Evidence lists what trusted people asked of the attempt, and what the gate and CI
// refused. It has nothing that a coder said.
func (f Finished) Evidence() []job.Evidence {
	if f.Order.Kind != job.Build && f.Order.Kind != job.Fix {
		return nil
	}
	found := f.requests()
	// A stranger's text or code can make a log say anything.
	if !f.Order.Untrusted && !f.Order.IsForeign() {
		found = append(found, f.refusals()...)
	}
	return found
}

func (f Finished) requests() []job.Evidence {
	comments := slices.Clone(f.Order.Feedback.Comments)
	for _, note := range f.Order.Steering {
		comments = append(comments, job.Comment{ID: note.ID, Body: note.Body})
	}
	var found []job.Evidence
	for _, comment := range comments {
		if comment.Asks || askedNoChange([]job.Comment{comment}, f.Result) {
			continue
		}
		source := job.FromBot
		words := comment.Body // A reviewing bot lays its own words out as quotations.
		if !comment.Advisory {
			source = job.FromPerson
			words, _ = spec.SplitQuotes(comment.Body) // What a person quotes may be a stranger's or a coder's.
		}
		words = markdown.Cut(scrubbed(words), maxWords)
		if words == "" {
			continue
		}
		if comment.Path != "" && !f.Order.IsForeign() {
			words = fmt.Sprintf("On %s:\n%s", name(comment.Path), words)
		}
		found = append(found, job.Evidence{Card: f.Card, Source: source, Text: words})
	}
	return found
}

func (f Finished) refusals() []job.Evidence {
	var found []job.Evidence
	for _, check := range f.Order.Feedback.Checks {
		said := []string{check.Summary}
		for _, note := range check.Annotations {
			said = append(said, note.Path+": "+note.Message)
		}
		summary := markdown.Cut(scrubbed(strings.Join(said, "\n")), maxWords)
		text := fmt.Sprintf("Check %s: %s\n%s", name(check.Name), summary, ending(check.Log))
		found = append(found, job.Evidence{Card: f.Card, Source: job.FromCI, Text: text})
	}
	for _, gate := range []job.Gate{f.Result.FirstRed, f.Result.Gate} {
		if gate.Verdict == job.Failed && OutcomeOf(f.Order, f.Result) != Class(job.PreflightFailed) {
			text := fmt.Sprintf("$ %s\n%s", name(gate.Command), ending(gate.Output))
			// Unlike comments and CI's logs, this is not on GitHub for all of the repository's readers.
			found = append(found, job.Evidence{Card: f.Card, Source: job.FromGate, Text: text, Siblings: f.Siblings.PrivateIDs()})
		}
	}
	return found
}

func name(text string) string { return markdown.Cut(markdown.Line(scrubbed(text)), maxName) }

// ending is the end of some output. It is scrubbed first, since half of a secret cannot be recognised.
func ending(output string) string {
	output = scrubbed(output)
	if len(output) <= maxOutput {
		return output
	}
	return "…" + strings.ToValidUTF8(output[len(output)-maxOutput:], "")
}

// Study gathers the evidence of some attempts, which come newest first, as do the
// lessons that people have decided on. Those have used their own evidence up.
func Study(attempts []Finished, decided []job.Lesson) job.Study {
	study := job.Study{Decided: decided[:min(len(decided), maxDecided)]}
	used := map[job.EvidenceID]bool{}
	for _, lesson := range decided {
		for _, id := range lesson.Drawn {
			used[id] = true
		}
	}
	size := 0
	perCard := map[int]int{}
	for _, attempt := range attempts {
		for _, evidence := range attempt.Evidence() {
			if used[evidence.ID()] || perCard[evidence.Card] == maxPerCard {
				continue
			}
			size += len(evidence.Text)
			if size > maxStudy {
				return study
			}
			used[evidence.ID()] = true
			perCard[evidence.Card]++
			study.Evidence = append(study.Evidence, evidence)
		}
	}
	return study
}
