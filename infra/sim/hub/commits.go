package hub

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

// resolve returns the commit that name stands for, or "".
func (r *repo) resolve(name string) string {
	if name == "" || name == "HEAD" {
		return r.tip(r.defaultBranch)
	}
	return r.git.Resolve(name)
}

func (c *call) commitNamed(name string) (string, error) {
	sha := c.repo.resolve(name)
	if sha == "" {
		return "", unprocessable("No commit found for SHA: %s", name)
	}
	return sha, nil
}

func (r *repo) changesOf(c bare.Commit) []bare.Change {
	if len(c.Parents) == 0 {
		return r.git.Diff(bare.EmptyTree, c.SHA)
	}
	return r.git.Diff(c.Parents[0], c.SHA)
}

func (r *repo) commitID(sha string) string { return "C_" + r.fullID() + sha }

func simpleCommitJSON(c bare.Commit) object {
	person := func(s bare.Signature) object { return object{"name": s.Name, "email": s.Email} }
	return object{
		"id": c.SHA, "tree_id": c.Tree, "message": c.Message, "timestamp": c.Committer.Date,
		"author": person(c.Author), "committer": person(c.Committer),
	}
}

func (h *Hub) commitLinkJSON(r *repo, api, sha string) object {
	return object{"sha": sha, "url": h.repoAPI(r) + api + sha, "html_url": h.repoPage(r) + "/commit/" + sha}
}

// commitDataJSON is what git itself knows of a commit.
func (h *Hub) commitDataJSON(r *repo, c bare.Commit) object {
	verification := object{"verified": false, "reason": "unsigned", "signature": nil, "payload": nil, "verified_at": nil}
	if r.signed[c.SHA] {
		with(verification, object{"verified": true, "reason": "valid", "verified_at": c.Committer.Date})
	}
	return object{
		"url": h.repoAPI(r) + "/git/commits/" + c.SHA, "message": c.Message, "author": c.Author, "committer": c.Committer,
		"tree": object{"sha": c.Tree, "url": h.repoAPI(r) + "/git/trees/" + c.Tree}, "verification": verification,
	}
}

// locatedJSON places a commit among its parents in one of the two commit APIs.
func (h *Hub) locatedJSON(r *repo, api string, c bare.Commit) object {
	return with(h.commitLinkJSON(r, api, c.SHA), object{
		"node_id": r.commitID(c.SHA),
		"parents": each(c.Parents, func(sha string) object { return h.commitLinkJSON(r, api, sha) }),
	})
}

func (h *Hub) gitCommitJSON(r *repo, c bare.Commit) object {
	return with(h.commitDataJSON(r, c), h.locatedJSON(r, "/git/commits/", c))
}

func (h *Hub) commitJSON(r *repo, c bare.Commit) object {
	return with(h.locatedJSON(r, "/commits/", c), object{
		"commit":       with(h.commitDataJSON(r, c), object{"comment_count": 0}),
		"comments_url": h.repoAPI(r) + "/commits/" + c.SHA + "/comments",
		"author":       h.accountJSON(h.accountByEmail(c.Author.Email)),
		"committer":    h.accountJSON(h.accountByEmail(c.Committer.Email)),
	})
}

func (c *call) commitsJSON(commits []bare.Commit) []object {
	return each(commits, func(commit bare.Commit) object { return c.commitJSON(c.repo, commit) })
}

func (c *call) changesJSON(sha string, changes []bare.Change) []object {
	return each(changes, func(change bare.Change) object {
		path := url.PathEscape(change.Path)
		out := object{
			"filename": change.Path, "status": change.Status, "sha": change.SHA,
			"additions": change.Additions, "deletions": change.Deletions, "changes": change.Additions + change.Deletions,
			"blob_url": c.repoPage(c.repo) + "/blob/" + sha + "/" + path, "raw_url": c.repoPage(c.repo) + "/raw/" + sha + "/" + path,
			"contents_url": c.repoAPI(c.repo) + "/contents/" + path + "?ref=" + sha,
		}
		if change.Patch != "" {
			out["patch"] = change.Patch
		}
		if change.OldPath != "" {
			out["previous_filename"] = change.OldPath
		}
		return out
	})
}

// atMost cuts a list silently, as GitHub does with commits and files.
func atMost[T any](limit int, items []T) []T { return items[:min(limit, len(items))] }

func (c *call) listCommits() (any, error) {
	sha := c.repo.resolve(c.query("sha"))
	if sha == "" {
		return nil, errNotFound
	}
	return c.commitsJSON(page(c, reversed(c.repo.git.Log(sha)))), nil
}

func (c *call) getCommit() (any, error) {
	sha, err := c.commitNamed(c.params["ref"])
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(c.req.Header.Get("Accept"), ".sha") {
		return raw(sha), nil
	}
	commit := c.repo.git.Commit(sha)
	return with(c.commitJSON(c.repo, commit), object{"files": c.changesJSON(sha, atMost(300, c.repo.changesOf(commit)))}), nil
}

// distance counts the commits that only head has, and those that only base has.
func (r *repo) distance(base, head string) (ahead, behind int, status string) {
	ahead, behind = len(r.git.Log(head, base)), len(r.git.Log(base, head))
	return ahead, behind, [2][2]string{{"identical", "behind"}, {"ahead", "diverged"}}[min(ahead, 1)][min(behind, 1)]
}

func (c *call) compareCommits() (any, error) {
	r := c.repo
	from, to, _ := strings.Cut(c.params["basehead"], "...")
	base, head := r.resolve(from), r.resolve(cmp.Or(to, "?"))
	if base == "" || head == "" {
		return nil, errNotFound
	}
	fork := r.git.MergeBase(base, head)
	if fork == "" {
		return nil, refuse(http.StatusNotFound, "No common ancestor between %s and %s.", from, to)
	}
	ahead, behind, status := r.distance(base, head)
	path := "/compare/" + base + "..." + head
	return withURLs(object{
		"url": c.repoAPI(r) + path, "status": status, "ahead_by": ahead, "behind_by": behind, "total_commits": ahead,
		"base_commit": c.commitJSON(r, r.git.Commit(base)), "merge_base_commit": c.commitJSON(r, r.git.Commit(fork)),
		"commits": c.commitsJSON(atMost(250, r.git.Log(head, base))), "files": c.changesJSON(head, atMost(300, r.git.Diff(fork, head))),
	}, c.repoPage(r)+path, map[string]string{"html": "", "permalink": "", "diff": ".diff", "patch": ".patch"}), nil
}

// writeCommit stores a commit that GitHub makes for someone. It signs it unless
// the request named an author or a committer.
func (h *Hub) writeCommit(r *repo, by *account, c bare.Commit) (string, error) {
	signed := c.Author.Name == "" && c.Committer.Name == ""
	if signed {
		c.Author, c.Committer = h.signature(by), bare.Signature{Name: "GitHub", Email: "noreply@github.com"}
	}
	c.Author, c.Committer = cmp.Or(c.Author, c.Committer), cmp.Or(c.Committer, c.Author)
	c.Author.Date, c.Committer.Date = cmp.Or(c.Author.Date, h.now()), cmp.Or(c.Committer.Date, h.now())
	sha, err := r.git.WriteCommit(c)
	if err == nil && signed {
		r.signed[sha] = true
	}
	return sha, err
}
