package hub

import (
	"fmt"
	"strings"
)

// RenameAccount gives an account a new login. Anyone can then take the old one, and the names of its repositories.
func (h *Hub) RenameAccount(login, newLogin string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.account(login)
	if a == nil || h.account(newLogin) != nil {
		return fmt.Errorf("there is no account %q, or %q is taken", login, newLogin)
	}
	owned := where(h.allRepos(), func(r *repo) bool { return r.owner == a })
	for _, r := range owned {
		delete(h.repos, strings.ToLower(r.fullName()))
	}
	delete(h.accounts, strings.ToLower(login))
	changes := object{"login": object{"from": a.login}}
	a.login = newLogin
	h.accounts[strings.ToLower(newLogin)] = a
	for _, r := range owned {
		h.repos[strings.ToLower(r.fullName())] = r
	}
	if in := h.installationOn(a); in != nil {
		h.send(in, 0, "installation_target", "renamed", object{
			"account": h.accountJSON(a), "changes": changes, "target_type": a.kind, "installation": object{"id": in.id, "node_id": in.nodeID},
		})
	}
	return nil
}
