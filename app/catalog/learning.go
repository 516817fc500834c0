package catalog

import (
	"net/http"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
)

// The operations by which a repository gets better to work in.
var (
	Onboard = Operation[commands.ChoreRequest, commands.ChoreCard]{Run: UseCases.Onboard, About: About{
		Name: "onboard", Method: http.MethodPost, Path: "/onboard", Status: http.StatusAccepted, Role: access.RoleDispatch, Title: "Onboard a repository",
		Summary: "Has a runner check a repository's base, gate, CI, agent instructions and ignored files. One pull request adds what is safe, and lists what a person must decide. Safe to repeat.",
	}}
	Retro = Operation[query.RetroQuery, query.Retro]{Run: UseCases.Retro, About: About{
		Name: "retro", Method: http.MethodGet, Path: "/retro", Title: "Look back on the work",
		Summary: "Gives each board's first-try, escalation and block rates, also by coder, and its failures by class, with the lessons that follow.",
	}}
	ProposeLessons = Operation[commands.ChoreRequest, commands.ChoreCard]{Run: UseCases.ProposeLessons, About: About{
		Name: "propose_lessons", Method: http.MethodPost, Path: "/retro/proposals", Status: http.StatusAccepted, Role: access.RoleDispatch, Title: "Propose lessons",
		Summary: "Has a coder read what a board's reviewers kept asking for, and what its gate and CI kept refusing. One pull request adds the lessons that two or more cards show to its AGENTS.md, for a person to merge. Safe to repeat.",
	}}
)
