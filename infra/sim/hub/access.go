package hub

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

// Role is what a person may do in a repository.
type Role int

// The roles, each including those before it.
const (
	None Role = iota
	Read
	Triage
	Write
	Maintain
	Admin
)

func (r Role) String() string {
	return [...]string{"none", "read", "triage", "write", "maintain", "admin"}[r]
}

// permission is the older, coarser name: it hides triage and maintain.
func (r Role) permission() string {
	if r == Triage || r == Maintain {
		r--
	}
	return r.String()
}

func (r Role) json() object {
	return object{"pull": r >= Read, "triage": r >= Triage, "push": r >= Write, "maintain": r >= Maintain, "admin": r >= Admin}
}

// Grant gives a person a role in a repository, creating them if need be.
func (h *Hub) Grant(repoName, login string, role Role) error {
	return h.change(repoName, func(r *repo) error {
		if role < None || role > Admin {
			return fmt.Errorf("there is no role %d", int(role))
		}
		r.roles[h.ensureAccount(login, kindUser)] = role
		return nil
	})
}

func (r *repo) roleOf(a *account) Role {
	switch {
	case a == r.owner:
		return Admin
	case r.public && (a == nil || a.kind != kindBot), r.isSharedWith(a):
		return max(r.roles[a], Read)
	}
	return r.roles[a]
}

func (r *repo) association(a *account) string {
	switch {
	case a == r.owner:
		return "OWNER"
	case r.roles[a] > None:
		return "COLLABORATOR"
	}
	return "NONE"
}

// principal is the sender of a request: nobody, a person, the App itself, or
// one of its installation tokens.
type principal struct {
	account *account
	jwt     bool
	// throughApp marks a token that the App got in a person's name.
	throughApp bool

	installation *installation
	permissions  Permissions
	repos        []*repo // nil means all of the installation's
	expires      time.Time
}

func (p *principal) isApp() bool { return p.jwt || p.installation != nil }

// reaches reports whether p is a token for r.
func (p *principal) reaches(r *repo) bool {
	return p.installation != nil && p.installation.covers(r) && (p.repos == nil || slices.Contains(p.repos, r))
}

func (p *principal) sees(r *repo) bool {
	return !r.deleted && (r.public || p.reaches(r) || r.roleOf(p.account) >= Read)
}

// holds also asks the installation, which may have lost a permission since p was minted.
func (p *principal) holds(permission, level string) bool {
	return p.permissions.allow(permission, level) && p.installation.permissions.allow(permission, level)
}

// need is what an action in a repository takes: of a token, any one of the
// permissions at the level; of a person, the role.
type need struct {
	permissions []string
	level       string
	role        Role
}

func reading(permissions ...string) need { return need{permissions, "read", Read} }

func writing(role Role, permissions ...string) need { return need{permissions, "write", role} }

func (p *principal) may(r *repo, n need) error {
	switch {
	case !p.sees(r):
		return errNotFound
	case n.level == "read" && n.role == Read && r.public:
		return nil
	case p.account == nil:
		return errAnonymous
	case p.installation == nil && r.roleOf(p.account) < n.role:
		return errRole
	case p.installation != nil && !p.meets(r, n):
		return errIntegration
	case n.level == "write" && r.archived:
		return errArchived
	}
	return nil
}

func (p *principal) meets(r *repo, n need) bool {
	return p.reaches(r) && slices.ContainsFunc(n.permissions, func(name string) bool { return p.holds(name, n.level) })
}

// atLeast is for the finer checks inside an action that p may start.
func (p *principal) atLeast(r *repo, role Role) bool {
	return p.installation != nil || r.roleOf(p.account) >= role
}

func (c *call) getPermission() (any, error) {
	a := c.account(c.params["username"])
	if a == nil {
		return nil, refuse(http.StatusNotFound, "%s is not a user", c.params["username"])
	}
	role := c.repo.roleOf(a)
	user := with(c.accountJSON(a), object{"role_name": role.String(), "permissions": role.json()})
	return object{"permission": role.permission(), "role_name": role.String(), "user": user}, nil
}
