package prompt

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown/markdowntest"
)

func readReply(text string) {
	reply := []string{text}
	Summary(reply)
	Task{}.Question(reply)
	ReadLedger(nil, []job.Requirement{{ID: "r1"}}, reply)
	_, _ = readJSON[struct{}](reply, "key")
}

func TestAnyReplyIsReadCheaply(t *testing.T) { markdowntest.ReadsCheaply(t, readReply) }

func FuzzReplyCost(f *testing.F) { markdowntest.FuzzCost(f, readReply) }

func TestACostlyDeliverableIsAskedForAgain(t *testing.T) {
	_, err := ReadDeliverable([]string{"## Deliverable\n" + markdowntest.Table(1000, 1000)})
	if err == nil || !strings.Contains(err.Error(), "table") {
		t.Errorf("got %v", err)
	}
}
