package workflow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/job/workflow"
)

// change is one to app/a.go, in a repository with these workflows.
func change(files workflow.Files) workflow.Change {
	return workflow.Change{Branch: "drover/issue-1", Base: "main", Paths: []string{"app/a.go"}, Own: files, OnBase: files, OnDefault: files}
}

func wantExposure(t *testing.T, what string, c workflow.Change, want string, allowed ...string) {
	t.Helper()
	var got []string
	for _, use := range c.Exposure(allowed) {
		got = append(got, fmt.Sprint(use.File, ":", use.Secret))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s exposes %q, want %q", what, got, want)
	}
}

const usesKey = "\njobs: {test: {steps: [{run: 'deploy ${{ secrets.KEY }}'}]}}"

func TestWhichTriggersExposeASecret(t *testing.T) {
	const exposed = "ci.yml:KEY"
	for _, row := range []struct{ on, want, ifMerged string }{
		{"push", exposed, exposed},
		{"create", exposed, exposed},
		{"pull_request_review_comment", exposed, exposed},
		{"deployment_status", exposed, exposed},
		{"{pull_request_target: {types: [labeled]}}", exposed, exposed},
		{"{push: {paths: [docs/**]}}", exposed, exposed},
		{"{push: {branches: ['c++/**']}}", exposed, exposed},
		{"{pull_request: {paths: [app/**]}}", exposed, exposed},
		{"{push: {branches: [main]}}", "", exposed},
		{"{push: {branches-ignore: ['drover/**']}}", "", exposed},
		{"merge_group", "", exposed},
		{"{push: {tags: ['v*']}}", "", ""},
		{"{pull_request: {branches: [release]}}", "", ""},
		{"{pull_request: {paths: [docs/**]}}", "", ""},
		{"{pull_request: {paths-ignore: [app/**]}}", "", ""},
		{"[workflow_dispatch, workflow_call, issues, release]", "", ""},
		{"{schedule: [{cron: '0 0 * * *'}]}", "", ""},
	} {
		c := change(workflow.Files{"ci.yml": "on: " + row.on + usesKey})
		wantExposure(t, row.on, c, row.want)
		c.Merges = true
		wantExposure(t, row.on+", merged without a person,", c, row.ifMerged)
	}
}

func TestHowAWorkflowNamesASecret(t *testing.T) {
	for text, want := range map[string]string{
		"env: {A: '${{secrets.npm_Token}}'}":                         "ci.yml:NPM_TOKEN",
		`env: {A: "${{ SECRETS[ 'a' ] || secrets . b }}"}`:           "ci.yml:A ci.yml:B",
		`env: {A: "${{ format('{0}}}', secrets.A) }}"}`:              "ci.yml:A",
		`env: {A: "${{ \x73ecrets.A }}"}`:                            "ci.yml:A",
		"env:\r\n  A: >\r\n    it's ${{\r\n    secrets.A }}\r\n":     "ci.yml:A",
		"env: {A: '${{ toJSON(secrets) }}'}":                         "ci.yml:*",
		"env: {A: '${{ secrets[matrix.name] }}'}":                    "ci.yml:*",
		"env: {A: '${{ join(secrets.*) }}'}":                         "ci.yml:*",
		"jobs: {a: {environment: live, env: {A: '${{secrets.A}}'}}}": "ci.yml:A",
		"jobs: [": "ci.yml:*",

		"env: {A: '${{ secrets.github_token }} ${{ github.token }}'}":                "",
		"env: {A: '${{ steps.secrets.outputs.a }} ${{ needs.has-secrets.result }}'}": "",
		`env: {A: "cat secrets.txt ${{ 'secrets.A' }}"} # ${{ secrets.B }}`:          "",

		"permissions: {id-token: write}\njobs: {a: {}}":                       "ci.yml:id-token",
		"jobs: {a: {permissions: write-all}}":                                 "ci.yml:id-token",
		"env: &p {id-token: write}\njobs: {a: {permissions: *p}}":             "ci.yml:id-token",
		"permissions: write-all\njobs: {a: {permissions: {}}}":                "",
		"jobs: {a: {uses: o/r/.github/workflows/x.yml@v1, secrets: inherit}}": "ci.yml:*",
		"jobs: {a: {uses: o/r/.github/workflows/x.yml@v1}}":                   "",
	} {
		wantExposure(t, text, change(workflow.Files{"ci.yml": "on: push\n" + text}), want)
	}
}

func TestAWorkflowExposesWhatItCalls(t *testing.T) {
	const call = "\njobs: {a: {uses: ./.github/workflows/%s, secrets: %s}}"
	files := workflow.Files{
		"outer.yml": "on: workflow_call" + fmt.Sprintf(call, "inner.yml", "inherit"),
		"inner.yml": "on: workflow_call" + usesKey,
		"live.yml":  "on: workflow_call\njobs: {a: {environment: live, env: {A: '${{ secrets.LIVE }}'}}}",
		"loop.yml":  "on: workflow_call" + fmt.Sprintf(call, "loop.yml", "inherit"),
	}
	for _, row := range []struct{ called, secrets, want string }{
		{"outer.yml", "inherit", "inner.yml:KEY"},
		{"outer.yml", "{key: '${{ secrets.MINE }}'}", "ci.yml:MINE"},
		{"live.yml", "{}", "live.yml:LIVE"},
		{"loop.yml", "inherit", ""},
		{"missing.yml", "inherit", "ci.yml:*"},
	} {
		files["ci.yml"] = "on: push" + fmt.Sprintf(call, row.called, row.secrets)
		wantExposure(t, files["ci.yml"], change(files), row.want)
	}
}

func TestAWorkflowExposesWhatFollowsIt(t *testing.T) {
	files := workflow.Files{
		"ci.yml":      "name: CI\non: pull_request",
		"report.yml":  "on: {workflow_run: {workflows: [ci]}}",
		"nightly.yml": "name: Nightly\non: workflow_dispatch",
	}
	for filter, want := range map[string]string{
		"{workflows: [CI]}":                           "after.yml:KEY",
		"{workflows: [.github/workflows/report.yml]}": "after.yml:KEY",
		"{workflows: ['C*']}":                         "after.yml:KEY",
		"{workflows: [CI], branches: [main]}":         "",
		"{workflows: Nightly}":                        "",
	} {
		files["after.yml"] = "on: {workflow_run: " + filter + "}" + usesKey
		wantExposure(t, filter, change(files), want)
	}
}

func TestEveryVersionOfAWorkflowCounts(t *testing.T) {
	harmless := workflow.Files{"ci.yml": "on: push", "README.md": "${{ secrets.A }} ["}
	c := change(harmless)
	c.OnBase = workflow.Files{"ci.yml": "on: pull_request" + usesKey}
	c.OnDefault = workflow.Files{"label.yaml": "on: pull_request_target" + usesKey, "huge.yml": workflow.Unreadable}
	wantExposure(t, "a commit that lags", c, "ci.yml:KEY huge.yml:* label.yaml:KEY")
	wantExposure(t, "that, with one secret allowed,", c, "huge.yml:*", "key")
	wantExposure(t, "that, with all allowed,", c, "", "*")

	c = change(harmless)
	c.Own = workflow.Files{"ci.yml": "on: [push, pull_request]"}
	c.Paths = []string{".github/workflows/ci.yml"}
	wantExposure(t, "a changed workflow", c, "ci.yml:*")

	c = change(workflow.Files{"docs.yml": "on: {pull_request: {paths: [docs/**]}}" + usesKey})
	c.Own = workflow.Files{"new.yml": "on: push"}
	c.Incomplete = true
	wantExposure(t, "a change too large to list", c, "docs.yml:KEY new.yml:*")
}
