package forge_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/forge"
)

func TestAWriteIsSentOnlyAfterItsLastTryIsKnownToHaveFailed(t *testing.T) {
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	broken := errors.New("broken")
	for name, c := range map[string]struct {
		sentAt             time.Time
		found              bool
		findErr, recordErr error
		steps              string
		retryAt            time.Time
	}{
		"the first try":               {steps: "find record send"},
		"a try that may yet land":     {sentAt: now.Add(-time.Second), retryAt: now.Add(forge.SettleTime - time.Second)},
		"a try that was lost":         {sentAt: now.Add(-forge.SettleTime), steps: "find record send"},
		"a try that has landed":       {sentAt: now.Add(-time.Hour), found: true, steps: "find"},
		"a try from before a restore": {found: true, steps: "find"},
		"GitHub cannot be read":       {findErr: broken, steps: "find"},
		"the store cannot be written": {recordErr: broken, steps: "find record"},
	} {
		var steps []string
		take := func(step string, err error) error {
			steps = append(steps, step)
			return err
		}
		retryAt, err := forge.Once{
			SentAt: c.sentAt,
			ReadAt: now,
			Find:   func() (bool, error) { return c.found, take("find", c.findErr) },
			Record: func() error { return take("record", c.recordErr) },
			Send:   func() error { return take("send", nil) },
		}.Do()
		if got := strings.Join(steps, " "); got != c.steps || !retryAt.Equal(c.retryAt) || !errors.Is(err, cmp.Or(c.findErr, c.recordErr)) {
			t.Errorf("%s: took the steps %q, and returned %v and %v", name, got, retryAt, err)
		}
	}
}

func TestAnIssueIsFoundByTheMarkerThatStartsIt(t *testing.T) {
	own := []forge.OwnIssue{
		{OpenedIssue: forge.OpenedIssue{Number: 1}, Body: "Quoted: <!-- drover:filed-a -->"},
		{OpenedIssue: forge.OpenedIssue{Number: 2}, Body: "<!-- drover:filed-ab -->\nAnother."},
		{OpenedIssue: forge.OpenedIssue{Number: 3}, Body: "<!-- drover:filed-a -->\r\nEdited in a browser."},
		{OpenedIssue: forge.OpenedIssue{Number: 4}, Body: "<!-- drover:part-of-7 epic1 -->"},
	}
	for body, want := range map[string]int{
		"<!-- drover:filed-a -->\nText.":         3,
		"<!-- drover:part-of-7 epic1 -->\nText.": 4,
		"<!-- drover:part-of-7 epic2 -->\nText.": 0,
		"No marker.":                             0,
	} {
		if opened, found := (forge.OpenIssue{Body: body}).FindIn(own); opened.Number != want || found != (want != 0) {
			t.Errorf("%q: found #%d, want #%d", body, opened.Number, want)
		}
	}
}
