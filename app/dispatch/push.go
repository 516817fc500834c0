package dispatch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

// RefUpdate is one command of a push. An empty SHA creates or deletes the ref.
type RefUpdate struct {
	Ref      string
	Old, New job.SHA
}

// PushRefused says why a push is not forwarded, in words for git to print.
type PushRefused struct{ Reason string }

func (r *PushRefused) Error() string { return r.Reason }

func refuse(format string, args ...any) error {
	return &PushRefused{Reason: fmt.Sprintf(format, args...)}
}

// Remote is the repository behind the relay, as one attempt may see it.
type Remote struct {
	Repo board.Repo
	// Refs are the only ones worth advertising.
	Refs []string
	// Common is a commit that the runner and GitHub both have. Without one, git
	// sends the whole history whenever the base has moved.
	Common job.SHA
}

// Remote says where an attempt's pushes go. Any attempt may ask, so that its
// refusal comes with the push, where git prints it.
func (d *Dispatcher) Remote(ctx context.Context, token access.Token, id job.Attempt) (Remote, error) {
	attempt, err := d.attempt(ctx, token, id)
	if err != nil {
		return Remote{}, err
	}
	order := attempt.Job.Order
	refs := []string{branchRef(order.Base), branchRef(order.Branch), order.CheckpointRef(), order.StagingRef()}
	return Remote{Repo: attempt.Repo, Refs: refs, Common: attempt.Job.BaseHead}, nil
}

// AllowPush returns a *PushRefused unless the attempt may make every update.
func (d *Dispatcher) AllowPush(ctx context.Context, token access.Token, id job.Attempt, updates []RefUpdate) (board.Repo, error) {
	attempt, err := d.attempt(ctx, token, id)
	if err != nil {
		return board.Repo{}, err
	}
	for _, update := range updates {
		if err := attempt.allow(update); err != nil {
			d.Log.Warn("push refused", "card", attempt.card(), "attempt", attempt.Number, "reason", err)
			return board.Repo{}, err
		}
	}
	leak, err := d.leak(ctx, attempt)
	if err != nil {
		return board.Repo{}, err
	}
	if leak != "" {
		return board.Repo{}, refuse("%s", leak)
	}
	// Recorded before the push is forwarded: if its answer is lost, the job must
	// still know its own commit.
	for _, update := range updates {
		if update.New == "" || attempt.isStranded(update.Ref) {
			continue
		}
		err := d.Store.RecordPush(ctx, id, update.New, update.Ref == attempt.Job.Order.CheckpointRef())
		if Fenced(err) {
			return board.Repo{}, refuse("%v", err)
		} else if err != nil {
			return board.Repo{}, err
		}
	}
	return attempt.Repo, nil
}

func (a Attempt) allow(update RefUpdate) error {
	// Rescued work is always welcome, as long as it overwrites nothing.
	if a.isStranded(update.Ref) {
		if update.Old != "" || update.New == "" {
			return refuse("a stranded branch can only be created")
		}
		return nil
	}
	if err := a.Fence(); err != nil {
		return refuse("%v", err)
	}
	order := a.Job.Order
	switch own := order.Branch; {
	case !order.Kind.Pushes():
		return refuse("a %s job pushes nothing", order.Kind)
	case update.Ref == order.CheckpointRef(), order.Stages() && update.Ref == order.StagingRef():
		return nil
	case order.Untrusted:
		return refuse("this job works from an untrusted text; it may push only %s", order.StagingRef())
	case order.Guest != nil:
		return refuse("%s is someone else's branch; this job may push only %s", own, order.StagingRef())
	case order.Staged:
		return refuse("commits here must be signed; this job may push only %s", order.StagingRef())
	case update.Ref == branchRef(a.Job.Order.Base):
		return refuse("%s is the base branch; this job may push only %s", a.Job.Order.Base, own)
	case update.Ref != branchRef(own):
		return refuse("this job may push only %s", own)
	case update.New == "":
		return refuse("a job may not delete its branch")
	case !slices.Contains(a.Job.Heads, update.Old):
		return refuse("%s has moved since the job was queued", own)
	}
	return nil
}

func (a Attempt) isStranded(ref string) bool {
	name := strings.TrimPrefix(ref, branchRef(""))
	order := a.Job.Order
	return order.Kind.Pushes() && job.RefOf(name) == ref && job.IsStranded(name, order.Brief.Issue, order.Untrusted)
}

func branchRef(branch string) string { return "refs/heads/" + branch }
