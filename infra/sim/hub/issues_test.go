package hub_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/infra/sim/hub"
)

func TestIssueHistory(t *testing.T) {
	w := newWorld(t)
	n := must(w.reader.OpenIssue(app, "Title", "first"))
	w.bot.ask(`issue(number:1){lastEditedAt editor{login} userContentEdits(first:5){totalCount}}`).
		has("lastEditedAt", "null", "editor", "null", "userContentEdits.totalCount", "0")
	w.pass(time.Minute)
	check(w.triager.Label(app, n, "Ready"))
	check(w.triager.Label(app, n, "ready"))
	check(w.maintainer.Edit(app, n, "second"))
	check(w.reader.Retitle(app, n, "Better"))
	w.bot.do(200, "DELETE R/issues/1/labels/READY", "")
	w.bot.do(404, "DELETE R/issues/1/labels/ready", "")
	check(w.maintainer.CloseNotPlanned(app, n))
	w.bot.get("R/issues/1").has("state", "closed", "state_reason", "not_planned")
	check(w.maintainer.Reopen(app, n))

	w.bot.get("R/issues/1/events").has("*.event", "labeled,renamed,unlabeled,closed,reopened")
	w.bot.ask(`issue(number:1){stateReason editor{login} userContentEdits(first:5){nodes{editedAt editor{login}}}
		timelineItems(last:5,itemTypes:[LABELED_EVENT,UNLABELED_EVENT]){nodes{
			... on LabeledEvent{label{name} actor{login}} ... on UnlabeledEvent{actor{__typename login}}}}}`).has(
		"stateReason", "REOPENED", "editor.login", "maintainer",
		"userContentEdits.nodes.*.editor.login", "maintainer,reader",
		"userContentEdits.nodes.*.editedAt", "2026-01-01T00:01:00Z,2026-01-01T00:00:00Z",
		"timelineItems.nodes.*.actor.login", "triager,drover", "timelineItems.nodes.0.label.name", "Ready",
		"timelineItems.nodes.1.actor.__typename", "Bot")
}

func TestListingIssues(t *testing.T) {
	w := newWorld(t)
	for _, labels := range [][]string{{"a"}, {"a", "b"}, {"b"}} {
		must(w.maintainer.OpenIssue(app, "Issue", "", labels...))
	}
	w.pull("work", hub.Files{"new": "x"})
	w.pass(time.Hour)
	must(w.reader.Comment(app, 1, "bump"))
	check(w.maintainer.Close(app, 3))
	for query, want := range map[string]string{
		"": "4,2,1", "state=closed": "3", "state=all&labels=A,b": "2", "direction=asc": "1,2,4",
		"sort=updated": "1,4,2", "since=2026-01-01T01:00:00Z&state=all": "3,1", "creator=drover[bot]": "4",
	} {
		w.bot.get("R/issues?"+query).has("*.number", want)
	}
	w.bot.ask(`issues(first:9,labels:["a","b"],states:OPEN,orderBy:{field:UPDATED_AT,direction:DESC}){nodes{number}}`).has("nodes.*.number", "1,2")

	next, _, _ := strings.Cut(w.bot.get("R/issues?per_page=2").header.Get("Link"), `>; rel="next"`)
	last := w.bot.get(next[1:]).has("*.number", "1")
	w.equal("a next page after the last", strings.Contains(last.header.Get("Link"), "next"), false)
}

func TestConditionalRequestsAreFree(t *testing.T) {
	w := newWorld(t)
	fresh, before := w.bot.get("R/issues"), w.Counts()
	tag, remaining := fresh.header.Get("ETag"), fresh.header.Get("X-RateLimit-Remaining")
	cached := w.bot.with("If-None-Match", tag).do(304, "GET R/issues", "")
	w.equal("quota", cached.header.Get("X-RateLimit-Remaining"), remaining)
	must(w.reader.OpenIssue(app, "New", ""))
	w.equal("calls", w.Counts(), before)
	w.bot.with("If-None-Match", tag).get("R/issues")
	w.bot.ask("name")
	w.bot.do(201, "POST R/issues", `{"title":"x"}`)
	client{w: w}.get(w.URL()+"/_sim/calls").has("reads", fmt.Sprint(before.Reads+2), "writes", fmt.Sprint(before.Writes+1))
	w.mint("").with("If-None-Match", w.bot.get("R").header.Get("ETag")).get("R")
}

func TestLabels(t *testing.T) {
	w := newWorld(t)
	must(w.maintainer.OpenIssue(app, "Issue", ""))
	w.bot.do(201, "POST R/labels", `{"name":"priority:0","color":"ff0000"}`)
	w.bot.do(422, "POST R/labels", `{"name":"Priority:0"}`).has("errors.0.code", "already_exists")
	w.bot.do(422, "POST R/labels", `{"name":"x","color":"#ff0000"}`).has("errors.0.field", "color")
	w.bot.do(200, "POST R/issues/1/labels", `["priority:0"]`).has("*.color", "ff0000")
	w.bot.do(200, "POST R/issues/1/labels", `{"labels":["a/b c"]}`).has("*.name", "priority:0,a/b c")
	w.bot.do(200, "PATCH R/labels/a%2Fb%20c", `{"new_name":"d"}`)
	w.bot.do(204, "DELETE R/labels/priority:0", "")
	w.bot.get("R/issues/1/labels").has("*.name", "d")
	w.bot.do(200, "PUT R/issues/1/labels", `{"labels":["e"]}`).has("*.name", "e")
	w.bot.do(200, "PATCH R/issues/1", `{"labels":["d"]}`).has("labels.*.name", "d")
	w.bot.do(204, "DELETE R/issues/1/labels", "")
	w.bot.get("R/labels").has("*.name", "d,e")
	w.bot.get("R/labels/D").has("name", "d")
}

func TestComments(t *testing.T) {
	w := newWorld(t)
	must(w.maintainer.OpenIssue(app, "Issue", ""))
	own := "R/issues/comments/" + w.bot.do(201, "POST R/issues/1/comments", `{"body":"status"}`).at("id")
	other := must(w.reader.Comment(app, 1, "hello"))
	w.pass(time.Hour)
	w.bot.do(200, "PATCH "+own, `{"body":"later"}`).has("performed_via_github_app.slug", "drover")
	w.bot.get(own).has("user.login", "drover[bot]")
	w.bot.get("R/issues/comments?since=2026-01-01T00:30:00Z").has("*.body", "later")
	w.bot.get("R/issues/comments?sort=updated&direction=asc").has("*.body", "hello,later")
	for _, subject := range []string{own, "R/issues/1"} {
		w.bot.do(201, "POST "+subject+"/reactions", `{"content":"eyes"}`)
		w.bot.do(200, "POST "+subject+"/reactions", `{"content":"eyes"}`)
		w.bot.get(subject+"/reactions").has("*.content", "eyes")
	}
	comments := w.bot.ask(`issue(number:1){comments(first:5){nodes{id viewerDidAuthor}}}`).has("comments.nodes.*.viewerDidAuthor", "true,false")
	w.bot.query(`mutation{addReaction(input:{subjectId:%q,content:THUMBS_UP}){subject{reactionGroups{viewerHasReacted}}}}`,
		comments.at("comments.nodes.1.id")).has("subject.reactionGroups.0.viewerHasReacted", "true")
	check(w.maintainer.DeleteComment(app, other))
	w.bot.get("R/issues/1/comments").has("*.body", "later")
}

func TestBadInputIsRefused(t *testing.T) {
	w := newWorld(t)
	person := w.as(w.maintainer)
	must(w.maintainer.OpenIssue(app, "Issue", strings.Repeat("é", 65536)))
	person.do(400, "POST R/issues", `{"title":`).says("Problems parsing JSON")
	person.do(422, "POST R/issues", `{}`).says("wasn't supplied")
	person.do(422, "POST R/issues", `{"title":"x","body":7}`).says("properties/body")
	person.do(422, "POST R/issues", `{"title":%q}`, strings.Repeat("x", 257)).says("256")
	person.do(422, "POST R/issues/1/comments", `{"body":%q}`, strings.Repeat("x", 65537)).says("65536")
	person.do(422, "POST R/issues/1/labels", `[%q]`, strings.Repeat("x", 51))
	person.do(422, "PATCH R/issues/1", `{"title":"Lost","state":"done"}`)
	person.do(422, "GET R/issues?since=yesterday", "")
	person.do(404, "GET R/issues/99999999999999999999", "")
	person.do(404, "GET R/pulls/1", "")
	person.do(404, "GET R/wishes", "")
	person.get("R/issues").has("*.title", "Issue")
}
