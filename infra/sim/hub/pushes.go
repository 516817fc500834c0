package hub

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

const (
	heads   = "refs/heads/"
	zeroSHA = "0000000000000000000000000000000000000000"
)

// refUpdate has no before when it creates the ref, and no after when it deletes it.
type refUpdate struct{ ref, before, after string }

func (u refUpdate) forced(r *repo) bool {
	return u.before != "" && u.after != "" && !r.git.Contains(u.after, u.before)
}

// start is the commit that an update is compared with.
func (u refUpdate) start(r *repo) string {
	if u.before != "" {
		return u.before
	}
	return cmp.Or(r.git.MergeBase(r.tip(r.defaultBranch), u.after), r.tip(r.defaultBranch))
}

func (r *repo) tip(branch string) string { return r.git.Ref(heads + branch) }

// objection says why who may not make an update, by git or by API, or "".
func (h *Hub) objection(who *principal, r *repo, u refUpdate) string {
	switch {
	case strings.HasPrefix(u.ref, "refs/pull/"):
		return "deny updating a hidden ref"
	case u.after == "" && u.ref == heads+r.defaultBranch:
		return "refusing to delete the current branch: " + u.ref
	case u.after != "" && r.git.Peel(u.after, "commit") == "":
		return "missing necessary objects"
	}
	if rule := pushViolation(who.account, r, u); rule != "" {
		return "push declined due to repository rule violations: " + rule
	}
	return h.workflowObjection(who, r, u)
}

const workflowFolder = ".github/workflows/"

// workflowObjection also hits a branch that only takes in the base's workflows, and
// a new ref that has merely fallen behind them.
func (h *Hub) workflowObjection(who *principal, r *repo, u refUpdate) string {
	if u.after == "" || who.installation == nil || who.holds("workflows", "write") {
		return ""
	}
	if h.quirks.WorkflowTimeouts > 0 {
		h.quirks.WorkflowTimeouts--
		return "Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required."
	}
	for _, change := range r.git.Diff(cmp.Or(u.before, r.tip(r.defaultBranch)), u.after) {
		if strings.HasPrefix(change.Path, workflowFolder) && (u.before != "" || !r.isOnABranch(u.after, change.Path)) {
			return fmt.Sprintf("refusing to allow a GitHub App to create or update workflow `%s` without `workflows` permission", change.Path)
		}
	}
	return ""
}

// isOnABranch reports whether some branch has a file, or lacks it, just as a commit does.
func (r *repo) isOnABranch(commit, path string) bool {
	file, _ := r.git.Entry(commit, path)
	return slices.ContainsFunc(r.git.Refs(heads), func(branch string) bool {
		there, _ := r.git.Entry(r.git.Ref(branch), path)
		return there.SHA == file.SHA
	})
}

// moveRef makes an update that has been allowed.
func (h *Hub) moveRef(r *repo, by *account, ref, sha string) error {
	u := refUpdate{ref, r.git.Ref(ref), sha}
	if u.before == u.after {
		return nil
	}
	if err := r.git.SetRef(ref, sha); err != nil {
		return err
	}
	return h.refMoved(r, by, u)
}

// refMoved does all that follows from an update.
func (h *Hub) refMoved(r *repo, by *account, u refUpdate) error {
	r.pushed = h.now()
	branch, isBranch := strings.CutPrefix(u.ref, heads)
	if isBranch || strings.HasPrefix(u.ref, "refs/tags/") {
		h.emit(r, by, "push", "", func() object { return h.pushJSON(r, by, u) })
	}
	if !isBranch {
		return nil
	}
	h.recordActivity(r, by, u)
	h.requestSuite(r, by, u.after)
	var err error
	for _, i := range slices.Concat(r.openPulls(), h.pullsFrom(r, branch)) {
		isHead := i.comesFrom(r, branch)
		switch p := i.pull; {
		case !isHead && p.base != branch:
		case u.after == "":
			if !isHead {
				h.record(i, by, event{kind: "base_ref_deleted"})
			}
			h.setState(i, by, false, "")
		case isHead:
			err = errors.Join(err, h.synchronize(i, by))
		case r.git.Contains(u.after, p.headSHA) && p.headSHA != p.baseSHA:
			h.markMerged(i, by, u.after)
		}
	}
	if branch == r.defaultBranch && u.before != "" {
		for _, commit := range r.git.Log(u.after, u.before) {
			h.closeReferenced(r, by, commit.Message)
		}
	}
	return err
}

func (h *Hub) pushJSON(r *repo, by *account, u refUpdate) object {
	render := func(c bare.Commit) object {
		files := map[string][]string{"added": {}, "removed": {}, "modified": {}}
		for _, change := range r.changesOf(c) {
			switch change.Status {
			case "renamed":
				files["removed"], change.Status = append(files["removed"], change.OldPath), "added"
			case "changed":
				change.Status = "modified"
			}
			files[change.Status] = append(files[change.Status], change.Path)
		}
		return with(simpleCommitJSON(c), object{
			"distinct": true, "url": h.repoPage(r) + "/commit/" + c.SHA,
			"added": files["added"], "removed": files["removed"], "modified": files["modified"],
		})
	}
	var commits []bare.Commit
	var head object
	if u.after != "" {
		commits, head = r.git.Log(u.after, u.start(r)), render(r.git.Commit(u.after))
	}
	const listed = 20
	before, after := cmp.Or(u.before, zeroSHA), cmp.Or(u.after, zeroSHA)
	return object{
		"ref": u.ref, "before": before, "after": after, "base_ref": nil,
		"created": u.before == "", "deleted": u.after == "", "forced": u.forced(r),
		"compare": h.repoPage(r) + "/compare/" + before[:12] + "..." + after[:12],
		"commits": each(commits[max(len(commits)-listed, 0):], render), "head_commit": head,
		"pusher": object{"name": by.login, "email": nil},
		// In this one event, these two times are numbers.
		"repository": with(h.repoJSON(r), object{"created_at": r.created.Unix(), "pushed_at": r.pushed.Unix()}),
	}
}
