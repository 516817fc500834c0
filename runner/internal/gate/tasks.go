package gate

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// tasks are the named commands that a repository declares: scripts, targets or recipes.
type tasks map[string]task

type task struct {
	commands string
	// needs names the tasks that run before it.
	needs []string
}

var (
	// callsTasks matches a command that runs other tasks, and captures the words that may name them.
	callsTasks = regexp.MustCompile(`(?:\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|composer|make|just|task)\b|MAKE[)}]|--run)([^&|;\n]*)`)
	taskWord   = regexp.MustCompile(`[\w*][\w*:./-]*`)

	testName = regexp.MustCompile(`^(tests?|unit)([:_-](unit|ci|all|run|cov|coverage))?$`)
	testTool = regexp.MustCompile(`(?i)\b(jest|vitest|mocha|ava|tap|tape|uvu|jasmine|py\.?test|unittest|tox|nox|rspec|phpunit|pest|nextest|ctest|gotestsum|bats)\b|` +
		`(\b(go|cargo|bun|deno|dotnet|mix|swift|rake|rails|artisan|manage\.py|mvnw?|gradlew?|turbo|lerna|nx|npm|pnpm|yarn)|\$[({]\w+[)}])( +(run|run-many|-\S+))* +test\b|\bnode\b.* --test\b`)

	watchFlag = regexp.MustCompile(` --watch(All)?(=true)?( |$)`)
	// neverEnds matches commands that wait for changes or for a person.
	neverEnds = regexp.MustCompile(`(?m) --watch(All)?(=true)?( |$)|\b(nodemon|watchexec|ptw|entr)\b|\b(vitest|cargo) (watch|dev)\b|\bvitest\b.* --ui\b|\b(mocha|tsc|ava|vitest)\b[^&|;\n]* -w( |$)|\bng test *$`)
	// reachesOut matches commands that release, or that need more than a worktree has.
	reachesOut = regexp.MustCompile(`(?m)\b(npm|pnpm|yarn|cargo|lerna|changeset|poetry|uv) publish( *$| +[^-])|\b(semantic-release|git push|twine upload|playwright test|cypress (run|open))\b|` +
		`\bdocker(-compose| +(compose|run|build|exec))\b`)
	// idle matches one command that checks nothing.
	idle = regexp.MustCompile(`^[@+-]*\s*(|#.*|true|:|exit( +\d+)?|(echo|printf|cd|rm|rimraf|sleep|ls|pwd|export|set)( .*)?|` +
		`(npm|pnpm|yarn|bun|composer|bundle|pip3?|poetry|uv|go mod) +(ci|i|install|clean-install|sync|download)( .*)?|yarn( +-.*)?)$`)
	quoted    = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	separator = regexp.MustCompile(`&&|\|\||[;\n|]`)
)

// choose names the task that is the gate, and says whether it runs tests. A task
// that only lints is chosen when none tests.
func (ts tasks) choose() (name string, runsTests bool) {
	if _, ok := ts["gate"]; ok { // nothing else goes by this name
		return "gate", true
	}
	for _, name := range []string{"ci", "check", "verify", "test", "tests", "test:ci", "test-ci", "test:run", "test:unit", "test-unit", "unit-test", "unit"} {
		if ts.usable(name) && ts.runsTests(name) {
			return name, true
		}
	}
	return ts.firstUsable("ci", "check", "verify"), false
}

func (ts tasks) firstUsable(names ...string) string {
	if i := slices.IndexFunc(names, ts.usable); i >= 0 {
		return names[i]
	}
	return ""
}

// usable reports whether a task exists, checks something, and ends by itself.
func (ts tasks) usable(name string) bool {
	_, exists := ts[name]
	if !exists || ts.unfit(name) {
		return false
	}
	// What a task needs and the file does not define may be built by a rule that we cannot read.
	return !checksNothing(ts.text(name)) || slices.ContainsFunc(ts[name].needs, func(need string) bool { _, ok := ts[need]; return !ok })
}

// unfit reports whether a task never ends, or does what no gate may.
func (ts tasks) unfit(name string) bool {
	text := ts.text(name)
	return neverEnds.MatchString(text) || reachesOut.MatchString(text)
}

func (ts tasks) runsTests(name string) bool {
	return slices.ContainsFunc(ts.reach(name), testName.MatchString) || testTool.MatchString(ts.text(name))
}

// checksNothing reports whether commands only print, install or exit.
func checksNothing(commands string) bool {
	for _, command := range separator.Split(quoted.ReplaceAllString(commands, "''"), -1) {
		if !idle.MatchString(strings.Trim(command, " \t()")) {
			return false
		}
	}
	return true
}

// text is the commands of a task, and of all that it runs.
func (ts tasks) text(name string) string {
	var texts []string
	for _, reached := range ts.reach(name) {
		texts = append(texts, ts[reached].commands)
	}
	return strings.Join(texts, "\n")
}

// reach lists a task, and all the tasks that it runs.
func (ts tasks) reach(name string) []string {
	reached := []string{name}
	seen := map[string]bool{name: true}
	for i := 0; i < len(reached); i++ {
		for _, next := range ts.calledBy(ts[reached[i]]) {
			if _, exists := ts[next]; exists && !seen[next] {
				seen[next] = true
				reached = append(reached, next)
			}
		}
	}
	return reached
}

func (ts tasks) calledBy(t task) []string {
	called := slices.Clone(t.needs)
	for _, call := range callsTasks.FindAllStringSubmatch(t.commands, -1) {
		for _, word := range taskWord.FindAllString(call[1], -1) {
			word = strings.TrimPrefix(word, "npm:")
			called = append(called, word)
			if strings.Contains(word, ":*") {
				called = append(called, slices.DeleteFunc(slices.Sorted(maps.Keys(ts)), func(name string) bool {
					matched, _ := path.Match(word, name) // a bad pattern matches nothing
					return !matched
				})...)
			}
		}
	}
	return called
}
