package model_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/infra/sim/model"
)

func send(t *testing.T, server *model.Server, method, target, body string) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	server.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), method, target, strings.NewReader(body)))
	return recorder
}

func TestEachAPIPlaysTheStepsInOrder(t *testing.T) {
	for _, api := range []struct {
		path, history, tools, result string
		steps                        []string
	}{
		{
			"/v1/chat/completions", "messages", `{"function":{"name":"write"}},{"function":{"name":"bash"}}`, `,{"role":"tool","content":"ok"}`,
			[]string{`\"filePath\":\"a.txt\"`, `\"command\":\"make\"`, `"content":"Finished."`},
		},
		{
			"/v1/messages?beta=true", "messages", `{"name":"Write"},{"name":"Bash"}`, `,{"role":"user","content":[{"type":"tool_result","content":"ok"}]}`,
			[]string{`\"file_path\":\"a.txt\"`, `\"command\":\"make\"`, `"text":"Finished."`},
		},
		{
			"/v1/responses", "input", `{"name":"apply_patch"},{"name":"exec_command"}`, `,{"type":"function_call_output"}`,
			[]string{`Add File: a.txt\n+one\n+two\n*** End`, `\"cmd\":\"make\"`, `"delta":"Finished."`},
		},
	} {
		t.Run(api.path, func(t *testing.T) {
			server := model.New(model.Script{Files: []model.File{{Path: "a.txt", Content: "one\ntwo\n"}}, Command: "make", Text: "Finished."})
			expect := func(tools string, results int, want string) {
				t.Helper()
				body := fmt.Sprintf(`{"stream":true,"tools":[%s],%q:[{"role":"system","content":"Be good."},{"role":"user","content":"Go."}%s]}`,
					tools, api.history, strings.Repeat(api.result, results))
				if got := send(t, server, http.MethodPost, api.path, body).Body.String(); !strings.Contains(got, want) {
					t.Errorf("after %d results, no %s in\n%s", results, want, got)
				}
			}
			expect("", 0, "Finished.") // A side request.
			for results, want := range api.steps {
				expect(api.tools, results, want)
			}
			if got := server.Prompts(); !slices.Equal(got, []string{"Go.", "Go."}) {
				t.Errorf("Prompts() = %q", got)
			}
		})
	}
}

func TestAStepThatWasInterruptedIsPlayedAgain(t *testing.T) {
	server := model.New(model.Script{Command: "make"})
	body := `{"stream":true,"tools":[{"function":{"name":"bash"}}],"messages":[{"role":"tool","content":"Tool execution aborted"}]}`
	if got := send(t, server, http.MethodPost, "/v1/chat/completions", body).Body.String(); !strings.Contains(got, `\"command\":\"make\"`) {
		t.Errorf("no command in\n%s", got)
	}
}

func TestFailures(t *testing.T) {
	for _, test := range []struct {
		script           model.Script
		status           int
		code, retryAfter string
	}{
		{model.Script{Failure: model.RateLimited}, 429, "rate_limit_exceeded", ""},
		{model.Script{Failure: model.RateLimited, RetryAfter: time.Hour}, 429, "rate_limit_exceeded", "3600"},
		{model.Script{Failure: model.Unauthorized}, 401, "invalid_api_key", ""},
		{model.Script{Failure: model.UnknownModel}, 404, "model_not_found", ""},
	} {
		got := send(t, model.New(test.script), http.MethodPost, "/v1/messages", `{}`)
		if got.Code != test.status || got.Header().Get("Retry-After") != test.retryAfter || !strings.Contains(got.Body.String(), test.code) {
			t.Errorf("%+v: got %d %v %s", test.script, got.Code, got.Header(), got.Body)
		}
	}
}

func TestProxyRequestsAreRefusedAndRecorded(t *testing.T) {
	server := model.New(model.Script{})
	for method, target := range map[string]string{http.MethodConnect: "a.invalid:443", http.MethodPost: "http://b.invalid/v1/messages"} {
		if got := send(t, server, method, target, `{"stream":true}`); got.Code != http.StatusForbidden {
			t.Errorf("%s %s: status %d", method, target, got.Code)
		}
	}
	if got := slices.Sorted(slices.Values(server.Proxied())); !slices.Equal(got, []string{"a.invalid:443", "b.invalid"}) {
		t.Errorf("Proxied() = %q", got)
	}
}
