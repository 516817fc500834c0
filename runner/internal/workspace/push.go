package workspace

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// Publish moves the job's branch to Head, if it is still where the job
// last saw it. The commit of a job that stages goes to its staging ref. As with
// every push, a *job.Failure is final, and any other error safe to try again.
func (t *Tree) Publish(ctx context.Context, remote Remote) error {
	order, head := t.state.Assignment.Order, t.state.Head
	var err error
	switch {
	case head == t.state.Remote:
	case order.Stages():
		err = t.pushHistory(ctx, remote, update{ref: order.StagingRef(), commit: head, overwrite: true})
	default: // The lease is where the job started, so nobody else's commit is replaced.
		err = t.pushHistory(ctx, remote, update{ref: branchRef(order.Branch), commit: head, from: t.state.Remote})
	}
	if err != nil {
		return err
	}
	tree, err := t.mirror().treeOf(ctx, head)
	if err != nil {
		return err
	}
	if err := t.mirror().deleteRefs(ctx, t.savedPrefix()); err != nil {
		return err
	}
	return t.update(func(s *state) { s.Published = tree })
}

// update sets a ref that is at from, or with overwrite wherever it is.
type update struct {
	ref          string
	commit, from job.SHA
	overwrite    bool
}

func (t *Tree) push(ctx context.Context, remote Remote, u update) error {
	if err := t.vet(ctx, u.commit); err != nil {
		return err
	}
	// A git that knows none of the remote's commits sends the whole history.
	if err := t.withOrigin(ctx, remote, func(o origin) error {
		base := branchRef(t.state.Assignment.Order.Base)
		return o.fetch(ctx, "+"+base+":"+base)
	}); err != nil {
		t.log.Debug("pushing without the latest base", "error", err)
	}
	return t.send(ctx, remote, u)
}

func (t *Tree) send(ctx context.Context, remote Remote, u update) error {
	force := "--force-with-lease=" + u.ref + ":" + string(u.from)
	if u.overwrite {
		force = "--force"
	}
	report, err := t.mirror().git.authorized(remote.Relay, "Bearer "+remote.Token).
		run(ctx, "push", "--porcelain", force, "--", remote.Relay, string(u.commit)+":"+u.ref)
	if err != nil {
		return t.diagnose(ctx, remote, u, report, err)
	}
	return nil
}

// diagnose explains a push that git says has failed. It looks at the ref before
// it believes a refusal: when an answer is lost, git's HTTP library sends the
// push again, and that copy is refused because the first one landed.
func (t *Tree) diagnose(ctx context.Context, remote Remote, u update, report string, pushErr error) error {
	reason, name := refusal(report, pushErr.Error()), strings.TrimPrefix(u.ref, branchRef(""))
	if reason == "" || strings.Contains(report+pushErr.Error(), workflowTimeout) {
		return pushErr
	}
	var listed listing
	if err := t.withOrigin(ctx, remote, func(o origin) (err error) {
		listed, err = o.list(ctx, u.ref)
		return err
	}); err != nil {
		return fmt.Errorf("the push to %s was refused (%s), and then: %w", name, reason, err)
	}
	switch now := listed.heads[u.ref]; {
	case now == u.commit:
		return nil
	case now == u.from || u.overwrite:
		failure := unpublishable("the push to " + name + " was refused: " + reason)
		failure.Output = process.Last(pushErr.Error(), job.MaxOutput)
		return failure
	}
	return &job.Failure{Class: job.BranchMoved, Reason: "someone else changed " + name + " during the build"}
}

var (
	rejected     = regexp.MustCompile(`(?m)^!\t\S+\t\[(?:remote )?rejected\] \((.+)\)$`)
	refusedHTTP  = regexp.MustCompile(`returned error: (400|403|409|413|422)`)
	remoteRemark = regexp.MustCompile(`(?m)^remote: (\S.*)$`)
)

// refusal returns why a push was refused, or nothing if it did not get through.
func refusal(report, stderr string) string {
	if match := rejected.FindStringSubmatch(report); match != nil {
		return match[1]
	}
	status := refusedHTTP.FindStringSubmatch(stderr)
	if status == nil {
		return ""
	}
	if remark := remoteRemark.FindStringSubmatch(stderr); remark != nil {
		return strings.TrimSpace(remark[1])
	}
	return "HTTP status " + status[1]
}
