package hub

import (
	"cmp"
	"slices"
	"strings"
)

// verdict is a check run or a commit status, boiled down. The worse is the greater.
type verdict int

const (
	passed verdict = iota
	pending
	failed
)

func (v verdict) String() string { return [...]string{"success", "pending", "failure"}[v] }

type statusRequest struct {
	State       string `json:"state"`
	Context     string `json:"context"`
	Description string `json:"description"`
	TargetURL   string `json:"target_url"`
}

type status struct {
	entity
	statusRequest
	sha     string
	creator *account
}

var statusVerdicts = map[string]verdict{"success": passed, "pending": pending, "failure": failed, "error": failed}

func (s *status) verdict() verdict { return statusVerdicts[s.State] }

// statusesOn is newest first.
func (r *repo) statusesOn(sha string) []*status {
	return where(reversed(r.statuses), func(s *status) bool { return s.sha == sha })
}

func (r *repo) latestStatuses(sha string) []*status {
	all := r.statusesOn(sha)
	return reversed(where(all, func(s *status) bool {
		return s == first(all, func(other *status) bool { return strings.EqualFold(other.Context, s.Context) })
	}))
}

// verdicts has the worst of what has reported on a commit under each name.
func (r *repo) verdicts(sha string) map[string]verdict {
	byName := map[string]verdict{}
	for _, run := range r.latestRuns(sha) {
		byName[run.name] = max(byName[run.name], run.verdict())
	}
	for _, s := range r.latestStatuses(sha) {
		byName[s.Context] = max(byName[s.Context], s.verdict())
	}
	return byName
}

// overall passes a commit on which nothing has reported.
func (r *repo) overall(sha string) verdict {
	worst := passed
	for _, v := range r.verdicts(sha) {
		worst = max(worst, v)
	}
	return worst
}

func (c *call) statusJSON(s *status) object {
	return object{
		"id": s.id, "node_id": s.nodeID, "state": s.State, "context": s.Context, "description": orNull(s.Description),
		"target_url": orNull(s.TargetURL), "avatar_url": nil, "creator": c.accountJSON(s.creator),
		"url": c.repoAPI(c.repo) + "/statuses/" + s.sha, "created_at": s.created, "updated_at": s.created,
	}
}

func (c *call) createStatus(in statusRequest) (any, error) {
	r, sha := c.repo, c.params["sha"]
	if _, known := statusVerdicts[in.State]; !known {
		return nil, invalid("Status", "state", "invalid")
	}
	if !r.has("commit", sha) {
		return nil, unprocessable("No commit found for SHA: %s", sha)
	}
	if err := checkLength("Status", "description", in.Description, 140); err != nil {
		return nil, err
	}
	in.Context = cmp.Or(in.Context, "default")
	s := &status{c.newEntity("SC"), in, sha, c.who.account}
	r.statuses = append(r.statuses, s)
	c.emit(r, s.creator, "status", "", func() object {
		return with(c.statusJSON(s), object{
			"sha": sha, "name": r.fullName(), "commit": c.commitJSON(r, r.git.Commit(sha)),
			"branches": each(r.branchesAt(sha), func(ref string) object { return c.branchJSON(r, ref) }),
		})
	})
	return c.statusJSON(s), nil
}

func (c *call) listStatuses() (any, error) {
	sha, err := c.commitNamed(c.params["ref"])
	if err != nil {
		return nil, err
	}
	return each(page(c, c.repo.statusesOn(sha)), c.statusJSON), nil
}

// getCombinedStatus says pending when there are no statuses at all.
func (c *call) getCombinedStatus() (any, error) {
	sha, err := c.commitNamed(c.params["ref"])
	if err != nil {
		return nil, err
	}
	statuses, state, commit := c.repo.latestStatuses(sha), pending, c.repoAPI(c.repo)+"/commits/"+sha
	if len(statuses) > 0 {
		state = slices.Max(each(statuses, (*status).verdict))
	}
	return with(counted(c, "statuses", statuses, c.statusJSON), object{
		"state": state.String(), "sha": sha, "repository": c.repoJSON(c.repo), "commit_url": commit, "url": commit + "/status",
	}), nil
}
