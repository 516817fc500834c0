package work

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/install"
)

// sharedInstall is a worktree's use of the frozen install that the trusted base has made.
type sharedInstall struct {
	*Checkout
	frozen  *gate.Frozen
	trusted job.SHA
}

// takeInstall gives an untouched worktree the shared install, and returns what is
// left of setup. It returns nil if setup has to run whole.
func (co *Checkout) takeInstall(ctx context.Context, trusted job.SHA) (rest *gate.Plan, err error) {
	s := sharedInstall{Checkout: co, frozen: co.Plan.Frozen(), trusted: trusted}
	if s.frozen == nil || !co.mayShareCaches() {
		return nil, nil
	}
	key, facts, err := s.find(ctx)
	if err != nil {
		co.Step("setup runs whole", "why", err)
		return nil, cmp.Or(context.Cause(ctx), co.openCaches(ctx))
	}
	if err := co.Tree.Installs().Take(ctx, key, co.Tree.Place()); err != nil {
		co.Step("setup runs whole", "why", err)
		return nil, co.startOver(ctx)
	}
	co.Step("took the base's install", "then", facts.Rest)
	return new(co.Plan.WithSetup(facts.Rest)), nil
}

// finishInstall reports whether it has completed setup. If not, the whole setup is
// to decide: it may forgive what has failed here, such as an optional package's script.
func (co *Checkout) finishInstall(ctx context.Context, rest *gate.Plan) (done bool, err error) {
	if rest == nil {
		return false, nil
	}
	failure := rest.Setup(ctx, co.SetupShell())
	if failure == nil {
		return true, nil
	}
	co.Step("setup runs whole", "why", AsFailure(failure).Reason)
	return false, co.startOver(ctx)
}

// startOver leaves the worktree with only its commit's files.
func (co *Checkout) startOver(ctx context.Context) error {
	co.services.Stop()
	return co.Host.Service.Retry(ctx, co.Attempt, func() error {
		_, err := co.Tree.Checkout(ctx, co.checkoutRemote()) // The first checkout has made its notes.
		return err
	})
}

// find returns an install that fits the worktree's files and tools, or says why there is none.
func (s sharedInstall) find(ctx context.Context) (install.Key, install.Facts, error) {
	key, err := s.key(ctx, s.Tree.CheckedOut())
	if err != nil {
		return "", install.Facts{}, err
	}
	facts, err := s.findOrMake(ctx, key)
	if err != nil {
		return "", facts, err
	}
	tools, err := s.frozen.Tools(ctx, s.ungrantedSetupShell())
	if err != nil || tools == facts.Tools {
		return key, facts, err
	}
	if err := s.Tree.Installs().Forget(ctx, key, facts.Tools); err != nil {
		return "", facts, err
	}
	facts, err = s.findOrMake(ctx, key)
	if err == nil && tools != facts.Tools {
		err = errors.New("the work has other versions of the tools than the base")
	}
	return key, facts, err
}

func (s sharedInstall) findOrMake(ctx context.Context, key install.Key) (install.Facts, error) {
	facts, err := s.Tree.Installs().Find(ctx, key, func(keep func(install.Made) error) error { return s.make(ctx, key, keep) })
	switch {
	case err != nil:
		return facts, err
	case facts.Unfit != "":
		return facts, errors.New(facts.Unfit)
	case s.Tree.HasCachesFromBefore(facts.MadeAt): // They lack the packages that its tools will look for.
		return facts, s.renewCaches(ctx)
	}
	return facts, nil
}

// make installs in a new worktree of the trusted base, if that has the same inputs.
func (s sharedInstall) make(ctx context.Context, key install.Key, keep func(install.Made) error) error {
	if s.trusted == "" {
		return errors.New("the base is a coder's branch")
	}
	keyOfBase, err := s.key(ctx, s.trusted)
	if err != nil {
		return err
	}
	if keyOfBase != key {
		return errors.New("the work changes what is installed")
	}
	s.Step("installing on the base, for this job and later ones", "base", s.trusted.Short())
	return s.inClone(ctx, s.trusted, func(clone *Checkout) (err error) {
		made := install.Made{Worktree: clone.Tree.Place()}
		clone.asTrusted(ctx, func(base *Checkout) {
			err = s.frozen.Install(ctx, base.SetupShell())
			if err == nil {
				made.Facts.Tools, err = s.frozen.Tools(ctx, base.ungrantedSetupShell())
			}
		})
		if err != nil {
			return err
		}
		made.Facts.Rest, made.Facts.Unfit, err = s.frozen.Rest(clone.Tree.Dir())
		if err != nil {
			return err
		}
		made.Paths, err = clone.Tree.Untracked(ctx)
		if err != nil {
			return err
		}
		made.Facts.MadeAt = time.Now()
		return keep(made)
	})
}

// key digests the files of a commit that the install reads, and the runner's settings that it gets.
func (s sharedInstall) key(ctx context.Context, commit job.SHA) (key install.Key, err error) {
	blobs := s.Base.Blobs
	if commit != s.Tree.Base() {
		blobs, err = s.Tree.Blobs(ctx, commit)
	}
	if err != nil {
		return "", err
	}
	inputs, err := s.frozen.Inputs(slices.Sorted(maps.Keys(blobs)), func(paths []string) (map[string][]byte, error) {
		return s.Tree.ReadFiles(ctx, commit, paths)
	})
	granted, setupOnly := s.granted()
	text := fmt.Appendf(nil, "%s %q %q %q %q", inputs, granted.Env, setupOnly.Env, s.view.Tools.Copies, s.compartment())
	for _, file := range slices.Concat(granted.Files, setupOnly.Files, []string{filepath.Join(os.Getenv("HOME"), ".npmrc")}) {
		if info, missing := os.Stat(file); missing == nil && !info.IsDir() {
			text = fmt.Append(text, file, info.ModTime().UnixNano())
		}
	}
	return install.Key(fmt.Sprintf("%x", sha256.Sum256(text))), err
}
