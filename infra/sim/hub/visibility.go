package hub

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Visibility says who reads a repository without being given a role.
type Visibility string

// The visibilities.
const (
	Public Visibility = "public"
	// Internal is for every member of the enterprise, and for no outside collaborator.
	Internal Visibility = "internal"
	Private  Visibility = "private"
)

// SetVisibility changes a repository's. Only an organisation has internal ones.
func (h *Hub) SetVisibility(repoName string, visibility Visibility) error {
	return h.change(repoName, func(r *repo) error {
		if visibility == Internal && r.owner.kind != kindOrg {
			return fmt.Errorf("%s is no organisation", r.owner.login)
		}
		r.public = visibility == Public
		r.internal = visibility == Internal
		return nil
	})
}

// JoinEnterprise lets a person read the internal repositories of every organisation.
func (h *Hub) JoinEnterprise(login string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ensureAccount(login, kindUser).inEnterprise = true
}

func (r *repo) visibility() Visibility {
	switch {
	case r.public:
		return Public
	case r.internal:
		return Internal
	}
	return Private
}

// isSharedWith reports whether a person reads r through a team or the enterprise.
func (r *repo) isSharedWith(a *account) bool {
	isInTeam := slices.ContainsFunc(r.teams, func(t *team) bool { return slices.Contains(t.members, a) })
	return isInTeam || r.internal && a != nil && a.inEnterprise
}

// listCollaborators lacks those who read by visibility alone. An App that may not
// see the organisation's members is not told that its list lacks the teams' too.
func (c *call) listCollaborators() (any, error) {
	r := c.repo
	people := where(slices.Collect(maps.Keys(r.roles)), func(a *account) bool { return r.roles[a] > None })
	if r.owner.kind == kindUser {
		people = append(people, r.owner)
	}
	if c.seesTeams() {
		for _, t := range r.teams {
			people = append(people, t.members...)
		}
	}
	slices.SortFunc(people, func(a, b *account) int { return cmp.Compare(a.id, b.id) })
	return each(page(c, slices.Compact(people)), func(a *account) object {
		role := r.roleOf(a)
		return with(c.accountJSON(a), object{"role_name": role.String(), "permissions": role.json()})
	}), nil
}
