package hub

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// route is one REST operation. Its path is spelt as in GitHub's description.
type route struct {
	method, path string
	pattern      *regexp.Regexp
	status       int
	guard        guard
	serve        func(*call) (any, error)
}

const (
	ok        = http.StatusOK
	created   = http.StatusCreated
	accepted  = http.StatusAccepted
	noContent = http.StatusNoContent
)

var placeholder = regexp.MustCompile(`\{\w+\}`)

// on declares a route such as "GET R/issues", where R is a repository.
func on(operation string, status int, g guard, serve func(*call) (any, error)) *route {
	method, path, _ := strings.Cut(strings.Replace(operation, " R", " /repos/{owner}/{repo}", 1), " ")
	pattern := placeholder.ReplaceAllStringFunc(path, func(p string) string {
		name, value := strings.Trim(p, "{}"), `[^/]+`
		switch {
		case strings.HasSuffix(name, "_id"), strings.HasSuffix(name, "_number"):
			value = `\d+`
		case slices.Contains([]string{"ref", "path", "branch", "basehead", "name"}, name):
			value = `.*`
		}
		return "(?P<" + name + ">" + value + ")"
	})
	pattern = strings.Replace(pattern, "/(?P<path>", "(?:/|$)(?P<path>", 1) // the root needs no slash
	return &route{method, path, regexp.MustCompile("^" + pattern + "$"), status, g, serve}
}

// routes are tried in order.
var routes = sync.OnceValue(func() []*route {
	return slices.Concat(appRoutes(), issueRoutes(), pullRoutes(), stackRoutes(), reviewRoutes(), checkRoutes(), actionsRoutes(), projectRoutes(), gitRoutes())
})

// Routes lists the REST operations that a hub serves, as "METHOD /path/{template}".
func Routes() []string {
	return each(routes(), func(r *route) string { return r.method + " " + r.path })
}

func findRoute(method, path string) (*route, map[string]string) {
	for _, r := range routes() {
		if r.method != method {
			continue
		}
		if values := r.pattern.FindStringSubmatch(path); values != nil {
			params := map[string]string{}
			for i, name := range r.pattern.SubexpNames()[1:] {
				params[name], _ = url.PathUnescape(values[i+1]) // net/http has checked the escapes
			}
			return r, params
		}
	}
	return nil, nil
}

func appRoutes() []*route {
	return []*route{
		on("GET /app", ok, asApp, (*call).getApp),
		on("POST /app-manifests/{code}/conversions", created, anyone, (*call).convertManifest),
		on("GET /app/installations", ok, asApp, (*call).listInstallations),
		on("GET /app/installations/{installation_id}", ok, asApp, (*call).getInstallation),
		on("POST /app/installations/{installation_id}/access_tokens", created, asApp, withBody((*call).createToken)),
		on("GET /app/hook/config", ok, asApp, (*call).getHookConfig),
		on("PATCH /app/hook/config", ok, asApp, withBody((*call).updateHookConfig)),
		on("GET /app/hook/deliveries", ok, asApp, (*call).listDeliveries),
		on("GET /app/hook/deliveries/{delivery_id}", ok, asApp, (*call).getDelivery),
		on("POST /app/hook/deliveries/{delivery_id}/attempts", accepted, asApp, (*call).redeliver),
		on("GET R/installation", ok, asApp, (*call).getRepoInstallation),
		on("GET /orgs/{org}/installation", ok, asApp, (*call).getAccountInstallation),
		on("GET /users/{username}/installation", ok, asApp, (*call).getAccountInstallation),
		on("GET /installation/repositories", ok, asInstallation, (*call).listInstallationRepos),
		on("DELETE /installation/token", noContent, asInstallation, (*call).revokeToken),
		on("GET /rate_limit", ok, anyone, (*call).getRateLimit),
		on("GET /users/{username}", ok, anyone, (*call).getUser),
		on("GET /user", ok, asPerson, (*call).getSelf),
		on("GET /user/repos", ok, asPerson, (*call).listOwnRepos),
		on("GET /user/installations", ok, asUserOfApp, (*call).listUserInstallations),
		on("GET /user/installations/{installation_id}/repositories", ok, asUserOfApp, (*call).listUserInstallationRepos),
		on("GET R", ok, inRepo(reading("metadata")), (*call).getRepo),
		on("GET R/collaborators", ok, inRepo(need{[]string{"metadata"}, "read", Write}), (*call).listCollaborators),
		on("GET R/collaborators/{username}/permission", ok, inRepo(need{[]string{"metadata"}, "read", Write}), (*call).getPermission),
	}
}

func issueRoutes() []*route {
	read := inRepo(reading("issues", "pull_requests"))
	write := func(role Role) guard { return inRepo(writing(role, "issues", "pull_requests")) }
	return []*route{
		on("GET R/issues", ok, inRepo(reading("issues")), (*call).listIssues),
		on("POST R/issues", created, inRepo(writing(Read, "issues")), withBody((*call).createIssue)),
		on("GET R/issues/{issue_number}", ok, inRepo(reading("issues")), (*call).getIssue),
		on("PATCH R/issues/{issue_number}", ok, write(Read), withBody((*call).updateIssue)),
		on("GET R/issues/{issue_number}/events", ok, read, (*call).listIssueEvents),
		on("GET R/issues/{issue_number}/labels", ok, read, (*call).listIssueLabels),
		on("POST R/issues/{issue_number}/labels", ok, write(Triage), withBody((*call).addIssueLabels)),
		on("PUT R/issues/{issue_number}/labels", ok, write(Triage), withBody((*call).setIssueLabels)),
		on("DELETE R/issues/{issue_number}/labels", noContent, write(Triage), (*call).clearIssueLabels),
		on("DELETE R/issues/{issue_number}/labels/{name}", ok, write(Triage), (*call).removeIssueLabel),
		on("GET R/issues/{issue_number}/comments", ok, read, (*call).listComments),
		on("POST R/issues/{issue_number}/comments", created, write(Read), withBody((*call).createComment)),
		on("GET R/issues/comments", ok, read, (*call).listComments),
		on("GET R/issues/comments/{comment_id}", ok, read, (*call).getComment),
		on("PATCH R/issues/comments/{comment_id}", ok, write(Read), withBody((*call).updateComment)),
		on("DELETE R/issues/comments/{comment_id}", noContent, write(Read), (*call).deleteComment),
		on("GET R/issues/{issue_number}/reactions", ok, read, (*call).listReactions),
		on("POST R/issues/{issue_number}/reactions", created, write(Read), withBody((*call).createReaction)),
		on("GET R/issues/comments/{comment_id}/reactions", ok, read, (*call).listReactions),
		on("POST R/issues/comments/{comment_id}/reactions", created, write(Read), withBody((*call).createReaction)),
		on("POST R/issues/{issue_number}/assignees", created, inRepo(writing(Triage, "issues")), withBody((*call).addAssignees)),
		on("DELETE R/issues/{issue_number}/assignees", ok, inRepo(writing(Triage, "issues")), withBody((*call).removeAssignees)),
		on("GET R/issues/{issue_number}/sub_issues", ok, inRepo(reading("issues")), (*call).listSubIssues),
		on("POST R/issues/{issue_number}/sub_issues", created, inRepo(writing(Triage, "issues")), withBody((*call).addSubIssue)),
		on("DELETE R/issues/{issue_number}/sub_issue", ok, inRepo(writing(Triage, "issues")), withBody((*call).removeSubIssue)),
		on("GET R/issues/{issue_number}/dependencies/blocked_by", ok, inRepo(reading("issues")), (*call).listBlockers),
		on("GET R/issues/{issue_number}/dependencies/blocking", ok, inRepo(reading("issues")), (*call).listBlocked),
		on("POST R/issues/{issue_number}/dependencies/blocked_by", created, inRepo(writing(Triage, "issues")), withBody((*call).addBlocker)),
		on("DELETE R/issues/{issue_number}/dependencies/blocked_by/{issue_id}", ok, inRepo(writing(Triage, "issues")), (*call).removeBlocker),
		on("GET R/labels", ok, read, (*call).listLabels),
		on("POST R/labels", created, write(Write), withBody((*call).createLabel)),
		on("GET R/labels/{name}", ok, read, (*call).getLabel),
		on("PATCH R/labels/{name}", ok, write(Write), withBody((*call).updateLabel)),
		on("DELETE R/labels/{name}", noContent, write(Write), (*call).deleteLabel),
	}
}

func pullRoutes() []*route {
	read := inRepo(reading("pull_requests"))
	write := func(role Role) guard { return inRepo(writing(role, "pull_requests")) }
	return []*route{
		on("GET R/pulls", ok, read, (*call).listPulls),
		on("POST R/pulls", created, write(Read), withBody((*call).createPull)),
		on("GET R/pulls/{pull_number}", ok, read, (*call).getPull),
		on("PATCH R/pulls/{pull_number}", ok, write(Read), withBody((*call).updatePull)),
		on("GET R/pulls/{pull_number}/files", ok, read, (*call).listPullFiles),
		on("GET R/pulls/{pull_number}/commits", ok, read, (*call).listPullCommits),
		on("GET R/pulls/{pull_number}/merge", noContent, read, (*call).checkMerged),
		on("PUT R/pulls/{pull_number}/merge", ok, inRepo(writing(Write, "contents")), withBody((*call).mergePull)),
		on("PUT R/pulls/{pull_number}/update-branch", accepted, write(Write), withBody((*call).updateBranch)),
		on("GET R/commits/{commit_sha}/pulls", ok, read, (*call).listCommitPulls),
	}
}

func gitRoutes() []*route {
	read, write := inRepo(reading("contents")), inRepo(writing(Write, "contents"))
	return []*route{
		on("GET R/git/ref/{ref}", ok, read, (*call).getRef),
		on("GET R/git/matching-refs/{ref}", ok, read, (*call).listRefs),
		on("POST R/git/refs", created, write, withBody((*call).createRef)),
		on("PATCH R/git/refs/{ref}", ok, write, withBody((*call).updateRef)),
		on("DELETE R/git/refs/{ref}", noContent, write, (*call).deleteRef),
		on("POST R/git/blobs", created, write, withBody((*call).createBlob)),
		on("GET R/git/blobs/{file_sha}", ok, read, (*call).getBlob),
		on("POST R/git/trees", created, write, withBody((*call).createTree)),
		on("GET R/git/trees/{tree_sha}", ok, read, (*call).getTree),
		on("POST R/git/commits", created, write, withBody((*call).createCommit)),
		on("GET R/git/commits/{commit_sha}", ok, read, (*call).getGitCommit),
		on("GET R/activity", ok, read, (*call).listActivity),
		on("GET R/branches", ok, read, (*call).listBranches),
		on("GET R/branches/{branch}", ok, read, (*call).getBranch),
		on("GET R/commits", ok, read, (*call).listCommits),
		on("GET R/commits/{ref}", ok, read, (*call).getCommit),
		on("GET R/compare/{basehead}", ok, read, (*call).compareCommits),
		on("GET R/contents/{path}", ok, read, (*call).getContents),
		on("PUT R/contents/{path}", ok, write, withBody((*call).putContents)),
		on("DELETE R/contents/{path}", ok, write, withBody((*call).deleteContents)),
	}
}
