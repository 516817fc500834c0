package catalog

import (
	"net/http"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/notify"
)

// The operations on destinations. They are no tools or skills: an agent that
// has read a stranger's text must not be able to send events somewhere.
var (
	Destinations = Operation[struct{}, notify.DestinationList]{Run: UseCases.Destinations, About: About{
		Name: "list_destinations", Method: http.MethodGet, Path: "/destinations", Role: access.RoleAdmin, Title: "List the destinations",
		Summary: "Where notifications go, and how each destination stands, without its URL or secret. Takes the scope *. Not offered over MCP or A2A.",
	}}
	AddDestination = Operation[notify.NewDestination, notify.AddedDestination]{Run: UseCases.AddDestination, About: About{
		Name: "add_destination", Method: http.MethodPost, Path: "/destinations", Status: http.StatusCreated, Role: access.RoleAdmin, Title: "Add a destination",
		Summary: "Has what happens from now on posted to a URL. Takes the scope *. Not offered over MCP or A2A.",
	}}
	RemoveDestination = Operation[notify.DestinationName, notify.DestinationName]{Run: UseCases.RemoveDestination, About: About{
		Name: "remove_destination", Method: http.MethodDelete, Path: "/destinations", Role: access.RoleAdmin, Destructive: true, Title: "Remove a destination",
		Summary: "Forgets a destination, and what it has yet to be sent. Takes the scope *. Not offered over MCP or A2A.",
	}}
	TestDestination = Operation[notify.DestinationToTest, notify.DestinationTest]{Run: UseCases.TestDestination, About: About{
		Name: "test_destination", Method: http.MethodPost, Path: "/destinations/test", Role: access.RoleAdmin, Title: "Test a destination",
		Summary: "Sends a message now. If it arrives, a failing or stopped destination goes on. Takes the scope *. Not offered over MCP or A2A.",
	}}
)
