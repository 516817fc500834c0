package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/drover/drover/app/retention"
	"github.com/drover/drover/cmd/drover/internal/demo"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/github"
)

// runTutorial is `drover serve --coder`, from its first start, against the simulated GitHub.
func runTutorial(ctx context.Context, config demo.Config, runner runnerFlags) error {
	return demo.Tutorial(config, func(stage demo.Stage) error {
		slog.SetDefault(slog.New(slog.NewTextHandler(stage.Log, nil)))
		if stage.Coder != "" {
			runner.coders = []string{stage.Coder}
			runner.scripted = true
		}
		if runner.name == "" {
			runner.name = "tutorial"
		}
		flags := serveFlags{
			app:       appFlags{urls: github.URLs{Web: stage.GitHubURL}},
			store:     storeFlags{dir: stage.ServiceDir},
			runner:    runner,
			listener:  listenFlags{address: "127.0.0.1:0"},
			runnerDir: stage.RunnerDir,
			lease:     service.DefaultLease,
			poll:      time.Second,
			keep:      retention.Default,
		}
		return flags.serve(ctx, config.Out)
	})
}
