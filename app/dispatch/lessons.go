package dispatch

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/retro"
)

// lessons are chosen at the claim and are no part of the order, or each new one
// would queue every waiting job afresh. A job can do without them.
func (d *Dispatcher) lessons(ctx context.Context, attempt Attempt) []job.Lesson {
	if !retro.Teaches(attempt.Job.Order.Kind) {
		return nil
	}
	occurrences, err := d.Store.Occurrences(ctx, attempt.Repo.ID, retro.Since(d.Now(), retro.MemoryDays))
	if err != nil {
		d.Log.Warn("cannot read the lessons", "card", attempt.card(), "error", err)
	}
	return retro.ForPrompt(occurrences)
}

// study is gathered at the claim too, so that no card or job stores a copy of it. It is held to
// the attempt's own siblings, whose rules then guard its runner, its transcript and its pull request.
func (d *Dispatcher) study(ctx context.Context, attempt Attempt) (job.Study, error) {
	if attempt.Job.Order.Kind != job.Teach {
		return job.Study{}, nil
	}
	study, err := d.Store.Study(ctx, attempt.Repo.ID, retro.Since(d.Now(), retro.MemoryDays))
	return study.Within(attempt.Siblings), err
}

// boundedLessons cuts them down to what a card can hold.
func boundedLessons(lessons []job.Lesson) []job.Lesson {
	lessons = first(lessons, job.MaxLessons)
	for i, lesson := range lessons {
		drawn := slices.DeleteFunc(lesson.Drawn, func(id job.EvidenceID) bool { return len(id) > maxKind })
		lessons[i] = job.Lesson{
			Text: markdown.Cut(lesson.Text, maxLine), Example: markdown.Cut(lesson.Example, maxLine),
			Cards: first(lesson.Cards, maxItems), Drawn: first(drawn, maxItems),
		}
	}
	return lessons
}
