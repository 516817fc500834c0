package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/cmd/drover/internal/history"
)

// replay builds a repository's last commits again, one at a time and oldest first.
// The simulated GitHub gets a commit only after its card has ended, so no coder
// can find the answer there.
type replay struct {
	history *history.History
	commits []history.Commit
	// remarks say why there are fewer commits than were asked for.
	remarks []string
}

func planReplay(ctx context.Context, past *history.History, count int) (*replay, error) {
	commits, err := past.Last(ctx, count)
	if err != nil {
		return nil, err
	}
	r := &replay{history: past}
	if len(commits) < count {
		r.remarks = append(r.remarks, fmt.Sprintf("%s has only %s.", past.Branch, counted(len(commits), "commit")))
	}
	for _, commit := range commits {
		switch {
		case commit.Parent == "":
			r.remarks = append(r.remarks, commit.Name.Short()+" is left out: the repository has no earlier commit to build it on.")
		case len(commit.Changes) == 0:
			r.remarks = append(r.remarks, commit.Name.Short()+" is left out: it changes no file.")
		default:
			r.commits = append(r.commits, commit)
		}
	}
	if len(r.commits) == 0 {
		return nil, errors.New("there is nothing to replay. " + strings.Join(r.remarks, " "))
	}
	return r, past.MoveTo(ctx, r.commits[0].Parent)
}

// playReplay shows the table even if it is cut short.
func (w *world) playReplay(ctx context.Context, r *replay) error {
	if err := w.tellOfSandbox(ctx); err != nil {
		return err
	}
	var results []result
	for _, commit := range r.commits {
		outcome, err := w.replayCommit(ctx, r.history, commit)
		if err != nil {
			w.showResults(r, results)
			return fmt.Errorf("replay %s: %w", commit.Name.Short(), err)
		}
		results = append(results, outcome)
		w.print("")
	}
	w.showResults(r, results)
	if err := w.showWork(results); err != nil {
		return err
	}
	if slices.ContainsFunc(results, result.isHeld) {
		return ErrUnfinished
	}
	return nil
}

// tellOfSandbox says how the repository's commands run, since the scripted coder does without a sandbox if it must.
func (w *world) tellOfSandbox(ctx context.Context) error {
	return until(ctx, func() (bool, error) {
		runners, err := w.store.RunnersFor(ctx, forge.RepoName(w.repos[0]))
		switch {
		case len(runners) == 0:
			return false, err
		case runners[0].Sandboxed:
			w.print("Setup and the gate run in the sandbox, with the network %s.\n", w.config.Runner.Network)
		case w.scripted:
			w.print("Warning: there is no sandbox, so setup and the gate can do all that you can. In a runner's sandbox they may fare differently.\n")
		default:
			w.print("Warning: there is no sandbox, so your coder can read the real commits on this disk if it looks for them.\n")
		}
		return true, err
	})
}
