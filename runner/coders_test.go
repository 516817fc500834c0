package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner"
)

func TestSiblingTakesOverInTheSameWorktree(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.config.Coders = nil
	w.withSettings("coders:\n- {name: limited, command: %q}\n- {name: out, command: %q}\n- {name: best, tier: 2, command: %q}\n- {name: sibling, command: %q}",
		w.coder("limited", first(writes("half.txt", "half"), coder.Step{Cost: 1, Error: "Rate limit reached. Try again in 2h."})),
		w.coder("out", first(says("API Error: 401 Invalid API key"))), // as ordinary text, and then end_turn
		w.coder("best"),
		w.coder("sibling", first(coder.Step{Improvise: true, Cost: 2})))
	result := w.build(w.assignment(1))
	w.wantPushed(result, "A half.txt", "A hello.txt")
	wantEqual(t, "who and what", fmt.Sprint(result.Coder, " ", result.Tier, " $", result.Usage.CostUSD), "sibling 1 $3")
	wantIn(t, strings.Join(result.Notes, ""), "the coder out is not logged in")

	testenv.Eventually(t, "the service hears of the rests", func() bool { return w.lastClaim().Coders[1].Rest != nil })
	for i, want := range []struct {
		cause job.RestCause
		pause time.Duration
	}{{job.RateLimited, 2 * time.Hour}, {job.LoggedOut, 5 * time.Minute}} {
		if rest := w.lastClaim().Coders[i].Rest; rest.Cause != want.cause || time.Until(rest.Until).Round(5*time.Minute) != want.pause {
			t.Errorf("coder %d rests %+v, want %+v", i, *rest, want)
		}
	}
	a := w.assignment(2)
	a.Order.Tier = 2
	wantEqual(t, "the coder of tier 2", w.build(a).Coder, "best")
}

func TestJobWithoutACoderIsGivenBackWithItsWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.script(writes("half.txt", "half"), coder.Step{Error: "The model m9 does not exist"})
	result := w.build(w.assignment(1))
	w.wantFailure(result, job.Unavailable, "was refused its model")
	wantEqual(t, "saved", w.checkpointed()+"|"+w.stranded(), "half.txt|")
	testenv.Eventually(t, "the service hears of the rest", func() bool { return w.lastClaim().Coders[0].Rest != nil })
	wantEqual(t, "rest", time.Until(w.lastClaim().Coders[0].Rest.Until).Round(5*time.Minute), 30*time.Minute)
}

func TestCoderThatStopsAtARefusalIsToldToGoOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.rules(first(writes(w.file("outside"), "x")), on("## Refused", writes("hello.txt", "hello"), coder.Step{Record: w.file("prompts")}, writes("../again", "x")))
	w.wantPushed(w.build(w.assignment(1)), "A hello.txt")
	wantEqual(t, "times told", strings.Count(w.read("prompts"), "is outside what you may touch"), 5)
}

func TestOpenCodeThatLosesAnAnswerIsInterruptedAndGoesOn(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.withSettings("coders: [{preset: opencode, command: %q}]", w.config.Coders[0])
	w.config.Coders = nil
	w.rules(first(writes("before.txt", "x"), coder.Step{LoseAnswer: true}), on("## Interrupted", writes("after.txt", "x")))
	w.wantPushed(w.build(w.assignment(1)), "A after.txt", "A before.txt")
}

func TestSettingsApplyWithoutARestart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := w.config.Coders[0]
	w.config.Coders = nil
	w.logTo("log")
	w.withSettings("coders: [{name: old, command: %q}]", command)
	w.start()
	testenv.Eventually(t, "the runner claims", func() bool { return w.claimsSoFar() != nil })

	w.withSettings("labels: [gpu]\r\ncoders:\r\n- {name: new, model: big, tier: 3, command: %q}\r\n", command)
	testenv.Eventually(t, "the service hears of the edit", func() bool { return slices.Equal(w.lastClaim().Labels, []string{"gpu"}) })
	wantEqual(t, "coders", w.lastClaim().Coders, []job.Coder{{Name: "new", Model: "big", Tier: 3}})

	w.withSettings("\ncoder: []")
	testenv.Eventually(t, "the log names the mistake", func() bool { return strings.Contains(w.read("log"), `settings.yml:2: unknown key \"coder\"`) })
	wantEqual(t, "coder", w.build(w.assignment(1)).Coder, "new")
}

func TestMistakesInTheSettings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for text, words := range map[string]string{
		"coders: [":                            "settings.yml:1: ",
		"coders: claude":                       "settings.yml:1: expected a list",
		"coders:\n- preset: cloud":             `settings.yml:2: there is no preset "cloud"`,
		"coders:\n- {command: sh, tier: high}": "settings.yml:2: tier must be a number",
		"coders:\n- name: a":                   "give a preset or a command",
		"coders:\n- {name: a, command: sh}\n- {name: a, command: sh}": `settings.yml:3: another coder is named "a"`,
		"mcp:\n- {name: a}": "settings.yml:2: an MCP server needs either a command or a url",
		"mcp:\n- {name: a, url: 'https://example.com', headers: {A: '${NEVER_SET_ANYWHERE}'}}": "NEVER_SET_ANYWHERE is not set",
		"coders:\n- {command: sh, hosts: ['*']}":                                               `"*" is not a host`,
		"grants:\n- env: [A=b]":                                                                `settings.yml:2: a grant needs "for"`,
		"grants:\n- {for: acme, only: gate}":                                                   `"only" can be setup`,
		"grants:\n- {for: acme, env: [NEVER_SET_ANYWHERE]}":                                    "NEVER_SET_ANYWHERE is not set",
		"grants:\n- {for: acme, files: [gone]}":                                                "gone: no such file",
		"grants:\n- {for: acme, env: [T=" + runnerToken + "]}":                                 "would give away the runner's own token",
	} {
		w.withSettings("%s", text)
		wantIn(t, fmt.Sprint(runner.Run(t.Context(), w.config)), words)
	}
}

func TestThereIsNoDefaultCoder(t *testing.T) {
	tools := t.TempDir()
	t.Setenv("PATH", tools)
	refusal := func(coders ...string) string {
		return fmt.Sprint(runner.Run(t.Context(), runner.Config{Dir: t.TempDir(), Coders: coders}))
	}
	wantIn(t, refusal(), "none of claude, codex, gemini, opencode, qwen, proto is on PATH")
	for _, program := range []string{"gemini", "claude"} {
		if err := os.WriteFile(filepath.Join(tools, program), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	wantIn(t, refusal(), "\n  --coder claude (needs its adapter: ", "\n  --coder gemini")
	wantIn(t, refusal("Codex"), "npm install -g @agentclientprotocol/codex-acp")
}

func TestCheck(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var out strings.Builder
	if err := runner.Check(t.Context(), w.config, &out); err != nil {
		t.Fatal(err, "\n", &out)
	}
	wantIn(t, out.String(), "ok    git: git version", `ok    service: takes the token "box"`, "answers a prompt")

	out.Reset()
	w.config.Token, w.config.Sandbox = "revoked", runner.SandboxOff
	w.config.Coders = []string{w.coder("out", on("", coder.Step{Error: "Invalid API key"})), "sh -c 'echo usage >&2'"}
	w.withSettings("mcp: [{name: broken, command: sh -c 'echo no such option >&2'}]")
	wantEqual(t, "error", fmt.Sprint(runner.Check(t.Context(), w.config, &out)), "4 of the checks failed")
	wantIn(t, out.String(), "FAIL  mcp broken: ", "no such option")
	wantIn(t, out.String(), "warn  sandbox: there is no sandbox", "FAIL  service: ", "`drover token create`",
		"is not logged in: Invalid API key", "--coder-env", "FAIL  coder sh: ", "run its command by hand")
	wantEqual(t, "claims", len(w.claimsSoFar()), 0)
}

func TestPreflight(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	build := func(issue int) job.Result {
		a := w.assignment(issue)
		a.Order.Preflight = true
		a.Order.Commands = job.Commands{Setup: "touch installed", Gate: job.Command(fmt.Sprintf(
			"test -e hello.txt && exit; echo ran >>%q; test -e installed; touch litter; test ! -e slow || sleep 200; ! cat broken", w.file("preflights")))}
		if issue == 4 {
			a.Order.Commands.PreflightTimeout = 0.5
		}
		return w.build(a)
	}
	w.wantPushed(build(1), "A hello.txt")
	build(2)
	wantEqual(t, "preflights of one commit", w.read("preflights"), "ran\n")

	red := w.commit(map[string]string{"broken": "the base is red"})
	result := build(3)
	w.wantFailure(result, job.PreflightFailed, "the base is red")
	wantEqual(t, "base and coder", string(result.Base)+result.Coder, string(red))

	w.commit(map[string]string{"slow": ""})
	wantEqual(t, "failure after a timeout", build(4).Failure, nil)
}
