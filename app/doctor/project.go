package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/project"
)

const noProject = "set `project: false` in " + policy.Path + "."

// checkProjects examines each Project that the valid policies of repos choose.
func (v *visit) checkProjects(ctx context.Context, in board.Installation, repos []board.Repo) (findings Findings) {
	var choices []project.Choice
	for _, repo := range repos {
		rules, problems := repo.Rules()
		if choice := project.Choice(rules.Project.Number); len(problems) == 0 && !rules.Project.Off && !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	it := about(Project, string(in.Account))
	switch {
	case len(choices) == 0:
		return nil
	case !in.Organization:
		return it.ok("%s", project.Unreachable)
	case !project.Granted(in):
		return nil // checkPermissions has said so.
	}
	for _, choice := range choices {
		state, refused, err := v.recall(ctx, in, choice)
		if err != nil {
			return storeIsDown(err)
		}
		findings = append(findings, v.checkProject(ctx, in, state, refused)...)
	}
	return findings
}

// recall gives what the service knows of a Project, if there is a store to ask.
func (v *visit) recall(ctx context.Context, in board.Installation, choice project.Choice) (state project.State, refused []project.Item, err error) {
	if state.Choice = choice; v.Store == nil {
		return state, nil, nil
	}
	states, err := v.Store.Projects(ctx, in.ID)
	at := slices.IndexFunc(states, func(s project.State) bool { return s.Choice == choice })
	if err != nil || at < 0 {
		return state, nil, err
	}
	refused, err = v.Store.RefusedItems(ctx, in.ID, choice)
	return states[at], refused, err
}

func (v *visit) checkProject(ctx context.Context, in board.Installation, state project.State, refused []project.Item) Findings {
	it, all := about(Project, string(in.Account)), fmt.Sprintf("%s/orgs/%s/projects", v.Site.Web, in.Account)
	const soon = "`drover serve` sees to that within ten minutes."
	found, err := state.Find(ctx, v.GitHub, in)
	switch {
	case err != nil:
		return it.unread(err)
	case found == nil && state.Choice != project.Own:
		return it.problem("there is no Project %d", state.Choice).fix("Give `project` in "+policy.Path+" the number in the Project's address.", all)
	case found == nil && state.WriteError != "":
		return it.problem("Drover cannot create its Project: %s", state.WriteError).fix("Allow Projects in the organisation's settings, or "+noProject, all)
	case found == nil:
		return it.warning("Drover has not created its Project yet").fix(soon, all)
	case found.Closed:
		return it.problem("Project %d is closed", found.Number).fix("Reopen it, or "+noProject, found.URL)
	}

	layout, mend, err := found.Fit(state.Layout)
	url, hasBoard := found.BoardURL(layout)
	switch {
	case err != nil:
		return it.problem("Project %d cannot be used: %v", found.Number, err).fix("Rename that field, and Drover adds its own.", found.URL+"/settings")
	case len(mend) > 0 && state.WriteError != "":
		return it.problem("Drover cannot add its fields to Project %d: %s", found.Number, state.WriteError).fix("Put that right, or "+noProject, found.URL+"/settings")
	case len(mend) > 0:
		return it.warning("Project %d lacks the field %q, or some of its options", found.Number, mend[0].Name).fix(soon, found.URL)
	case len(refused) > 0:
		first := refused[0]
		return it.problem("GitHub refused %d of the items of Project %d, such as %s#%d: %s", len(refused), found.Number, first.Repo, first.Card.Number, first.WriteError).
			fix("Put that right. Drover tries again when the card or the policy changes.", url)
	case !hasBoard:
		return it.warning("Project %d has no board whose columns are the lanes", found.Number).
			fix(fmt.Sprintf("Add a view with the Board layout, and choose %q under \"Column by\".", layout[project.RoleLane].Name), url)
	}
	return it.ok("the board is at %s", url)
}
