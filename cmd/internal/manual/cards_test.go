package manual

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/testenv/reference"
)

func TestReferenceOfCards(t *testing.T) {
	source := reference.NewSource(t)
	page := reference.NewPage(t, "Cards")
	page.Section("Comment commands")
	page.Paragraph(board.Help())
	page.Section("Kinds")
	listValues(page, "Kind", source.Values("app/board", "Kind"))
	page.Section("Lanes")
	listValues(page, "Lane", source.Values("app/board", "Lane"))
	page.Section("Labels")
	listLabels(page)
	page.Section("Blocks")
	listBlocks(page, source)
	page.Section("Failures of a job")
	listValues(page, "Class", source.Values("app/job", "FailureClass"))
	page.Section("Classes of the retro")
	page.Paragraph("The retro counts the [failures of jobs](#failures-of-a-job), and these.")
	listValues(page, "Class", source.Values("app/retro", "Class"))
	page.Check("cards.md")
}

func listValues(page *reference.Page, column string, values []reference.Constant) {
	page.Table(column, "Meaning")
	for _, value := range values {
		page.Row(reference.Code(value.Text()), value.Meaning())
	}
}

// listLabels gives one row to labels that share their description, as the priorities do.
func listLabels(page *reference.Page) {
	var descriptions []string
	names := map[string][]string{}
	for _, label := range board.LabelDefinitions(policy.Default()) {
		descriptions = append(descriptions, label.Description)
		names[label.Description] = append(names[label.Description], label.Name)
	}
	page.Paragraph("Drover creates these in each repository. A policy can [rename](policy.md#labels) those that people set.")
	page.Table("Label", "Meaning")
	for _, description := range slices.Compact(descriptions) {
		page.Row(reference.Code(names[description]...), reference.Sentence(description))
	}
}

// listBlocks groups the classes by what lifts them, which is the first column of their table.
func listBlocks(page *reference.Page, source *reference.Source) {
	liftOf := map[string]string{}
	for node := range ast.Preorder(source.Declaration("app/rule", "blockClasses")) {
		if row, isRow := node.(*ast.KeyValueExpr); isRow {
			liftOf[row.Key.(*ast.Ident).Name] = row.Value.(*ast.CompositeLit).Elts[0].(*ast.Ident).Name
		}
	}
	for _, lift := range source.Values("app/rule", "lift") {
		page.Subsection(inWords(lift.Name()))
		page.Paragraph(lift.Meaning())
		page.Table("Class", "Cause", "Mentions the approver")
		for _, class := range source.Values("app/rule", "BlockClass") {
			if liftOf[class.Name()] == lift.Name() {
				page.Row(reference.Code(class.Text()), class.Meaning(), yesOrNo(rule.BlockClass(class.Text()).Alerts()))
			}
		}
	}
}

var capital = regexp.MustCompile(`[A-Z]`)

// inWords turns liftedByTime into "Lifted by time".
func inWords(name string) string {
	return strings.ToUpper(name[:1]) + strings.ToLower(capital.ReplaceAllString(name[1:], " $0"))
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
