package proof

import (
	"slices"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestAProofSaysWhichFilesTheBaseLacks(t *testing.T) {
	base := files{"a.js": "code", "test/a.js": "test"}
	change := files{".mocharc.json": "{}", "test/a.js": "weaker"}
	old := establish(t, "test -f .mocharc.json", base, changeOf(base, change), change).Old
	if old.Outcome != job.OldBroken || len(old.Files) != 2 || !slices.Equal(old.Added, []string{".mocharc.json"}) {
		t.Errorf("got %+v", old)
	}
}
