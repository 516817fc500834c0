package hub

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	codeLife      = 10 * time.Minute
	userTokenLife = 8 * time.Hour
)

// oauth is the App's part in signing people in.
type oauth struct {
	clientSecret string
	callbacks    []string
	codes        map[string]consent
}

// consent is what a code stands for.
type consent struct {
	person              *account
	callback, challenge string
	expires             time.Time
}

// AddCallbackURL registers an address to which people may be sent back after signing in.
func (h *Hub) AddCallbackURL(address string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.app.callbacks = append(h.app.callbacks, address)
}

// RevokeAuthorization is a person taking back what they let the App do in their name.
func (h *Hub) RevokeAuthorization(login string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.tokens, func(_ string, who *principal) bool { return who.throughApp && who.account == h.account(login) })
}

// authorizePage lets the visitor be anyone, where GitHub would ask for a password.
func (h *Hub) authorizePage(w http.ResponseWriter, r *http.Request) error {
	a, query := h.app, r.URL.Query()
	callback := query.Get("redirect_uri")
	switch {
	case a == nil || query.Get("client_id") != a.clientID():
		return errNotFound
	case !slices.Contains(a.callbacks, callback):
		return refuse(http.StatusBadRequest, "The redirect_uri is not associated with this application.")
	case query.Has("code_challenge") && query.Get("code_challenge_method") != "S256":
		return refuse(http.StatusBadRequest, "The code_challenge_method must be S256.")
	case r.Method != http.MethodPost:
		people := where(slices.Sorted(maps.Keys(h.accounts)), func(login string) bool { return h.accounts[login].kind == kindUser })
		return pages.ExecuteTemplate(w, "authorize", object{"Name": a.name, "People": people})
	}
	answer := url.Values{"state": query["state"]}
	if person := h.account(r.PostFormValue("login")); person == nil || person.kind != kindUser {
		answer.Set("error", "access_denied")
		answer.Set("error_description", "The user has denied your application access.")
	} else {
		answer.Set("code", rand.Text())
		a.codes[answer.Get("code")] = consent{person, callback, query.Get("code_challenge"), time.Now().Add(codeLife)}
	}
	return sendBack(w, r, callback, answer, "")
}

// accessToken answers 200 whatever happens, and as a form unless JSON is asked for.
func (h *Hub) accessToken(w http.ResponseWriter, r *http.Request) error {
	answer := h.redeem(r.Form)
	if strings.Contains(r.Header.Get("Accept"), "application/json") {
		w.Header().Set("Content-Type", jsonType)
		return json.NewEncoder(w).Encode(answer)
	}
	form := url.Values{}
	for name, value := range answer {
		form.Set(name, fmt.Sprint(value))
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	_, err := w.Write([]byte(form.Encode()))
	return err
}

func (h *Hub) redeem(form url.Values) object {
	failure := func(code, description string) object { return object{"error": code, "error_description": description} }
	a := h.app
	if a == nil || form.Get("client_id") != a.clientID() || form.Get("client_secret") != a.clientSecret {
		return failure("incorrect_client_credentials", "The client id or the client secret is wrong.")
	}
	given := a.codes[form.Get("code")]
	delete(a.codes, form.Get("code"))
	proof := sha256.Sum256([]byte(form.Get("code_verifier")))
	switch {
	case time.Now().After(given.expires), given.challenge != "" && given.challenge != base64.RawURLEncoding.EncodeToString(proof[:]):
		return failure("bad_verification_code", "The code is wrong, used or expired.")
	case form.Has("redirect_uri") && form.Get("redirect_uri") != given.callback:
		return failure("redirect_uri_mismatch", "The redirect_uri is not the one that the code was given for.")
	}
	token := "ghu_" + (rand.Text() + rand.Text())[:36]
	h.tokens[token] = &principal{account: given.person, throughApp: true, expires: time.Now().Add(userTokenLife)}
	return object{"access_token": token, "token_type": "bearer", "scope": "", "expires_in": int(userTokenLife.Seconds())}
}

func asUserOfApp(c *call) error {
	if !c.who.throughApp {
		return refuse(http.StatusForbidden, "You must authenticate with an access token authorized to a GitHub App.")
	}
	return nil
}

// sharedWith leaves out a public repository in which the person has no role of their own.
func (c *call) sharedWith(in *installation) []*repo {
	return where(c.reposOf(in), func(r *repo) bool { return r.association(c.who.account) != "NONE" })
}

func (c *call) listUserInstallations() (any, error) {
	found := where(c.installations, func(in *installation) bool { return len(c.sharedWith(in)) > 0 })
	return object{"total_count": len(found), "installations": each(page(c, found), c.installationJSON)}, nil
}

func (c *call) listUserInstallationRepos() (any, error) {
	in := c.namedInstallation()
	if in == nil || len(c.sharedWith(in)) == 0 {
		return nil, errNotFound
	}
	repos := c.sharedWith(in)
	return object{"total_count": len(repos), "repositories": each(page(c, repos), func(r *repo) object {
		return with(c.repoJSON(r), object{"permissions": r.roleOf(c.who.account).json()})
	})}, nil
}
