package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/sim/hub"
)

// thread follows one issue of the story.
type thread struct {
	issue
	repo string
	// number is zero while the issue is only planned, for after another card.
	number int
	after  portfolio.Name
	card   query.Card
	// told is the last thing that was narrated of the card.
	told string
	// approved is the head that the reviewer approved last.
	approved                     string
	objected, interfered, merged bool
	steered                      bool
	// answered is the last attempt whose question has had a reply.
	answered job.Attempt
}

func (t *thread) name() portfolio.Name {
	if t.number == 0 {
		return portfolio.Name(t.repo)
	}
	return portfolio.Ref{Repo: forge.RepoName(t.repo), Number: t.number}.Name()
}

// play files the story's issues and acts on their cards until all are done.
func (w *world) play(ctx context.Context, s story) error {
	person, repo := w.hub.As(maintainer), w.repos[0]
	ready, err := w.readyLabel(ctx, repo)
	if err != nil {
		return err
	}
	var threads []*thread
	for _, issue := range s.issues {
		number, err := person.OpenIssue(repo, issue.title, issue.body, ready)
		if err != nil {
			return fmt.Errorf("file %q: %w", issue.title, err)
		}
		t := &thread{issue: issue, repo: repo, number: number}
		w.tell(t, maintainer, "files %q and labels it %s", issue.title, ready)
		threads = append(threads, t)
	}
	if s.update != nil {
		t, err := w.proposeUpdate(repo, *s.update)
		if err != nil {
			return err
		}
		threads = append(threads, t)
	}
	if s.sequel != nil {
		t, err := w.plan(ctx, *s.sequel, threads[0])
		if err != nil {
			return err
		}
		threads = append(threads, t)
	}

	err = until(ctx, func() (bool, error) {
		finished := true
		for _, t := range threads {
			if err := w.follow(ctx, s.cast, person, t); err != nil {
				return false, err
			}
			finished = finished && t.card.Lane == board.Done
		}
		if !finished {
			return false, nil
		}
		return w.store.Idle(ctx) // until the issues are closed and the branches deleted
	})
	if err != nil {
		return err
	}
	if s.cast != nil {
		w.print("\nNobody pressed Merge in %s: Drover did, once each was green, approved, and had passed the gate with the base as it then was.", repo)
	}
	stacked, err := w.playStack(ctx, s.stack)
	if err != nil {
		return err
	}
	threads = append(threads, stacked...)
	if s.cast != nil {
		if err := w.playLessons(ctx); err != nil {
			return err
		}
	}
	w.print("\nEvery card is merged and done.")
	if err := w.showProject(threads); err != nil {
		return err
	}
	if w.config.Issue == "" {
		return nil
	}
	return w.showResult(ctx, repo)
}

// readyLabel respects a policy that renames it.
func (w *world) readyLabel(ctx context.Context, name string) (string, error) {
	repo, err := w.store.FindRepo(ctx, forge.RepoName(name))
	rules, _ := repo.Rules()
	return rules.Labels.Ready, err
}

// follow narrates what has become of a card, and does what the maintainer would.
func (w *world) follow(ctx context.Context, cast *cast, person *hub.Person, t *thread) error {
	if t.number == 0 {
		return w.awaitFiling(ctx, t)
	}
	if found, err := w.look(ctx, t); !found {
		return err
	}
	switch blocked := t.card.Blocked; {
	case t.card.Row.Summary().HasQuestion():
		return w.answerQuestion(t)
	case blocked != nil && blocked.Class.NeedsPerson():
		return w.giveUp(t, cmp.Or(blocked.Words, blocked.Output))
	case t.note != "" && t.answered.Job != 0 && t.card.Lane == board.InProgress:
		return w.steer(ctx, person, t)
	case t.card.Lane == board.InReview && cast != nil && t.repo == w.repos[0]:
		return cast.attend(w, t)
	case t.card.Lane == board.InReview && !t.merged:
		return w.merge(person, t)
	}
	return nil
}

// look reads a card, if Drover has made it yet, and narrates what is new.
func (w *world) look(ctx context.Context, t *thread) (found bool, err error) {
	card, err := w.cards.Card(ctx, access.Operator(), query.CardQuery{Card: t.name()})
	if errors.Is(err, query.ErrNoCard) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	t.card = card
	w.narrate(t)
	return true, nil
}

func (w *world) narrate(t *thread) {
	news := t.card.NextAction
	switch {
	case t.card.Lane == board.Done:
		news = fmt.Sprintf("Pull request #%d is merged.", *t.card.PR)
	case t.card.Lane == board.Cancelled:
		return // The maintainer has just said so.
	case t.card.Row.Summary().HasQuestion():
		news = fmt.Sprintf("The coder saves its work, and asks: %q", t.card.Blocked.Words)
	case t.card.Blocked != nil:
		news = "Blocked. " + strings.ReplaceAll(t.card.Blocked.Reason, " The issue ", "\n- The issue ")
	case strings.HasPrefix(news, "Waiting for GitHub"), strings.HasPrefix(news, "Waiting for a free runner"):
		return // over before it can be read
	}
	if news != t.told {
		t.told = news
		w.tell(t, t.card.Lane.Title(), "%s", news)
	}
}

func (w *world) merge(person *hub.Person, t *thread) error {
	pull, err := person.Pull(t.repo, *t.card.PR)
	if err != nil || pull.GetMerged() {
		return err
	}
	if pull.GetDraft() {
		return w.giveUp(t, pull.GetBody())
	}
	t.merged = true
	w.tell(t, maintainer, "reads pull request #%d and merges it", pull.GetNumber())
	return person.Merge(t.repo, pull.GetNumber(), "squash")
}

func (w *world) giveUp(t *thread, details string) error {
	if details != "" {
		w.print("\n%s", details)
	}
	w.print("\n%s cannot get to done without a person, so the story ends here.", t.name())
	return ErrUnfinished
}

func (w *world) showResult(ctx context.Context, repo string) error {
	bare, err := w.hub.GitDir(repo)
	if err != nil {
		return err
	}
	result := w.path(resultDir)
	if output, err := exec.CommandContext(ctx, "git", "clone", "--quiet", "--", bare, result).CombinedOutput(); err != nil {
		return fmt.Errorf("check the result out: %w: %s", err, output)
	}
	w.print("The change was merged in a copy, and your repository is untouched. See it with:\n\n  git -C %s show", quote(result))
	return nil
}
