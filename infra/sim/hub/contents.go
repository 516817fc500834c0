package hub

import (
	"cmp"
	"encoding/base64"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

func checkPath(name string) error {
	if !fs.ValidPath(name) || name == "." || strings.Contains("/"+name+"/", "/.git/") {
		return unprocessable("path %q contains a malformed path component", name)
	}
	return nil
}

// writeFiles stores the tree of base with files changed.
func writeFiles(git *bare.Repo, base string, files Files) (string, error) {
	var entries []bare.Entry
	for name, content := range files {
		err := checkPath(name)
		e := bare.Entry{Path: name, Mode: "100644"}
		if strings.HasPrefix(content, "#!") {
			e.Mode = "100755"
		}
		if err == nil && content != Deleted {
			e.SHA, err = git.WriteBlob(content)
		}
		if err != nil {
			return "", err
		}
		entries = append(entries, e)
	}
	return git.WriteTree(base, entries)
}

// wrapped is base64 with line breaks, as GitHub sends it.
func wrapped(content string) string {
	const width = 60
	var out strings.Builder
	for rest := base64.StdEncoding.EncodeToString([]byte(content)); rest != ""; rest = rest[min(width, len(rest)):] {
		out.WriteString(rest[:min(width, len(rest))] + "\n")
	}
	return out.String()
}

func (c *call) entryJSON(commit string, e bare.Entry) object {
	escaped := (&url.URL{Path: e.Path}).EscapedPath()
	self := c.repoAPI(c.repo) + "/contents/" + escaped + "?ref=" + commit
	git := c.repoAPI(c.repo) + "/git/" + e.Type + "s/" + e.SHA
	html := c.repoPage(c.repo) + "/" + e.Type + "/" + commit + "/" + escaped
	kind := "file"
	if e.Type == "tree" {
		kind = "dir"
	}
	return object{
		"type": kind, "name": path.Base(e.Path), "path": e.Path, "sha": e.SHA, "size": e.Size,
		"url": self, "git_url": git, "html_url": html, "download_url": self,
		"_links": object{"self": self, "git": git, "html": html},
	}
}

func (c *call) getContents() (any, error) {
	commit := c.repo.resolve(c.query("ref"))
	if commit == "" {
		return nil, refuse(http.StatusNotFound, "No commit found for the ref %s", c.query("ref"))
	}
	e, found := c.repo.git.Entry(commit, strings.Trim(c.params["path"], "/"))
	const largestInline = 1 << 20
	switch {
	case !found:
		return nil, errNotFound
	case e.Type == "tree":
		return each(c.repo.git.Entries(e.SHA, false), func(inner bare.Entry) object {
			inner.Path = path.Join(e.Path, inner.Path)
			return c.entryJSON(commit, inner)
		}), nil
	case strings.Contains(c.req.Header.Get("Accept"), ".raw"):
		return raw(c.repo.git.Blob(e.SHA)), nil
	case e.Size > largestInline:
		return with(c.entryJSON(commit, e), object{"encoding": "none", "content": ""}), nil
	}
	return with(c.entryJSON(commit, e), object{"encoding": "base64", "content": wrapped(c.repo.git.Blob(e.SHA))}), nil
}

type contentsRequest struct {
	Message   string         `json:"message"`
	Content   *string        `json:"content"`
	SHA       string         `json:"sha"`
	Branch    string         `json:"branch"`
	Author    bare.Signature `json:"author"`
	Committer bare.Signature `json:"committer"`
}

func (c *call) putContents(in contentsRequest) (any, error) {
	if in.Content == nil {
		return nil, notSupplied("content")
	}
	content, err := base64.StdEncoding.DecodeString(*in.Content)
	if err != nil {
		return nil, unprocessable("content is not valid Base64")
	}
	return c.commitFile(in, string(content))
}

func (c *call) deleteContents(in contentsRequest) (any, error) { return c.commitFile(in, Deleted) }

func (c *call) commitFile(in contentsRequest, content string) (any, error) {
	r, name, branch := c.repo, c.params["path"], cmp.Or(in.Branch, c.repo.defaultBranch)
	parent := r.tip(branch)
	if parent == "" {
		return nil, refuse(http.StatusNotFound, "Branch %s not found", branch)
	}
	switch old, exists := r.git.Entry(parent, name); {
	case in.Message == "":
		return nil, notSupplied("message")
	case exists && in.SHA == "":
		return nil, notSupplied("sha")
	case exists && in.SHA != old.SHA:
		return nil, refuse(http.StatusConflict, "%s does not match %s", name, in.SHA)
	case !exists && content == Deleted:
		return nil, errNotFound
	case !exists:
		c.status = created
	}
	tree, err := writeFiles(r.git, parent, Files{name: content})
	if err != nil {
		return nil, err
	}
	sha, err := c.writeCommit(r, c.who.account, bare.Commit{
		Tree: tree, Parents: []string{parent}, Message: in.Message, Author: in.Author, Committer: in.Committer,
	})
	if err != nil {
		return nil, unprocessable("%v", err)
	}
	if err := c.writeRef(heads+branch, sha, http.StatusConflict); err != nil {
		return nil, err
	}
	out := object{"commit": c.gitCommitJSON(r, r.git.Commit(sha)), "content": nil}
	if e, exists := r.git.Entry(sha, name); exists {
		out["content"] = c.entryJSON(sha, e)
	}
	return out, nil
}
