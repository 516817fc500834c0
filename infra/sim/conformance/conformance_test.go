package conformance

import (
	"net/url"
	"strings"
	"testing"

	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

func TestRecorderCanFail(t *testing.T) {
	testenv.NPM(t, restFile)
	const pulls, refs = "/repos/{owner}/{repo}/pulls", "/repos/{owner}/{repo}/git/refs"
	call := func(method, route, query, body string, status int, response string) func(*Recorder) {
		values, _ := url.ParseQuery(query)
		return func(r *Recorder) {
			r.exchange(hub.Exchange{
				Call:   hub.Call{App: true, Method: method, Route: route, Query: values, Body: body, Status: status},
				Params: map[string]string{"owner": "acme", "repo": "app"}, Response: []byte(response),
			})
		}
	}
	graphQL := func(body string) func(*Recorder) { return call("POST", hub.GraphQL, "", body, 200, "{}") }
	webhook := func(event, action, payload string) func(*Recorder) {
		return func(r *Recorder) { r.delivery(hub.Delivery{Event: event, Action: action, Payload: []byte(payload)}) }
	}
	const refused = `{"message":"no","documentation_url":"x"}`
	for _, tc := range []struct {
		record func(*Recorder)
		want   string
	}{
		{call("GET", pulls, "state=all", "", 200, "[]"), ""},
		{call("GET", "", "", "", 404, refused), "no such route"},
		{call("GET", "/repos/{owner}/{repo}/wishes", "", "", 200, "[]"), "describes no such thing"},
		{call("GET", pulls, "state=merged", "", 200, "[]"), `parameter "state"`},
		{call("GET", pulls, "per_page=many", "", 200, "[]"), `parameter "per_page"`},
		{call("GET", pulls, "branch=x", "", 200, "[]"), `unknown parameter "branch"`},
		{call("GET", pulls, "", "", 200, `[{"id":1}]`), "is missing"},
		{call("GET", pulls, "", "", 200, `null`), "response 200"},
		{call("GET", pulls, "", "", 201, `[]`), "does not answer with this status"},
		{call("GET", pulls, "", "", 401, `{}`), `"message" is missing`},
		{call("GET", pulls, "", "", 500, refused), "the simulator failed"},
		{call("POST", refs, "", `{"ref":"refs/heads/x"}`, 422, refused), `"sha" is missing`},
		{call("POST", refs, "", `{"ref":"refs/heads/x","sha":7}`, 422, refused), "/sha"},
		{call("POST", refs, "", `{"ref":"refs/heads/x","sha":"a","forse":true}`, 422, refused), `unknown field "forse"`},
		{graphQL(`{"query":"{viewer{login}}"}`), ""},
		{graphQL(`{"query":"{viewer{nickname}}"}`), "nickname"},
		{graphQL(`{"query":"query($id:ID!){node(id:$id){id}}"}`), "must be defined"},
		{webhook("issues", "opened", `{"action":"opened"}`), `"issue" is missing`},
		{webhook("issues", "admired", `{}`), "describes no such thing"},
	} {
		r := &Recorder{}
		tc.record(r)
		if got := strings.Join(r.Problems(), "\n"); !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
			t.Errorf("%v: want a problem with %q, got %q", r.Seen(), tc.want, got)
		}
	}
}
