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
		return refusal(a.Order.Branch, report, err)
	}
	t.state.Remote = t.state.Head
	return t.store()
}

var (
	rejected     = regexp.MustCompile(`(?m)^!\t\S+\t\[(rejected|remote rejected)\] \((.*)\)$`)
	refusedHTTP  = regexp.MustCompile(`returned error: (400|403|409|413|422)`)
	remoteRemark = regexp.MustCompile(`(?m)^remote: (.+)$`)
)

// refusal tells a push that was refused from one that did not get through.
func refusal(branch, report string, err error) error {
	output := process.Last(err.Error(), job.MaxOutput)
	var reason string
	if match := rejected.FindStringSubmatch(report); match != nil {
		if match[1] == "rejected" { // by git itself, because the lease is stale
			return &job.Failure{Class: job.BranchMoved, Reason: "someone else changed " + branch + " during the build"}
		}
		reason = match[2]
	} else if match := refusedHTTP.FindStringSubmatch(output); match != nil {
		reason = "HTTP status " + match[1]
		if remark := remoteRemark.FindStringSubmatch(output); remark != nil {
			reason = strings.TrimSpace(remark[1])
		}
	} else {
		return err
	}
	return &job.Failure{Class: job.Unpublishable, Reason: "the push to " + branch + " was refused: " + reason, Output: output}
}
