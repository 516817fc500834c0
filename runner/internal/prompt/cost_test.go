package prompt

import (
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown/markdowntest"
)

func readReply(text string) {
	reply := []string{text}
	Summary(reply)
	ReadLedger(nil, []job.Requirement{{ID: "r1"}}, reply)
	_, _ = readJSON[struct{}](reply, "key")
}

func TestAnyReplyIsReadCheaply(t *testing.T) { markdowntest.ReadsCheaply(t, readReply) }

func FuzzReplyCost(f *testing.F) { markdowntest.FuzzCost(f, readReply) }
