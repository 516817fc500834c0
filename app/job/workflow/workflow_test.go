package workflow_test

import (
	"testing"

	"github.com/drover/drover/app/job/workflow"
)

func TestWhatStartsForAPullRequest(t *testing.T) {
	for on, want := range map[string]bool{
		"push":                                        true,
		"[schedule, pull_request_target]":             true,
		"{schedule: [{cron: '0 0 * * *'}]}":           false,
		"{push: {branches: [main]}}":                  false,
		"{push: {branches: '*'}}":                     false,
		"{push: {branches: ['**']}}":                  true,
		"{push: {branches: ['**', '!drover/*']}}":     false,
		"{push: {branches: ['drover/issue-[0-9]+']}}": true,
		"{push: {tags: ['v*']}}":                      false,
		"{pull_request: {branches: [main]}}":          true,
		"{pull_request: {types: [labeled]}}":          false,
		"{pull_request: {paths: ['**.go']}}":          true,
		"{pull_request: {paths: ['**/*.go']}}":        true,
		"{pull_request: {paths: ['*.go']}}":           false,
		"{pull_request: {paths-ignore: ['app/**']}}":  false,
		"{pull_request: {paths-ignore: ['**.md']}}":   true,
	} {
		triggers, err := workflow.Parse([]byte("on: " + on))
		starts := false
		for _, event := range workflow.Events() {
			trigger := triggers.ForEachHead(event, "drover/issue-12", "main")
			starts = starts || trigger != nil && trigger.Takes([]string{"app/board/card.go"})
		}
		if err != nil || starts != want {
			t.Errorf("on: %s starts: %v (%v), want %v", on, starts, err, want)
		}
	}
}
