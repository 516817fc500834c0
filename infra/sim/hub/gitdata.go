package hub

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

func (c *call) objectJSON(kind, sha string) object {
	return object{"sha": sha, "url": c.repoAPI(c.repo) + "/git/" + kind + "s/" + sha}
}

// has reports whether sha is the full id of an object of this kind.
func (r *repo) has(kind, sha string) bool { return sha != "" && r.git.Peel(sha, kind) == sha }

type blobRequest struct {
	Content  *string `json:"content"`
	Encoding string  `json:"encoding"`
}

func (c *call) createBlob(in blobRequest) (any, error) {
	if in.Content == nil {
		return nil, notSupplied("content")
	}
	content, err := []byte(*in.Content), error(nil)
	if in.Encoding == "base64" {
		content, err = base64.StdEncoding.DecodeString(*in.Content)
	}
	if err != nil || !slices.Contains([]string{"", "utf-8", "base64"}, in.Encoding) {
		return nil, invalid("Blob", "encoding", "invalid")
	}
	sha, err := c.repo.git.WriteBlob(string(content))
	return c.objectJSON("blob", sha), err
}

func (c *call) getBlob() (any, error) {
	sha := c.params["file_sha"]
	if !c.repo.has("blob", sha) {
		return nil, errNotFound
	}
	content := c.repo.git.Blob(sha)
	return with(c.objectJSON("blob", sha), object{"node_id": "B_" + sha, "size": len(content), "encoding": "base64", "content": wrapped(content)}), nil
}

type treeRequest struct {
	Base    string      `json:"base_tree"`
	Entries []treeEntry `json:"tree"`
}

type treeEntry struct {
	Path    string          `json:"path"`
	Mode    string          `json:"mode"`
	Content *string         `json:"content"`
	SHA     json.RawMessage `json:"sha"` // null removes the path; leaving it out does not
}

var modeTypes = map[string]string{"100644": "blob", "100755": "blob", "120000": "blob", "040000": "tree", "160000": "commit"}

func (in treeEntry) store(r *repo, base string) (e bare.Entry, err error) {
	e = bare.Entry{Path: in.Path, Mode: in.Mode, Type: modeTypes[in.Mode]}
	switch {
	case checkPath(in.Path) != nil:
		return e, checkPath(in.Path)
	case e.Type == "":
		return e, unprocessable("Must supply a valid tree.mode")
	case (in.Content == nil) == (in.SHA == nil):
		return e, unprocessable("Must supply either tree.sha or tree.content. Request will be rejected if both are present.")
	case in.Content != nil:
		e.SHA, err = r.git.WriteBlob(*in.Content)
		return e, err
	case string(in.SHA) == "null":
		if _, exists := r.git.Entry(cmp.Or(base, bare.EmptyTree), in.Path); !exists {
			return e, unprocessable("GitRPC::BadObjectState")
		}
	case json.Unmarshal(in.SHA, &e.SHA) != nil, e.Type != "commit" && !r.has(e.Type, e.SHA):
		return e, unprocessable("tree.sha %s is not a valid %s", in.SHA, e.Type)
	}
	return e, nil
}

func (c *call) createTree(in treeRequest) (any, error) {
	if in.Base != "" && c.repo.git.Peel(in.Base, "tree") == "" {
		return nil, unprocessable("base_tree is not a valid tree oid")
	}
	if len(in.Entries) == 0 {
		return nil, unprocessable("Invalid tree info")
	}
	var entries []bare.Entry
	for _, entry := range in.Entries {
		e, err := entry.store(c.repo, in.Base)
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	sha, err := c.repo.git.WriteTree(in.Base, entries)
	if err != nil {
		return nil, unprocessable("%v", err)
	}
	return c.treeJSON(sha), nil
}

func (c *call) treeJSON(sha string) object {
	return with(c.objectJSON("tree", sha), object{"tree": c.repo.git.Entries(sha, c.query("recursive") != ""), "truncated": false})
}

func (c *call) getTree() (any, error) {
	name := c.params["tree_sha"]
	sha := c.repo.git.Peel(cmp.Or(c.repo.resolve(name), name), "tree")
	if sha == "" {
		return nil, errNotFound
	}
	return c.treeJSON(sha), nil
}

type commitRequest struct {
	Message   string         `json:"message"`
	Tree      string         `json:"tree"`
	Parents   []string       `json:"parents"`
	Author    bare.Signature `json:"author"`
	Committer bare.Signature `json:"committer"`
	Signature string         `json:"signature"`
}

func (c *call) createCommit(in commitRequest) (any, error) {
	r := c.repo
	switch {
	case in.Message == "":
		return nil, notSupplied("message")
	case !r.has("tree", in.Tree):
		return nil, unprocessable("Tree SHA does not exist")
	case slices.ContainsFunc(in.Parents, func(sha string) bool { return !r.has("commit", sha) }):
		return nil, unprocessable("Parent SHA does not exist or is not a commit object")
	case c.who.installation == nil || in.Signature != "":
		// Here GitHub signs only for an App, and only what it alone has vouched for.
		in.Author = cmp.Or(in.Author, c.signature(c.who.account))
	}
	sha, err := c.writeCommit(r, c.who.account, bare.Commit{
		Tree: in.Tree, Parents: in.Parents, Message: in.Message, Author: in.Author, Committer: in.Committer,
	})
	if err != nil {
		return nil, unprocessable("%v", err)
	}
	return c.gitCommitJSON(r, r.git.Commit(sha)), nil
}

func (c *call) getGitCommit() (any, error) {
	if !c.repo.has("commit", c.params["commit_sha"]) {
		return nil, errNotFound
	}
	return c.gitCommitJSON(c.repo, c.repo.git.Commit(c.params["commit_sha"])), nil
}
