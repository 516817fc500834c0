package faults

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

var errGateway = fmt.Errorf("%w: GitHub answered 502", errInjected)

// host is GitHub as one call of the service reaches it.
type host struct{ *call }

// reach is the way to GitHub, on which a request may end.
func (h host) reach(ctx context.Context) error {
	if err := h.between(ctx, h.upTo(200*time.Millisecond)); err != nil {
		return err
	}
	if h.chance(h.weather.RateLimit) {
		h.github.limitedUntil = now().Add(h.upTo(time.Minute))
		h.log("GitHub limits the rate until %s", h.github.limitedUntil.Format(time.TimeOnly))
	}
	switch {
	case now().Before(h.github.limitedUntil):
		return &due.Postponed{Until: h.github.limitedUntil, Cause: errInjected}
	case h.chance(h.weather.FailsBefore):
		h.note("GitHub fails")
		return errGateway
	}
	return nil
}

// awaitAnswer is the way back.
func (h host) awaitAnswer() {
	if h.chance(h.weather.Slow) {
		h.note("GitHub is slow to answer")
		h.pause(h.upTo(maxLanding))
	}
}

func read[T any](ctx context.Context, h host, from func(*boardtest.GitHub) T) (answer T, err error) {
	if err := h.reach(ctx); err != nil {
		return answer, err
	}
	shown := h.github.latest()
	if h.chance(h.weather.Stale) {
		if past := h.github.asOf(now().Add(-h.upTo(maxLag))); past != shown {
			shown = past
			h.note("reads GitHub as of %s", past.since.Format("15:04:05.000"))
		}
	}
	defer h.awaitAnswer()
	return from(shown.GitHub), nil
}

func always[T any](ctx context.Context, h host, answer T) (T, error) {
	return read(ctx, h, func(*boardtest.GitHub) T { return answer })
}

func (h host) ReadCard(ctx context.Context, _ board.Repo, card board.Card, _ string) (reconcile.Reading, error) {
	return read(ctx, h, func(g *boardtest.GitHub) reconcile.Reading {
		h.saw = g
		facts := g.Read(card.Number)
		return reconcile.Reading{Issue: facts.Issue, Pull: facts.Pull, Base: facts.Base, HasStacked: facts.HasStacked, Branch: facts.Branch, Policy: h.rules.policy(), Seen: seenIn(facts)}
	})
}

// seenIn sums up no more than the real digest does.
func seenIn(facts board.Facts) (seen reconcile.Seen) {
	if pull := facts.Pull; pull.Is(forge.PullOpen) {
		seen.Sum = fmt.Sprint(pull.Number, pull.Head, facts.Branch.Head, pull.NeedsApproval, pull.Queue.Entered)
		for _, check := range pull.Checks {
			seen.Sum += fmt.Sprint(" ", check.ID, check.State)
		}
		for _, thread := range pull.Threads {
			seen.Sum += fmt.Sprint(" ", thread.Resolved)
		}
		seen.Base = facts.Base.Head
		if pull.Merge != forge.MergeUnknown {
			seen.Merge = fmt.Sprint(pull.Conflicts, pull.Merge)
		}
	}
	return seen
}

func (h host) Digests(ctx context.Context, _ forge.InstallationID, cards []reconcile.Watched) ([]reconcile.Digest, error) {
	return read(ctx, h, func(g *boardtest.GitHub) (digests []reconcile.Digest) {
		for _, card := range cards {
			digests = append(digests, seenIn(g.Read(card.Key.Number)).Digest)
		}
		return digests
	})
}

func (h host) Apply(ctx context.Context, _ board.Repo, key board.Key, write forge.Write) (result forge.WriteResult, err error) {
	// The real client reads the base, and then merges in a call that names none.
	if merge, merges := write.(forge.Merge); merges {
		if err := h.reach(ctx); err != nil {
			return result, err
		} else if h.github.Base != merge.Base.Head {
			return result, boardtest.ErrOvertaken
		}
	}
	baseRead := h.github.Base
	h.mayReplace = h.mayReplace || h.oracle.of(key.Number).mayReplace
	h.meddle(key.Number, write)
	if err := h.reach(ctx); err != nil {
		return result, err
	}
	if h.chance(h.weather.LandsLate) {
		h.note("GitHub fails, and has yet to %s", write.Purpose())
		h.after(h.upTo(maxLanding), func() { _, _ = h.land(key.Number, write, baseRead) })
		return result, errGateway
	}
	result, err = h.land(key.Number, write, baseRead)
	if h.awaitAnswer(); h.chance(h.weather.FailsAfter) {
		h.note("GitHub's answer is lost")
		return forge.WriteResult{}, errGateway
	} else if errors.Is(err, boardtest.ErrRefused) {
		err = &reconcile.Refusal{Message: err.Error()}
	}
	return result, err
}

func (h host) land(number int, write forge.Write, baseRead job.SHA) (result forge.WriteResult, err error) {
	g, before := h.github, h.github.latest()
	if merge, merges := write.(forge.Merge); merges {
		merge.Base.Head = g.Base
		write = merge
	}
	g.change(true, func() { result, err = g.Apply(number, write) })
	if err != nil {
		h.note("GitHub does not %s: %v", write.Purpose(), err)
		return result, err
	}
	h.note("%s", describe(write))
	h.oracle.checkOwnChange(number, write, h.saw)
	h.oracle.written(landing{by: h.call, number: number, write: write, before: before.GitHub, baseRead: baseRead})
	return result, nil
}

func describe(write forge.Write) string {
	switch write := write.(type) {
	case forge.PostComment:
		return "posts " + firstLine(write.Body)
	case forge.EditComment:
		return "edits the status comment"
	case forge.OpenIssue:
		return "opens the issue " + write.Title
	case forge.OpenPull, forge.DescribePull, forge.PostCheck, forge.EditIssue:
		return fmt.Sprintf("%T", write)
	}
	return fmt.Sprintf("%T%+[1]v", write)
}

// Changes lists a change once every read shows it.
func (h host) Changes(ctx context.Context, repo board.Repo, _ reconcile.Watch, from reconcile.Cursor) (hints []due.Hint, next reconcile.Cursor, err error) {
	next = reconcile.Cursor{Listed: true, Since: now().Add(-maxLag)}
	for _, update := range h.github.updates {
		if !update.at.Before(from.Since) && update.at.Before(next.Since) {
			update.hint.Installation, update.hint.Repo = repo.Installation, repo.ID
			if !slices.ContainsFunc(hints, func(hint due.Hint) bool { return reflect.DeepEqual(hint, update.hint) }) {
				hints = append(hints, update.hint)
			}
		}
	}
	return hints, next, h.reach(ctx)
}

func (h host) OwnIssues(ctx context.Context, _ board.Repo, _ time.Time) ([]forge.OwnIssue, error) {
	return read(ctx, h, (*boardtest.GitHub).OwnIssues)
}

func (h host) Children(ctx context.Context, _ board.Repo, number int) ([]board.Child, error) {
	return read(ctx, h, func(g *boardtest.GitHub) []board.Child { return g.Children(number) })
}

func (h host) Blockers(ctx context.Context, _ board.Repo, _ int, named []forge.IssueRef) ([]board.Blocker, error) {
	return read(ctx, h, func(g *boardtest.GitHub) []board.Blocker { return g.Blockers(named) })
}

func (h host) Branches(ctx context.Context, _ board.Repo) ([]string, error) {
	return read(ctx, h, (*boardtest.GitHub).Branches)
}

func (h host) ChecksOn(ctx context.Context, _ board.Repo, commit job.SHA) (forge.Checks, error) {
	return read(ctx, h, func(g *boardtest.GitHub) forge.Checks { return g.Checks[commit] })
}

func (h host) Precedent(ctx context.Context, _ board.Repo, _ forge.Ref) (forge.Precedent, error) {
	return read(ctx, h, (*boardtest.GitHub).Precedent)
}

func (h host) CanWrite(ctx context.Context, _ board.Repo, who forge.Login) (bool, error) {
	return always(ctx, h, who == maintainer)
}

func (h host) PathsExist(ctx context.Context, _ board.Repo, _ job.SHA, paths []string) (map[string]bool, error) {
	exist := map[string]bool{}
	for _, path := range paths {
		exist[path] = false
	}
	return always(ctx, h, exist)
}

func (h host) BranchRules(ctx context.Context, _ board.Repo, _ string) (forge.BranchRules, error) {
	return always(ctx, h, h.github.Rules)
}

func (h host) CheckDetails(ctx context.Context, _ board.Repo, check forge.Check) (job.FailedCheck, error) {
	return always(ctx, h, job.FailedCheck{Name: check.Name, Log: "the log"})
}

func (h host) ChangedFiles(ctx context.Context, _ board.Repo, _ int) (forge.ChangedFiles, error) {
	return always(ctx, h, forge.ChangedFiles{Paths: []string{"a.txt"}})
}

func (h host) Work(ctx context.Context, _ board.Repo, _, _ job.SHA) (forge.Work, error) {
	return read(ctx, h, (*boardtest.GitHub).Work)
}

func (h host) ReadPolicy(ctx context.Context, _ board.Repo) (string, error) {
	return always(ctx, h, h.rules.policy())
}

func (host) Links(context.Context) (accounts.Links, error) { return accounts.Links{}, nil }

func (h host) Installations(ctx context.Context) ([]board.Installation, error) {
	installation, err := h.Installation(ctx, h.github.Repo.Installation)
	return []board.Installation{installation}, err
}

func (h host) Installation(ctx context.Context, id forge.InstallationID) (board.Installation, error) {
	repo := h.github.Repo
	return always(ctx, h, board.Installation{ID: id, Account: repo.Name.Owner(), Standing: board.Active, UpdatedAt: repo.Since})
}

func (h host) Repositories(ctx context.Context, _ forge.InstallationID) ([]board.Repo, error) {
	return always(ctx, h, []board.Repo{h.github.Repo})
}

func (h host) CreateMissingLabels(ctx context.Context, _ board.Repo, _ []board.LabelDefinition) error {
	return h.reach(ctx)
}

func (h host) Committer(ctx context.Context, _ board.Repo) (job.Identity, error) {
	return job.Identity{Name: "drover[bot]"}, h.between(ctx, time.Millisecond)
}

func (h host) ReadCredential(ctx context.Context, _ board.Repo, _ []forge.RepoID) (job.Credential, error) {
	return always(ctx, h, job.Credential{Token: "read-only"})
}

// LookUp finds nothing, since this GitHub has no other repository.
func (h host) LookUp(ctx context.Context, _ forge.InstallationID, _ forge.RepoName) (forge.Repository, error) {
	return always(ctx, h, forge.Repository{})
}

func (h host) Readers(context.Context, forge.InstallationID, forge.RepoName) ([]forge.Login, error) {
	return nil, forge.ErrReadersHidden
}

func (h host) CanRead(context.Context, forge.InstallationID, forge.RepoName, forge.Login) (bool, error) {
	return false, forge.ErrReadersHidden
}

func (h host) ImageAddresses(ctx context.Context, _ board.Repo, _ board.Key, _ []forge.Login) ([]string, error) {
	return nil, h.reach(ctx)
}

func (h host) Skew() time.Duration { return h.measuredSkew }
