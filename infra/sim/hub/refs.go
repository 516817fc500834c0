package hub

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

func (c *call) refJSON(ref string) object {
	api, sha := c.repoAPI(c.repo), c.repo.git.Ref(ref)
	return object{
		"ref": ref, "node_id": "REF_" + c.repo.fullID() + ref, "url": api + "/git/" + ref,
		"object": object{"type": "commit", "sha": sha, "url": api + "/git/commits/" + sha},
	}
}

func (c *call) namedRef() string { return "refs/" + c.params["ref"] }

func (c *call) getRef() (any, error) {
	if c.repo.git.Ref(c.namedRef()) == "" {
		return nil, errNotFound
	}
	return c.refJSON(c.namedRef()), nil
}

func (c *call) listRefs() (any, error) { return each(c.repo.git.Refs(c.namedRef()), c.refJSON), nil }

type refRequest struct {
	Ref   string `json:"ref"`
	SHA   string `json:"sha"`
	Force bool   `json:"force"`
}

var errNoRef = unprocessable("Reference does not exist")

func (c *call) createRef(in refRequest) (any, error) {
	switch {
	case !strings.HasPrefix(in.Ref, "refs/") || strings.Count(in.Ref, "/") < 2:
		return nil, unprocessable("Reference name must start with 'refs/' and have at least two slashes.")
	case c.repo.git.Ref(in.Ref) != "":
		return nil, unprocessable("Reference already exists")
	}
	return c.pointRef(refUpdate{ref: in.Ref, after: in.SHA}, false)
}

func (c *call) updateRef(in refRequest) (any, error) {
	u := refUpdate{c.namedRef(), c.repo.git.Ref(c.namedRef()), in.SHA}
	if u.before == "" {
		return nil, errNoRef
	}
	return c.pointRef(u, in.Force)
}

func (c *call) pointRef(u refUpdate, force bool) (any, error) {
	switch {
	case !c.repo.has("commit", u.after):
		return nil, unprocessable("Object does not exist")
	case !force && u.forced(c.repo):
		return nil, unprocessable("Update is not a fast forward")
	}
	if err := c.writeRef(u.ref, u.after, http.StatusUnprocessableEntity); err != nil {
		return nil, unprocessable("%v", err)
	}
	return c.refJSON(u.ref), nil
}

// updateRefs makes all of the updates or none. Forty zeros stand for no ref.
func (c *call) updateRefs(in graph.Args) (any, error) {
	r, err := lookup[*repo](c, in.String("repositoryId"))
	if err != nil {
		return nil, err
	}
	if err := c.who.may(r, writing(Write, "contents")); err != nil {
		return nil, err
	}
	var updates []refUpdate
	for _, asked := range in.Objects("refUpdates") {
		name := asked.String("name")
		u := refUpdate{name, r.git.Ref(name), strings.TrimPrefix(asked.String("afterOid"), zeroSHA)}
		switch reason := c.objection(c.who, r, u); {
		case !asked.Admits("beforeOid", cmp.Or(u.before, zeroSHA)):
			return nil, unprocessable("%s is not at the expected commit", name)
		case reason != "":
			return nil, unprocessable("%s", reason)
		case u.forced(r) && !asked.Bool("force"):
			return nil, unprocessable("Update is not a fast forward")
		}
		updates = append(updates, u)
	}
	for _, u := range updates {
		if err := c.moveRef(r, c.who.account, u.ref, u.after); err != nil {
			return nil, err
		}
	}
	return object{}, nil
}

func (c *call) deleteRef() (any, error) {
	if c.repo.git.Ref(c.namedRef()) == "" {
		return nil, errNoRef
	}
	return nil, c.writeRef(c.namedRef(), "", http.StatusUnprocessableEntity)
}

// writeRef moves a ref as a push by the caller would, or refuses with status.
func (c *call) writeRef(ref, sha string, status int) error {
	if reason := c.objection(c.who, c.repo, refUpdate{ref, c.repo.git.Ref(ref), sha}); reason != "" {
		return refuse(status, "%s", reason)
	}
	return c.moveRef(c.repo, c.who.account, ref, sha)
}

func (h *Hub) branchJSON(r *repo, ref string) object {
	name, sha := strings.TrimPrefix(ref, heads), r.git.Ref(ref)
	return object{"name": name, "protected": r.rulesOn(name).id != 0, "commit": object{"sha": sha, "url": h.repoAPI(r) + "/commits/" + sha}}
}

func (c *call) listBranches() (any, error) {
	return each(page(c, c.repo.git.Refs(heads)), func(ref string) object { return c.branchJSON(c.repo, ref) }), nil
}

func (c *call) getBranch() (any, error) {
	r, name := c.repo, c.params["branch"]
	if r.tip(name) == "" {
		return nil, refuse(http.StatusNotFound, "Branch not found")
	}
	self := c.repoAPI(r) + "/branches/" + name
	return with(c.branchJSON(r, heads+name), object{
		"commit":         c.commitJSON(r, r.git.Commit(r.tip(name))),
		"_links":         object{"self": self, "html": c.repoPage(r) + "/tree/" + name},
		"protection_url": self + "/protection", "protection": r.protectionJSON(name),
	}), nil
}
