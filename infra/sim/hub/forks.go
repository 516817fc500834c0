package hub

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

type forking struct{ fork, parent *repo }

// Fork gives a person their own copy of a repository that they can read, with its default
// branch alone, and returns its name. It is as private as the original, and has no App.
// A pull request from it has the head "login:branch".
func (p *Person) Fork(repoName string) (name string, err error) {
	var spec Repo
	var parent *repo
	err = p.hub.change(repoName, func(r *repo) error {
		if r.roleOf(p.hub.account(p.Login)) < Read {
			return errNotFound
		}
		parent = r
		spec = Repo{Name: p.Login + "/" + r.name, Personal: true, Public: r.public, CopyOf: r.git.Dir}
		return nil
	})
	if err != nil {
		return "", err
	}
	if _, err := p.hub.AddRepo(spec); err != nil {
		return "", err
	}
	return spec.Name, p.hub.change(spec.Name, func(fork *repo) error {
		p.hub.forks = append(p.hub.forks, forking{fork, parent})
		return nil
	})
}

// headOf finds the branch that "branch" or "owner:branch" names, in r or in one of its forks.
func (h *Hub) headOf(r *repo, label string) (in *repo, branch string) {
	owner, branch, qualified := strings.Cut(label, ":")
	for _, f := range h.forks {
		if qualified && f.parent == r && !f.fork.deleted && strings.EqualFold(f.fork.owner.login, owner) {
			return f.fork, branch
		}
	}
	branch, _ = r.ownBranch(label)
	return r, branch
}

// headRepo has the pull request's branch.
func (i *issue) headRepo() *repo { return cmp.Or(i.pull.fork, i.repo) }

// comesFrom reports whether a pull request's head is this branch of this repository.
func (i *issue) comesFrom(r *repo, branch string) bool {
	return i.headRepo() == r && i.pull.head == branch
}

// headTip is where a branch of r or of a fork stands. A fork's commits can then be read
// through r, as GitHub shares the objects of a repository and its forks.
func (r *repo) headTip(in *repo, branch string) string {
	tip := in.tip(branch)
	if in != r && tip != "" && r.git.Borrow(in.git, tip) != nil {
		return ""
	}
	return tip
}

// pullsFrom lists the open pull requests that a fork's branch has in its parent.
func (h *Hub) pullsFrom(r *repo, branch string) []*issue {
	for _, f := range h.forks {
		if f.fork == r {
			return where(f.parent.openPulls(), func(i *issue) bool { return i.comesFrom(r, branch) })
		}
	}
	return nil
}

// headFields hide a fork that the caller cannot read, as GitHub does.
func (c *call) headFields(i *issue) object {
	in := i.headRepo()
	if in != i.repo && !c.who.sees(in) {
		null := func(graph.Args) (any, error) { return object(nil), nil }
		return object{"isCrossRepository": true, "headRef": null, "headRepository": null}
	}
	return object{"isCrossRepository": in != i.repo, "headRef": c.branchField(in, i.pull.head), "headRepository": c.lazy(in)}
}

// errForksBranch is for an update of a fork's branch. The simulated authors allow no edits by maintainers.
var errForksBranch = refuse(http.StatusForbidden, "user doesn't have permission to update head repository")
