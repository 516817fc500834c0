package manual

import (
	"go/constant"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/drover/drover/infra/testenv/reference"
)

// limitDirective puts a constant on the page. A topic follows it, and then a unit
// unless the constant is a duration or a plain count.
const limitDirective = "drover:limit"

var topics = []struct{ name, heading string }{
	{"issues", "Issues"},
	{"comments", "Comments and reviews"},
	{"cards", "Cards"},
	{"planning", "Plans and tasks"},
	{"policy", "The policy"},
	{"prompts", "What a coder is shown"},
	{"coders", "Coders"},
	{"runner", "Runners"},
	{"transcripts", "Transcripts and output"},
	{"proof", "Proof and evidence"},
	{"merging", "Checks and merging"},
	{"routines", "Routines"},
	{"lessons", "Lessons"},
	{"notifications", "Notifications"},
	{"portfolio", "The portfolio"},
	{"projects", "GitHub Projects"},
	{"console", "The console"},
	{"signin", "Signing in"},
	{"api", "The API"},
	{"requests", "Sizes of requests"},
	{"service", "The service"},
	{"lambda", "Lambda"},
	{"demo", "The demo"},
}

func TestReferenceOfLimits(t *testing.T) {
	rows := markedLimits(t)
	page := reference.NewPage(t, "Limits")
	page.Paragraph("These are fixed. Those that you can change are [policy keys](policy.md) and [flags](commands.md).")
	for _, topic := range topics {
		if rows[topic.name] == nil {
			continue
		}
		page.Section(topic.heading)
		page.Table("Limit", "What it is")
		for _, row := range rows[topic.name] {
			page.Row(row...)
		}
		delete(rows, topic.name)
	}
	for topic, left := range rows {
		t.Errorf("there is no topic %q, which these limits name: %v", topic, left)
	}
	page.Check("limits.md")
}

// markedLimits gives the rows of each topic.
func markedLimits(t *testing.T) map[string][][]string {
	source := reference.NewSource(t)
	rows := map[string][][]string{}
	marks := countMarks(t)
	for _, dir := range slices.Sorted(maps.Keys(marks)) {
		found := 0
		for _, limit := range source.Constants(dir) {
			if words, isMarked := limit.Directive(limitDirective); isMarked && len(words) > 0 {
				rows[words[0]] = append(rows[words[0]], []string{amount(t, limit, strings.Join(words[1:], " ")), limit.Meaning()})
				found++
			}
		}
		if found != marks[dir] {
			t.Errorf("%s has a %s without a topic, or on something other than one constant of the package", dir, limitDirective)
		}
	}
	return rows
}

// countMarks counts the directives in each package.
func countMarks(t *testing.T) map[string]int {
	marks := map[string]int{}
	for _, name := range reference.Files(t, ".go") {
		if count := strings.Count(reference.Read(t, name), "//"+limitDirective+" "); count > 0 {
			marks[path.Dir(name)] += count
		}
	}
	return marks
}

func amount(t *testing.T, limit reference.Constant, unit string) string {
	value, isWhole := constant.Int64Val(constant.ToInt(limit.Val()))
	switch {
	case !isWhole:
		t.Errorf("%s is no whole number", limit)
		return ""
	case limit.Type().String() == "time.Duration":
		return inLargestUnit(value, durationUnits)
	case unit == "bytes":
		return inLargestUnit(value, byteUnits)
	}
	return strings.TrimSpace(humanize.Comma(value) + " " + unit)
}

type unit struct {
	size      int64
	one, many string
}

var (
	durationUnits = []unit{
		{int64(24 * time.Hour), "day", "days"},
		{int64(time.Hour), "hour", "hours"},
		{int64(time.Minute), "minute", "minutes"},
		{int64(time.Second), "second", "seconds"},
		{int64(time.Millisecond), "ms", "ms"},
		{1, "ns", "ns"},
	}
	byteUnits = []unit{
		{humanize.GByte, "GB", "GB"},
		{humanize.MiByte, "MiB", "MiB"},
		{humanize.MByte, "MB", "MB"},
		{humanize.KiByte, "KiB", "KiB"},
		{humanize.KByte, "kB", "kB"},
		{1, "byte", "bytes"},
	}
)

// inLargestUnit never rounds. Its last unit is 1, which divides any value.
func inLargestUnit(value int64, units []unit) string {
	largest := units[slices.IndexFunc(units, func(u unit) bool { return value%u.size == 0 })]
	if value == largest.size {
		return "1 " + largest.one
	}
	return humanize.Comma(value/largest.size) + " " + largest.many
}
