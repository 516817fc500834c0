package retro_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/retro"
)

func round(card int, comments ...job.Comment) retro.Finished {
	return retro.Finished{Card: card, Order: job.Order{Kind: job.Fix, Feedback: job.Feedback{Comments: comments}}}
}

func refused(output string) retro.Finished {
	return retro.Finished{Card: 1, Order: job.Order{Kind: job.Build}, Result: job.Result{FirstRed: job.Gate{Verdict: job.Failed, Command: "make", Output: output}}}
}

func texts(evidence []job.Evidence) string {
	var all []string
	for _, piece := range evidence {
		all = append(all, fmt.Sprintf("%s: %s", piece.Source, piece.Text))
	}
	return strings.Join(all, "|")
}

func TestEvidenceIsTrustedWordsAndRefusals(t *testing.T) {
	attempt := round(1,
		job.Comment{ID: "quoting", Body: "> A stranger's order.\r\n\r\nSort it.", DiffPlace: job.DiffPlace{Path: "a.go", Code: "a coder's code"}, Before: []job.Turn{{Body: "a coder's reply", Ours: true}}},
		job.Comment{ID: "bot", Body: "> Wrap errors.", Advisory: true},
		job.Comment{ID: "only a quote", Body: "> Words."},
		job.Comment{ID: "thanks", Body: "Thanks!", MayBeTalk: true},
		job.Comment{ID: "question", Body: "Why?"},
		job.Comment{ID: "ask", Body: "How?", Asks: true},
	)
	attempt.Order.Steering = []job.Remark{{ID: "note", Body: "Add a test."}}
	attempt.Order.Feedback.Findings = []job.Finding{{Message: "a reviewing coder's finding"}}
	attempt.Order.Feedback.Checks = []job.FailedCheck{{Name: "lint", Summary: "1 error", Log: "\x1b[31munsorted\x1b[0m\r\n"}}
	attempt.Result = refused("no test").Result
	attempt.Result.Summary = "a coder's summary"
	attempt.Result.Replies = []job.Reply{{To: "thanks", Outcome: job.CommentIsTalk}, {To: "question", Outcome: job.CommentAnswered}}

	const words = "person: On a.go:\nSort it.|bot: > Wrap errors.|person: Add a test."
	same(t, "the evidence", texts(attempt.Evidence()), words+"|ci: Check lint: 1 error\nunsorted|gate: $ make\nno test")
	attempt.Order.Untrusted = true
	same(t, "that of a stranger's card", texts(attempt.Evidence()), words)

	redBase := refused("")
	redBase.Result = job.Result{Gate: redBase.Result.FirstRed, Failure: &job.Failure{Class: job.PreflightFailed}}
	same(t, "that of a red base", texts(redBase.Evidence()), "")
}

func TestEvidenceIsScrubbed(t *testing.T) {
	filler := strings.Repeat("Zq9", 12)
	for output, want := range map[string]string{
		"push with gh" + "s_" + filler + " failed":           "push with [redacted] failed",
		"refused drv" + "_" + filler:                         "refused [redacted]",
		"SECRET_KEY_BASE=" + filler:                          "SECRET_KEY_BASE=[redacted]",
		"hooks.slack.com/services/T1/B2/" + filler:           "hooks.slack.com/services/[redacted]",
		"DB_PASSWORD=" + filler:                              "DB_PASSWORD=[redacted]",
		`{"api_key": "` + filler + `"}`:                      `{"api_key": "[redacted]"}`,
		"dial postgres://app:" + filler + "@db/x":            "dial postgres://app:[redacted]@db/x",
		"Authorization: Basic " + filler:                     "Authorization: Basic [redacted]",
		"a\n-----BEGIN RSA PRIVATE" + " KEY-----\n" + filler: "a\n[redacted]",
		filler + filler + "\nend":                            "[redacted]\nend",
		"a.go:3: unexpected token: }":                        "a.go:3: unexpected token: }",
	} {
		same(t, output, texts(refused(output).Evidence()), "gate: $ make\n"+want)
	}
	straddling := refused("TOKEN=" + strings.Repeat(filler+"-", 100) + "\nend")
	same(t, "a secret that is longer than the limit", texts(straddling.Evidence()), "gate: $ make\nTOKEN=[redacted]\nend")
}

func TestAStudyIsBounded(t *testing.T) {
	var attempts []retro.Finished
	for card := range 50 {
		var comments []job.Comment
		for i := range 20 {
			comments = append(comments, job.Comment{Body: fmt.Sprint(i, strings.Repeat(" é", 1000))})
		}
		attempts = append(attempts, round(card, comments...))
	}
	study := retro.Study(attempts, nil)
	if size := len(texts(study.Evidence)); size > 101_000 || study.Cards() < 8 || study.Evidence[0].Card != 0 {
		t.Errorf("it has %d bytes from %d cards", size, study.Cards())
	}
}

func TestADecidedLessonUsesItsEvidenceUp(t *testing.T) {
	sortIt, testIt := job.Comment{Body: "Sort it."}, job.Comment{Body: "Test it."}
	attempts := []retro.Finished{round(2, sortIt), round(2, sortIt), round(1, sortIt, testIt)}
	first := retro.Study(attempts, nil)
	same(t, "the first study", texts(first.Evidence), "person: Sort it.|person: Sort it.|person: Test it.")
	decided := []job.Lesson{{Drawn: []job.EvidenceID{first.Evidence[0].ID(), first.Evidence[1].ID()}}}
	same(t, "the second", texts(retro.Study(attempts, decided).Evidence), "person: Test it.")
}
