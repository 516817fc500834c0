package manual

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/drover/drover/app/project"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/testenv/reference"
)

func TestReferenceOfTheService(t *testing.T) {
	source := reference.NewSource(t)
	page := reference.NewPage(t, "The App, metrics, Lambda and Projects")

	page.Section("The App's permissions")
	page.Table("Permission", "Access", "Needed", "To")
	for _, permission := range setup.Permissions(true) {
		page.Row(permission.Title, string(permission.Access), yesOrNo(!permission.Optional), reference.Text(permission.Purpose))
	}

	page.Section("The App's events")
	forAll := setup.Events(false)
	forOrganizations := slices.DeleteFunc(setup.Events(true), func(event string) bool { return slices.Contains(forAll, event) })
	page.Paragraph("With webhooks, the App subscribes to " + reference.Code(forAll...) + ".")
	page.Paragraph("For an organisation, it also subscribes to " + reference.Code(forOrganizations...) + ".")

	page.Section("Metrics")
	listMetrics(t, page, source)
	page.Section("Lambda's parameters")
	listParameters(t, page)

	page.Section("Project fields")
	page.Table("Field", "Shows")
	for _, role := range source.Values("app/project", "Role") {
		page.Row(project.Role(role.Text()).FieldName(), role.Meaning())
	}
	page.Check("service.md")
}

// listMetrics reads the source, because a scrape leaves out a counter that has counted nothing yet.
// The strings of the call that declares a metric are its name, its help and its labels.
func listMetrics(t *testing.T, page *reference.Page, source *reference.Source) {
	declared := map[string][]string{}
	for node := range source.Syntax("cmd/internal/metrics") {
		if _, isCall := node.(*ast.CallExpr); !isCall {
			continue
		}
		if words := stringsIn(node); len(words) >= 2 && strings.HasPrefix(words[0], "drover_") {
			declared[words[0]] = words[1:]
		}
	}
	if len(declared) == 0 {
		t.Fatal("no metric was found")
	}
	page.Table("Metric", "Labels", "Meaning")
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		page.Row(reference.Code(name), reference.Code(declared[name][1:]...), reference.Text(declared[name][0]))
	}
}

func stringsIn(root ast.Node) []string {
	var values []string
	for node := range ast.Preorder(root) {
		if literal, isLiteral := node.(*ast.BasicLit); isLiteral && literal.Kind == token.STRING {
			value, _ := strconv.Unquote(literal.Value) // It has been compiled.
			values = append(values, value)
		}
	}
	return values
}

func listParameters(t *testing.T, page *reference.Page) {
	var template struct {
		Parameters map[string]struct {
			Description string `yaml:"Description"`
			Default     string `yaml:"Default"`
		} `yaml:"Parameters"`
	}
	if err := yaml.Unmarshal([]byte(reference.Read(t, "template.yaml")), &template); err != nil {
		t.Fatal(err)
	}
	page.Table("Parameter", "Default", "Meaning")
	for _, name := range slices.Sorted(maps.Keys(template.Parameters)) {
		parameter := template.Parameters[name]
		page.Row(reference.Code(name), reference.Code(parameter.Default), reference.Text(parameter.Description))
	}
}
