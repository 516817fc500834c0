package runner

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
)

// maxPlanRounds is how often the antagonist is heard.
const maxPlanRounds = 3

// plan has an idea argued out, and publishes the records of its decisions.
func (a *attempt) plan(ctx context.Context) error {
	b, err := a.readingRoom(ctx)
	if err != nil {
		return err
	}
	outline, err := b.argue(ctx)
	if err != nil {
		return err
	}
	if a.result.Outline = outline; len(outline.Decisions) == 0 {
		return nil
	}
	if err := a.commitRecords(ctx, outline.Decisions); err != nil {
		return err
	}
	return a.publish(ctx)
}

// argue keeps the two apart: each hears only the other's answers, not its reasoning.
func (b *bench) argue(ctx context.Context) (*job.Outline, error) {
	task := prompt.Task{Repo: b.Repo.Name, Order: b.Order}
	decomposer, antagonist := b.converse(ctx, task.Decompose()), b.converse(ctx, task.Antagonise())
	defer decomposer.close()
	defer antagonist.close()
	proposal := form[*job.Outline]{name: "outline", again: prompt.Malformed, read: b.readOutline}
	critique := form[[]string]{name: "list of objections", again: prompt.Malformed, read: prompt.ReadObjections}

	for round, question := 1, ""; ; round++ {
		b.step("the decomposer has the word", "round", round)
		outline, err := proposal.ask(ctx, decomposer, question)
		if err != nil {
			return nil, err
		}
		b.step("the antagonist has the word", "round", round)
		antagonist.other = decomposer.coder.Name
		if outline.Objections, err = critique.ask(ctx, antagonist, prompt.Outline(*outline)); err != nil {
			return nil, err
		}
		if len(outline.Objections) == 0 || round == maxPlanRounds {
			b.result.Coder, b.result.Tier = decomposer.coder.Name, decomposer.coder.Tier
			return outline, nil
		}
		question = prompt.Objections(outline.Objections)
	}
}

// readOutline takes only one whose every feature will pass the Ready gate.
func (b *bench) readOutline(reply []string) (*job.Outline, error) {
	outline, err := prompt.ReadOutline(reply)
	if err != nil {
		return nil, err
	}
	if problems := outline.Problems(b.Order.MaxFiles); problems != nil {
		return nil, asError(problems)
	}
	var problems []string
	added := map[job.FeatureID][]string{} // by a feature and all that it depends on
	for _, feature := range outline.Features() {
		var there []string
		for _, earlier := range feature.DependsOn {
			there = append(there, added[earlier]...)
		}
		for _, problem := range b.missingPaths(feature.Files, there) {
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
func (a *attempt) commitRecords(ctx context.Context, decisions []job.Decision) error {
	if err := a.tree.BeginEditing(ctx); err != nil {
		return err
	}
	root, err := os.OpenRoot(a.tree.Dir())
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	issue := a.Order.Brief.Issue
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
	if _, err := a.tree.Collect(ctx, a.tree.Head()); err != nil {
		return err
	}
	return a.tree.Commit(ctx, a.commitMessage())
}
