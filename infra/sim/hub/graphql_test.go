package hub_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/drover/drover/infra/sim/hub"
)

func TestGraphQLExecution(t *testing.T) {
	w := newWorld(t)
	for range 3 {
		must(w.maintainer.OpenIssue(app, "Issue", ""))
	}
	w.bot.query(`{viewer{login}}`).has("login", "drover[bot]")
	first := w.bot.ask(`issues(first:2){totalCount nodes{id number} pageInfo{hasNextPage endCursor}}`).
		has("totalCount", "3", "nodes.*.number", "1,2", "pageInfo.hasNextPage", "true")
	w.bot.ask(`issues(first:2,after:%q){nodes{number} pageInfo{hasNextPage}}`, first.at("pageInfo.endCursor")).
		has("nodes.*.number", "3", "pageInfo.hasNextPage", "false")
	w.bot.ask(`issues(last:2){nodes{number}}`).has("nodes.*.number", "2,3")
	w.bot.query(`query($on:Boolean=false){node(id:%q){...F ... on PullRequest{isDraft} ... on Issue{body @include(if:$on) author{url}}}}
		fragment F on Issue{n:number author{login}}`, first.at("nodes.0.id")).
		has("", `{"author":{"login":"maintainer","url":"`+w.URL()+`/maintainer"},"n":1}`)

	person := w.as(w.maintainer)
	for field, want := range map[string]string{
		`issue(number:9){id}`: "NOT_FOUND", `pullRequest(number:1){id}`: "NOT_FOUND",
		`labels{nodes{id}}`: "MISSING_PAGINATION_BOUNDARIES", `labels(first:101){nodes{id}}`: "EXCESSIVE_PAGINATION",
		`labels(first:1,after:"x"){nodes{id}}`: "INVALID_CURSOR_ARGUMENTS",
	} {
		person.attempt(`{repository(owner:"acme",name:"app"){name it:%s}}`, field).
			has("errors.*.type", want, "errors.0.path", `["repository","it"]`, "data.repository", `{"it":null,"name":"app"}`)
	}
	person.attempt(`{viewer{nickname}}`).has("data", "null").says("nickname")
	w.as(w.As("stranger")).attempt(`{node(id:%q){id}}`, first.at("nodes.0.id")).has("errors.*.type", "NOT_FOUND")
	client{w: w}.do(401, "POST "+w.GraphQLURL(), `{"query":"{viewer{login}}"}`)
}

// furnish gives the repository one of everything.
func (w *world) furnish() {
	issue := must(w.maintainer.OpenIssue(app, "Issue", "", "a", "b"))
	must(w.AddRepo(hub.Repo{Name: "acme/.github", Public: true, Files: hub.Files{"pull_request_template.md": "Why?\n"}}))
	n, head := w.pull("work", hub.Files{"a": "a\n"})
	check(w.AddTeam(app, "core"))
	check(w.SetRules(app, "main", hub.Rules{Classic: true, MergeQueue: true, RequiredChecks: []string{"test"}}))
	check(w.ReportCheck(app, head, hub.Check{Name: "test", Conclusion: "success", Annotations: []hub.Annotation{{Path: "a", Line: 1, Message: "m"}}}))
	check(w.maintainer.SetStatus(app, head, "lint", "success"))
	check(w.maintainer.Review(app, n, "Hm", hub.LineComment{Path: "a", Line: 1, Body: "Why?"}))
	w.bot.do(201, "POST R/pulls/2/requested_reviewers", `{"team_reviewers":["core"]}`)
	for range 2 {
		w.enqueue(n)
		check(w.ReportCheck(app, w.groupOf(n), hub.Check{Name: "test", Conclusion: "failure"}))
		w.pass(time.Second)
	}
	w.enqueue(n)
	check(w.maintainer.Unlabel(app, issue, "b"))
	check(w.maintainer.Edit(app, issue, "More"))
	check(w.maintainer.Retitle(app, issue, "Other"))
	check(w.maintainer.Close(app, issue))
	check(w.maintainer.Reopen(app, issue))
	must(w.maintainer.Comment(app, issue, "Hello"))
	b := w.board()
	item := b.add(issue)
	for kind, value := range map[string]string{"TEXT": `text:"x"`, "NUMBER": "number:1.5", "DATE": `date:"2026-01-02"`} {
		field := b.change("createProjectV2Field", "name:%q,dataType:%s", "projectV2Field{... on ProjectV2Field{id}}", kind, kind).at("id")
		b.change("updateProjectV2ItemFieldValue", "itemId:%q,fieldId:%q,value:{%s}", "projectV2Item{id}", item, field, value)
	}
}

// sampleArguments lead to what furnish made.
var sampleArguments = map[string]string{
	"Query.node": `id:"none"`, "Query.repository": `owner:"acme",name:"app"`, "Query.organization": `login:"acme"`, "Query.user": `login:"reader"`,
	"ref": `qualifiedName:"work"`, "compare": `headRef:"main"`, "Repository.label": `name:"a"`, "Repository.object": `expression:"HEAD:README.md"`,
	"issue": "number:1", "Repository.pullRequest": "number:2", "issueOrPullRequest": "number:1", "isRequired": "pullRequestNumber:2",
	"Query.nodes": `ids:["none"]`, "projectV2": "number:1", "ProjectV2.field": `name:"Status"`, "fieldValueByName": `name:"Status"`,
}

// TestEveryFieldIsAnswered crawls the schema, asking for every field wherever it leads to a new type.
func TestEveryFieldIsAnswered(t *testing.T) {
	w := newWorld(t)
	w.furnish()
	typenames := regexp.MustCompile(`"found":"(\w+)"`)
	reached := map[string]bool{"Query": true}
	for queue := [][2]string{{"Query", "{%s}"}}; len(queue) > 0; queue = queue[1:] {
		name, path := queue[0][0], queue[0][1]
		for _, f := range schema.Types[name].Fields {
			if strings.HasPrefix(f.Name, "__") {
				continue
			}
			field := "it:" + f.Name
			if arguments := sampleArguments[f.Name] + sampleArguments[name+"."+f.Name]; arguments != "" {
				field += "(" + arguments + ")"
			} else if f.Arguments.ForName("first") != nil {
				field += "(first:20)"
			}
			selection := field
			if schema.Types[f.Type.Name()].IsCompositeType() {
				selection += "{found:__typename}"
			}
			a := w.bot.attempt(path, selection)
			if kind := a.at("errors.0.type"); strings.Contains(a.body, `"errors":`) && kind != "NOT_FOUND" {
				t.Errorf("%s.%s: %s", name, f.Name, a.at("errors.0.message"))
			}
			for _, m := range typenames.FindAllStringSubmatch(a.body, -1) {
				if !reached[m[1]] {
					reached[m[1]], queue = true, append(queue, [2]string{m[1], fmt.Sprintf(path, field+"{... on "+m[1]+"{%s}}")})
				}
			}
		}
	}
	elsewhere := regexp.MustCompile(`^__|Payload$|^(Mutation|Reaction|MergedEvent|BaseRefDeletedEvent|ProjectV2IterationField)$`)
	for name, d := range schema.Types {
		if d.Kind == ast.Object && !reached[name] && !elsewhere.MatchString(name) {
			t.Errorf("nothing leads to a %s", name)
		}
	}
}

func TestQueriesCostWhatGitHubCharges(t *testing.T) {
	w := newWorld(t)
	const list = `{rateLimit{cost} repository(owner:"acme",name:"app"){issues(first:%d){nodes{%s}}}}`
	three := "labels(first:5){totalCount} comments(first:5){totalCount} assignees(first:5){totalCount}"
	for query, want := range map[string]int{
		`{rateLimit{cost}}`:          1,
		fmt.Sprintf(list, 49, three): 1,
		fmt.Sprintf(list, 50, three): 2,
		// The shape of the example in GitHub's manual: 1 + 100 + 100 × 50 fetches.
		fmt.Sprintf(list, 100, "subIssues(first:50){nodes{labels(first:60){totalCount}}}"):                   51,
		fmt.Sprintf(list, 100, "subIssues(first:50) @skip(if:true){nodes{labels(first:60){totalCount}}} id"): 1,
	} {
		before := w.Counts()
		w.bot.attempt("%s", query).has("data.rateLimit.cost", fmt.Sprint(want))
		w.equal(query, w.Counts().Since(before).Points, want)
	}
	w.bot.attempt(`{rateLimit{used}}`).has("data.rateLimit.used", "56")
}
