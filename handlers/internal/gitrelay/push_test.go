package gitrelay

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// FuzzReadPush holds the relay to this: the bytes that it has read, and will
// forward, name no ref update but those that it asked about.
func FuzzReadPush(f *testing.F) {
	one, two := strings.Repeat("1", 40), strings.Repeat("2", 40)
	for _, payloads := range [][]string{
		{noSHA + " " + one + " refs/heads/drover/issue-1\x00 report-status side-band-64k"},
		{"shallow " + one + "\n", one + " " + two + " refs/heads/a\x00report-status\n", two + " " + noSHA + " refs/heads/main\n"},
		{"push-cert\x00report-status\n", one + " " + two + " refs/heads/main\n", "push-cert-end\n"},
		{one + " " + two + " refs/heads/a\n" + one + " " + two + " refs/heads/main"},
		{},
	} {
		var request lines
		for _, payload := range payloads {
			request.add(payload)
		}
		f.Add(append(request.Bytes(), flush+"PACK"...))
	}
	f.Fuzz(func(t *testing.T, request []byte) {
		rest := bytes.NewReader(request)
		p, err := readPush(rest)
		if err != nil {
			return
		}
		var forwarded, asked []string
		for head := bytes.NewReader(request[:len(request)-rest.Len()]); head.Len() > 0; {
			line, more, err := readLine(head)
			if err != nil || more == (head.Len() == 0) {
				t.Fatalf("the commands do not end at their first flush: %v", err)
			}
			if line, _, _ = strings.Cut(line, "\x00"); more && !strings.HasPrefix(line, "shallow ") {
				forwarded = append(forwarded, line)
			}
		}
		for _, update := range p.updates {
			asked = append(asked, fmt.Sprintf("%s %s %s", cmp.Or(string(update.Old), noSHA), cmp.Or(string(update.New), noSHA), update.Ref))
		}
		if !slices.Equal(forwarded, asked) {
			t.Fatalf("git would see %q where the relay saw %q", forwarded, asked)
		}
	})
}
