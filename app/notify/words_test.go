package notify

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

func TestTextCannotPingLinkOrFormat(t *testing.T) {
	for typed, want := range map[string]string{
		"<!channel> <@U1> <#C1>":        "&lt;!channel&gt; &lt;@¦U1&gt; &lt;#¦C1&gt;",
		"@here @everyone #general":      "@¦here @¦everyone #¦general",
		"<https://a.example|b>":         "&lt;https:¦//a.¦example∣b&gt;",
		"![b](www.a.example)":           "![b]¦(www.¦a.¦example)",
		"*a* _b_ __c__ ~d~ `e` ||f||":   "∗a∗ ＿b＿ ＿＿c＿＿ ∼d∼ 'e' ∣∣f∣∣",
		"&#64;all :tada:":               "&amp;#64;all :¦tada:",
		"a\r\n# b\u2028> c":             "a # b &gt; c",
		"Fix max_size in v1.2: see #12": "Fix max_size in v1.2: see #12",
	} {
		if got := strings.ReplaceAll(literal(typed, 100), invisibleBreak, "¦"); got != want {
			t.Errorf("%q:\n got %s\nwant %s", typed, got, want)
		}
	}
}

func TestAnyNoticeFitsAndHasOnlyDroversMarkup(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"<", ">", "|", "!channel", "@here", "*", "`", "\n", " ", "&", "https://", "a.example", "](", "😀", "\x00", "\xff"})
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), ""), rapid.IntRange(1, 700).Draw(t, "times"))
	})
	own := regexp.MustCompile(`(?m)^\*Blocked\*|^> |<https://remote\.invalid/[^<>|\s]*\|([^<>|]*)>`)
	live := regexp.MustCompile("[<>|*]|@[^\u200b]|://|\\.example|\\]\\(|```")
	rapid.Check(t, func(t *rapid.T) {
		notice := Notice{
			Repo: forge.RepoName("r"), Card: portfolio.Name(text.Draw(t, "card")), Title: text.Draw(t, "title"),
			Text: text.Draw(t, "text"), Words: text.Draw(t, "words"),
			IssueURL: "https://remote.invalid/" + text.Draw(t, "url"), ConsoleURL: "https://remote.invalid/" + strings.Repeat("x", 220),
		}
		body, _ := slackNotices([]entry{{Payload: Payload[Notice]{Type: Blocked, Data: notice}}})
		var message slackMessage
		if err := json.Unmarshal([]byte(body), &message); err != nil || !fits(message.Text) {
			t.Fatalf("%d bytes, %v", len(message.Text), err)
		}
		if found := live.FindString(own.ReplaceAllString(message.Text, "$1")); found != "" || strings.Count(message.Text, "\n") > 2 {
			t.Fatalf("%q is live in %q", found, message.Text)
		}
	})
}

func TestEachDayHasOneDigestWhenTheClocksChange(t *testing.T) {
	for _, schedule := range []DigestSchedule{{"02:30", "Europe/Berlin"}, {"01:30", "America/New_York"}, {"00:30", "America/Santiago"}, {"08:00", "Asia/Kolkata"}} {
		at := schedule.after(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
		for range 366 {
			next := schedule.after(at)
			if gap := next.Sub(at); gap < 23*time.Hour || gap > 25*time.Hour {
				t.Fatalf("%v: after %v comes %v", schedule, at, next)
			}
			at = next
		}
	}
}
