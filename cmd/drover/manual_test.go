package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/infra/testenv/reference"
)

func TestManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	checked := 0
	for _, document := range reference.Manual(t) {
		for _, example := range document.Examples {
			if !slices.Contains([]string{"sh", "bash", "console", "ini", "text"}, example.Language) {
				continue
			}
			for _, line := range commandLines(example.Text) {
				checked++
				if err := checkCommandLine(line); err != nil {
					t.Errorf("%s: drover %s: %v", document.Name, line, err)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("the manual has no command")
	}
}

func TestManualCheckRefusesWrongCommands(t *testing.T) {
	for _, script := range []string{
		"drover bord",
		"$ drover token crate laptop",
		"DROVER_TOKEN=x drover runner \\\n  --coders claude",
		"gh issue view 1 | drover lint",
		"go run ./cmd/drover serve --slots many",
	} {
		lines := commandLines(script)
		if len(lines) != 1 || checkCommandLine(lines[0]) == nil {
			t.Errorf("%q is read as %q, and is not refused", script, lines)
		}
	}
}

// invocation finds the program where a shell would run it, with the rest of its line.
var invocation = regexp.MustCompile(`(?m)(?:^|[|(]|&&|go run|exec \S+|ExecStart=)[ $]*(?:\w+=\S+ +)*(?:\S+/)?drover +(.+)`)

func commandLines(script string) []string {
	var lines []string
	for _, match := range invocation.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1) {
		lines = append(lines, match[1])
	}
	return lines
}

var (
	substitution = regexp.MustCompile(`\$\([^)]*\)`)
	// trailer is a comment, or the bracket that closes around the command.
	trailer = regexp.MustCompile(`\s+#.*|\)(\s.*)?$`)
)

// checkCommandLine reads the arguments as the program would, and runs nothing.
func checkCommandLine(line string) error {
	words, err := shellwords.Parse(trailer.ReplaceAllString(substitution.ReplaceAllString(line, "X"), ""))
	if err != nil {
		return err
	}
	root := newRootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(words)
	if err != nil {
		return err
	}
	cmd.InitDefaultVersionFlag()
	switch err := cmd.ParseFlags(rest); {
	case errors.Is(err, pflag.ErrHelp):
		return nil
	case err != nil:
		return err
	case cmd.HasSubCommands() && cmd.Flags().NArg() > 0:
		return fmt.Errorf("%s has no command %q", cmd.CommandPath(), cmd.Flags().Arg(0))
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

// A block of YAML is a policy, unless it has a key that only a runner's settings have.
// Those name variables and files of their machine, so only their keys are checked.
func TestManualPoliciesAndSettingsParse(t *testing.T) {
	settings := reference.NewSource(t).Fields("runner/internal/settings", "document")
	for _, document := range reference.Manual(t) {
		for _, example := range document.Examples {
			if example.Language != "yaml" {
				continue
			}
			var value any
			if err := yaml.Unmarshal([]byte(example.Text), &value); err != nil {
				t.Errorf("%s: %v:\n%s", document.Name, err, example.Text)
				continue
			}
			_, err := policy.Parse(policy.File{Name: policy.Path, Text: example.Text})
			isSettings := onlyForRunners.MatchString(example.Text) && hasOnlyKeys(value, settings)
			if err != nil && !isSettings {
				t.Errorf("%s has neither a policy nor a runner's settings: %v:\n%s", document.Name, err, example.Text)
			}
		}
	}
}

var onlyForRunners = regexp.MustCompile(`(?m)^[ -]*(coders|grants|fusion|for|headers|env|files|hosts):|^labels: *\[`)

// hasOnlyKeys reports whether each key of a YAML value, at any depth, is one of the fields.
func hasOnlyKeys(value any, fields []reference.Field) bool {
	switch value := value.(type) {
	case []any:
		return !slices.ContainsFunc(value, func(entry any) bool { return !hasOnlyKeys(entry, fields) })
	case map[string]any:
		for key, below := range value {
			i := slices.IndexFunc(fields, func(field reference.Field) bool { return field.Tag.Get("yaml") == key })
			if i < 0 || fields[i].Fields() != nil && !hasOnlyKeys(below, fields[i].Fields()) {
				return false
			}
		}
	}
	return true
}
