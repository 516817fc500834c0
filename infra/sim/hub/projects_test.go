package hub_test

import (
	"fmt"
	"testing"

	"github.com/drover/drover/infra/sim/hub"
)

type board struct {
	w  *world
	id string
}

func (w *world) board() board {
	ids := w.bot.query(`{repository(owner:"acme",name:"app"){id owner{id}}}`)
	made := w.bot.query(`mutation{createProjectV2(input:{ownerId:%q,repositoryId:%q,title:"Board"}){projectV2{id}}}`, ids.at("owner.id"), ids.at("id"))
	return board{w, made.at("projectV2.id")}
}

// change runs a mutation whose input names the project.
func (b board) change(mutation, input, selection string, args ...any) answer {
	b.w.t.Helper()
	return b.w.bot.query(`mutation{%s(input:{projectId:%q,%s}){%s}}`, mutation, b.id, fmt.Sprintf(input, args...), selection).only("")
}

func (b board) read(selection string) answer {
	b.w.t.Helper()
	return b.w.bot.query(`{node(id:%q){... on ProjectV2{%s}}}`, b.id, selection).only("")
}

func (b board) add(issue int) string {
	return b.change("addProjectV2ItemById", "contentId:%q", "item{id}", must(b.w.reader.Issue(app, issue)).GetNodeID()).at("id")
}

func (w *world) values(issue int) map[string]string {
	return must(w.reader.ProjectItems(app, issue))[0].Values
}

func TestBuiltInWorkflowsWriteStatus(t *testing.T) {
	w := newWorld(t)
	b, n := w.board(), must(w.maintainer.OpenIssue(app, "Issue", ""))
	w.equal("adding twice", b.add(n), b.add(n))
	w.equal("when added", w.values(n), "map[Status:Todo]")
	must(w.maintainer.Push(app, "work", "Work", hub.Files{"a": "a"}))
	must(w.maintainer.OpenPull(app, "work", "main", "Work", "Closes #1"))
	w.equal("when linked", w.values(n), "map[Status:In Progress]")
	check(w.triager.Drag(app, n, "Status", "Done"))
	w.equal("when dragged to Done", must(w.reader.Issue(app, n)).GetState(), "closed")

	check(w.maintainer.Reopen(app, n))
	check(w.triager.Drag(app, n, "Status", "Todo"))
	closing := b.read("workflows(first:1){nodes{id name}}").has("nodes.0.name", "Item closed").at("nodes.0.id")
	w.bot.query(`mutation{deleteProjectV2Workflow(input:{workflowId:%q}){deletedWorkflowId}}`, closing)
	check(w.maintainer.Close(app, n))
	w.equal("without the workflow", w.values(n), "map[Status:Todo]")
}

func TestFieldsViewsAndItems(t *testing.T) {
	w := newWorld(t)
	b, n := w.board(), must(w.maintainer.OpenIssue(app, "Issue", ""))
	item := b.add(n)
	const at, option = " /orgs/acme/projectsV2/1", `{name:%q,color:GRAY,description:""%s}`
	lane := b.change("createProjectV2Field", `name:"Lane",dataType:SINGLE_SELECT,singleSelectOptions:[`+option+`]`,
		"projectV2Field{... on ProjectV2SingleSelectField{id databaseId options{id}}}", "Ready", "")
	note := b.change("createProjectV2Field", `name:"Note",dataType:TEXT`, "projectV2Field{... on ProjectV2Field{id databaseId}}")
	w.bot.attempt(`mutation{createProjectV2Field(input:{projectId:%q,name:"lane",dataType:TEXT}){clientMutationId}}`, b.id).says("already been taken")
	w.bot.get(at[1:]+"/fields").has("*.name", "Title,Status,Lane,Note")

	w.bot.do(201, "POST"+at+"/views", `{"name":"Lanes","layout":"board","vertical_group_by":[%s]}`, lane.at("databaseId"))
	view := b.change("createProjectV2View", `name:"Plain",layout:BOARD_LAYOUT`, "projectV2View{id}").at("id")
	w.bot.query(`mutation{updateProjectV2View(input:{viewId:%q,filter:"is:open"}){projectV2View{filter}}}`, view).has("projectV2View.filter", "is:open")
	b.read("views(last:2){nodes{verticalGroupByFields(first:1){nodes{... on ProjectV2FieldCommon{name}}}}}").has("nodes.*.verticalGroupByFields.nodes.0.name", "Lane,Status")

	rest := at + "/items/" + b.read("items(first:1){nodes{fullDatabaseId}}").at("nodes.0.fullDatabaseId")
	const both = `{"fields":[{"id":%s,"value":"hello"},{"id":%s,"value":%q}]}`
	w.bot.do(422, "PATCH"+rest, both, note.at("databaseId"), lane.at("databaseId"), "Ready")
	w.equal("after a refusal", w.values(n), "map[Status:Todo]")
	w.bot.do(200, "PATCH"+rest, both, note.at("databaseId"), lane.at("databaseId"), lane.at("options.0.id"))
	setOptions := func(id string) {
		w.bot.query(`mutation{updateProjectV2Field(input:{fieldId:%q,singleSelectOptions:[`+option+option+`]}){clientMutationId}}`, lane.at("id"), "Ready", id, "Backlog", "")
	}
	setOptions(fmt.Sprintf(",id:%q", lane.at("options.0.id")))
	w.equal("with the option's id", w.values(n), "map[Lane:Ready Note:hello Status:Todo]")
	setOptions("")
	b.change("clearProjectV2ItemFieldValue", "itemId:%q,fieldId:%q", "projectV2Item{id}", item, note.at("id"))
	w.equal("without it", w.values(n), "map[Status:Todo]")
	check(w.triager.Drag(app, n, "Lane", "Backlog"))
	b.read(`items(first:1){nodes{fieldValueByName(name:"Lane"){... on ProjectV2ItemFieldSingleSelectValue{name creator{login}}}}}`).
		has("nodes.0.fieldValueByName", `{"creator":{"login":"triager"},"name":"Backlog"}`)

	b.change("archiveProjectV2Item", "itemId:%q", "item{isArchived}", item).has("isArchived", "true")
	w.fails(w.triager.Drag(app, n, "Lane", "Ready"), "archived")
	b.read("items(first:9){totalCount}").has("totalCount", "0")
	b.change("unarchiveProjectV2Item", "itemId:%q", "item{id}", item)
	w.bot.query(`mutation{deleteProjectV2Field(input:{fieldId:%q}){clientMutationId}}`, lane.at("id"))
	w.equal("without the field", w.values(n), "map[Status:Todo]")
	w.bot.do(204, "DELETE"+rest, "")
	b.change("deleteProjectV2Item", "itemId:%q", "deletedItemId", b.add(n))
	w.equal("items", len(must(w.reader.ProjectItems(app, n))), 0)
}

func TestWhoReachesProjects(t *testing.T) {
	w := newWorld(t)
	number := must(w.maintainer.CreateProject("acme", "Theirs"))
	b := board{w, w.bot.query(`{organization(login:"acme"){projectV2(number:%d){id}}}`, number).at("projectV2.id")}
	b.change("updateProjectV2", `shortDescription:"Ours"`, "projectV2{title shortDescription}").has("title", "Theirs", "shortDescription", "Ours")
	b.change("linkProjectV2ToRepository", "repositoryId:%s", "repository{projectsV2(first:9){totalCount}}", w.bot.ask("id").body).has("projectsV2.totalCount", "1")
	b.add(must(w.maintainer.OpenIssue(app, "Issue", "")))
	const items = `{node(id:%q){... on ProjectV2{items(first:1){nodes{type}}}}}`
	w.mint(`{"permissions":{"issues":"write"}}`).attempt(items, b.id).has("errors.*.type", "FORBIDDEN")
	w.mint(`{"permissions":{"organization_projects":"read"}}`).query(items, b.id).has("items.nodes.*.type", "REDACTED")
	b.change("deleteProjectV2", "", "projectV2{title}")
	w.bot.attempt(items, b.id).has("errors.*.type", "NOT_FOUND")

	must(w.AddRepo(hub.Repo{Name: "ada/notes", Personal: true}))
	w.installation = must(w.Install("ada"))
	personal := w.mint("")
	ada := personal.query(`{user(login:"ada"){id projectsV2(first:9){totalCount}}}`).has("projectsV2.totalCount", "0")
	personal.attempt(`mutation{createProjectV2(input:{ownerId:%q,title:"x"}){clientMutationId}}`, ada.at("id")).has("errors.*.type", "FORBIDDEN")
}
