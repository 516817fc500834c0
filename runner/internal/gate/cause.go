package gate

import (
	"fmt"
	"regexp"

	"github.com/drover/drover/app/job"
)

// causes put what a failing command printed into words. They only explain: nothing is decided by them.
var causes = []struct {
	printed *regexp.Regexp
	// words may use what printed captures.
	words string
}{
	{regexp.MustCompile(`(?m)^\S*sh(?:: (?:line )?\d+)?: (?:exec: )?([\w.+-]+): (?:command )?not found`), "`$1` is not installed on the runner"},
	{regexp.MustCompile(`(?m)^(?:make(?:\[\d+\])?|(?:/usr/bin/)?env): \W?([\w.+-]+)\W*: (?:No such file or directory|[Cc]ommand not found)`), "`$1` is not installed on the runner"},
	{regexp.MustCompile(`drover: The (service .*)\.\z`), "the $1"},
	{regexp.MustCompile(`ensurepip is not\s+available`), "the runner's Python lacks `venv`"},
	{regexp.MustCompile(`JAVA_HOME (is not set|environment variable is not defined)`), "Java is not installed on the runner"},
	{
		regexp.MustCompile(`(?i)could not (resolve|reach) (host|proxy)|failure in name resolution|name or service not known|no such host|ENOTFOUND|EAI_AGAIN|dns error|UnknownHostException|unknown host|` +
			`network is unreachable|could not transfer artifact|could not fetch specs|unable to load the service index|failed to (download|fetch)|could not fetch URL|tunnel (connection failed|error)`),
		"a package registry or another host is out of the runner's reach",
	},
	{regexp.MustCompile(`(?i)\bE40[13]\b|ERR_PNPM_FETCH_40[13]|\b(401 Unauthorized|403 Forbidden)\b`), "a package registry or another host refuses the runner"},
	{
		regexp.MustCompile(`(?i)ERR_PNPM_UNSUPPORTED_ENGINE|error code EBADENGINE|engine "node" is incompatible|requires (at least )?(go|rustc|node(\.js)?|a different python|ruby version|php) ?[v>=:^~\d]|` +
			`toolchain not available|release version \d+ not supported|invalid (target|source) release|NETSDK1045|your ruby version is`),
		"the repository needs another version of a tool than the runner has",
	},
	{regexp.MustCompile(`(?i)no space left on device`), "the runner's disk is full"},
	{regexp.MustCompile(`(?i)cannot connect to the docker daemon|could not find a valid docker`), "it needs Docker, which commands cannot reach"},
}

// Cause says why a command failed, if its output shows a fault of the machine. Otherwise it is empty.
func Cause(output string) string {
	for _, cause := range causes {
		if match := cause.printed.FindStringSubmatchIndex(output); match != nil {
			return string(cause.printed.ExpandString(nil, cause.words, output, match))
		}
	}
	return ""
}

// HasGuess reports whether any command is not the policy's, or the gate has yet to be found.
func (p Plan) HasGuess() bool { return p.auto || p.autoSetup && p.setup != "" }

// LacksGate reports whether a gate was looked for in vain.
func (p Plan) LacksGate() bool { return p.auto && p.gate == "" }

// Guessed reports whether an outcome of Preflight is a failure that other Auto
// commands might mend, or the lack of a gate.
func (p Plan) Guessed(outcome job.Gate) bool {
	switch {
	case outcome.Verdict != job.Failed:
		return outcome.Verdict == job.GateNotFound
	case outcome.Command == p.setup:
		return p.autoSetup
	}
	return p.auto && outcome.Command == p.gate
}

// Explain follows a sentence that says that a command failed. It gives the cause
// if that shows, and tells of a command that no person chose.
func (p Plan) Explain(outcome job.Gate) string {
	text := ""
	if cause := Cause(outcome.Output); cause != "" {
		text = ": " + cause
	}
	if !p.Guessed(outcome) {
		return text
	}
	role := "gate"
	if outcome.Command == p.setup {
		role = "setup"
	}
	origin := "from the repository's files"
	if p.offer != "" {
		origin = "by a coder"
	}
	return text + fmt.Sprintf(". The %s was a guess, made %s. To choose the commands, set `setup` and `gate` in `.github/drover.yml`", role, origin)
}
