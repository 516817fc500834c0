package coder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv/reference"
	"github.com/drover/drover/runner/internal/provider"
)

func TestReferenceOfTheRunner(t *testing.T) {
	page := reference.NewPage(t, "Runner settings and presets")
	page.Section("The settings file")
	page.Paragraph("These are the keys of the file that [`drover runner --settings`](commands.md#drover-runner) names.")
	keys := reference.NewSource(t).Fields("runner/internal/settings", "document")
	listKeys(page, keys)
	for _, key := range keys {
		if key.Fields() != nil {
			page.Subsection(reference.Code(key.Tag.Get("yaml")))
			listKeys(page, key.Fields())
		}
	}
	page.Section("Presets")
	for _, p := range presets {
		describePreset(t, page, p)
	}
	page.Check("runner.md")
}

func listKeys(page *reference.Page, fields []reference.Field) {
	page.Table("Key", "Meaning")
	for _, field := range fields {
		if key := field.Tag.Get("yaml"); key != "" {
			page.Row(reference.Code(key), field.Meaning())
		}
	}
}

func describePreset(t *testing.T, page *reference.Page, p preset) {
	page.Subsection(reference.Code(p.name))
	page.Table("What", "Value")
	row := func(what, value string) {
		if value != "" {
			page.Row(what, value)
		}
	}
	passed := slices.DeleteFunc(slices.Clone(p.env), func(entry string) bool { return strings.Contains(entry, "=") })
	row("Install", reference.Code("npm install -g "+p.npmPackage))
	row("Command", reference.Code(p.command))
	row("To log in", p.loginHint)
	row("Variables passed on", reference.Code(passed...))
	row("Login", reference.Code(usualPaths(slices.Concat([]string{p.login, p.account.path}, p.lastingLogins))...))
	row("Settings", reference.Code(usualPaths(p.settings)...))
	row("Hooks", reference.Code(usualPaths(p.hookFolders)...))
	row("Skills", reference.Code(usualPaths(p.skillFolders)...))
	for _, name := range passed {
		if strings.HasSuffix(name, "_API_KEY") {
			hosts := reference.Code(hostsWithKey(t, p, name)...)
			if p.catalogue != "" {
				hosts += ", and its model's provider, as " + reference.Code(usualPaths([]string{p.catalogue})...) + " lists it"
			}
			row("Hosts, with "+reference.Code(name), hosts)
		}
	}
	for _, c := range p.clouds {
		row("Further variables, with "+reference.Code(c.chosenBy), reference.Code(slices.Concat(c.env, []string{c.modelKey, c.keyFile}, c.credentials)...))
	}
}

// usualPaths gives the paths as they are when no variable moves them.
func usualPaths(paths []string) []string {
	var usual []string
	for _, path := range paths {
		usual = append(usual, os.Expand(path, func(variable string) string {
			_, standard, _ := strings.Cut(variable, ":")
			return standard
		}))
	}
	return usual
}

// hostsWithKey asks where an agent that has only this key and no settings may go.
func hostsWithKey(t *testing.T, p preset, variable string) []job.Host {
	var absent []string
	for _, path := range usualPaths(p.settings) {
		absent = append(absent, filepath.Join(t.TempDir(), path))
	}
	access, err := provider.Arrange(provider.Agent{
		Settings: absent,
		Preset:   p.name,
		Env:      []string{variable + "=a-key-that-opens-nothing"},
		Ask:      func([]string, ...string) string { return "" },
	}, nil)
	if err != nil {
		t.Fatalf("%s with %s: %v", p.name, variable, err)
	}
	return access.Hosts
}
