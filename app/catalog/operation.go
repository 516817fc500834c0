// Package catalog names the use cases that the API, the CLI, MCP and A2A share.
// A transport only carries a caller and an input to one, and its answer back.
package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/query"
)

// UseCases is all that a caller can ask for. Each checks the caller's role and scope itself.
type UseCases struct {
	*query.Queries
	*commands.Commands
	*notify.Notifier
	// Health is nil outside the service, which alone has GitHub.
	Health *health.Health
}

// Operation is one use case, with its names at every transport.
type Operation[In, Out any] struct {
	About
	Run func(UseCases, context.Context, access.Caller, In) (Out, error)
}

// About is what the transports tell of an operation.
type About struct {
	// Name is that of the MCP tool, the A2A skill and the OpenAPI operation.
	Name string
	// Method is POST for an input in the body. Any other has it in the query, by
	// the fields' query tags. Path is below Prefix.
	Method, Path string
	// Status is zero for 200.
	Status int
	// Role is the one that the use case asks for, if that is more than read.
	Role           access.Role
	Title, Summary string
	// Destructive is true for one that can stop or undo work.
	Destructive bool
}

// Prefix starts the path of every route.
const Prefix = "/api/v1"

// MCPPath is where the operations are tools.
const MCPPath = "/mcp"

// MaxRequest is the largest request to the API, MCP or A2A. A larger one gets 413, or from A2A a JSON-RPC error.
//
//drover:limit requests bytes
const MaxRequest = 1 << 20

// ReadOnly reports whether the operation changes nothing.
func (a About) ReadOnly() bool { return a.Method == http.MethodGet }

// Needs is the least role that the operation takes.
func (a About) Needs() access.Role { return cmp.Or(a.Role, access.RoleRead) }

// Description is the summary, with the role.
func (a About) Description() string { return fmt.Sprintf("%s Role: %s.", a.Summary, a.Needs()) }

// Call runs the operation on an input in JSON. A field that it does not know is
// an error, since a mistyped idempotency key would otherwise double the work.
func (o Operation[In, Out]) Call(ctx context.Context, cases UseCases, caller access.Caller, input json.RawMessage) (out Out, err error) {
	var in In
	if len(input) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(input))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil {
			return out, query.Invalid.Errorf("the input does not fit %s: %v", o.Name, err)
		}
	}
	return o.Run(cases, ctx, caller, in)
}

// Texter is an answer that its caller may have asked to get as plain text.
type Texter interface {
	// Text is empty if they have not.
	Text() string
}

// TextOf is empty for an answer that goes out as JSON.
func TextOf[Out any](out Out) string {
	if texter, ok := any(out).(Texter); ok {
		return texter.Text()
	}
	return ""
}

// Unavailable is all that a caller is told of an error that is not Tellable.
const Unavailable = "the service cannot answer now; its log says why"

// Tellable reports whether an error is one that the caller may be shown. Any
// other could name what is outside their scope.
func Tellable(err error) bool {
	_, refused := errors.AsType[*query.Error](err)
	return refused || errors.Is(err, access.ErrWrongRole) || errors.Is(err, access.ErrUnknownToken)
}
