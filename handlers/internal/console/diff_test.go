package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

func TestARemarkStandsBesideItsLine(t *testing.T) {
	patch := forge.Patch{Path: "a", Hunks: "@@ -7,2 +9,2 @@ func\r\n kept\r\n-old\r\n+new\r\n\\ No newline at end of file"}
	remarks := []job.Finding{{Path: "a", Line: 10}, {Path: "a"}, {Path: "a", Line: 99}, {Path: "b", Line: 9}}
	file := layOut(patch, remarks, maxDiffPage)
	var got []string
	for _, line := range file.Lines {
		got = append(got, fmt.Sprint(line.Number, "/", len(line.Remarks)))
	}
	if want := "0/0 9/0 0/0 10/1 0/0"; strings.Join(got, " ") != want || len(file.Remarks) != 2 {
		t.Errorf("the lines have the numbers and remarks %q, want %q; the file has %+v", got, want, file.Remarks)
	}
}

func TestAPageOfDiffsFitsIntoLambda(t *testing.T) {
	const mostBytes = 4_500_000
	pages := parseTemplates((&Console{Now: time.Now}).functions())
	for _, line := range []string{"+\n", "+" + strings.Repeat(`"`, 2*maxDiffLine) + "\n"} {
		file := layOut(forge.Patch{Hunks: "@@ -0,0 +100000 @@\n" + strings.Repeat(line, 4*maxDiffPage/len(line))}, nil, maxDiffPage)
		var page strings.Builder
		err := pages["diff"].Execute(&page, frame[diffPage]{Page: diffPage{Diffs: []fileDiff{file}}})
		if err != nil || !file.Cut || page.Len() > mostBytes {
			t.Errorf("lines of %d bytes give a page of %d, %v", len(line), page.Len(), err)
		}
	}
}
