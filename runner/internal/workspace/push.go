package workspace

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// Relay is the service's git remote for one attempt.
type Relay struct {
	URL   string
	Token string
}

// Push moves the job's branch forward to Head, if it is still where the job
// last saw it. A *job.Failure is final; after any other error it is safe to try
// again.
func (t *Tree) Push(ctx context.Context, relay Relay, credentials Credentials) error {
	a, m := t.state.Assignment, t.mirror()
	head, remote, ref := string(t.state.Head), string(t.state.Remote), branchRef(a.Order.Branch)
	if head == remote {
		return nil
	}
	// A lease permits a forced update, and the relay cannot see one.
	if remote != "" {
		if err := m.git.do(ctx, "merge-base", "--is-ancestor", remote, head); err != nil {
			return fmt.Errorf("check that the work builds on %s: %w", t.state.Remote.Short(), err)
		}
	}
	// A git that knows none of the remote's commits sends the whole history.
	if err := m.withRemote(ctx, credentials, func(remote git) error {
		return fetchRefs(ctx, remote, a.Repo.CloneURL, "+"+branchRef(a.Order.Base)+":"+latestRef)
	}); err != nil {
		t.log.Debug("pushing without the latest base", "error", err)
	}
	report, err := m.git.authorized("Bearer "+relay.Token).
		run(ctx, "push", "--porcelain", "--force-with-lease="+ref+":"+remote, "--", relay.URL, head+":"+ref)
	if err != nil {
		if err := t.diagnose(ctx, report, err, credentials); err != nil {
			return err
		}
	}
	t.state.Remote = t.state.Head
	return t.store()
}

// diagnose explains a push that git says has failed. It looks at the branch
// before it believes a refusal: when an answer is lost, git's HTTP library sends
// the push again, and that copy is refused because the first one landed.
func (t *Tree) diagnose(ctx context.Context, report string, pushErr error, credentials Credentials) error {
	reason := refusal(report, pushErr.Error())
	if reason == "" {
		return pushErr
	}
	a := t.state.Assignment
	var heads map[string]job.SHA
	if err := t.mirror().withRemote(ctx, credentials, func(remote git) (err error) {
		heads, err = listHeads(ctx, remote, a)
		return err
	}); err != nil {
		return fmt.Errorf("the push to %s was refused (%s), and then: %w", a.Order.Branch, reason, err)
	}
	switch heads[branchRef(a.Order.Branch)] {
	case t.state.Head:
		return nil
	case t.state.Remote:
		return &job.Failure{
			Class:  job.Unpublishable,
			Reason: "the push to " + a.Order.Branch + " was refused: " + reason,
			Output: process.Last(pushErr.Error(), job.MaxOutput),
		}
	}
	return &job.Failure{Class: job.BranchMoved, Reason: "someone else changed " + a.Order.Branch + " during the build"}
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
