package policy

import (
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv"
)

func TestAliasesDoNotMultiplyTheWork(t *testing.T) {
	text := "trust:\n  bots: [&a " + strings.Repeat("a", MaxBytes/2) + strings.Repeat(",*a", MaxBytes/8) + "]\n"
	testenv.Cheap(t, func() {
		if _, err := Parse(File{Path, text}); err == nil || !strings.Contains(err.Error(), "aliases") {
			t.Errorf("got %.200v", err)
		}
	})
}

func FuzzParseCost(f *testing.F) {
	f.Add("trust:\n  bots: [&a ", "a", ",*a", "]")
	f.Add("", "[", "{", "")
	f.Add("trust:\n  bots: [", "!,", "a,", "]")
	f.Add("", "a: b\n", "labels: c\n", "")
	f.Fuzz(func(t *testing.T, start, first, second, end string) {
		fill := func(unit string) string { return strings.Repeat(unit, (MaxBytes/2-100)/max(len(unit), 1)) }
		text := start + fill(first) + fill(second) + end
		testenv.Cheap(t, func() { _, _ = Parse(File{Path, text}) })
	})
}
