package hub

import (
	"fmt"
	"maps"
	"strings"
	"time"
)

func (h *Hub) changeInstallation(owner string, do func(*installation)) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	in := h.installationOn(h.account(owner))
	if in == nil {
		return fmt.Errorf("the App is not installed on %q", owner)
	}
	do(in)
	return nil
}

// reconfigure changes an installation and tells the App.
func (h *Hub) reconfigure(owner, action string, do func(*installation)) error {
	return h.changeInstallation(owner, func(in *installation) {
		do(in)
		in.updated = h.now()
		h.emitInstallation(in, "installation", action, nil)
	})
}

// Suspend cuts an account's installation off from the API and from events.
func (h *Hub) Suspend(owner string) error {
	return h.reconfigure(owner, "suspend", func(in *installation) { in.suspended = h.now() })
}

// Unsuspend undoes Suspend. The events in between are lost.
func (h *Hub) Unsuspend(owner string) error {
	return h.reconfigure(owner, "unsuspend", func(in *installation) { in.suspended = time.Time{} })
}

// Uninstall deletes an account's installation. Another Install gets a new id.
func (h *Hub) Uninstall(owner string) error {
	return h.reconfigure(owner, "deleted", func(in *installation) { h.installations = without(h.installations, in) })
}

// SetPermissions is an account accepting other permissions for the App. Tokens
// minted earlier lose what is taken away, and do not gain what is added.
func (h *Hub) SetPermissions(owner string, permissions Permissions) error {
	return h.reconfigure(owner, "new_permissions_accepted", func(in *installation) {
		in.permissions = Permissions{"metadata": "read"}
		maps.Copy(in.permissions, permissions)
	})
}

// AddToInstallation adds a repository to its owner's installation.
func (h *Hub) AddToInstallation(repoName string) error {
	return h.change(repoName, func(r *repo) error {
		in := h.installationOn(r.owner)
		if in == nil || in.covers(r) {
			return fmt.Errorf("%s has no installation that lacks %s", r.owner.login, r.name)
		}
		in.selected, in.updated = append(in.selected, r), h.now()
		h.emitRepositories(in, "added", r)
		return nil
	})
}

// RemoveFromInstallation leaves the installation with its other repositories selected.
func (h *Hub) RemoveFromInstallation(repoName string) error {
	return h.change(repoName, func(r *repo) error {
		in := h.installationFor(r)
		if in == nil {
			return fmt.Errorf("no installation covers %s", repoName)
		}
		in.selected, in.updated = append([]*repo{}, without(h.reposOf(in), r)...), h.now()
		h.emitRepositories(in, "removed", r)
		return nil
	})
}

// RenameRepo gives a repository a new name, without the owner. The old one redirects.
func (h *Hub) RenameRepo(repoName, newName string) error {
	return h.change(repoName, func(r *repo) error {
		changes := object{"repository": object{"name": object{"from": r.name}}}
		if err := h.relocate(r, r.owner, newName); err != nil {
			return err
		}
		h.emit(r, h.operator(), "repository", "renamed", func() object { return object{"changes": changes} })
		return nil
	})
}

// TransferRepo moves a repository to another account, by default a new
// organisation. Only that account's installation is told.
func (h *Hub) TransferRepo(repoName, newOwner string) error {
	return h.change(repoName, func(r *repo) error {
		from := object{"user": h.accountJSON(r.owner)}
		if r.owner.kind == kindOrg {
			from = object{"organization": h.organizationJSON(r.owner)}
		}
		old := h.installationFor(r)
		if err := h.relocate(r, h.ensureAccount(newOwner, kindOrg), r.name); err != nil {
			return err
		}
		if old != nil {
			old.selected = without(old.selected, r)
		}
		h.emit(r, h.operator(), "repository", "transferred", func() object { return object{"changes": object{"owner": object{"from": from}}} })
		return nil
	})
}

func (h *Hub) relocate(r *repo, owner *account, name string) error {
	if err := h.checkFreeName(owner.login + "/" + name); err != nil {
		return err
	}
	r.owner, r.name = owner, name
	h.repos[strings.ToLower(r.fullName())] = r
	return nil
}

// SetArchived makes a repository read-only, or writable again.
func (h *Hub) SetArchived(repoName string, archived bool) error {
	return h.change(repoName, func(r *repo) error {
		action := "unarchived"
		if r.archived = archived; archived {
			action = "archived"
		}
		h.emit(r, h.operator(), "repository", action, func() object { return nil })
		return nil
	})
}

// DeleteRepo deletes a repository. The App hears only that its installation lost it.
func (h *Hub) DeleteRepo(repoName string) error {
	return h.change(repoName, func(r *repo) error {
		if in := h.installationFor(r); in != nil {
			h.emitRepositories(in, "removed", r)
		}
		r.deleted = true
		maps.DeleteFunc(h.repos, func(_ string, other *repo) bool { return other == r })
		return nil
	})
}

func (h *Hub) changeIssue(repoName string, number int, do func(*issue) error) error {
	return h.change(repoName, func(r *repo) error {
		i := r.numbered(number)
		if i == nil || i.gone || i.pull != nil {
			return fmt.Errorf("%s has no issue #%d", repoName, number)
		}
		return do(i)
	})
}

// DeleteIssue deletes an issue, which then answers 410.
func (h *Hub) DeleteIssue(repoName string, number int) error {
	return h.changeIssue(repoName, number, func(i *issue) error {
		i.gone = true
		for _, it := range h.itemsOf(i) {
			h.deleteItem(it, h.operator())
		}
		h.emitIssue(i, h.operator(), "deleted", nil)
		return nil
	})
}

// TransferIssue moves an issue to another repository of the same owner, and
// returns its new number. It gets new ids and keeps the labels that exist there.
func (h *Hub) TransferIssue(repoName string, number int, toRepo string) (newNumber int, err error) {
	err = h.changeIssue(repoName, number, func(old *issue) error {
		target := h.repoNamed(toRepo)
		if target == nil || target == old.repo || target.owner != old.repo.owner {
			return fmt.Errorf("%q is not another repository of %s", toRepo, old.repo.owner.login)
		}
		text := old.prose
		text.entity, text.updated = h.newEntity("I"), h.now()
		text.created = old.created
		i := h.addIssue(target, text, old.title)
		i.closed, i.reason, i.comments, i.events = old.closed, old.reason, old.comments, old.events
		i.labels = without(each(old.labels, func(l *label) *label { return target.label(l.name) }), nil)
		for _, m := range i.comments {
			m.issue = i
		}
		i.items, old.items = old.items, nil
		for _, it := range i.items {
			it.content = i
		}
		old.gone, old.movedTo, newNumber = true, i, i.number
		h.emitIssue(old, h.operator(), "transferred", object{"changes": object{"new_issue": h.issueJSON(i), "new_repository": h.repoJSON(target)}})
		h.emitIssue(i, h.operator(), "opened", object{"changes": object{"old_issue": h.issueJSON(old), "old_repository": h.repoJSON(old.repo)}})
		return nil
	})
	return newNumber, err
}
