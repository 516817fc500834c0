package research

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/work"
)

// maxPlanRounds is how often the antagonist may attack an outline.
//
//drover:limit planning
const maxPlanRounds = 3

// Plan has an idea argued out, and publishes the records of its decisions.
func Plan(ctx context.Context, j *work.Job) error {
	co, err := j.ReadOnlyCheckout(ctx)
	if err != nil {
		return err
	}
	outline, err := argue(ctx, co)
	if err != nil {
		return err
	}
	j.Result.Outline = outline
	if len(outline.Decisions) == 0 {
		return nil
	}
	if err := commitRecords(ctx, j, outline.Decisions); err != nil {
		return err
	}
	return j.Publish(ctx)
}

// argue keeps the two apart: each hears only the other's answers, not its reasoning.
func argue(ctx context.Context, co *work.Checkout) (*job.Outline, error) {
	task := prompt.Task{Repo: co.Repo.Name, Order: co.Order}
	decomposer := co.Lead(ctx, task, prompt.Task.Decompose)
	defer decomposer.Close()
	antagonist := co.Converse(ctx, task.Antagonise())
	defer antagonist.Close()
	proposal := work.Form[*job.Outline]{Name: "outline", Again: prompt.Malformed, Read: func(reply []string) (*job.Outline, error) {
		return readOutline(co, reply)
	}}
	critique := work.Form[[]string]{Name: "list of objections", Again: prompt.Malformed, Read: prompt.ReadObjections}

	question := ""
	for round := 1; ; round++ {
		co.Step("the decomposer has the word", "round", round)
		outline, err := proposal.Ask(ctx, decomposer, question)
		if err != nil {
			return nil, err
		}
		co.Step("the antagonist has the word", "round", round)
		antagonist.Other = decomposer.Name()
		outline.Objections, err = critique.Ask(ctx, antagonist, prompt.Outline(*outline))
		if err != nil {
			return nil, err
		}
		if len(outline.Objections) == 0 || round >= maxPlanRounds {
			question = decomposer.CarryOn()
			if question != "" { // A person has spoken while the antagonist had the word.
				continue
			}
			co.Result.Coder = decomposer.Name()
			co.Result.Tier = decomposer.Tier()
			co.Result.Steered = decomposer.Steered()
			return outline, nil
		}
		question = prompt.Objections(outline.Objections)
	}
}

// readOutline takes only one whose every feature will pass the Ready gate.
func readOutline(co *work.Checkout, reply []string) (*job.Outline, error) {
	outline, err := prompt.ReadOutline(reply)
	if err != nil {
		return nil, err
	}
	if problems := outline.Problems(co.Order.MaxFiles); problems != nil {
		return nil, asError(problems)
	}
	var problems []string
	added := map[job.FeatureID][]string{} // by a feature and all that it depends on
	for _, feature := range outline.Features() {
		var there []string
		for _, earlier := range feature.DependsOn {
			there = append(there, added[earlier]...)
		}
		for _, problem := range missingPaths(co, feature.Files, there) {
			problems = append(problems, fmt.Sprintf("Feature %q: %s", feature.ID, problem))
		}
		for _, file := range feature.Files {
			there = append(there, file.Path)
		}
		added[feature.ID] = slices.Compact(slices.Sorted(slices.Values(there)))
	}
	return outline, asError(problems)
}

// commitRecords replaces the records of an earlier outline. It writes through a
// root, because the repository may hold links that lead out of the worktree.
func commitRecords(ctx context.Context, j *work.Job, decisions []job.Decision) error {
	if err := j.Tree.BeginEditing(ctx); err != nil {
		return err
	}
	root, err := os.OpenRoot(j.Tree.Dir())
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	issue := j.Order.Brief.Issue
	stale, err := fs.Glob(root.FS(), prompt.RecordPath(issue, "*"))
	for _, name := range stale {
		err = errors.Join(err, root.Remove(name))
	}
	for i, decision := range decisions {
		name, text := prompt.Record(issue, i+1, decision)
		err = errors.Join(err, root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, []byte(text), 0o644))
	}
	if err != nil {
		return &job.Failure{Class: job.Unpublishable, Reason: "the decision records cannot be written", Output: err.Error()}
	}
	if _, err := j.Tree.Collect(ctx, j.Tree.Head()); err != nil {
		return err
	}
	return j.Tree.Commit(ctx, j.CommitMessage())
}
