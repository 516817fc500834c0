package hub

import "cmp"

// activity is one move of a branch, by whoever signed in to make it.
type activity struct {
	entity
	refUpdate
	kind  string
	actor *account
}

func (h *Hub) recordActivity(r *repo, by *account, u refUpdate) {
	kind := "push"
	switch {
	case u.before == "":
		kind = "branch_creation"
	case u.after == "":
		kind = "branch_deletion"
	case u.forced(r):
		kind = "force_push"
	}
	r.activities = append(r.activities, &activity{h.newEntity("PSH"), u, kind, by})
}

// listActivity gives the newest first. It takes a branch by its short or its full name.
func (c *call) listActivity() (any, error) {
	listed := where(reversed(c.repo.activities), func(a *activity) bool {
		ref := c.query("ref")
		return ref == "" || a.ref == ref || a.ref == heads+ref
	})
	return each(atMost(c.pageSize(), listed), func(a *activity) object {
		return object{
			"id": a.id, "node_id": a.nodeID, "ref": a.ref, "before": cmp.Or(a.before, zeroSHA), "after": cmp.Or(a.after, zeroSHA),
			"timestamp": a.created, "activity_type": a.kind, "actor": c.accountJSON(a.actor),
		}
	}), nil
}
