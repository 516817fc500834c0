package board_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// ask has the card's coder stop with a question, and a checkpoint.
func (b *bench) ask(question string) job.Order {
	b.claim(1)
	b.jobs[1].Checkpoints = []job.SHA{"saved"}
	order := b.finish(1, job.Result{Failure: &job.Failure{Class: job.Question, Words: question}})
	b.wait(time.Minute)
	return order
}

func (b *bench) expectStatus(text string) {
	b.Helper()
	b.settle()
	if status := b.comments(1, "### Drover:")[0].Body; !strings.Contains(status, text) {
		b.Fatalf("the status lacks %q:\n%s", text, status)
	}
}

// hasHeard counts how often an order has these words.
func hasHeard(order job.Order, words string) int {
	texts := said(job.Thread{Remarks: slices.Concat(order.Thread.Remarks, order.Steering)})
	for _, comment := range order.Feedback.Comments {
		texts = append(texts, comment.Body)
	}
	return strings.Count(strings.Join(texts, "\n"), words)
}

func TestAnyTrustedReplyAnswersAQuestion(t *testing.T) {
	for way, answer := range map[string]func(*bench){
		"comment":         func(b *bench) { b.say("Use nil.") },
		"answer":          func(b *bench) { b.say("/drover answer Use nil.") },
		"fix":             func(b *bench) { b.say("/drover fix Use nil.") },
		"retry":           func(b *bench) { b.say("/drover retry Use nil.") },
		"console":         func(b *bench) { b.send(b.press(board.VerbAnswer, "Use nil.")) },
		"console's retry": func(b *bench) { b.send(b.press(board.VerbRetry, "Use nil.")) },
	} {
		t.Run(way, func(t *testing.T) {
			b := newBench(t, "")
			b.file()
			b.say("An earlier remark.")
			b.ask("Nil or empty, @everyone?")
			b.Comment(outsider, 1, "Use empty.")
			b.wait(72 * time.Hour)
			b.expect(board.Ready, rule.BlockQuestion, "to answer in a comment")
			same(t, "the job", b.jobs[1], nil)
			same(t, "the mentions", len(b.comments(1, "@maintainer")), 1)
			same(t, "the runs and the tier", []int{b.cards[1].Spent.Runs, int(b.cards[1].Spent.Tier)}, []int{0, 0})

			answer(b)
			order := b.claim(1)
			same(t, "what it hears", []int{hasHeard(order, "Nil or empty"), hasHeard(order, "Use nil."), hasHeard(order, "Use empty.")}, []int{1, 1, 0})
			same(t, "the saved work", b.jobs[1].Checkpoints, []job.SHA{"saved"})
			same(t, "the session", order.Follows, job.Attempt{Job: 1, Number: 1})
		})
	}
}

func TestAnAsideAnswersNoQuestion(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.ask("Nil or empty?")
	for _, aside := range []string{"Before I answer:\n/drover ask Who calls it?", "/drover stop until I have thought", "/drover help me"} {
		b.say(aside)
		b.expect(board.Ready, rule.BlockQuestion, "to answer")
	}
	b.say("Nil.")
	same(t, "whether it hears the answer", hasHeard(b.claim(1), "Nil."), 1)
}

func TestAReviewAnswersNoCoderThatWouldNotHearIt(t *testing.T) {
	b := inConflict(t)
	b.ask("Which side?")
	b.remark(maintainer, "Rename it.")
	b.expect(board.InReview, rule.BlockQuestion, "to answer in a comment")
}

func TestABotsRoundMayNotAsk(t *testing.T) {
	b := inReview(t, "trust: {reviewers: [critic]}")
	b.remark("critic[bot]", "Rename it.")
	same(t, "whether it may ask", b.claim(1).MayAsk, false)
}

func TestAQuestionAfterARestoreIsPosted(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.claim(1)
	id := b.jobs[1].ID
	restore := b.backUp()
	b.ask("Nil or empty?")
	restore()
	b.settle()
	b.wait(time.Minute)
	b.say("/drover retry")
	b.claim(1)
	b.jobs[1].ID = id
	b.ask("Tabs or spaces?")
	same(t, "the questions", len(b.comments(1, "Asked by the coder")), 2)
}

func TestAnEditOrABareRetryEndsAQuestion(t *testing.T) {
	for _, act := range []func(*bench){
		func(b *bench) { b.Edit(maintainer, 1, "Return nil.\n\n"+b.Issues[1].Body) },
		func(b *bench) { b.say("/drover retry") },
	} {
		b := newBench(t, "")
		b.file()
		b.ask("Nil or empty?")
		act(b)
		b.claim(1)
		same(t, "the saved work", b.jobs[1].Checkpoints, []job.SHA{"saved"})
	}
}

func TestStartingOverKeepsTheWorkOfAQuestion(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.ask("Nil or empty?")
	b.say("/drover retry fresh")
	same(t, "the session", b.claim(1).Follows, job.Attempt{})
	same(t, "the checkpoints", len(b.jobs[1].Checkpoints), 0)
	b.expectAdvice("is kept on the branch `stranded/")
}

func TestAPersonsPushTakesThePlaceOfAQuestionsWork(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.ask("Nil or empty?")
	b.Push(1, "", b.Commit())
	b.claim(1)
	same(t, "the checkpoints", len(b.jobs[1].Checkpoints), 0)
	b.expectAdvice("is kept on the branch `stranded/")
}

func TestQuestionsHaveABudget(t *testing.T) {
	b := newBench(t, "budget: {questions: 1, runs: 1}")
	b.file()
	same(t, "whether the first may ask", b.ask("Nil or empty?").MayAsk, true)
	b.say("Nil.")
	same(t, "whether the second may ask", b.claim(1).MayAsk, false)
}

func TestARoundAsksOnThePullRequestAndResumes(t *testing.T) {
	b := inReview(t, "")
	b.remark(maintainer, "Rename it.")
	same(t, "the round's session", b.ask("To what?").Follows, job.Attempt{Job: 1, Number: 1})
	b.expect(board.InReview, rule.BlockQuestion, "to answer")
	onPull := slices.ContainsFunc(b.Issues[1].Pull().Comments, func(c forge.Comment) bool { return strings.Contains(c.Body, "To what?") })
	same(t, "whether it is asked on the pull request", onPull, true)
	b.remark(maintainer, "To Size.")
	same(t, "whether it hears the answer", hasHeard(b.claim(1), "To Size."), 1)
	same(t, "the saved work", b.jobs[1].Checkpoints, []job.SHA{"saved"})
}

func TestANoteSteersTheRunningJobOrGetsARound(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.claim(1)
	b.say("/drover fix Use nil.")
	b.Comment(outsider, 1, "/drover fix Use empty.")
	b.send(b.press(board.VerbFix, "Name it Size."))
	b.expectStatus("Pending, from `maintainer`: Use nil.")
	same(t, "the jobs", len(b.orders), 1)
	steering := b.jobs[1].Order.Steering
	same(t, "the notes", len(steering), 2)

	b.send(board.Request{Key: "delivered", Delivered: []job.CommentID{steering[0].ID}})
	b.expectStatus("Delivered, from `maintainer`: " + steering[0].Body)
	result := b.passed()
	result.Steered = 1
	result.Assumptions = []string{"Nobody passes a negative size."}
	b.finish(1, result)
	round := b.claim(1)
	same(t, "what the round is for", round.Feedback.Comments, []job.Comment{{ID: steering[1].ID, Author: "maintainer", Body: steering[1].Body}})
	same(t, "whether it knows the first", hasHeard(round, steering[0].Body), 1)
	same(t, "whether the assumption is listed", strings.Contains(b.pullBody(), "## Assumptions\n\n- Nobody passes"), true)
}

func TestANoteThatNoWorkHasHeardHoldsAnAutomaticMerge(t *testing.T) {
	for _, verb := range []board.Verb{board.VerbAnswer, board.VerbRetry} {
		b := inReview(t, autoMerge)
		b.send(b.press(verb, "Use nil."))
		b.wait(2 * time.Minute)
		b.ci(forge.CheckPassed)
		round := b.claim(1)
		same(t, "how often the round hears "+string(verb), hasHeard(round, "Use nil."), 1)

		b.send(board.Request{Key: "delivered", Delivered: []job.CommentID{round.Feedback.Comments[0].ID}})
		b.finish(1, failed(job.CoderFailed))
		b.say("/drover retry")
		b.answerWith(job.CommentAnswered)
		b.expect(board.Done, "", "merged")
	}
}

func TestANoteIsLateAgainWhenHeldWorkIsDropped(t *testing.T) {
	b := heldBuild(t)
	b.say("/drover approve")
	b.settle()
	b.say("/drover fix Rename it.")
	b.claim(1)
	b.say("/drover fix Use nil.")
	result := b.passed()
	result.Steered = 1
	b.finish(1, result)
	b.expectHeld()
	b.say("/drover reject It reads the key.")
	b.expectStatus("Pending, from `maintainer`: It reads the key.")
	same(t, "the thread", said(b.claim(1).Thread), []string{"maintainer: Use nil. *"})
}

// inConflict has a pull request whose conflict is the next job.
func inConflict(t tester) *bench {
	b := inReview(t, "")
	b.ChangePull(1, func(pull *forge.Pull) { pull.Conflicts = true })
	same(t, "the job", b.claim(1).Kind, job.Resolve)
	return b
}

func TestAFixReachesTheCoderOfAConflictThatHasFailed(t *testing.T) {
	b := inConflict(t)
	b.finish(1, failed(job.Conflict))
	b.say("/drover fix Keep the base's side.")
	order := b.claim(1)
	same(t, "the job", order.Kind, job.Resolve)
	same(t, "how often it hears the fix", hasHeard(order, "Keep the base's side."), 1)
}

func TestWordsCarryOnAfterAFailedRun(t *testing.T) {
	for _, labels := range [][]string{nil, {"task"}} {
		for _, verb := range []board.Verb{board.VerbFix, board.VerbRetry} {
			for _, inConsole := range []bool{false, true} {
				b := newBench(t, "")
				b.file(labels...)
				b.finish(1, job.Result{Failure: &job.Failure{Class: job.NoDiff, Reason: "nothing changed", Words: "It is there.\n\nSee size.go."}})
				b.expectStatus("It is there.\n\nSee size.go.")
				if inConsole {
					b.send(b.press(verb, "Use nil."))
				} else {
					b.say("/drover " + string(verb) + " Use nil.")
				}
				same(t, "how often it hears "+string(verb), hasHeard(b.claim(1), "Use nil."), 1)
			}
		}
	}
}

func TestWordsFromTheConsoleAreOnGitHubAndInTheTimeline(t *testing.T) {
	b := newBench(t, "")
	b.file("task")
	b.finish(1, job.Result{Deliverable: "Forty-one."})
	b.wait(time.Minute)
	b.send(b.press(board.VerbReject, "Count again.\n\n/drover cancel"))
	same(t, "whether the next try hears it", hasHeard(b.claim(1), "Count again."), 1)
	echoes := b.comments(1, "> Count again.")
	same(t, "the comments", len(echoes), 1)
	same(t, "whether it names its author", strings.Contains(echoes[0].Body, "`maintainer`"), true)
	inTimeline := slices.ContainsFunc(b.events, func(e board.Event) bool {
		return e.Type == board.EventSaid && e.By == maintainer && strings.HasPrefix(e.Detail, "Count again.")
	})
	same(t, "whether it is in the timeline", inTimeline, true)
}
