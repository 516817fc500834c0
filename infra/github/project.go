package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/project"
)

// projectNode needs no paging of its fields, of which a Project has at most 50.
type projectNode struct {
	ID     forge.NodeID
	Number int
	URL    string
	Closed bool
	Fields struct {
		Nodes []struct {
			Common struct {
				ID         forge.NodeID
				DatabaseID int64 `graphql:"databaseId"`
				Name       string
				DataType   project.FieldType
			} `graphql:"... on ProjectV2FieldCommon"`
			Select struct{ Options []project.Option } `graphql:"... on ProjectV2SingleSelectField"`
		}
	} `graphql:"fields(first: 100)"`
	Views struct {
		Nodes []struct {
			Number  int
			Layout  githubv4.ProjectV2ViewLayout
			Columns struct {
				Nodes []struct {
					Common struct{ ID forge.NodeID } `graphql:"... on ProjectV2FieldCommon"`
				}
			} `graphql:"verticalGroupByFields(first: 1)"`
		}
	} `graphql:"views(first: 100)"`
}

func (n *projectNode) fact() *project.Project {
	if n == nil {
		return nil
	}
	found := &project.Project{ID: n.ID, Number: n.Number, URL: n.URL, Closed: n.Closed, Boards: map[forge.NodeID]int{}}
	for _, node := range n.Fields.Nodes {
		field := node.Common
		found.Fields = append(found.Fields, project.Field{ID: field.ID, DatabaseID: field.DatabaseID, Name: field.Name, Type: field.DataType, Options: node.Select.Options})
	}
	for _, view := range n.Views.Nodes {
		for _, column := range view.Columns.Nodes {
			if id := column.Common.ID; view.Layout == githubv4.ProjectV2ViewLayoutBoardLayout && found.Boards[id] == 0 {
				found.Boards[id] = view.Number
			}
		}
	}
	return found
}

// errNoOrganization keeps an account that was just renamed from seeming to have no Project.
var errNoOrganization = errors.New("GitHub does not know the organisation by this name")

// ReadProject reads one of an organisation's Projects, without its items.
func (a *App) ReadProject(ctx context.Context, in board.Installation, number int) (*project.Project, error) {
	var query struct {
		Organization *struct {
			Project *projectNode `graphql:"projectV2(number: $number)"`
		} `graphql:"organization(login: $login)"`
	}
	if err := a.clientFor(in.ID).graph.Query(deferrable(ctx), &query, variables{"login": githubv4.String(in.Account), "number": githubv4.Int(number)}); err != nil {
		return nil, err
	}
	if query.Organization == nil {
		return nil, errNoOrganization
	}
	return query.Organization.Project.fact(), nil
}

// OwnProject finds the oldest Project that the App has created.
func (a *App) OwnProject(ctx context.Context, in board.Installation) (*project.Project, error) {
	bot, err := a.readBot(ctx)
	if err != nil {
		return nil, err
	}
	type outline struct {
		Number  int
		Creator *actor
	}
	page := func(after *githubv4.String) (connection[outline], error) {
		var query struct {
			Organization *struct {
				Projects connection[outline] `graphql:"projectsV2(first: 100, after: $after)"`
			} `graphql:"organization(login: $login)"`
		}
		err := a.clientFor(in.ID).graph.Query(deferrable(ctx), &query, variables{"login": githubv4.String(in.Account), "after": after})
		if err != nil || query.Organization == nil {
			return connection[outline]{}, cmp.Or(err, errNoOrganization)
		}
		return query.Organization.Projects, nil
	}
	first, err := page(nil)
	if err != nil {
		return nil, err
	}
	outlines, err := first.all(page)
	outlines = slices.DeleteFunc(outlines, func(o outline) bool { return !o.Creator.login().Is(bot) })
	if err != nil || len(outlines) == 0 {
		return nil, err
	}
	return a.ReadProject(ctx, in, slices.MinFunc(outlines, func(a, b outline) int { return a.Number - b.Number }).Number)
}

// CreateProject creates Drover's own Project.
func (a *App) CreateProject(ctx context.Context, in board.Installation) (*project.Project, error) {
	ctx, c := deferrable(ctx), a.clientFor(in.ID)
	var query struct {
		Organization *struct{ ID forge.NodeID } `graphql:"organization(login: $login)"`
	}
	if err := c.graph.Query(ctx, &query, variables{"login": githubv4.String(in.Account)}); err != nil || query.Organization == nil {
		return nil, cmp.Or(err, errNoOrganization)
	}
	var mutation struct {
		Payload struct {
			Project projectNode `graphql:"projectV2"`
		} `graphql:"createProjectV2(input: $input)"`
	}
	err := c.graph.Mutate(ctx, &mutation, githubv4.CreateProjectV2Input{OwnerID: query.Organization.ID, Title: project.Title}, nil)
	return mutation.Payload.Project.fact(), err
}

// SaveFields creates the fields that have no id, and sets the options of the others.
func (a *App) SaveFields(ctx context.Context, in board.Installation, id forge.NodeID, fields []project.Field) error {
	var mutations []mutation
	for _, field := range fields {
		name, arguments := "updateProjectV2Field", input{"fieldId": field.ID}
		if field.ID == "" {
			name, arguments = "createProjectV2Field", input{"projectId": id, "name": field.Name, "dataType": field.Type}
		}
		var options []input
		for _, option := range field.Options {
			sent := input{"name": option.Name, "color": option.Color, "description": option.Description}
			// An option that is sent without its id is a new one, and items lose the old.
			if option.ID != "" {
				sent["id"] = option.ID
			}
			options = append(options, sent)
		}
		if options != nil {
			arguments["singleSelectOptions"] = options
		}
		mutations = append(mutations, mutation{name, arguments})
	}
	_, err := mutateEach[mutated](ctx, a, in.ID, "clientMutationId", mutations)
	return err
}

// CreateBoard goes through REST, which alone can choose a board's columns.
func (a *App) CreateBoard(ctx context.Context, in board.Installation, found project.Project, layout project.Layout) (int, error) {
	var visible []int64
	if at := slices.IndexFunc(found.Fields, func(f project.Field) bool { return f.Type == "TITLE" }); at >= 0 {
		visible = append(visible, found.Fields[at].DatabaseID)
	}
	for _, role := range project.Roles() {
		if role != project.RoleLane {
			visible = append(visible, layout[role].DatabaseID)
		}
	}
	c := a.clientFor(in.ID)
	request, err := c.NewRequest(http.MethodPost, fmt.Sprintf("orgs/%s/projectsV2/%d/views", in.Account, found.Number), input{
		"name": project.Title, "layout": "board", "visible_fields": visible, "vertical_group_by": []int64{layout[project.RoleLane].DatabaseID},
	})
	if err != nil {
		return 0, err
	}
	var view struct{ Number int }
	_, err = c.Do(deferrable(ctx), request, &view)
	return view.Number, err
}
