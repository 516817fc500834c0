package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drover/drover/infra/testenv/reference"
)

// sharedFrom is the number of commands from which a flag is described only once, at the top.
const sharedFrom = 5

func TestReferenceOfCommands(t *testing.T) {
	root := newRootCommand()
	commands := visible(root)
	uses := map[flagRow]int{}
	for _, cmd := range commands {
		for _, row := range flagRows(cmd) {
			uses[row]++
		}
	}

	page := reference.NewPage(t, "Commands")
	page.Paragraph("Every flag has a twin in the environment: `--app-id` is `DROVER_APP_ID`. The flag wins. " +
		"A command exits with 1 when it has found problems, and with 2 when it could not do its work.")
	page.Section("Shared flags")
	page.Paragraph("Every command takes the flags of the log. A command's section names the others that it takes.")
	shared := flagRows(root)
	for _, cmd := range commands {
		for _, row := range flagRows(cmd) {
			if uses[row] >= sharedFrom && !slices.Contains(shared, row) {
				shared = append(shared, row)
			}
		}
	}
	listFlags(page, shared)
	for _, cmd := range commands[1:] {
		describeCommand(page, cmd, shared)
	}
	page.Check("commands.md")
}

func describeCommand(page *reference.Page, cmd *cobra.Command, shared []flagRow) {
	var own []flagRow
	var sharedNames []string
	for _, row := range flagRows(cmd) {
		if slices.Contains(shared, row) {
			sharedNames = append(sharedNames, row.name)
		} else {
			own = append(own, row)
		}
	}
	page.Section(reference.Code(strings.TrimSuffix(cmd.UseLine(), " [flags]")))
	page.Paragraph(reference.Sentence(cmd.Short))
	if help := strings.Trim(cmd.Long+"\n\n"+cmd.Example, "\n"); help != "" {
		page.Paragraph("```text\n" + help + "\n```")
	}
	listFlags(page, own)
	if sharedNames != nil {
		page.Paragraph("Shared flags: " + reference.Code(sharedNames...) + ".")
	}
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

type flagRow struct{ name, value, byDefault, usage string }

func flagRows(cmd *cobra.Command) []flagRow {
	var rows []flagRow
	cmd.NonInheritedFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		row := flagRow{name: "--" + f.Name, value: strings.ToUpper(value), usage: usage}
		if f.Shorthand != "" {
			row.name = "-" + f.Shorthand + ", " + row.name
		}
		if !slices.Contains([]string{"false", "0", "0s", "[]"}, f.DefValue) {
			row.byDefault = f.DefValue
		}
		if !f.Hidden {
			rows = append(rows, row)
		}
	})
	return rows
}

func listFlags(page *reference.Page, rows []flagRow) {
	if len(rows) == 0 {
		return
	}
	page.Table("Flag", "Default", "Meaning")
	for _, row := range rows {
		page.Row(reference.Code(strings.TrimSpace(row.name+" "+row.value)), reference.Code(row.byDefault), reference.Text(row.usage))
	}
}
