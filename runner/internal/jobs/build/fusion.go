package build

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
	"github.com/drover/drover/runner/internal/work"
)

// maxFused is the most text of files that fusion rewrites, since a model cannot be trusted to write more out again in
// one answer. Above it, fusion is skipped.
//
//drover:limit coders bytes
const maxFused = 48_000

// fuse has a model without tools rewrite the files in question, and tests the outcome.
// It goes through a root, because an earlier coder may have left links that lead
// out of the worktree.
func fuse(ctx context.Context, e *work.Editor, search *searching, task prompt.Task, request solve.Request) error {
	root, err := os.OpenRoot(e.Tree.Dir())
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	files, err := filesToFuse(ctx, e.Checkout, root, search)
	if err != nil {
		return &job.Failure{Class: job.CoderFailed, Reason: "fusion was skipped: " + err.Error()}
	}
	model := &fuser{Job: e.Job, chat: completion.Chat{Endpoint: search.fusion}}
	e.Result.Coder = model.Name()
	attached, _ := e.Attach(e.FetchAttachments(ctx), model.Name(), false)
	form := work.Form[[]prompt.File]{Name: "rewrite", Again: prompt.Malformed, Read: func(reply []string) ([]prompt.File, error) {
		e.Duty.Read(reply)
		e.Wording.ReadReply(reply)
		if prompt.HasSummary(reply) {
			e.Result.Summary = prompt.Summary(reply)
		}
		return prompt.ReadRewrite(reply, files)
	}}
	rewritten, err := form.Ask(ctx, model, task.Fusion(request, files)+attached)
	e.Result.Usage.Tokens = model.chat.Tokens
	if err != nil {
		return err
	}
	if err := e.Tree.BeginEditing(ctx); err != nil {
		return err
	}
	for _, file := range rewritten {
		if err := errors.Join(root.MkdirAll(path.Dir(file.Path), 0o755), root.WriteFile(file.Path, []byte(file.Content), 0o644)); err != nil {
			return err
		}
	}
	return e.CommitAndJudge(ctx)
}

// filesToFuse are those that the issue names, or else those that the best candidate has changed.
func filesToFuse(ctx context.Context, co *work.Checkout, root *os.Root, search *searching) ([]prompt.File, error) {
	files, err := readTextFiles(co, root, declaredPaths(root, co.Order.Brief.Files))
	if err != nil || files != nil {
		return files, err
	}
	changed, err := search.Tree.Written(ctx, search.fork, search.Tree.Head())
	if err != nil {
		return nil, err
	}
	files, err = readTextFiles(co, root, changed)
	if err == nil && files == nil {
		return nil, errors.New("the issue names no text file, and no candidate has changed one")
	}
	return files, err
}

// readTextFiles passes over all else. A file that is not there yet is empty.
func readTextFiles(co *work.Checkout, root *os.Root, paths []string) (files []prompt.File, err error) {
	room := int64(maxFused)
	for _, name := range paths {
		info, err := root.Lstat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			files = append(files, prompt.File{Path: name})
			continue
		case err != nil || !info.Mode().IsRegular():
			continue
		case info.Size() > room:
			return nil, fmt.Errorf("the files have more than %s", humanize.Bytes(maxFused))
		}
		content, err := root.ReadFile(name)
		if text := string(content); err == nil && utf8.ValidString(text) && co.Host.Secrets.Redact(text) == text {
			files = append(files, prompt.File{Path: name, Content: text})
			room -= info.Size()
		}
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
			matches = work.Matches(root.FS(), name)
		}
		paths = append(paths, matches...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// fuser is the model of the fusion rung. The runner calls it itself, so no child gets its key.
type fuser struct {
	*work.Job
	chat completion.Chat
}

func (f *fuser) Name() string { return "fusion:" + f.chat.Endpoint.Model }

func (f *fuser) Ask(ctx context.Context, question string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, f.Host.IdleTimeout)
	defer cancel()
	redact := f.Host.Secrets.Redact
	f.Record(job.PromptEntry, question)
	before := f.chat.Tokens
	answer, err := f.chat.Ask(ctx, redact(question))
	f.Meter.Add(job.Usage{Tokens: f.chat.Tokens - before})
	if err != nil {
		return nil, &job.Failure{Class: job.CoderFailed, Reason: "fusion failed: " + redact(err.Error())}
	}
	f.Record(job.MessageEntry, answer)
	return []string{redact(answer)}, nil
}
