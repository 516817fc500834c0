package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drover/drover/app/board"
)

var update = flag.Bool("update", false, "write "+commandsPage+" afresh")

const commandsPage = "../../docs/commands.md"

const commandsPreface = `# Commands

Every flag has a twin in the environment: ` + "`--app-id` is `DROVER_APP_ID`" + `. A command exits with 1 when it has found
problems, and with 2 when it could not do its work. This page is written from the program's own help by
` + "`go test ./cmd/drover -update`.\n"

func TestEveryCommandAndFlagIsInTheReference(t *testing.T) {
	page := commandsPreface + describe(newRootCommand())
	if *update {
		if err := os.WriteFile(commandsPage, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	written, err := os.ReadFile(commandsPage)
	if diff := cmp.Diff(string(written), page); diff != "" {
		t.Errorf("run `go test ./cmd/drover -update` (%v):\n%s", err, diff)
	}
}

const flagTable = "\n| Flag | Meaning |\n|---|---|\n"

// describe tells once, at the top, of the flags that many commands share.
func describe(root *cobra.Command) string {
	uses, commands := map[string]int{}, visible(root)
	for _, cmd := range commands {
		eachFlag(cmd, func(_, row string) { uses[row]++ })
	}
	var shared, sections strings.Builder
	for _, cmd := range commands {
		var rows, also []string
		eachFlag(cmd, func(name, row string) {
			if uses[row] < 5 && cmd != root {
				rows = append(rows, row)
			} else if also = append(also, "`--"+name+"`"); !strings.Contains(shared.String(), row) {
				shared.WriteString(row)
			}
		})
		if cmd == root {
			continue
		}
		fmt.Fprintf(&sections, "\n## `%s`\n\n%s.", strings.TrimSuffix(cmd.UseLine(), " [flags]"), cmd.Short)
		if also != nil {
			fmt.Fprintf(&sections, " Shared flags: %s.", strings.Join(also, ", "))
		}
		if sections.WriteString("\n"); rows != nil {
			sections.WriteString(flagTable + strings.Join(rows, ""))
		}
	}
	return "\n## Shared flags\n\nEvery command takes those of the log.\n" + flagTable + shared.String() + sections.String()
}

func visible(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, below := range cmd.Commands() {
		if !below.Hidden {
			all = append(all, visible(below)...)
		}
	}
	return all
}

func eachFlag(cmd *cobra.Command, visit func(name, row string)) {
	cmd.NonInheritedFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) {
			usage += " (default `" + f.DefValue + "`)"
		}
		if !f.Hidden {
			usage = strings.NewReplacer("|", `\|`, "*", `\*`, "\n", " ").Replace(usage)
			visit(f.Name, fmt.Sprintf("| `%s` | %s |\n", strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), usage))
		}
	})
}

func TestEveryVerbIsInTheManual(t *testing.T) {
	var manual []byte
	for _, name := range []string{"lifecycle", "planning"} {
		page, err := os.ReadFile("../../docs/" + name + ".md")
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, page...)
	}
	for _, verb := range board.Verbs() {
		if !strings.Contains(string(manual), "`/drover "+string(verb)) {
			t.Errorf("docs/lifecycle.md does not tell of /drover %s", verb)
		}
	}
}
