package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
)

const laneField = "Drover lane"

// shownProject is a Project as a person sees it.
type shownProject struct {
	ID, Title string
	Number    int
	Fields    struct {
		Nodes []struct {
			ID, Name string
			Options  []struct{ ID, Name string }
		}
	}
	Views struct {
		Nodes []struct {
			Layout  string
			Columns struct{ Nodes []struct{ Name string } }
		}
	}
	Items struct{ Nodes []struct{ ID string } }
}

func (w *world) projects() []shownProject {
	var data struct {
		Organization struct {
			ProjectsV2 struct{ Nodes []shownProject }
		}
	}
	check(w.maintainer.GraphQL(`{organization(login:"acme"){projectsV2(first:10){nodes{id title number items(first:100){nodes{id}}
		fields(first:50){nodes{... on ProjectV2FieldCommon{id name} ... on ProjectV2SingleSelectField{options{id name}}}}
		views(first:10){nodes{layout columns:verticalGroupByFields(first:1){nodes{... on ProjectV2FieldCommon{name}}}}}}}}}`, nil, &data))
	return data.Organization.ProjectsV2.Nodes
}

// mutateProject has the maintainer change a Project.
func (w *world) mutateProject(name, format string, args ...any) {
	check(w.maintainer.GraphQL(fmt.Sprintf("mutation{%s(input:{%s}){clientMutationId}}", name, fmt.Sprintf(format, args...)), nil, nil))
}

// awaitItem waits until a card's item shows its lane, and all else that the card says.
func (w *world) awaitItem(number int, lane board.Lane) (item hub.ProjectItem) {
	w.Helper()
	w.until(fmt.Sprintf("the item of #%d is in %s", number, lane), func() bool {
		card, items := w.card(number), must(w.maintainer.ProjectItems(repo, number))
		if len(items) == 0 {
			return false
		}
		item = items[len(items)-1]
		return card.Lane == lane && !item.Archived && item.Values[laneField] == lane.Title() &&
			item.Values["Drover next action"] == card.NextAction && (item.Values["Drover blocked"] != "") == (card.Blocked != nil)
	})
	return item
}

func (w *world) drag(who *hub.Person, number int, lane board.Lane) {
	w.later()
	check(who.Drag(repo, number, laneField, lane.Title()))
}

// expectOneBoard checks that acme has one Project, with Drover's fields and its board once.
func (w *world) expectOneBoard() {
	w.Helper()
	projects := w.projects()
	if len(projects) != 1 {
		w.Fatalf("the Projects are %+v, want one", projects)
	}
	var boards, fields []string
	for _, view := range projects[0].Views.Nodes {
		if view.Layout == "BOARD_LAYOUT" {
			boards = append(boards, view.Columns.Nodes[0].Name)
		}
	}
	for _, field := range projects[0].Fields.Nodes {
		if strings.HasPrefix(field.Name, "Drover") {
			fields = append(fields, field.Name)
		}
	}
	if !slices.Equal(boards, []string{laneField}) || len(fields) != 5 {
		w.Errorf("the boards' columns are %q and the fields %q", boards, fields)
	}
}

func mentioning(text string) func(hub.Call) bool {
	return func(call hub.Call) bool { return strings.Contains(call.Path+call.Body, text) }
}

func aboutProjects(call hub.Call) bool {
	return mentioning("rojectV2")(call) || mentioning("projectsV2")(call)
}

func (w *world) countCalls(match func(hub.Call) bool) int {
	return len(slices.DeleteFunc(w.hub.Calls(), func(call hub.Call) bool { return !match(call) || call.Status == http.StatusNotModified }))
}

func TestProjectFollowsCardsAndTakesDrags(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.hub.SetDeliveryFaults(hub.DeliveryFaults{Double: true})
		w.up(w.held())
		w.expectOneBoard()
		number := must(w.maintainer.OpenIssue(repo, "Add notes", issueText("notes.md"), "backlog", "priority:1"))
		if item := w.awaitItem(number, board.Backlog); item.Values["Drover priority"] != "P1" {
			w.Errorf("the item is %+v", item)
		}
		w.settle()

		putBack := func(who *hub.Person, lane board.Lane) {
			w.Helper()
			w.drag(who, number, lane)
			w.settle()
			if w.awaitItem(number, board.Backlog); count(w.card(number), board.EventApproved) != 0 {
				w.Fatalf("a drag by %s to %s approved the card", who.Login, lane)
			}
		}
		putBack(w.triager, board.Ready)
		putBack(w.maintainer, board.Done)

		w.drag(w.maintainer, number, board.Ready)
		w.awaitItem(number, board.InProgress)
		w.drag(w.triager, number, board.Backlog)
		w.settle()
		w.awaitItem(number, board.InProgress)
		w.drag(w.maintainer, number, board.Backlog)
		w.awaitItem(number, board.Backlog)
		w.settle()
		if card := w.card(number); count(card, board.EventCommand) != 2 || slices.Contains(must(w.maintainer.Labels(repo, number)), "ready") {
			w.Errorf("two trusted drags, each delivered twice, left %+v", w.card(number))
		}

		project := w.projects()[0]
		for _, mutation := range []string{"archiveProjectV2Item", "deleteProjectV2Item"} {
			w.mutateProject(mutation, "projectId:%q,itemId:%q", project.ID, project.Items.Nodes[0].ID)
			w.awaitItem(number, board.Backlog)
		}
		w.settle()

		w.release()
		w.drag(w.maintainer, number, board.Ready)
		check(w.maintainer.Merge(repo, w.awaitPull(number).GetNumber(), "squash"))
		if item := w.awaitItem(number, board.Done); item.Values["Drover coder"] == "" {
			w.Errorf("the item names no coder: %+v", item)
		}

		vague := must(w.maintainer.OpenIssue(repo, "Do something", "Depends on #999", "ready"))
		card := w.awaitBlock(vague, rule.BlockDependency)
		w.expectText("the item's block", w.awaitItem(vague, card.Lane).Values["Drover blocked"], card.Blocked.Reason)
		w.settle()
		before := w.countCalls(aboutProjects)
		must(w.maintainer.Comment(repo, vague, "Thinking about it."))
		check(w.maintainer.Drag(repo, vague, "Status", "In Progress"))
		if w.settle(); w.countCalls(aboutProjects) != before {
			w.Error("what Drover does not show cost calls to the Project")
		}
		w.expectFinding(w.examine(w.serviceEnv()), doctor.OK, doctor.Project, "acme", "/orgs/acme/projects/1/views/2")
	})
}

func TestPollingPutsEveryDragBackAndMendsTheProject(t *testing.T) {
	w := newWorld(t)
	w.hub.SetWebhookURL("")
	w.serve("--webhook-secret", "", "--poll", "200ms")
	number := must(w.maintainer.OpenIssue(repo, "Add notes", issueText("notes.md"), "backlog"))
	w.awaitItem(number, board.Backlog)
	w.drag(w.maintainer, number, board.Ready)
	if w.awaitItem(number, board.Backlog); count(w.card(number), board.EventApproved) != 0 {
		t.Error("a drag by nobody known approved the card")
	}

	project := w.projects()[0]
	w.mutateProject("deleteProjectV2Field", "fieldId:%q", project.Fields.Nodes[4].ID)
	w.awaitItem(number, board.Backlog)
	w.mutateProject("updateProjectV2", `projectId:%q,title:"Ours"`, project.ID)
	check(w.hub.Uninstall("acme"))
	must(w.hub.Install("acme"))
	w.until("the new installation has a Project", func() bool { return strings.Count(w.service.stderr.String(), "showing cards in a Project") == 2 })
	w.expectOneBoard()
}

func TestNamedProjectKeepsWhatItHas(t *testing.T) {
	w := newWorld(t)
	w.setPolicy("project: false\n")
	w.serve("--poll", "200ms")
	number := must(w.maintainer.OpenIssue(repo, "Add notes", issueText("notes.md"), "backlog"))
	w.awaitLane(number, board.Backlog)
	if w.settle(); w.countCalls(aboutProjects) != 0 {
		t.Error("project: false made calls to Projects")
	}
	w.setPolicy("project: 1\n")
	w.until("the service misses the Project", func() bool { return strings.Contains(w.service.stderr.String(), "there is no Project 1") })
	w.expectFinding(w.examine(w.serviceEnv()), doctor.Problem, doctor.Project, "acme", "no Project 1")
	w.service.stop()

	must(w.maintainer.CreateProject("acme", "Roadmap"))
	id, theirs := w.projects()[0].ID, must(w.maintainer.OpenIssue(repo, "Not a card", ""))
	const options = `singleSelectOptions:[{name:"Icebox",color:BLUE,description:""},{name:"backlog",color:RED,description:""}]`
	w.mutateProject("createProjectV2Field", `projectId:%q,dataType:SINGLE_SELECT,name:"Drover lane",%s`, id, options)
	w.mutateProject("createProjectV2Field", `projectId:%q,dataType:SINGLE_SELECT,name:"Priority",%s`, id, options)
	w.mutateProject("createProjectV2Field", `projectId:%q,dataType:DATE,name:"Drover coder"`, id)
	w.mutateProject("addProjectV2ItemById", "projectId:%q,contentId:%q", id, must(w.maintainer.Issue(repo, theirs)).GetNodeID())
	check(w.maintainer.Drag(repo, theirs, laneField, "Icebox"))
	w.expectFinding(w.examine(w.serviceEnv()), doctor.Problem, doctor.Project, "acme", `"Drover coder" is of type DATE`)
	w.mutateProject("updateProjectV2Field", `fieldId:%q,name:"Due"`, w.projects()[0].Fields.Nodes[4].ID)

	w.serve("--poll", "200ms")
	w.until("the card is in the team's own column", func() bool {
		items := must(w.maintainer.ProjectItems(repo, number))
		return len(items) == 1 && items[0].Values[laneField] == "backlog" && items[0].Values["Priority"] == ""
	})
	w.expectOneBoard()
	fields := w.projects()[0].Fields.Nodes
	if item := must(w.maintainer.ProjectItems(repo, theirs))[0]; item.Values[laneField] != "Icebox" || len(fields[2].Options) != 7 || len(fields[3].Options) != 2 {
		t.Errorf("the team's item is %+v and the fields %+v", item, fields)
	}
	w.mutateProject("updateProjectV2", "projectId:%q,closed:true", id)
	w.expectFinding(w.examine(w.serviceEnv()), doctor.Problem, doctor.Project, "acme", "closed", "Reopen")
}

func TestProjectIsCreatedOnceAndHoldsNoCardUp(t *testing.T) {
	w := newWorld(t)
	w.hub.Inject(hub.Fault{Match: mentioning("createProjectV2Field"), Times: 1, Status: http.StatusBadGateway, After: true})
	w.hub.Inject(hub.Fault{Match: mentioning("/views"), Times: 1, Status: http.StatusBadGateway, After: true})
	creation := w.hub.Inject(hub.Fault{Match: mentioning("createProjectV2("), Times: 1, Block: true, After: true})
	w.startService("--lease", "4s")
	<-creation.Reached()
	w.service.kill()

	hang := w.hub.Inject(hub.Fault{Match: aboutProjects, Block: true})
	w.startService("--lease", "4s")
	w.startService("--lease", "4s")
	<-hang.Reached()
	var numbers []int
	for n := range 6 {
		numbers = append(numbers, must(w.maintainer.OpenIssue(repo, fmt.Sprint("Card ", n), "", "backlog")))
		w.awaitStatus(numbers[n], "Drover: Backlog")
	}
	hang.Release()
	for _, number := range numbers {
		w.awaitItem(number, board.Backlog)
	}
	w.expectOneBoard()
	if adds, sets := w.countCalls(mentioning("addProjectV2ItemById")), w.countCalls(mentioning("ItemFieldValueInput")); adds != 1 || sets != 1 {
		w.Errorf("six cards took %d calls to add and %d to fill, want one each", adds, sets)
	}
}

func TestPersonalAccountIsToldOnce(t *testing.T) {
	w := newWorld(t)
	const own = "maintainer/notes"
	must(w.hub.AddRepo(hub.Repo{Name: own, Files: hub.Files{"README.md": "# Notes\n"}}))
	must(w.hub.Install("maintainer"))
	for number, told := range []bool{true, false} {
		w.serve("--accounts", "maintainer")
		must(w.maintainer.OpenIssue(own, "Add notes", issueText("notes.md"), "ready"))
		w.awaitIn(own, number+1, "is ready", inLane(board.Ready))
		w.settle()
		comments := must(w.maintainer.Comments(own, number+1))
		if len(comments) != 1 || strings.Contains(comments[0].GetBody(), "Projects") != told {
			t.Errorf("card %d has the comments %v", number+1, comments)
		}
		w.service.stop()
	}
	w.expectFinding(w.examine(w.serviceEnv(), "--accounts", "maintainer"), doctor.OK, doctor.Project, "maintainer", "personal account")
	if calls := w.countCalls(aboutProjects); calls != 0 {
		t.Errorf("%d calls went to Projects", calls)
	}
}
