// Package bearer reads the token of a request.
package bearer

import (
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
