package hub

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// authenticate finds who sent r. No credentials at all is the zero principal.
func (h *Hub) authenticate(r *http.Request) (*principal, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if _, password, ok := r.BasicAuth(); ok {
		secret = password
	}
	who := h.tokens[secret]
	switch {
	case scheme == "":
		return &principal{}, nil
	case who == nil && strings.EqualFold(scheme, "bearer") && strings.HasPrefix(secret, "eyJ") && h.app != nil:
		return h.authenticateApp(secret)
	case who == nil, who.throughApp && time.Now().After(who.expires):
		return &principal{}, errBadCredentials
	case who.installation == nil:
		return who, nil
	case time.Now().After(who.expires) || !slices.Contains(h.installations, who.installation):
		return who, errBadCredentials
	case !who.installation.suspended.IsZero():
		return who, errSuspended
	}
	return who, nil
}

func (h *Hub) authenticateApp(token string) (*principal, error) {
	for _, a := range h.apps {
		if a != h.app && a.verify(token, h.now()) == nil {
			return &principal{account: a.bot, jwt: true}, nil
		}
	}
	who := &principal{account: h.app.bot, jwt: true}
	if !slices.Contains(h.apps, h.app) {
		return who, refuse(http.StatusNotFound, "Integration not found")
	}
	return who, h.app.verify(token, h.now())
}

func (a *app) verify(token string, now time.Time) error {
	claims := jwt.MapClaims{}
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"RS256"}), jwt.WithJSONNumber(), jwt.WithoutClaimsValidation())
	_, err := parser.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return &a.key.PublicKey, nil })
	issuer := fmt.Sprint(claims["iss"])
	var problem string
	switch {
	case err != nil, issuer != a.fullID() && issuer != a.clientID():
		problem = "A JSON web token could not be decoded"
	case !claims.VerifyIssuedAt(now.Unix(), true):
		problem = "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued"
	case !claims.VerifyExpiresAt(now.Unix(), true):
		problem = "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires"
	case claims.VerifyExpiresAt(now.Add(10*time.Minute).Unix(), true):
		problem = "'Expiration time' claim ('exp') is too far in the future"
	default:
		return nil
	}
	return refuse(http.StatusUnauthorized, "%s", problem)
}

// ExpireTokens ends every token that the App was given now, whatever its holder was told.
func (h *Hub) ExpireTokens() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, who := range h.tokens {
		who.expires = time.Time{}
	}
}

type tokenRequest struct {
	Repositories  []string    `json:"repositories"`
	RepositoryIDs []int64     `json:"repository_ids"`
	Permissions   Permissions `json:"permissions"`
}

func (c *call) createToken(in tokenRequest) (any, error) {
	inst := c.namedInstallation()
	switch {
	case inst == nil:
		return nil, errNotFound
	case !inst.suspended.IsZero():
		return nil, errSuspended
	}
	who := &principal{
		account: c.app.bot, installation: inst, permissions: maps.Clone(inst.permissions),
		expires: time.Now().UTC().Add(time.Hour).Truncate(time.Second),
	}
	for name, level := range in.Permissions {
		if !inst.permissions.allow(name, level) {
			return nil, unprocessable("The permissions requested are not granted to this installation.")
		}
	}
	if len(in.Permissions) > 0 {
		who.permissions = in.Permissions
		who.permissions["metadata"] = "read"
	}
	covered := c.reposOf(inst)
	for _, name := range in.Repositories {
		who.repos = append(who.repos, first(covered, func(r *repo) bool { return strings.EqualFold(r.name, name) }))
	}
	for _, id := range in.RepositoryIDs {
		who.repos = append(who.repos, first(covered, func(r *repo) bool { return r.id == id }))
	}
	if slices.Contains(who.repos, nil) {
		return nil, unprocessable("There is at least one repository that does not exist or is not accessible to the parent installation.")
	}
	token := newInstallationToken(c.app.id)
	c.tokens[token] = who
	out := object{"token": token, "expires_at": who.expires, "permissions": who.permissions, "repository_selection": selection(inst.selected)}
	if who.repos != nil {
		out["repository_selection"], out["repositories"] = "selected", each(who.repos, c.repoJSON)
	}
	return out, nil
}

// newInstallationToken has the length and the punctuation of GitHub's.
func newInstallationToken(appID int64) string {
	part := func(n int) string { return strings.Repeat(rand.Text(), n) }
	return fmt.Sprintf("ghs_%d_eyJ%s.eyJ%s_%s.%s-%s", appID, part(1), part(6), part(6), part(3), part(3))
}

func (c *call) revokeToken() (any, error) {
	c.who.expires = time.Time{}
	return nil, nil
}
