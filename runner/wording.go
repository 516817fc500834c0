package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/message"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/workspace"
)

// readStyle learns from the base how the repository's commits are written.
func (a *attempt) readStyle(ctx context.Context) error {
	recent, err := a.tree.Recent(ctx)
	var commits []message.Commit
	for _, commit := range recent {
		commits = append(commits, message.Commit{Author: commit.Author, Message: commit.Message})
	}
	a.base.style = message.StyleOf(commits)
	return err
}

// commitMessage is made from what a coder has written, or else from the order.
func (a *attempt) commitMessage(written ...string) string {
	writer := message.Writer{Order: a.Order, Bot: a.Committer, Style: a.base.style}
	return a.runner.secrets.Redact(writer.Message(written...))
}

// wording is what a coder has said of its commit, over all its turns.
type wording struct {
	// messages are those of its commits, or else the one in its reply.
	messages []string
	// reworded has new messages for commits that were on the branch.
	reworded map[job.SHA]string
	title    string
}

func (w *wording) readReply(reply []string) {
	if text := prompt.ReadCommitMessage(reply); text != "" {
		w.messages = []string{text}
	}
	if title := prompt.ReadTitle(reply); title != "" {
		w.title = title
	}
}

func (w *wording) readHistory(history workspace.History) {
	if history.Messages != nil {
		w.messages = history.Messages
	}
	w.reworded = history.Reworded
}

// rewords reports whether a round has changed words, which is work even if no file differs.
func (e *editing) rewords() bool {
	return e.Order.Kind == job.Fix && (len(e.wording.reworded) > 0 || e.wording.title != "" && e.wording.title != e.Order.Title)
}

// commit makes the job's commit of what was collected.
func (e *editing) commit(ctx context.Context) error {
	switch e.Order.Kind {
	case job.Resolve: // Linters know a merge by its usual message.
		return e.tree.Commit(ctx, e.commitMessage())
	case job.Fix:
		if err := e.reword(ctx); err != nil {
			return err
		}
	default:
	}
	return e.tree.Commit(ctx, e.commitMessage(e.wording.messages...))
}

// reword changes earlier messages and the title as a round's coder has asked.
func (e *editing) reword(ctx context.Context) error {
	messages := map[job.SHA]string{}
	for commit, text := range e.wording.reworded {
		messages[commit] = e.commitMessage(text)
	}
	done, err := e.tree.Reword(ctx, messages)
	if err != nil {
		return err
	}
	for _, commit := range done.Refused {
		e.note(fmt.Sprintf("The commit %s keeps its message: rewording it would rewrite a commit that is not Drover's.", commit.Short()))
	}
	e.result.Rewording = nil
	if done.Onto != "" {
		e.result.Rewording = &job.Rewording{Onto: done.Onto, Message: done.FirstAfter}
	}
	title := e.wording.title
	// A title that a person has chosen does not follow the first commit.
	if title == "" && slices.Contains([]string{"", message.Subject(done.FirstBefore)}, e.Order.Title) {
		title = message.Subject(done.FirstAfter)
	}
	e.result.Title = ""
	if title != e.Order.Title {
		e.result.Title = job.Inert(e.runner.secrets.Redact(title))
	}
	return nil
}

// reportMessage tells the service of the commit that the job has made, in this attempt or an earlier one.
func (a *attempt) reportMessage(ctx context.Context) error {
	if slices.Contains([]job.SHA{a.Heads[0], a.tree.Reworded()}, a.tree.Head()) {
		return nil
	}
	text, err := a.tree.Message(ctx, a.tree.Head())
	a.result.Message = text
	if a.Order.Kind.Begins() {
		a.result.Title = message.Subject(text)
	}
	return err
}
