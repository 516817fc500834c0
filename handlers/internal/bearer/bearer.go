// Package bearer reads the token of a request.
package bearer

import (
	"context"
	"net/http"
	"strings"

	"github.com/drover/drover/app/access"
)

// Secret takes the secret out of an Authorization header.
func Secret(authorization string) string {
	scheme, secret, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

// Runner authenticates a runner's request.
func Runner(r *http.Request, tokens access.Tokens) (access.Token, error) {
	return access.Authenticate(r.Context(), tokens, Secret(r.Header.Get("Authorization")), access.RoleRunner)
}

// Client authenticates a request to the API, MCP or A2A, by its Authorization header.
func Client(ctx context.Context, tokens access.Tokens, authorization string) (access.Caller, error) {
	token, err := access.Authenticate(ctx, tokens, Secret(authorization), access.RoleRead)
	return token.Caller(), err
}

type callerKey struct{}

// With carries a caller to a handler.
func With(ctx context.Context, caller access.Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// Caller is the one that With has put in. Without one it is nobody, who may do nothing.
func Caller(ctx context.Context) access.Caller {
	caller, _ := ctx.Value(callerKey{}).(access.Caller)
	return caller
}
