package work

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
func (j *Job) readStyle(ctx context.Context) error {
	recent, err := j.Tree.Recent(ctx)
	var commits []message.Commit
	for _, commit := range recent {
		commits = append(commits, message.Commit{Author: commit.Author, Message: commit.Message})
	}
	j.Base.style = message.StyleOf(commits)
	return err
}

// CommitMessage is made from what a coder has written, or else from the order.
func (j *Job) CommitMessage(written ...string) string {
	writer := message.Writer{Order: j.Order, Bot: j.Committer, Style: j.Base.style}
	return j.Host.Secrets.Redact(writer.Message(written...))
}

// Wording is what a coder has said of its commit, over all its turns.
type Wording struct {
	// Messages are those of its commits, or else the one in its reply.
	Messages []string
	// reworded has new messages for commits that were on the branch.
	reworded map[job.SHA]string
	title    string
}

// ReadReply takes a commit message and a title from a reply.
func (w *Wording) ReadReply(reply []string) {
	if text := prompt.ReadCommitMessage(reply); text != "" {
		w.Messages = []string{text}
	}
	if title := prompt.ReadTitle(reply); title != "" {
		w.title = title
	}
}

func (w *Wording) readHistory(history workspace.History) {
	if history.Messages != nil {
		w.Messages = history.Messages
	}
	w.reworded = history.Reworded
}

// rewords reports whether a round has changed words, which is work even if no file differs.
func (e *Editor) rewords() bool {
	return e.mayReword() && (len(e.Wording.reworded) > 0 || e.Wording.title != "" && e.Wording.title != e.Order.Title)
}

func (e *Editor) mayReword() bool { return e.Order.Kind == job.Fix && e.Order.Guest == nil }

// commit makes the job's commit of what was collected.
func (e *Editor) commit(ctx context.Context) error {
	if e.Order.Kind == job.Resolve { // Linters know a merge by its usual message.
		return e.Tree.Commit(ctx, e.CommitMessage())
	}
	if e.mayReword() {
		if err := e.reword(ctx); err != nil {
			return err
		}
	}
	return e.Tree.Commit(ctx, e.CommitMessage(e.Wording.Messages...))
}

// reword changes earlier messages and the title as a round's coder has asked.
func (e *Editor) reword(ctx context.Context) error {
	messages := map[job.SHA]string{}
	for commit, text := range e.Wording.reworded {
		messages[commit] = e.CommitMessage(text)
	}
	done, err := e.Tree.Reword(ctx, messages)
	if err != nil {
		return err
	}
	for _, commit := range done.Refused {
		e.Note(fmt.Sprintf("The commit %s keeps its message: rewording it would rewrite a commit that is not Drover's.", commit.Short()))
	}
	e.Result.Rewording = nil
	if done.Onto != "" {
		e.Result.Rewording = &job.Rewording{Onto: done.Onto, Message: done.FirstAfter}
	}
	title := e.Wording.title
	// A title that a person has chosen does not follow the first commit.
	if title == "" && slices.Contains([]string{"", message.Subject(done.FirstBefore)}, e.Order.Title) {
		title = message.Subject(done.FirstAfter)
	}
	e.Result.Title = ""
	if title != e.Order.Title {
		e.Result.Title = job.Inert(e.Host.Secrets.Redact(title))
	}
	return nil
}

// reportMessage tells the service of the commit that the job has made, in this attempt or an earlier one.
func (j *Job) reportMessage(ctx context.Context) error {
	if slices.Contains([]job.SHA{j.Heads[0], j.Tree.Reworded()}, j.Tree.Head()) {
		return nil
	}
	text, err := j.Tree.Message(ctx, j.Tree.Head())
	j.Result.Message = text
	if j.Order.Kind.Begins() {
		j.Result.Title = message.Subject(text)
	}
	return err
}
