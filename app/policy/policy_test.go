package policy

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/spec"
)

func TestDefault(t *testing.T) {
	want := Policy{
		Gate: "auto", Setup: "auto",
		Solve: "ladder", Preflight: true, Proof: true, CI: true,
		Timeouts: Timeouts{Setup: 10 * time.Minute, Gate: 10 * time.Minute, Preflight: 10 * time.Minute, CI: time.Hour},
		Ready:    Ready{Require: []spec.Part{}, MaxFiles: 4, MaxFilesLarge: 6, After: AfterMerge},
		Limits:   Limits{Builds: 4, InReview: 5, Candidates: 3, Generations: 8, DailyRuns: 200, DailyAsks: 50},
		Budget:   Budget{Runs: 12, Time: 6 * time.Hour, Cost: 50, CIRounds: 2, CommentRounds: 5, BotRounds: 2, ReviewRounds: 2, ConflictRounds: 1, Questions: 3},
		Merge:    Merge{Method: Squash, Protected: []string{".github/**", "**/CODEOWNERS"}},
		Labels:   Labels{"ready", "backlog", "merge-hold", "task", "plan", "epic", "foundation", "priority:", "size:"},
	}
	if diff := cmp.Diff(want, Default()); diff != "" {
		t.Error(diff)
	}
}

var valid = map[string]func(*Policy){
	"siblings: [lib, ' Acme/API.git ', '@acme/.github', acme/next.js/]": func(p *Policy) {
		p.Siblings = []string{"lib", "Acme/API", "acme/.github", "acme/next.js"}
	},
	"mcp: [{name: a, command: npx a}, {name: b, url: 'http://localhost:3000/mcp'}]": func(p *Policy) {
		p.MCP = []MCPServer{{Name: "a", Command: "npx a"}, {Name: "b", URL: "http://localhost:3000/mcp"}}
	},
	"network: {allow: ['HTTPS://Example.com/a', '*.b.org:8443']}": func(p *Policy) { p.Network.Allow = []job.Host{"example.com", "*.b.org:8443"} },
	"services: [redis-server, {run: a, port: 5432, timeout: 2m}]": func(p *Policy) {
		p.Services = []Service{{Run: "redis-server", Timeout: time.Minute}, {Run: "a", Port: 5432, Timeout: 2 * time.Minute}}
	},

	"":                                          func(*Policy) {},
	"---\n# nothing\nmerge:\n---\n":             func(*Policy) {},
	"\ufeffmerge:\r\n  auto: Yes\r\n":           func(p *Policy) { p.Merge.Auto = true },
	`{"merge": {"method": "Rebase"}}`:           func(p *Policy) { p.Merge.Method = Rebase },
	"gate: ''\nsetup: AUTO":                     func(p *Policy) { p.Gate = "" },
	"gate: &c |\n  a\n  b\nformat: *c":          func(p *Policy) { p.Gate, p.Format = "a\nb", "a\nb" },
	"base: 1.10":                                func(p *Policy) { p.Base = "1.10" },
	"project: false":                            func(p *Policy) { p.Project.Off = true },
	"project: 12":                               func(p *Policy) { p.Project.Number = 12 },
	"ready: {require: [files]}":                 func(p *Policy) { p.Ready.Require = []spec.Part{spec.PartFiles} },
	"labels: {ready: backlog, backlog: ready}":  func(p *Policy) { p.Labels.Ready, p.Labels.Backlog = "backlog", "ready" },
	"labels: {priority_prefix: p, task: ' t '}": func(p *Policy) { p.Labels.PriorityPrefix, p.Labels.Task = "p", "t" },
	"labels: {size_prefix: 'size: '}":           func(p *Policy) { p.Labels.SizePrefix = "size: " },
	"trust:\n  bots:\n  - renovate[bot]":        func(p *Policy) { p.Trust.Bots = []string{"renovate[bot]"} },
}

func TestValidPolicies(t *testing.T) {
	for text, change := range valid {
		want := Default()
		change(&want)
		got, err := Parse(File{Path, text})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

var invalid = map[string]string{
	"siblings: [acme/..]":                         `1: an entry of siblings must be a repository as owner/name`,
	"siblings: [../lib]":                          `1: an entry of siblings must be a repository as owner/name`,
	"siblings: ['https://github.com/acme/lib']":   `1: an entry of siblings must be a repository as owner/name`,
	"siblings: [a, b, c, d, e, f, g, h, i, j, k]": `1: siblings has more than 10 entries`,

	"mcp: [{command: a}]":                                 `1: entry 1 of mcp needs a name`,
	"mcp: [{name: a}]":                                    `1: entry 1 of mcp needs either a command or a url`,
	"mcp: [{name: a, url: example.com}]":                  `1: entry 1 of mcp needs a url that starts with https://`,
	"mcp: [{name: a, url: 'http://10.0.0.1/'}]":           `1: mcp.url must be on a public host`,
	"mcp: [{name: a, url: 'https://u:p@example.com'}]":    `1: mcp.url cannot hold a password`,
	"mcp: [{name: a, command: a}, {name: A, command: b}]": `1: two entries of mcp are named "A"`,

	"network: {allow: ['*']}":                              `1: an entry of network.allow is "*", which is not a host`,
	"network: {allow: ['localhost:81']}":                   `1: an entry of network.allow must be a public host`,
	"network: {allow: [10.0.0.1]}":                         `1: an entry of network.allow must be a public host`,
	"services:\n- name: db":                                `2: an entry of services needs the key "run"`,
	"services:\n- prot: 1":                                 `2: unknown key "prot" under services (did you mean "port"?)`,
	"services: ['']":                                       `1: an entry of services must be a command`,
	"services: [postgres:16]":                              `1: services takes commands, not the image "postgres:16"`,
	"services: postgres:16":                                `1: services takes commands, not the image "postgres:16". Unlike Actions`,
	"services:\n  db:\n    image: postgres":                `3: services takes commands, not the image "postgres"`,
	"services:\n- run: ghcr.io/a/b@sha256:0f":              `2: services takes commands, not the image`,
	"services: {db: a}":                                    `1: services must be a list of entries such as "- run: …"`,
	"mcp: {browser: {command: a}}":                         `1: mcp must be a list of entries such as "- name: …"`,
	"services:\n- command: postgres":                       `2: unknown key "command" under services (it takes run, name, port,`,
	"network:\n allow:\n - *.example.com":                  `3: not valid YAML: put quotes around a value that starts with "*"`,
	"services: [{run: a, port: 80}]":                       `1: services.port must be a whole number from 1024 to 65535`,
	"services: [{run: a, name: a-b}, {run: b, name: A_B}]": `1: two services are named "A_B"`,

	"```yaml\ngate: a\n```":            `1: the file starts with a Markdown code fence`,
	"base:\u00a0a\ngate: b":            `1: not valid YAML: this line has a non-breaking space`,
	"\n\nmerge:\n  atuo: true":         `4: unknown key "atuo" under merge (did you mean "auto"?)`,
	"GATE: make":                       `1: unknown key "GATE" (did you mean "gate"?)`,
	"merge:\nauto: true":               `2: unknown key "auto" (indent "auto" under merge)`,
	"merge:\n  gate: make":             `2: unknown key "gate" under merge (it belongs at the top level`,
	"gate: a\r\ngate: b":               `2: key "gate" is already set on line 1`,
	"merge:\n\tauto: true":             `2: this line is indented with a tab`,
	"gate: echo a: b":                  `1: not valid YAML: mapping values`,
	"gate: a\n---\ngate: b":            `2: a second YAML document`,
	"- gate":                           `1: a policy must hold keys`,
	"merge: true":                      `1: merge must hold keys such as "auto: …", not "true"`,
	"gate:":                            `1: gate has no value; give one, write "" for none`,
	"merge: {auto: ~}":                 `1: merge.auto has no value; give true or false`,
	"gate: false":                      `1: gate must be a command, not false; write "" for none`,
	"gate: true":                       `1: gate must be a command, not true; name the command`,
	"gate: [a, b]":                     `1: gate must be text, not a list`,
	"gate: !grep x":                    `1: gate starts with "!"`,
	"gate: “make”":                     `1: gate is in curly quotes`,
	"format: auto":                     `1: format cannot be auto`,
	"merge: {auto: 1}":                 `1: merge.auto must be true or false, not "1"`,
	"merge: {method: ff}":              `1: merge.method must be squash, merge or rebase, not "ff"`,
	"project: 0":                       `1: project must be true, false or the number of a Project`,
	"ready: {require: spec}":           `1: ready.require must be a list`,
	"ready:\n require:\n - tests":      `3: an entry of ready.require must be spec, criteria or files`,
	"base: --force":                    `1: base must be a valid branch name`,
	"base: a..b":                       `1: base must be a valid branch name`,
	"base: a.lock/b":                   `1: base must be a valid branch name`,
	"base: refs/heads/main":            `1: base must be a branch's short name`,
	"base: drover/issue-1":             `1: base cannot be "drover/issue-1"`,
	"labels: {ready: ' '}":             `1: labels.ready cannot be empty`,
	"labels: {ready: 'Drover:go'}":     `1: labels.ready cannot be "Drover:go"`,
	"labels:\n  ready: Plan":           `2: labels.ready and labels.plan both name the label`,
	"labels: {ready: 'size:small'}":    `1: labels.ready and labels.size_prefix both name the label`,
	"trust: {bots: ['*']}":             `1: an entry of trust.bots must be a GitHub login`,
	"trust: &a {bots: [*a]}":           `1: an entry of trust.bots must be text, not a set of keys`,
	"#" + strings.Repeat("x", 64*1024): `1: the file is larger than 64 KB`,
}

func TestInvalidPolicies(t *testing.T) {
	for text, want := range invalid {
		_, err := Parse(File{Path, text})
		if found, _ := errors.AsType[Errors](err); len(found) != 1 || !strings.HasPrefix(err.Error(), Path+":"+want) {
			t.Errorf("%.80q\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestLaterFilesOverrideKeyByKey(t *testing.T) {
	got, err := Parse(
		File{"org", "gate: make\nproject: 3\nmerge: {auto: true, method: rebase}\ntrust: {bots: [a, b]}"},
		File{"repo", "project: false\nmerge: {auto: false}\ntrust: {bots: [c]}"},
	)
	want := Default()
	want.Gate, want.Project, want.Merge.Method, want.Trust.Bots = "make", Project{Off: true}, Rebase, []string{"c"}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestEveryProblemIsReportedInOrder(t *testing.T) {
	_, err := Parse(File{"org", "labels: {plan: go}\nx: 1"}, File{"repo", "labels: {ready: go}\ny: 1"})
	want := `org:2: unknown key "x"
repo:1: labels.ready and labels.plan both name the label "go"
repo:2: unknown key "y"`
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Error(diff)
	}
}

func TestAliasesAreNotExpanded(t *testing.T) {
	bomb := bytes.NewBufferString("a0: &a0 [x, x]\n")
	for i := 1; i < 100; i++ {
		fmt.Fprintf(bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	_, err := Parse(File{Path, bomb.String() + "trust: {bots: *a99}"})
	if found, _ := errors.AsType[Errors](err); len(found) != 102 {
		t.Errorf("got %d problems, want one for each key and each entry", len(found))
	}
}

func TestTrustedBots(t *testing.T) {
	trust := Trust{Bots: []string{"Renovate[bot]", "triage"}}
	for login, want := range map[string]bool{"renovate[bot]": true, "renovate": true, "TRIAGE[Bot]": true, "triage2[bot]": false, "": false} {
		if trust.Bot(login) != want {
			t.Errorf("Bot(%q) = %t", login, !want)
		}
	}
}

func TestQuantities(t *testing.T) {
	type limits struct {
		Runs int           `key:"runs" default:"3" range:"1..10"`
		Time time.Duration `key:"time" default:"45m" range:"1m..7d"`
		Cost Dollars       `key:"cost" default:"2.5"`
	}
	for text, want := range map[string]string{
		"{}":                                  "{3 45m0s 2.5}",
		"{runs: 10, time: 1h 30m, cost: $20}": "{10 1h30m0s 20}",
		"time: 2d":                            "{3 48h0m0s 2.5}",
		"runs: 0":                             `:1: runs must be a whole number from 1 to 10, not "0"`,
		"time: 30":                            `:1: time must be a duration with a unit (90s, 45m, 2h, 7d) from 1m to 7d, not "30"`,
		"time: 8d":                            `:1: time must be a duration with a unit (90s, 45m, 2h, 7d) from 1m to 7d, not "8d"`,
		"cost: Inf":                           `:1: cost must be an amount of dollars of at least 0, not "Inf"`,
		"cost: -1":                            `:1: cost must be an amount of dollars of at least 0, not "-1"`,
	} {
		var d decoder
		section := reflect.ValueOf(&limits{}).Elem()
		setDefaults(section)
		d.section(d.document(text), section, "")
		got := fmt.Sprint(section.Interface())
		if d.errors != nil {
			got = d.errors.Error()
		}
		if got != want {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	}
	if runs := schemaOf(reflect.TypeFor[limits](), "").Properties["runs"]; *runs.Minimum != 1 || *runs.Maximum != 10 || string(runs.Default) != "3" {
		t.Errorf("the schema of runs is %+v", runs)
	}
}

func FuzzParse(f *testing.F) {
	for text := range valid {
		f.Add(text)
	}
	for text := range invalid {
		f.Add(text[:min(len(text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		policy, err := Parse(File{Path, text})
		found, _ := errors.AsType[Errors](err)
		if (err != nil) != (len(found) > 0) || strings.HasPrefix(policy.Base, "-") || policy.Labels.Ready == "" {
			t.Fatalf("got %+v, %v", policy, err)
		}
		for _, problem := range found {
			if problem.Line < 1 || strings.Contains(problem.Message, "\n") {
				t.Errorf("got %+v", problem)
			}
		}
	})
}
