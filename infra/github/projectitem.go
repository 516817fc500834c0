package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/project"
)

type valueNode struct {
	Text   struct{ Text string } `graphql:"... on ProjectV2ItemFieldTextValue"`
	Select struct {
		OptionID string `graphql:"optionId"`
	} `graphql:"... on ProjectV2ItemFieldSingleSelectValue"`
}

func (n valueNode) value() string { return cmp.Or(n.Select.OptionID, n.Text.Text) }

// entryNode asks for values by name, because a list of them would cost a point for each item.
type entryNode struct {
	ID         forge.NodeID
	Repository struct {
		DatabaseID forge.RepoID `graphql:"databaseId"`
	}
	Items struct {
		Nodes []struct {
			ID         forge.NodeID
			IsArchived bool
			Project    struct{ ID forge.NodeID }
			Lane       valueNode `graphql:"lane: fieldValueByName(name: $lane)"`
			Blocked    valueNode `graphql:"blocked: fieldValueByName(name: $blocked)"`
			Next       valueNode `graphql:"next: fieldValueByName(name: $next)"`
			Priority   valueNode `graphql:"priority: fieldValueByName(name: $priority)"`
			Coder      valueNode `graphql:"coder: fieldValueByName(name: $coder)"`
		}
	} `graphql:"projectItems(first: 100, includeArchived: true)"`
}

// ReadEntries reaches items through their issues, so that it costs the same
// however many the Project has.
func (a *App) ReadEntries(ctx context.Context, in board.Installation, state project.State, items []project.Item) ([]project.Entry, error) {
	name := func(role project.Role) githubv4.String { return githubv4.String(state.Layout[role].Name) }
	variables := variables{
		"owner": githubv4.String(in.Account), "lane": name(project.RoleLane), "blocked": name(project.RoleBlocked),
		"next": name(project.RoleNext), "priority": name(project.RolePriority), "coder": name(project.RoleCoder),
	}
	var selections [][]string
	for _, item := range items {
		repo := fmt.Sprint("repo", item.Card.Repo)
		variables[repo] = githubv4.String(item.Repo.Short())
		selections = append(selections, []string{"repository(owner: $owner, name: $" + repo + ")", fmt.Sprintf("issueOrPullRequest(number: %d)", item.Card.Number)})
	}
	type content struct {
		Issue entryNode `graphql:"... on Issue"`
		Pull  entryNode `graphql:"... on PullRequest"`
	}
	nodes, err := queryEach[content](deferrable(ctx), a.clientFor(in.ID), variables, selections...)
	entries := make([]project.Entry, len(nodes))
	for n, found := range nodes {
		node := found.Issue
		if node.ID == "" {
			node = found.Pull
		}
		if node.Repository.DatabaseID != items[n].Card.Repo {
			continue
		}
		entries[n].Issue = node.ID
		for _, item := range node.Items.Nodes {
			if item.Project.ID == state.ID {
				entries[n] = project.Entry{Issue: node.ID, Item: item.ID, Archived: item.IsArchived, Values: project.Values{
					project.RoleLane: item.Lane.value(), project.RoleBlocked: item.Blocked.value(), project.RoleNext: item.Next.value(),
					project.RolePriority: item.Priority.value(), project.RoleCoder: item.Coder.value(),
				}}
			}
		}
	}
	return entries, err
}

// AddItems adds issues to a Project, and gives their items.
func (a *App) AddItems(ctx context.Context, in board.Installation, state project.State, issues []forge.NodeID) ([]forge.NodeID, error) {
	var mutations []mutation
	for _, issue := range issues {
		mutations = append(mutations, mutation{"addProjectV2ItemById", input{"projectId": state.ID, "contentId": issue}})
	}
	payloads, err := mutateInBatches[struct{ Item struct{ ID forge.NodeID } }](ctx, a, in.ID, "item{id}", mutations)
	var items []forge.NodeID
	for _, payload := range payloads {
		items = append(items, payload.Item.ID)
	}
	return items, err
}

// ChangeItems writes the changes of several items.
func (a *App) ChangeItems(ctx context.Context, in board.Installation, state project.State, changes []project.Change) error {
	var mutations []mutation
	for _, change := range changes {
		add := func(name string, arguments input) {
			arguments["projectId"], arguments["itemId"] = state.ID, change.Item
			mutations = append(mutations, mutation{name, arguments})
		}
		if change.Restore {
			add("unarchiveProjectV2Item", input{})
		}
		for _, role := range project.Roles() {
			slot := state.Layout[role]
			switch value, differs := change.Set[role]; {
			case !differs:
			case value == "":
				add("clearProjectV2ItemFieldValue", input{"fieldId": slot.ID})
			case slot.Options != nil:
				add("updateProjectV2ItemFieldValue", input{"fieldId": slot.ID, "value": input{"singleSelectOptionId": value}})
			default:
				add("updateProjectV2ItemFieldValue", input{"fieldId": slot.ID, "value": input{"text": value}})
			}
		}
		if change.Archive {
			add("archiveProjectV2Item", input{})
		}
	}
	_, err := mutateInBatches[mutated](ctx, a, in.ID, "clientMutationId", mutations)
	return err
}

// input is an input object of GitHub's. githubv4's own lack an option's id.
type input = map[string]any

type mutation struct {
	name  string
	input input
}

// mutationsAtOnce is how many values one write sets, as GitHub's own tools do.
//
//drover:limit projects
const mutationsAtOnce = 20

// mutateInBatches is for mutations that do no harm when repeated. A call that
// times out may have made some of them, and is sent again in halves.
func mutateInBatches[Payload any](ctx context.Context, a *App, id forge.InstallationID, selection string, mutations []mutation) ([]Payload, error) {
	var payloads []Payload
	size := mutationsAtOnce
	for len(mutations) > 0 {
		batch := mutations[:min(size, len(mutations))]
		answered, err := mutateEach[Payload](ctx, a, id, selection, batch)
		switch {
		case err == nil:
			payloads = append(payloads, answered...)
			mutations = mutations[len(batch):]
		case timedOut(err) && len(batch) > 1:
			size = len(batch) / 2
		default:
			return nil, err
		}
	}
	return payloads, nil
}

// mutateEach runs mutations in order in one call, where githubv4 sends one at a
// time, and gives the selection of each one's payload.
func mutateEach[Payload any](ctx context.Context, a *App, id forge.InstallationID, selection string, mutations []mutation) ([]Payload, error) {
	if len(mutations) == 0 {
		return nil, nil
	}
	var declarations, fields []string
	inputs := map[string]input{}
	for n, m := range mutations {
		alias := fmt.Sprint("m", n)
		inputs[alias] = m.input
		declarations = append(declarations, fmt.Sprintf("$%s:%sInput!", alias, strings.ToUpper(m.name[:1])+m.name[1:]))
		fields = append(fields, fmt.Sprintf("%s:%s(input:$%[1]s){%[3]s}", alias, m.name, selection))
	}
	c := a.clientFor(id)
	request, err := c.NewRequest(http.MethodPost, a.urls.GraphQL, input{
		"query": fmt.Sprintf("mutation(%s){%s}", strings.Join(declarations, ","), strings.Join(fields, " ")), "variables": inputs,
	})
	if err != nil {
		return nil, err
	}
	var answer struct{ Data map[string]Payload }
	if _, err := c.Do(deferrable(ctx), request, &answer); err != nil {
		return nil, err
	}
	payloads := make([]Payload, len(mutations))
	for n := range payloads {
		payloads[n] = answer.Data[fmt.Sprint("m", n)]
	}
	return payloads, nil
}
