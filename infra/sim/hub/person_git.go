package hub

import (
	"os"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

// CloneURL is a repository's git URL with this person's credentials in it.
func (p *Person) CloneURL(repo string) string {
	return strings.Replace(p.hub.CloneURL(repo), "://", "://"+p.Login+":"+p.Token+"@", 1)
}

// Push commits files on a branch with git, pushes, and returns the commit.
// A new branch starts from the default branch.
func (p *Person) Push(repoName, branch, message string, files Files) (string, error) {
	dir, err := os.MkdirTemp(p.hub.cfg.Dir, "clone-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	clone, err := bare.Init(dir, branch)
	if err != nil {
		return "", err
	}
	remote := p.CloneURL(repoName)
	if _, err := bare.Git(dir, nil, "", "fetch", "--depth=1", "--no-tags", remote, "HEAD:refs/default", heads+branch+"*:"+heads+branch+"*"); err != nil {
		return "", err
	}
	if err := clone.Reload(); err != nil {
		return "", err
	}
	parent := clone.Ref(heads + branch)
	if parent == "" {
		parent = clone.Ref("refs/default")
	}
	tree, err := writeFiles(clone, parent, files)
	if err != nil {
		return "", err
	}
	sha, err := clone.WriteCommit(bare.Commit{Tree: tree, Parents: []string{parent}, Message: message, Author: p.signature(), Committer: p.signature()})
	if err != nil {
		return "", err
	}
	_, err = bare.Git(dir, nil, "", "push", remote, sha+":"+heads+branch)
	return sha, err
}

func (p *Person) signature() bare.Signature {
	p.hub.mu.Lock()
	defer p.hub.mu.Unlock()
	return p.hub.signature(p.hub.account(p.Login))
}
