package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/completion"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/solve"
)

// maxFused is the most text that a model can be trusted to write out again in one answer.
const maxFused = 48_000

// fuse has a model without tools rewrite the declared files, and tests the outcome.
// It goes through a root, because an earlier coder may have left links that lead
// out of the worktree.
func (e *editing) fuse(ctx context.Context, endpoint completion.Endpoint, task prompt.Task, request solve.Request) error {
	root, err := os.OpenRoot(e.tree.Dir())
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	files, err := e.declaredFiles(root)
	if err != nil {
		return &job.Failure{Class: job.CoderFailed, Reason: "fusion was skipped: " + err.Error()}
	}
	model := &fuser{attempt: e.attempt, chat: completion.Chat{Endpoint: endpoint}}
	e.result.Coder = model.name()
	rewritten, err := form[[]prompt.File]{name: "rewrite", again: prompt.Malformed, read: func(reply []string) ([]prompt.File, error) {
		if e.duty.read(reply); prompt.HasSummary(reply) {
			e.result.Summary = prompt.Summary(reply)
		}
		return prompt.ReadRewrite(reply, files)
	}}.ask(ctx, model, task.Fusion(request, files))
	if e.result.Usage.Tokens = model.chat.Tokens; err != nil {
		return err
	}
	if err := e.tree.BeginEditing(ctx); err != nil {
		return err
	}
	for _, file := range rewritten {
		if err := errors.Join(root.MkdirAll(path.Dir(file.Path), 0o755), root.WriteFile(file.Path, []byte(file.Content), 0o644)); err != nil {
			return err
		}
	}
	return e.commitAndJudge(ctx)
}

// declaredFiles reads the text files that the issue names. One that is not there yet is empty.
func (b *bench) declaredFiles(root *os.Root) (files []prompt.File, err error) {
	room := int64(maxFused)
	for _, name := range declaredPaths(root, b.Order.Brief.Files) {
		info, err := root.Lstat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			files = append(files, prompt.File{Path: name})
			continue
		case err != nil || !info.Mode().IsRegular():
			continue
		case info.Size() > room:
			return nil, fmt.Errorf("the declared files have more than %s", humanize.Bytes(maxFused))
		}
		content, err := root.ReadFile(name)
		if text := string(content); err == nil && utf8.ValidString(text) && b.runner.secrets.Redact(text) == text {
			files, room = append(files, prompt.File{Path: name, Content: text}), room-info.Size()
		}
	}
	if files == nil {
		return nil, errors.New("the issue declares no text file")
	}
	return files, nil
}

func declaredPaths(root *os.Root, declared []string) (paths []string) {
	for _, name := range declared {
		if strings.HasSuffix(name, "/") {
			name += "*"
		}
		matches := []string{path.Clean(name)}
		if strings.Contains(name, "*") {
			matches, _ = fs.Glob(root.FS(), literal.Replace(name))
		}
		paths = append(paths, matches...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// fuser is the model of the fusion rung. The runner calls it itself, so no child gets its key.
type fuser struct {
	*attempt
	chat completion.Chat
}

func (f *fuser) name() string { return "fusion:" + f.chat.Endpoint.Model }

func (f *fuser) ask(ctx context.Context, question string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, f.runner.config.IdleTimeout)
	defer cancel()
	redact := f.runner.secrets.Redact
	f.record(job.PromptEntry, question)
	before := f.chat.Tokens
	answer, err := f.chat.Ask(ctx, redact(question))
	f.meter.add(job.Usage{Tokens: f.chat.Tokens - before})
	if err != nil {
		return nil, &job.Failure{Class: job.CoderFailed, Reason: "fusion failed: " + redact(err.Error())}
	}
	f.record(job.MessageEntry, answer)
	return []string{redact(answer)}, nil
}
