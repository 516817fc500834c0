package catalog

import (
	"net/http"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
)

// The operations that change something.
var (
	Dispatch = Operation[commands.Dispatch, commands.Dispatched]{Run: UseCases.Dispatch, About: About{
		Name: "dispatch", Method: http.MethodPost, Path: "/cards", Status: http.StatusAccepted, Role: access.RoleDispatch, Title: "Dispatch a card",
		Summary: "Creates a feature, task, epic or plan on a board, now or once other cards are done, and approves it if ready is set. Give an idempotency key, so that a retry is safe.",
	}}
	Command = Operation[commands.Command, commands.Commanded]{Run: UseCases.Command, About: About{
		Name: "command", Method: http.MethodPost, Path: "/commands", Status: http.StatusAccepted, Role: access.RoleDispatch, Destructive: true, Title: "Command a card",
		Summary: "Does what the comment /drover VERB TEXT would do on the card's issue.",
	}}
	TryRung = Operation[commands.NewTrial, commands.QueuedTrial]{Run: UseCases.TryRung, About: About{
		Name: "try_rung", Method: http.MethodPost, Path: "/trials", Status: http.StatusAccepted, Role: access.RoleDispatch, Title: "Try one rung",
		Summary: "Has a runner build a card with one rung of the solve ladder, and throw the work away. It costs a coder's time, and leaves the card and GitHub as they are. Follow it with get_trial.",
	}}
	Link = Operation[commands.Link, commands.Pair]{Run: UseCases.Link, About: About{
		Name: "link", Method: http.MethodPost, Path: "/links", Status: http.StatusCreated, Role: access.RoleDispatch, Title: "Link two cards",
		Summary: "Has one card wait for another, across repositories and accounts. A cycle is refused, with its path.",
	}}
	Unlink = Operation[commands.Pair, commands.Pair]{Run: UseCases.Unlink, About: About{
		Name: "unlink", Method: http.MethodDelete, Path: "/links", Role: access.RoleDispatch, Destructive: true, Title: "Remove a link",
		Summary: "Lets a card stop waiting for another. Removing the last link of a planned card withdraws it.",
	}}
	SaveCursor = Operation[commands.ConsumerCursor, commands.ConsumerCursor]{Run: UseCases.SaveCursor, About: About{
		Name: "save_cursor", Method: http.MethodPost, Path: "/portfolio/cursors", Title: "Save a cursor",
		Summary: "Records how far a consumer has read, so that its next diff starts there.",
	}}
	Pause = Operation[commands.Switch, commands.Switched]{Run: UseCases.Pause, About: About{
		Name: "pause", Method: http.MethodPost, Path: "/pause", Role: access.RoleAdmin, Title: "Pause",
		Summary: "Starts no more jobs and merges nothing, on one board or on all.",
	}}
	Resume = Operation[commands.Switch, commands.Switched]{Run: UseCases.Resume, About: About{
		Name: "resume", Method: http.MethodPost, Path: "/resume", Role: access.RoleAdmin, Title: "Resume",
		Summary: "Undoes a pause.",
	}}
	AddRemote = Operation[commands.NewRemote, query.RemoteState]{Run: UseCases.AddRemote, About: About{
		Name: "add_remote", Method: http.MethodPost, Path: "/remotes", Status: http.StatusCreated, Role: access.RoleAdmin, Title: "Add a remote",
		Summary: "Has another Drover's boards join this one's rollup, plan and events, and take its dispatches and commands. Takes the scope *.",
	}}
	RemoveRemote = Operation[commands.RemoteName, commands.RemoteName]{Run: UseCases.RemoveRemote, About: About{
		Name: "remove_remote", Method: http.MethodDelete, Path: "/remotes", Role: access.RoleAdmin, Destructive: true, Title: "Remove a remote",
		Summary: "Forgets a remote that no card or dispatch waits for. Takes the scope *.",
	}}
)
