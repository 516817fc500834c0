// Package demo runs the real service and runner against the simulated GitHub,
// and plays the people around them.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/runner"
)

// Config is what the demo's flags say.
type Config struct {
	// Repos are local repositories, each as [OWNER/NAME=]PATH.
	Repos []string
	// Issue is the path of an issue's text.
	Issue string
	// Replay is how many of the first repository's commits to build again.
	Replay             int
	Dir                string
	Keep, Manual, JSON bool
	DropWebhooks       bool
	// Runner has no coders for the scripted one.
	Runner runner.Config
	// Program is this executable, which is also the scripted coder.
	Program string
	Out     io.Writer
}

// ErrUnfinished is a demo that has said why a card cannot get to done.
var ErrUnfinished = errors.New("a card did not get to done")

// Run plays the demo, and returns when its cards are done or, if it is to stay
// up, when ctx ends.
func Run(ctx context.Context, config Config) (err error) {
	// What a user's own issue or coder has led to is there to be looked at.
	worthKeeping := config.Issue != "" || config.Replay > 0 && config.Runner.HasCoders()
	temporary := config.Dir == ""
	if config.Dir, err = makeDir(config.Dir); err != nil {
		return err
	}
	story, err := chooseStory(ctx, config)
	if temporary && (err != nil || !worthKeeping) {
		defer func() { err = errors.Join(err, removeDir(config.Dir)) }()
	}
	if err != nil {
		// The copies would stand in the way of the next try.
		return errors.Join(err, os.RemoveAll(filepath.Join(config.Dir, historyDir)))
	}
	w, err := newWorld(ctx, config, story)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.close()) }()

	serving, stop := context.WithCancel(ctx)
	defer stop()
	group, serving := errgroup.WithContext(serving)
	group.Go(func() error { return w.serve(serving) })
	group.Go(func() error {
		defer stop()
		err := w.perform(serving, story)
		if ctx.Err() != nil && (config.Keep || config.Manual) && story.replay == nil {
			return nil
		}
		return err
	})
	if err = group.Wait(); ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return errors.New("the demo was interrupted")
	}
	return err
}

func (w *world) perform(ctx context.Context, s story) error {
	if err := w.awaitInstallation(ctx); err != nil {
		return err
	}
	if err := w.introduce(); err != nil {
		return err
	}
	if w.config.Keep || w.config.Manual {
		w.print("Watch in the console: %s\n", w.consoleLink)
	}
	if s.replay != nil {
		err := w.playReplay(ctx, s.replay)
		if w.config.Keep && (err == nil || errors.Is(err, ErrUnfinished)) {
			w.stayUp(ctx)
		}
		return err
	}
	if !w.config.Manual {
		err := w.play(ctx, s)
		if !w.config.Keep || err != nil && !errors.Is(err, ErrUnfinished) {
			return err
		}
	}
	// A real coder's time is not spent on scenery.
	if s.cast != nil && w.scripted {
		if err := w.leaveWork(ctx); err != nil {
			return err
		}
	}
	w.stayUp(ctx)
	return ctx.Err()
}

func (w *world) stayUp(ctx context.Context) {
	w.invite()
	w.print("\nOpen the console with this one-time link, or sign in there as any of the simulated people:\n\n  %s", w.consoleLink)
	<-ctx.Done()
}

// makeDir refuses a folder that an earlier demo used: its store would remember
// a GitHub that is gone.
func makeDir(dir string) (string, error) {
	if dir == "" {
		return os.MkdirTemp("", "drover-demo-")
	}
	for _, part := range []string{githubDir, serviceDir, runnerDir, resultDir, historyDir, answerDir} {
		if _, err := os.Lstat(filepath.Join(dir, part)); err == nil {
			return "", fmt.Errorf("%s already has a folder %q, perhaps from an earlier demo; choose another --dir", dir, part)
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

// removeDir first makes every folder writable, because those of Go's module cache are not.
func removeDir(dir string) error {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o700)
	})
	return errors.Join(err, os.RemoveAll(dir))
}
