package hub

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

// Files maps paths to contents. A file that starts with #! is executable.
type Files map[string]string

// Deleted is the content that removes a file.
const Deleted = "\x00deleted"

// Repo describes a new repository.
type Repo struct {
	// Name is "owner/name". A new owner is an organisation, unless Personal.
	Name     string
	Personal bool
	// Public lets anyone read, open issues and comment. Otherwise that takes a Grant.
	Public bool
	// FreePlan makes a private repository refuse questions about rules.
	FreePlan bool
	// Files make the first commit, on DefaultBranch ("main" if empty).
	Files         Files
	DefaultBranch string
	// CopyOf is a local repository whose HEAD, with its history and tags, is used instead
	// of Files. Its current branch is then the default for DefaultBranch.
	CopyOf string
}

type repo struct {
	entity
	owner          *account
	name           string
	public         bool
	internal       bool
	archived       bool
	deletesMerged  bool // its merged branches
	stacks         []*stack
	deleted        bool
	defaultBranch  string
	pushed         time.Time
	roles          map[*account]Role
	git            *bare.Repo
	signed         map[string]bool // the commits that GitHub has signed
	issues         []*issue        // pull requests too; issue N is at N-1
	labels         []*label
	teams          []*team
	suites         []*suite
	statuses       []*status
	rulesets       []*ruleset
	activities     []*activity
	queue          []*queueEntry
	freePlan       bool
	mergesWithBody bool
}

var repoName = regexp.MustCompile(`^[\w-]+/[\w.-]+$`)

// AddRepo creates a repository and returns its id.
func (h *Hub) AddRepo(spec Repo) (int64, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.checkFreeName(spec.Name); err != nil {
		return 0, err
	}
	owner, name, _ := strings.Cut(spec.Name, "/")
	kind := kindOrg
	if spec.Personal {
		kind = kindUser
	}
	r := &repo{
		entity: h.newEntity("R"), owner: h.ensureAccount(owner, kind), name: name,
		public: spec.Public, freePlan: spec.FreePlan, pushed: h.now(), roles: map[*account]Role{}, signed: map[string]bool{},
	}
	if err := h.seed(r, spec); err != nil {
		return 0, fmt.Errorf("create %s: %w", spec.Name, err)
	}
	h.repos[strings.ToLower(spec.Name)], h.nodes[r.nodeID] = r, r
	if in := h.installationFor(r); in != nil {
		h.emitRepositories(in, "added", r)
	}
	return r.id, nil
}

func (h *Hub) checkFreeName(name string) error {
	if !repoName.MatchString(name) {
		return fmt.Errorf("repository name %q is not OWNER/NAME", name)
	}
	if r := h.repoNamed(name); r != nil && strings.EqualFold(r.fullName(), name) {
		return fmt.Errorf("repository %s already exists", name)
	}
	return nil
}

func (h *Hub) seed(r *repo, spec Repo) error {
	if err := os.MkdirAll(h.cfg.Dir, 0o750); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(h.cfg.Dir, r.owner.login+"-"+r.name+"-*.git")
	if err != nil {
		return err
	}
	if spec.CopyOf != "" {
		if spec.CopyOf, err = filepath.Abs(spec.CopyOf); err != nil {
			return err
		}
		spec.DefaultBranch = cmp.Or(spec.DefaultBranch, bare.CurrentBranch(spec.CopyOf))
	}
	r.defaultBranch = cmp.Or(spec.DefaultBranch, "main")
	if r.git, err = bare.Init(dir, r.defaultBranch); err != nil {
		return err
	}
	if spec.CopyOf != "" {
		return r.git.Import(spec.CopyOf, heads+r.defaultBranch)
	}
	tree, err := writeFiles(r.git, "", spec.Files)
	if err != nil {
		return err
	}
	sha, err := h.writeCommit(r, h.operator(), bare.Commit{Tree: tree, Message: "Initial commit"})
	if err != nil {
		return err
	}
	return r.git.SetRef(heads+r.defaultBranch, sha)
}

// CloneURL is a repository's git URL, without credentials; see Person.CloneURL.
func (h *Hub) CloneURL(repoName string) string { return h.url + "/" + repoName + ".git" }

// GitDir is the folder of a bare repository, for reading only.
func (h *Hub) GitDir(repoName string) (dir string, err error) {
	err = h.change(repoName, func(r *repo) error {
		dir = r.git.Dir
		return nil
	})
	return dir, err
}

// change runs one of the hub's own methods on a repository.
func (h *Hub) change(repoName string, do func(*repo) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.repoNamed(repoName)
	if r == nil {
		return fmt.Errorf("there is no repository %q", repoName)
	}
	if err := do(r); err != nil {
		return err
	}
	return h.advanceQueues()
}

// repoNamed also follows former names.
func (h *Hub) repoNamed(name string) *repo { return h.repos[strings.ToLower(name)] }

func (h *Hub) allRepos() []*repo {
	return slices.Compact(slices.SortedFunc(maps.Values(h.repos), func(a, b *repo) int { return cmp.Compare(a.id, b.id) }))
}

func (r *repo) fullName() string { return r.owner.login + "/" + r.name }

func (h *Hub) repoAPI(r *repo) string { return h.APIURL() + "/repos/" + r.fullName() }

func (h *Hub) repoPage(r *repo) string { return h.url + "/" + r.fullName() }

func briefRepoJSON(r *repo) object {
	return object{"id": r.id, "node_id": r.nodeID, "name": r.name, "full_name": r.fullName(), "private": !r.public}
}

var repoLinks = map[string]string{
	"archive": "/{archive_format}{/ref}", "assignees": "/assignees{/user}", "blobs": "/git/blobs{/sha}",
	"branches": "/branches{/branch}", "collaborators": "/collaborators{/collaborator}", "comments": "/comments{/number}",
	"commits": "/commits{/sha}", "compare": "/compare/{base}...{head}", "contents": "/contents/{+path}",
	"contributors": "/contributors", "deployments": "/deployments", "downloads": "/downloads", "events": "/events",
	"forks": "/forks", "git_commits": "/git/commits{/sha}", "git_refs": "/git/refs{/sha}", "git_tags": "/git/tags{/sha}",
	"hooks": "/hooks", "issue_comment": "/issues/comments{/number}", "issue_events": "/issues/events{/number}",
	"issues": "/issues{/number}", "keys": "/keys{/key_id}", "labels": "/labels{/name}", "languages": "/languages",
	"merges": "/merges", "milestones": "/milestones{/number}", "notifications": "/notifications{?since,all,participating}",
	"pulls": "/pulls{/number}", "releases": "/releases{/id}", "stargazers": "/stargazers", "statuses": "/statuses/{sha}",
	"subscribers": "/subscribers", "subscription": "/subscription", "tags": "/tags", "teams": "/teams", "trees": "/git/trees{/sha}",
}

func (h *Hub) repoJSON(r *repo) object {
	open := len(where(r.issues, (*issue).isOpen))
	return withURLs(with(briefRepoJSON(r), object{
		"owner": h.accountJSON(r.owner), "default_branch": r.defaultBranch, "archived": r.archived, "visibility": r.visibility(),
		"url": h.repoAPI(r), "html_url": h.repoPage(r), "svn_url": h.repoPage(r), "clone_url": h.CloneURL(r.fullName()),
		"git_url": "git://127.0.0.1/" + r.fullName() + ".git", "ssh_url": "git@127.0.0.1:" + r.fullName() + ".git",
		"created_at": r.created, "updated_at": r.created, "pushed_at": r.pushed, "open_issues": open, "open_issues_count": open,
		"description": nil, "homepage": nil, "language": nil, "license": nil, "mirror_url": nil, "topics": []string{},
		"fork": false, "disabled": false, "is_template": false, "has_issues": true, "has_projects": true,
		"has_wiki": false, "has_pages": false, "has_downloads": false, "has_discussions": false,
		"forks": 0, "forks_count": 0, "size": 0, "stargazers_count": 0, "watchers": 0, "watchers_count": 0,
	}), h.repoAPI(r), repoLinks)
}

func (c *call) getRepo() (any, error) {
	return with(c.repoJSON(c.repo), object{
		"network_count": 0, "subscribers_count": 0, "allow_auto_merge": false, "delete_branch_on_merge": false,
		"allow_merge_commit": true, "allow_squash_merge": true, "allow_rebase_merge": true,
	}), nil
}

func (c *call) listOwnRepos() (any, error) {
	repos := where(c.allRepos(), func(r *repo) bool { return r.association(c.who.account) != "NONE" })
	return each(page(c, repos), c.repoJSON), nil
}
