package hub_test

import (
	"fmt"
	"testing"

	"github.com/drover/drover/infra/sim/hub"
)

func (w *world) pullField(n int, field string) answer {
	w.t.Helper()
	return w.bot.ask(`pullRequest(number:%d){%s}`, n, field).only("")
}

func (w *world) mergeState(n int) string {
	w.pullField(n, "mergeStateStatus")
	return w.pullField(n, "mergeStateStatus").at("")
}

func (w *world) enqueue(n int) {
	w.t.Helper()
	w.bot.query(`mutation{enqueuePullRequest(input:{pullRequestId:%s}){mergeQueueEntry{position}}}`, w.pullField(n, "id").body)
}

func (w *world) groupOf(n int) string {
	return w.pullField(n, "mergeQueueEntry{headCommit{oid}}").at("headCommit.oid")
}

func TestReviews(t *testing.T) {
	w := newWorld(t)
	n, head := w.pull("work", hub.Files{"a": "1\n2\n3\n"})
	check(w.AddTeam(app, "core"))
	const reviewers = "R/pulls/1/requested_reviewers"
	w.bot.do(422, "POST "+reviewers, `{"reviewers":["maintainer","nobody"]}`)
	w.bot.do(201, "POST "+reviewers, `{"reviewers":["maintainer","reader"],"team_reviewers":["core"]}`)
	w.bot.do(200, "DELETE "+reviewers, `{"reviewers":["reader"]}`)
	w.bot.do(422, "POST R/pulls/1/reviews", `{"event":"APPROVE"}`).says("your own")
	w.fails(w.maintainer.Review(app, n, "", hub.LineComment{Path: "a", Line: 4, Body: "x"}), "Line could not")
	check(w.maintainer.RequestChanges(app, n, "No", hub.LineComment{Path: "a", Line: 2, Body: "Why?"}))
	check(w.reader.Approve(app, n))
	w.bot.get(reviewers).has("users.#", "0", "teams.*.slug", "core")
	w.pullField(n, "latestOpinionatedReviews(first:9,writersOnly:true){nodes{state}}").has("nodes.*.state", "CHANGES_REQUESTED")
	w.pullField(n, "reviewDecision").has("", "null")

	id := w.as(w.reader).do(201, "POST R/pulls/1/comments", `{"body":"And?","path":"a","line":3,"commit_id":%q}`, head).at("id")
	w.as(w.reader).do(200, "PATCH R/pulls/comments/"+id, `{"body":"And this?"}`)
	w.bot.do(201, "POST R/pulls/comments/"+id+"/reactions", `{"content":"eyes"}`)
	w.bot.get("R/pulls/comments/"+id+"/reactions").has("#", "1")
	must(w.maintainer.Push(app, "work", "Drop 2", hub.Files{"a": "1\n3\n"}))
	w.bot.get("R/pulls/comments/"+id).has("line", "2", "original_line", "3")
	thread := w.pullField(n, "reviewThreads(first:9){nodes{id isOutdated line}}").has("nodes.*.isOutdated", "true,false", "nodes.*.line", "null,2").at("nodes.0.id")
	w.bot.query(`mutation{addPullRequestReviewThreadReply(input:{pullRequestReviewThreadId:%q,body:"Gone"}){comment{replyTo{body}}}}`, thread).
		has("comment.replyTo.body", "Why?")
	comments := must(w.reader.ReviewComments(app, n))
	check(w.maintainer.Reply(app, n, comments[0].GetID(), "Thanks"))
	w.fails(w.maintainer.Reply(app, n, comments[2].GetID(), "Nested"), "422")
	w.bot.get("R/pulls/comments").has("*.body", "Why?,And this?,Gone,Thanks")

	w.mint(`{"permissions":{"pull_requests":"write"}}`).attempt(`mutation{resolveReviewThread(input:{threadId:%q}){thread{id}}}`, thread).has("errors.*.type", "FORBIDDEN")
	check(w.maintainer.ResolveThreads(app, n))
	w.bot.query(`mutation{unresolveReviewThread(input:{threadId:%q}){thread{isResolved}}}`, thread).has("thread.isResolved", "false")
	first := w.bot.get("R/pulls/1/reviews").has("*.state", "CHANGES_REQUESTED,APPROVED,COMMENTED,COMMENTED,COMMENTED").at("0.id")
	w.bot.do(200, "PUT R/pulls/1/reviews/"+first+"/dismissals", `{"message":"Done"}`).has("state", "DISMISSED")

	check(w.maintainer.SetDraft(app, n, true))
	w.bot.do(405, "PUT R/pulls/1/merge", "").says("draft")
	check(w.maintainer.SetDraft(app, n, false))
	w.bot.do(200, "PUT R/pulls/1/merge", "")
}

func TestRulesBindMergesAndPushes(t *testing.T) {
	w := newWorld(t)
	n, head := w.pull("work", hub.Files{"a": "a\n"})
	must(w.maintainer.Push(app, "main", "Aside", hub.Files{"b": "b"}))
	check(w.SetRules(app, "main", hub.Rules{
		RequiredChecks: []string{"test"}, Strict: true, Approvals: 1, DismissStale: true, ResolveThreads: true,
		MergeMethods: []string{"squash"}, NoRewrite: true,
	}))
	w.bot.get("R/rules/branches/main").has("*.type", "deletion,non_fast_forward,pull_request,required_status_checks")
	w.bot.get("R/rules/branches/work").has("#", "0")
	_, err := w.maintainer.Push(app, "main", "Direct", hub.Files{"c": "c"})
	w.fails(err, "through a pull request")
	w.bot.do(405, "PUT R/pulls/1/merge", "").says("method")

	refused := func(state, why string) {
		t.Helper()
		w.equal("merge state", w.mergeState(n), state)
		w.fails(w.maintainer.Merge(app, n, "squash"), why)
	}
	check(w.ReportCheck(app, head, hub.Check{Name: "test", Conclusion: "success"}))
	check(w.maintainer.Approve(app, n))
	refused("BEHIND", "not up to date")
	w.bot.do(202, "PUT R/pulls/1/update-branch", "")
	check(w.reader.Approve(app, n))
	refused("BLOCKED", "1 approving review")
	check(w.maintainer.RequestChanges(app, n, "", hub.LineComment{Path: "a", Body: "Hm"}))
	refused("BLOCKED", "Changes were requested")
	check(w.maintainer.Approve(app, n))
	refused("BLOCKED", "conversation")
	check(w.maintainer.ResolveThreads(app, n))
	refused("BLOCKED", "is expected")
	check(w.ReportCheck(app, "work", hub.Check{Name: "test", Conclusion: "skipped"}))
	w.equal("merge state", w.mergeState(n), "CLEAN")
	check(w.maintainer.Merge(app, n, "squash"))

	must(w.AddRepo(hub.Repo{Name: "acme/free", FreePlan: true}))
	w.bot.do(403, "GET /repos/acme/free/rules/branches/main", "").says("Upgrade")
}

func TestOnlyTheAPISignsCommits(t *testing.T) {
	w := newWorld(t)
	n, _ := w.pull("plain", hub.Files{"a": "a"})
	check(w.SetRules(app, "**", hub.Rules{Signatures: true}))
	w.fails(w.maintainer.Merge(app, n, "squash"), "signatures")
	w.gitFails(w.bot.clone("b", nil), "verified signatures", "push", "origin", "HEAD:refs/heads/work")

	base := must(w.reader.Commit(app, "main")).GetSHA()
	blob := w.bot.do(201, "POST R/git/blobs", `{"content":"AP8=","encoding":"base64"}`).at("sha")
	w.bot.get("R/git/blobs/"+blob).has("size", "2")
	tree := w.bot.do(201, "POST R/git/trees", `{"base_tree":%q,"tree":[{"path":"bin/x","mode":"100755","type":"blob","sha":%q},
		{"path":"note","mode":"100644","type":"blob","content":""},{"path":"src/main.go","mode":"100644","type":"blob","sha":null}]}`,
		w.bot.get("R/git/commits/"+base).at("tree.sha"), blob).at("sha")
	w.bot.get("R/git/trees/"+tree+"?recursive=1").has("tree.*.path", "README.md,bin,bin/x,note")
	commit := fmt.Sprintf(`"message":"Work","tree":%q,"parents":[%q]`, tree, base)
	named := w.bot.do(201, "POST R/git/commits", `{%s,"author":{"name":"A","email":"a@example.com"}}`, commit).has("verification.verified", "false")
	w.bot.do(422, "POST R/git/refs", `{"ref":"refs/heads/work","sha":%q}`, named.at("sha"))
	w.as(w.maintainer).do(201, "POST R/git/commits", "{%s}", commit).has("verification.verified", "false")
	signed := w.bot.do(201, "POST R/git/commits", "{%s}", commit).has("verification.verified", "true")
	w.bot.do(201, "POST R/git/refs", `{"ref":"refs/heads/work","sha":%q}`, signed.at("sha"))
	check(w.maintainer.Merge(app, must(w.maintainer.OpenPull(app, "work", "main", "Work", "")), "squash"))
}

func TestMergeQueue(t *testing.T) {
	w := newWorld(t)
	check(w.SetRules(app, "main", hub.Rules{MergeQueue: true, RequiredChecks: []string{"test"}}))
	w.bot.get("R/rules/branches/main").has("*.type", "required_status_checks,merge_queue")
	report := func(sha, conclusion string) {
		check(w.ReportCheck(app, sha, hub.Check{Name: "test", Conclusion: conclusion}))
	}
	for i, file := range []string{"a", "b", "c", "a", "e"} {
		n, head := w.pull(fmt.Sprint("work", i), hub.Files{file: fmt.Sprint(i)})
		w.bot.attempt(`mutation{enqueuePullRequest(input:{pullRequestId:%s}){clientMutationId}}`, w.pullField(n, "id").body).says("is expected")
		report(head, "success")
		w.enqueue(n)
	}
	w.bot.do(405, "PUT R/pulls/1/merge", "").says("merge queue")
	w.bot.query(`mutation{dequeuePullRequest(input:{id:%s}){mergeQueueEntry{position}}}`, w.pullField(5, "id").body).has("mergeQueueEntry.position", "4")

	stale := w.groupOf(3)
	report(stale, "success")
	report(w.groupOf(2), "failure")
	report(w.groupOf(1), "success")
	w.equal("the third is tested again without the second", w.groupOf(3) != stale, true)
	report(w.groupOf(3), "success")
	w.bot.ask(`pullRequests(first:9){nodes{state timelineItems(last:1,itemTypes:REMOVED_FROM_MERGE_QUEUE_EVENT){nodes{... on RemovedFromMergeQueueEvent{reason}}}}}`).
		has("nodes.*.state", "MERGED,OPEN,MERGED,OPEN,OPEN", "nodes.*.timelineItems.nodes.0.reason", "MERGE,CI_FAILURE,MERGE,MERGE_CONFLICT,MANUAL")
	w.bot.get("R/contents").has("*.name", "README.md,a,c,src")
	w.bot.get("R/git/matching-refs/heads/gh-readonly-queue/").has("#", "0")
}
