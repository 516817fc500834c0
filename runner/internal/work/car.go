package work

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
)

// Land has the worktree stand on what the head's merge would leave on the base, after those of the cars ahead.
func (j *Job) Land(ctx context.Context) error {
	if j.Order.Car.IsBehind() {
		j.Step("merging those ahead of it in line, so a failure may be theirs", "heads", shortNames(j.Order.Car.Ahead))
	}
	err := j.Host.Service.Retry(ctx, j.Attempt, func() error { return j.Tree.FetchAhead(ctx, j.remote()) })
	if err != nil {
		return err
	}
	j.Result.Onto, err = j.Tree.Land(ctx, j.CommitMessage())
	if err != nil || !j.Order.Car.IsBehind() {
		return err
	}
	return j.requireSameCommands(ctx, j.Result.Onto)
}

func shortNames(commits []job.SHA) string {
	var names []string
	for _, commit := range commits {
		names = append(names, commit.Short())
	}
	return strings.Join(names, ", ")
}

// requireSameCommands fails if a git tree that the base is about to have would be given another setup or gate.
// Those are not trusted until it is merged, and a verdict by the old ones would not count.
func (j *Job) requireSameCommands(ctx context.Context, tree job.SHA) error {
	blobs, err := j.Tree.Blobs(ctx, tree)
	if err != nil {
		return err
	}
	files, err := gate.Load(slices.Sorted(maps.Keys(blobs)), func(paths []string) (map[string][]byte, error) {
		return j.Tree.ReadFiles(ctx, tree, paths)
	})
	if err != nil {
		return err
	}
	now := j.Base.guess
	then := gate.Resolve(j.Order.Commands, files)
	if then.SetupCommand() != now.SetupCommand() || then.GateCommand() != now.GateCommand() {
		return &job.Failure{Class: job.Conflict, Reason: "a pull request ahead of it changes the repository's commands"}
	}
	return nil
}
