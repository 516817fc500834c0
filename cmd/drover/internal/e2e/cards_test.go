package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

// issueText passes the Ready gate, and asks for one new file.
func issueText(file string) string {
	return fmt.Sprintf("The project needs %s.\n\n## Acceptance criteria\n- The project shall have %[1]s.\n\n## Files to modify\n- %[1]s (new)\n", file)
}

// file has the maintainer open an issue that asks for a file, labelled ready.
func (w *world) file(name string, labels ...string) int {
	return must(w.maintainer.OpenIssue(repo, "Add "+name, issueText(name), append(labels, "ready")...))
}

// setPolicy pushes a policy to the default branch.
func (w *world) setPolicy(text string) {
	must(w.maintainer.Push(repo, "main", "Set the policy", hub.Files{policyPath: text}))
}

// relabel gives a fresh approval.
func (w *world) relabel(number int) {
	w.later()
	check(w.maintainer.Unlabel(repo, number, "ready"))
	check(w.maintainer.Label(repo, number, "ready"))
}

// card is empty for an issue that is none.
func (w *world) card(number int) query.Card { return w.cardIn(repo, number) }

func (w *world) cardIn(repo string, number int) (card query.Card) {
	w.get(fmt.Sprintf("/api/v1/cards/%s/%d", repo, number), w.apiToken, &card)
	return card
}

func (w *world) transcriptIn(repo string, number int) string {
	var log json.RawMessage
	w.get(fmt.Sprintf("/api/v1/transcript?card=%s%%23%d", repo, number), w.apiToken, &log)
	return string(log)
}

// await waits for a card, and shows it if it never gets there.
func (w *world) await(number int, what string, holds func(query.Card) bool) query.Card {
	w.Helper()
	return w.awaitIn(repo, number, what, holds)
}

func (w *world) awaitIn(repo string, number int, what string, holds func(query.Card) bool) (card query.Card) {
	w.Helper()
	reached := false
	defer func() {
		if !reached {
			w.Logf("the card is %+v, blocked by %+v, with the transcript %s", card, card.Blocked, w.transcriptIn(repo, number))
		}
	}()
	w.until(fmt.Sprintf("%s#%d %s", repo, number, what), func() bool {
		card = w.cardIn(repo, number)
		return holds(card)
	})
	reached = true
	return card
}

func inLane(lane board.Lane) func(query.Card) bool {
	return func(card query.Card) bool { return card.Lane == lane && card.Blocked == nil }
}

func (w *world) awaitLane(number int, lane board.Lane) query.Card {
	w.Helper()
	return w.await(number, "is "+string(lane), inLane(lane))
}

func (w *world) awaitBlock(number int, class rule.BlockClass) query.Card {
	w.Helper()
	return w.await(number, "is blocked as "+string(class), func(card query.Card) bool { return card.Blocked != nil && card.Blocked.Class == class })
}

func (w *world) awaitNext(number int, text string) query.Card {
	w.Helper()
	return w.await(number, "says "+text, func(card query.Card) bool { return strings.Contains(card.NextAction, text) })
}

// awaitPull waits until a card is in review, and returns its pull request.
func (w *world) awaitPull(number int) *github.PullRequest {
	w.Helper()
	return must(w.maintainer.Pull(repo, *w.awaitLane(number, board.InReview).PR))
}

// land merges a card's pull request once there is one, and checks how it ends.
func (w *world) land(number int) {
	w.Helper()
	check(w.maintainer.Merge(repo, w.awaitPull(number).GetNumber(), "squash"))
	w.expectDoneOnce(number)
}

// expectDoneOnce is how every story of one card must end, whatever went wrong on the way.
func (w *world) expectDoneOnce(number int) {
	w.Helper()
	w.expectDone(number)
	if jobs := count(w.card(number), board.EventQueued); jobs != 1 {
		w.Errorf("the card had %d jobs, want 1", jobs)
	}
}

func (w *world) expectDone(number int) {
	w.Helper()
	w.awaitLane(number, board.Done)
	branch := board.Key{Number: number}.Branch()
	w.until("GitHub shows the card as done", func() bool {
		comments := w.statusComments(number)
		return len(comments) > 0 && strings.Contains(comments[0], "Drover: Done") && len(w.droverLabels(number)) == 0 &&
			must(w.maintainer.Issue(repo, number)).GetState() == "closed" && !slices.Contains(must(w.maintainer.Branches(repo)), branch)
	})
	w.settle()
	if pulls := w.pullsOf(number); len(pulls) != 1 || pulls[0].MergedAt == nil {
		w.Errorf("the card has %d pull requests, want one that is merged", len(pulls))
	}
	if comments := w.statusComments(number); len(comments) != 1 {
		w.Errorf("the status comments are %q, want one", comments)
	}
}

func (w *world) pullsOf(number int) []*github.PullRequest {
	return slices.DeleteFunc(must(w.maintainer.Pulls(repo)), func(pull *github.PullRequest) bool {
		return pull.GetHead().GetRef() != board.Key{Number: number}.Branch()
	})
}

func count(card query.Card, kind board.EventType) int {
	return len(slices.DeleteFunc(card.History, func(event board.Event) bool { return event.Type != kind }))
}

// botComments are the App's comments on an issue that contain a text.
func (w *world) botComments(number int, text string) (bodies []string) {
	for _, comment := range must(w.maintainer.Comments(repo, number)) {
		if comment.GetUser().GetLogin() == w.hub.App().BotLogin && strings.Contains(comment.GetBody(), text) {
			bodies = append(bodies, comment.GetBody())
		}
	}
	return bodies
}

func (w *world) statusComments(number int) []string {
	return w.botComments(number, "<!-- drover:status -->")
}

// awaitStatus waits until the status comment has all the texts.
func (w *world) awaitStatus(number int, texts ...string) {
	w.Helper()
	w.until(fmt.Sprintf("the status comment of #%d has %q", number, texts), func() bool {
		comment := strings.Join(w.statusComments(number), "")
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(comment, text) })
	})
}

func (w *world) droverLabels(number int) []string {
	return slices.DeleteFunc(must(w.maintainer.Labels(repo, number)), func(label string) bool { return !strings.HasPrefix(label, "drover:") })
}

func (w *world) expectText(what, text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

// recording is a coder that notes each prompt, and then does as it is asked.
func (w *world) recording() coder.Script {
	return coder.Script{{Steps: []coder.Step{{Record: w.promptFile(), Improvise: true}}}}
}

// held is recording, but does nothing until release.
func (w *world) held() coder.Script {
	return coder.Script{{Steps: []coder.Step{{Record: w.promptFile()}, {WaitFor: filepath.Join(w.shared, "go")}, {Improvise: true}}}}
}

func (w *world) release() { check(os.WriteFile(filepath.Join(w.shared, "go"), nil, 0o600)) }

func (w *world) promptFile() string { return filepath.Join(w.shared, "prompts") }

// prompts is all that the coders have been told.
func (w *world) prompts() string {
	text, _ := os.ReadFile(w.promptFile())
	return string(text)
}

func (w *world) awaitPrompt(text string) {
	w.Helper()
	w.until("a coder is told "+text, func() bool { return strings.Contains(w.prompts(), text) })
}
