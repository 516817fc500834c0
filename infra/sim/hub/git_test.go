package hub_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

func git(dir string, args ...string) (string, error) {
	out, err := bare.Git(dir, nil, "", append([]string{"-c", "user.name=Ada", "-c", "user.email=ada@example.com"}, args...)...)
	return strings.TrimSpace(out), err
}

func (c client) remote() string {
	return strings.Replace(c.w.CloneURL(app), "://", "://x-access-token:"+c.token+"@", 1)
}

// clone returns a checkout with one more commit, which adds a file.
func (c client) clone(file string, content []byte) string {
	dir := c.w.t.TempDir()
	must(git(dir, "clone", c.remote(), "."))
	check(os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o750))
	check(os.WriteFile(filepath.Join(dir, file), content, 0o600))
	must(git(dir, "add", "."))
	must(git(dir, "commit", "-m", "Add "+file))
	return dir
}

func (w *world) gitFails(dir, want string, args ...string) {
	w.t.Helper()
	_, err := git(dir, args...)
	w.fails(err, want)
}

func TestGitOverHTTP(t *testing.T) {
	w := newWorld(t)
	large := make([]byte, 2<<20) // past the size at which git sends chunks
	must(rand.Read(large))
	dir := w.bot.clone("large.bin", large)
	must(git(dir, "push", "origin", "HEAD:refs/heads/work", "HEAD:refs/drover/wip/1"))
	head := must(git(dir, "rev-parse", "HEAD"))
	w.bot.get("R/git/matching-refs/drover/").has("*.object.sha", head)
	w.bot.do(201, "POST R/pulls", `{"title":"Work","head":"acme:work","base":"main"}`)
	w.equal("the pull request's ref", must(git(dir, "ls-remote", "origin", "refs/pull/1/head")), head+"\trefs/pull/1/head")
	w.bot.get("R/contents/large.bin?ref=work").has("encoding", "none")

	readOnly := w.mint(`{"permissions":{"contents":"read"}}`)
	must(git(dir, "fetch", readOnly.remote()))
	w.gitFails(dir, "denied to drover[bot]", "push", readOnly.remote(), "HEAD:main")
	w.gitFails(dir, "denied to triager", "push", w.triager.CloneURL(app), "HEAD:main")
	w.gitFails(dir, "not found", "fetch", w.As("stranger").CloneURL(app))
	w.gitFails(dir, "could not read Username", "fetch", w.CloneURL(app))
	w.gitFails(dir, "hidden ref", "push", "origin", "HEAD:refs/pull/2/head")
	w.gitFails(dir, "refusing to delete the current branch", "push", "origin", ":main")

	must(git(dir, "push", "origin", "HEAD:main"))
	w.bot.get("R/pulls/1").has("merged", "true")
}

func TestWorkflowsNeedTheirPermission(t *testing.T) {
	w := newWorld(t)
	limited := w.mint(`{"permissions":{"contents":"write","pull_requests":"write"}}`)
	dir := limited.clone(".github/workflows/ci.yml", []byte("on: push\n"))
	w.gitFails(dir, "workflow `.github/workflows/ci.yml` without `workflows` permission", "push", "origin", "HEAD:refs/heads/work")
	w.pull("lagging", hub.Files{"a": "a"})
	must(git(dir, "push", w.bot.remote(), "HEAD:main"))
	limited.do(403, "PUT R/pulls/1/update-branch", "").says("workflows")
}

func TestCopyOfALocalRepository(t *testing.T) {
	w := newWorld(t)
	dir := w.bot.clone("local.txt", []byte("local"))
	must(git(dir, "switch", "-c", "trunk"))
	must(git(dir, "tag", "v1"))
	must(w.AddRepo(hub.Repo{Name: "acme/copy", CopyOf: dir}))
	w.equal("the copy's tags", must(git(must(w.GitDir("acme/copy")), "tag")), must(git(dir, "tag")))
	w.bot.get("/repos/acme/copy").has("default_branch", "trunk")
	w.bot.get("/repos/acme/copy/commits").has("*.commit.message", "Add local.txt,Initial commit")
	w.equal("the copy's head", must(git(must(w.GitDir("acme/copy")), "rev-parse", "HEAD")), must(git(dir, "rev-parse", "HEAD")))
	_, err := w.AddRepo(hub.Repo{Name: "acme/none", CopyOf: t.TempDir()})
	w.fails(err, "git repository")
}

func TestContentsAndRefs(t *testing.T) {
	w := newWorld(t)
	base := w.bot.get("R/branches/main").at("commit.sha")
	w.bot.do(201, "POST R/git/refs", `{"ref":"refs/heads/a/b","sha":%q}`, base)
	w.bot.do(422, "POST R/git/refs", `{"ref":"refs/heads/a/b","sha":%q}`, base).says("already exists")
	w.bot.do(422, "POST R/git/refs", `{"ref":"refs/heads/a..b","sha":%q}`, base)
	put := w.bot.do(201, "PUT R/contents/docs/x.md", `{"message":"Add","content":"aGk=","branch":"a/b"}`).has("commit.verification.verified", "true")
	w.bot.do(422, "PUT R/contents/docs/x.md", `{"message":"Again","content":"aG8=","branch":"a/b"}`)
	w.bot.do(409, "PUT R/contents/docs/x.md", `{"message":"Again","content":"aG8=","branch":"a/b","sha":%q}`, base)
	w.equal("file", must(w.reader.File(app, "a/b", "docs/x.md")), "hi")
	w.bot.get("R/contents/?ref=a/b").has("*.type", "file,dir,dir")
	w.bot.get("R/commits/a/b").has("files.*.filename", "docs/x.md", "author.login", "drover[bot]")
	w.bot.get("R/compare/main...a/b").has("status", "ahead", "ahead_by", "1")
	w.bot.ask(`object(expression:"a/b:docs/x.md"){... on Blob{text byteSize isBinary}}`).has("text", "hi", "byteSize", "2", "isBinary", "false")
	w.bot.ask(`object(expression:"HEAD:"){... on Tree{entries{name type}}}`).has("entries.*.type", "blob,tree")
	w.bot.ask(`object(expression:"HEAD:docs/x.md"){oid}`).has("", "null")
	w.bot.do(200, "DELETE R/contents/docs/x.md", `{"message":"Drop","branch":"a/b","sha":%q}`, put.at("content.sha"))
	w.bot.do(404, "GET R/contents/docs/x.md?ref=a/b", "")
	w.bot.do(422, "PATCH R/git/refs/heads/a/b", `{"sha":%q}`, base).says("not a fast forward")
	w.bot.do(200, "PATCH R/git/refs/heads/a/b", `{"sha":%q,"force":true}`, base)
	w.bot.get("R/git/ref/heads/a/b").has("object.sha", base)
	w.equal("branches", must(w.reader.Branches(app)), "[a/b main]")
}

func TestPullRequests(t *testing.T) {
	w := newWorld(t)
	n, old := w.pull("work", hub.Files{"README.md": "one\n2\n3\n", "src/main.go": hub.Deleted, "cmd/main.go": "package main\n"})
	w.bot.do(422, "POST R/pulls", `{"title":"x","head":"work","base":"main"}`).says("A pull request already exists for acme:work")
	w.bot.do(422, "POST R/pulls", `{"title":"x","head":"main","base":"work"}`).says("No commits between")
	w.bot.do(422, "POST R/pulls", `{"title":"x","head":"none","base":"main"}`).has("errors.0.field", "head")
	w.bot.get("R/pulls/1/files").has("*.status", "modified,renamed", "*.additions", "2,0", "1.previous_filename", "src/main.go")
	w.bot.get("R/pulls?head=acme:none").has("#", "0")
	w.bot.get("R/pulls?head=none").has("#", "1")
	w.bot.get("R/commits/"+old+"/pulls").has("*.number", "1")
	w.bot.get("R/pulls/1").has("mergeable", "null")
	w.bot.get("R/pulls/1").has("mergeable", "true", "mergeable_state", "clean")
	w.bot.do(200, "PATCH R/pulls/1", `{"body":"Summary"}`)
	check(w.triager.Label(app, n, "hold"))
	check(w.triager.Unlabel(app, n, "hold"))

	head := must(w.maintainer.Push(app, "work", "More", hub.Files{"more": "x"}))
	w.bot.get("R/pulls/1/commits").has("*.sha", old+","+head)
	w.bot.do(409, "PUT R/pulls/1/merge", `{"sha":%q}`, old)
	must(w.maintainer.Push(app, "main", "Aside", hub.Files{"aside": "x"}))
	w.bot.do(422, "PUT R/pulls/1/update-branch", `{"expected_head_sha":%q}`, old)
	w.bot.do(202, "PUT R/pulls/1/update-branch", `{"expected_head_sha":%q}`, head)
	w.bot.ask(`ref(qualifiedName:"main"){compare(headRef:"work"){aheadBy behindBy}}`).has("compare.aheadBy", "3", "compare.behindBy", "0")

	must(w.maintainer.Push(app, "main", "Clash", hub.Files{"README.md": "one\nzwei\n"}))
	for _, want := range [][2]string{{"UNKNOWN", "UNKNOWN"}, {"CONFLICTING", "DIRTY"}} {
		w.bot.ask(`pullRequest(number:1){mergeable mergeStateStatus}`).has("mergeable", want[0], "mergeStateStatus", want[1])
	}
	w.bot.do(405, "PUT R/pulls/1/merge", "")
	check(w.maintainer.ClosePull(app, n))
	check(w.maintainer.Reopen(app, n))
	check(w.maintainer.DeleteBranch(app, "work"))
	w.bot.ask(`pullRequests(headRefName:"work",last:1){nodes{state headRef{name}}}`).has("nodes.*.state", "CLOSED", "nodes.0.headRef", "null")
	w.fails(w.maintainer.Reopen(app, n), "has been deleted")
	w.bot.do(404, "GET R/pulls/1/merge", "")
}

func TestMergeMethods(t *testing.T) {
	for method, want := range map[string]struct{ parents, subject string }{
		"merge": {"2", "Merge pull request #2 from acme/work"}, "squash": {"1", "Work (#2)"}, "rebase": {"1", "Second"},
	} {
		t.Run(method, func(t *testing.T) {
			w := newWorld(t)
			issue := must(w.maintainer.OpenIssue(app, "Issue", ""))
			n, _ := w.pull("work", hub.Files{"a": "1"})
			check(w.maintainer.Edit(app, n, fmt.Sprintf("Fixes #%d", issue)))
			must(w.maintainer.Push(app, "work", "Second", hub.Files{"a": "2"}))
			must(w.maintainer.Push(app, "main", "Aside", hub.Files{"b": "b"}))
			w.fails(w.triager.Merge(app, n, method), "403")
			check(w.maintainer.Merge(app, n, method))

			tip := w.bot.get("R/commits/main").has("parents.#", want.parents).says(`"message":"` + want.subject)
			w.bot.ask(`pullRequest(number:2){state mergeCommit{oid}}`).has("state", "MERGED", "mergeCommit.oid", tip.at("sha"))
			w.equal("files", must(w.reader.File(app, "", "a"))+must(w.reader.File(app, "", "b")), "2b")
			w.equal("issue", must(w.reader.Issue(app, issue)).GetStateReason(), "completed")
			w.bot.do(204, "GET R/pulls/2/merge", "")
			w.bot.do(405, "PUT R/pulls/2/merge", "")
		})
	}
}

func TestKeywordsCloseOnlyOnTheDefaultBranch(t *testing.T) {
	w := newWorld(t)
	issue := must(w.maintainer.OpenIssue(app, "Issue", ""))
	must(w.maintainer.Push(app, "develop", "Start", hub.Files{"a": "a"}))
	must(w.maintainer.Push(app, "work", "Work", hub.Files{"b": "b"}))
	check(w.maintainer.Merge(app, must(w.maintainer.OpenPull(app, "work", "develop", "Work", "Closes #1")), "squash"))
	w.equal("after the merge", must(w.reader.Issue(app, issue)).GetState(), "open")
	must(w.maintainer.Push(app, "main", "Resolves acme/app#1", hub.Files{"c": "c"}))
	w.equal("after the push", must(w.reader.Issue(app, issue)).GetState(), "closed")
}
