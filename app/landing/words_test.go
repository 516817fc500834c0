package landing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

func TestOnlyPlainThanksGoUnread(t *testing.T) {
	for _, text := range []string{"Thanks!", "LGTM", "lgtm, thank you @ada\r\n", "Looks good to me 👍🏽", ":+1:", "**Nice work.** Ship it!", "Thanks for the quick fix"} {
		if !isThanks(text) {
			t.Errorf("%q is not taken for thanks", text)
		}
	}
	for _, text := range []string{
		"", "@ada", "ok", "Yes", "+1", "Good point", "Looks good?", "Not great.", "LGTM, but rename it", "Thanks, fix this", "LGTM 👎", "`great`", "> nice",
		"Nice to have", "LGTM。変数名を直して",
	} {
		if isThanks(text) {
			t.Errorf("%q is taken for thanks", text)
		}
	}
}

func TestABotsFoldedSectionsAreLeftOut(t *testing.T) {
	fold := func(summary, text string) string {
		return fmt.Sprintf("<details>\n<summary>%s</summary>\n\n%s\n\n</details>\n\n", summary, text)
	}
	logs := fold("Analysis chain", "```\n</details>\n"+strings.Repeat("noise\n", 3000)+"```\n\n"+fold("Proposed query", "noise"))
	got := botComment(logs + "**Close the file.** Each call leaves one open, until the process runs out.\n\n" + fold("Committable suggestion", "```suggestion\ndefer f.Close()\n```") + "<!-- noise -->")
	if strings.Contains(got, "noise") || !strings.HasPrefix(got, "**Close the file.**") || !strings.Contains(got, "```suggestion\ndefer f.Close()") {
		t.Errorf("the coder gets %.300q", got)
	}
	if got := botComment("_Major_\n\n" + fold("Finding", "All of it.")); !strings.Contains(got, "All of it.") {
		t.Errorf("of a comment that is all folded, the coder gets %q", got)
	}

	summary := "It adds a cache.\n\n" + fold("Nitpicks (9)", "noise")
	if got := findingsOf(forge.Review{Writing: forge.Writing{Body: summary}}); got != "" {
		t.Errorf("a summary has the findings %q", got)
	}
	linked := "https://example.com/acme/app/blob/abc/a.go#L3-L4\nIt leaks.\n\n"
	if got := findingsOf(forge.Review{Writing: forge.Writing{Body: linked + summary}}); !strings.Contains(got, "It leaks.") {
		t.Errorf("the linked findings are %q", got)
	}
	quoted := "> " + strings.ReplaceAll(fold("Outside diff range comments (1)", fold("a.go (1)", "It leaks.")), "\n", "\n> ")
	got = findingsOf(forge.Review{Writing: forge.Writing{Body: quoted + "\n\n" + summary}})
	if !strings.Contains(got, "It leaks.") || strings.Contains(got, "noise") {
		t.Errorf("the findings are %q", got)
	}
}

func TestALongThreadKeepsItsStartAndItsEnd(t *testing.T) {
	var turns []job.Turn
	for i := range 50 {
		turns = append(turns, job.Turn{Author: fmt.Sprint(i), Body: strings.Repeat("x", MaxCommentBytes)})
	}
	var authors []string
	for _, turn := range fitTurns(turns) {
		authors = append(authors, turn.Author)
	}
	if got := strings.Join(authors, ","); got != "0,,49" {
		t.Errorf("the turns are by %s", got)
	}
}
