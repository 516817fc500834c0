package hub_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/drover/drover/infra/sim/hub"
)

func TestSigningIn(t *testing.T) {
	w := newWorld(t)
	const callback, verifier = "https://drover.invalid/back", "a-verifier"
	w.AddCallbackURL(callback)
	must(w.AddRepo(hub.Repo{Name: "acme/site", Public: true}))
	browser := client{w: w}.with("Content-Type", "application/x-www-form-urlencoded")
	challenge := sha256.Sum256([]byte(verifier))
	authorize := func(back string) string {
		return "POST " + w.URL() + "/login/oauth/authorize?" + url.Values{
			"client_id": {w.App().ClientID}, "redirect_uri": {back}, "state": {"s"},
			"code_challenge": {base64.RawURLEncoding.EncodeToString(challenge[:])}, "code_challenge_method": {"S256"},
		}.Encode()
	}
	code := func() string {
		answer := must(url.Parse(browser.do(302, authorize(callback), "login=triager").header.Get("Location"))).Query()
		w.equal("state", answer.Get("state"), "s")
		return answer.Get("code")
	}
	redeem := func(secret, code, verifier string) url.Values {
		return must(url.ParseQuery(browser.do(200, "POST "+w.URL()+"/login/oauth/access_token",
			"client_id=%s&client_secret=%s&code=%s&code_verifier=%s", w.App().ClientID, secret, code, verifier).body))
	}

	browser.do(400, authorize(callback+"/elsewhere"), "login=triager")
	secret, good := w.App().ClientSecret, code()
	w.equal("wrong secret", redeem("wrong", good, verifier).Get("error"), "incorrect_client_credentials")
	w.equal("wrong verifier", redeem(secret, code(), "wrong").Get("error"), "bad_verification_code")
	person := client{w: w, token: redeem(secret, good, verifier).Get("access_token")}
	w.equal("used code", redeem(secret, good, verifier).Get("error"), "bad_verification_code")

	w.as(w.triager).do(403, "GET /user/installations", "")
	w.equal("installations", person.do(200, "GET /user/installations", "").at("total_count"), "1")
	repos := person.do(200, fmt.Sprintf("GET /user/installations/%d/repositories", w.installation), "")
	w.equal("repositories with a role", repos.at("total_count"), "1")
	w.equal("a triager cannot push", strings.Contains(repos.body, `"push":false`), true)
	w.RevokeAuthorization("triager")
	person.do(401, "GET /user", "")
}
