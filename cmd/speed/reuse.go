package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/sim/registry"
)

// reusePolicy leaves setup and the preflight as they are by default.
const reusePolicy = "gate: npm test\nci: false\nmerge: {auto: true}\nproject: false\n"

// commandRuns are how often the repository's own commands have run.
type commandRuns struct{ gates, installs int }

// runsPerCard has cards built and merged one after another. The first, which finds the runner cold, is not counted.
func runsPerCard(ctx context.Context, w *world, cards int) (line, error) {
	packages := registry.Start()
	defer packages.Close()
	files, err := w.npmWorkspace(packages, tinyApp, 1)
	if err != nil {
		return line{}, err
	}
	files[policyPath] = reusePolicy
	if err := w.serve(ctx, hub.Repo{Name: repo, Files: files}); err != nil {
		return line{}, err
	}
	if err := w.startRunner(ctx, nil); err != nil {
		return line{}, err
	}
	cold, err := w.runsAfter(ctx, 1)
	if err != nil {
		return line{}, err
	}
	if cold.gates == 0 || cold.installs == 0 {
		return line{}, errors.New("npm's logs do not show the first card's commands")
	}
	all, err := w.runsAfter(ctx, cards)
	gates := all.gates - cold.gates
	installs := all.installs - cold.installs
	return line{
		what:    fmt.Sprintf("Gate runs and frozen installs for %s in turn, from label to merged", counted(cards, "card")),
		target:  counted(cards, "gate run") + ", no install",
		figure:  fmt.Sprintf("**%s**, **%s**", counted(gates, "gate run"), counted(installs, "install")),
		verdict: judge(gates == cards && installs == 0),
	}, err
}

// runsAfter takes further cards to their merge, and returns the runs so far.
func (w *world) runsAfter(ctx context.Context, cards int) (commandRuns, error) {
	for range cards {
		numbers, err := w.file(repo, 1, "ready")
		if err != nil {
			return commandRuns{}, err
		}
		if _, err := w.awaitLane(ctx, numbers[0], board.Done); err != nil {
			return commandRuns{}, err
		}
	}
	gates, gatesErr := w.npmRuns("test")
	installs, installsErr := w.npmRuns("ci")
	return commandRuns{gates: gates, installs: installs}, errors.Join(gatesErr, installsErr)
}
