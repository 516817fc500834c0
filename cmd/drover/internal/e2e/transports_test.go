package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
)

// transport is a way to the operations, with those that it says it has.
type transport struct {
	name       string
	operations []string
	ask        func(m manager, operation, input string) string
}

func (m manager) transports() []transport {
	var tools struct {
		Result struct{ Tools []struct{ Name string } }
	}
	check(json.Unmarshal([]byte(m.rpc("/mcp", "tools/list", `{}`)), &tools))
	mcp := transport{name: "MCP", ask: func(m manager, operation, input string) string {
		return m.rpc("/mcp", "tools/call", fmt.Sprintf(`{"name": %q, "arguments": %s}`, operation, input))
	}}
	for _, tool := range tools.Result.Tools {
		mcp.operations = append(mcp.operations, tool.Name)
	}

	var card struct{ Skills []struct{ ID string } }
	m.get("/.well-known/agent-card.json", "", &card)
	stamp := regexp.MustCompile(`"timestamp":"[^"]*"`)
	a2a := transport{name: "A2A", ask: func(m manager, operation, input string) string {
		message := fmt.Sprintf(`{"message": {"messageId": "1", "role": "ROLE_USER", "parts": [{"data": {"skill": %q, "input": %s}}]}}`, operation, input)
		return stamp.ReplaceAllString(m.rpc("/a2a", "SendMessage", message), "")
	}}
	for _, skill := range card.Skills {
		a2a.operations = append(a2a.operations, skill.ID)
	}
	forAgents := slices.DeleteFunc(slices.Sorted(maps.Keys(inputs)), func(name string) bool { return name == "watch" || strings.Contains(name, "_destination") })
	if !slices.Equal(mcp.operations, forAgents) || !slices.Equal(slices.Sorted(slices.Values(a2a.operations)), mcp.operations) {
		m.Errorf("the tools are %v and the skills %v, want every route but the watch and those of destinations", mcp.operations, a2a.operations)
	}
	return []transport{m.routes(), mcp, a2a}
}

func (d transport) checkRoles(w *world) {
	for _, name := range d.operations {
		input := strings.NewReplacer("THERE", repo, "OWNER", "acme").Replace(inputs[name][0])
		w.expectText(name+" without a token", d.ask(manager{w, "drv_wrong"}, name, input), `"status":401`)
		w.expectText(name+" with a runner's", d.ask(manager{w, w.runnerToken}, name, input), `"status":403`)
		reads := slices.Contains([]string{"list_boards", "read_board", "get_card", "get_transcript", "get_trial", "rollup", "plan", "diff", "watch", "save_cursor", "retro", "doctor", "list_routines"}, name)
		answer := d.ask(manager{w, w.apiToken}, name, input)
		if refused := strings.Contains(answer, "wrong role") || strings.Contains(answer, "unknown tool"); refused == reads {
			w.Errorf("%s, %s with the role read: %s", d.name, name, answer)
		}
	}
}

func (d transport) checkSizeLimit(m manager) {
	answer := d.ask(m, "save_cursor", `{"consumer": "a", "cursor": "now"`+strings.Repeat(" ", catalog.MaxRequest)+`}`)
	if !strings.Contains(answer, "too large") && !strings.Contains(answer, "exceeds") {
		m.Errorf("%s takes a request past the limit: %.200s", d.name, answer)
	}
}

// routes also holds each answer against the OpenAPI document.
func (m manager) routes() transport {
	_, text := m.send(http.MethodGet, "/api/v1/openapi-3.0.json", "")
	document := must(openapi3.NewLoader().LoadFromData([]byte(text)))
	type route struct{ method, path string }
	routes := map[string]route{}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			routes[operation.OperationID] = route{method, path}
		}
	}
	return transport{name: "the API", operations: slices.Sorted(maps.Keys(routes)), ask: func(m manager, operation, input string) string {
		route := routes[operation]
		path, body := requestFor(route.method, route.path, input)
		status, answer := m.send(route.method, path, body)
		responses := document.Paths.Value(route.path).GetOperation(route.method).Responses
		content := responses.Default().Value.Content["application/problem+json"]
		if status < http.StatusBadRequest {
			content = responses.Status(status).Value.Content["application/json"]
		}
		var value any
		if content != nil && !strings.Contains(input, "format") {
			check(json.Unmarshal([]byte(answer), &value))
			if err := content.Schema.Value.VisitJSON(value); err != nil {
				m.Errorf("%s: the answer is not as documented: %v", operation, err)
			}
		}
		return answer
	}}
}

func requestFor(method, path, input string) (_, body string) {
	if method == http.MethodPost {
		return path, input
	}
	var fields map[string]any
	check(json.Unmarshal([]byte(input), &fields))
	if start, _, isCard := strings.Cut(path, "{owner}"); isCard {
		return start + strings.NewReplacer("#", "/", "@", "/@").Replace(fields["card"].(string)), ""
	}
	values := url.Values{}
	for name, value := range fields {
		values.Set(name, fmt.Sprint(value))
	}
	return path + "?" + values.Encode(), ""
}

func (m manager) rpc(path, method, params string) string {
	_, answer := m.send(http.MethodPost, path, fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params))
	return answer
}

// send reads a stream only as far as the events that there are already.
func (m manager) send(method, path, body string) (status int, answer string) {
	request := must(http.NewRequestWithContext(m.Context(), method, m.url+path, strings.NewReader(body)))
	request.Header = http.Header{"Authorization": {"Bearer " + m.token}, "Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}}
	request.Header.Set("A2A-Version", "1.0")
	if strings.HasPrefix(path, "/api/") {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded") // as curl -d has it
	}
	var known query.Diff
	if strings.Contains(path, "/watch?") {
		m.get(strings.Replace(path, "/watch?", "/diff?", 1), m.token, &known)
	}
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	if response.Header.Get("Content-Type") != "text/event-stream" {
		return response.StatusCode, string(must(io.ReadAll(response.Body)))
	}
	for lines := bufio.NewScanner(response.Body); strings.Count(answer, "\ndata: ") < len(known.Events) && lines.Scan(); {
		answer += "\n" + lines.Text()
	}
	return response.StatusCode, answer
}
