package model

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// request has the fields of all three APIs that the script depends on.
type request struct {
	Model    string  `json:"model"`
	Stream   bool    `json:"stream"`
	Messages []entry `json:"messages"`
	Input    entries `json:"input"`
	Tools    []struct {
		Type     string `json:"type"`
		Name     string `json:"name"`
		Function struct {
			Name string `json:"name"`
		} `json:"function"`
	} `json:"tools"`
}

// An entry is a message, an item of input, or a block of content.
type entry struct {
	Role    string  `json:"role"`
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content entries `json:"content"`
}

// entries may be written as one string, which is short for the user's text.
type entries []entry

func (e *entries) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]entry)(e))
	}
	*e = entries{{Role: "user"}}
	return json.Unmarshal(data, &(*e)[0].Text)
}

func (r request) history() entries { return append(entries(r.Messages), r.Input...) }

func (r request) toolResults() int { return r.history().toolResults() }

func (e entries) toolResults() int {
	count := 0
	for _, entry := range e {
		if entry.Role == "tool" || entry.Type == "tool_result" || strings.HasSuffix(entry.Type, "_call_output") {
			count++
		}
		count += entry.Content.toolResults()
	}
	return count
}

func (r request) userText() string {
	var texts []string
	for _, message := range r.history() {
		if message.Role != "user" {
			continue
		}
		for _, block := range append(entries{message}, message.Content...) {
			if block.Text != "" {
				texts = append(texts, block.Text)
			}
		}
	}
	return strings.Join(texts, "\n")
}

// after returns the history that follows the user's first message with these words.
func (r request) after(words string) (rest request, said bool) {
	history := r.history()
	for i := range history {
		if strings.Contains(request{Messages: history[i : i+1]}.userText(), words) {
			return request{Messages: history[i+1:]}, true
		}
	}
	return request{}, false
}

// interruption is the result that OpenCode gives a call that was cancelled.
var interruption = regexp.MustCompile(`Tool execution (aborted|was interrupted)`)

func (r request) interruptedCalls() (count int) {
	for _, message := range r.Messages {
		if message.Role == "tool" && len(message.Content) > 0 && interruption.MatchString(message.Content[0].Text) {
			count++
		}
	}
	return count
}

func (r request) firstOffered(calls []call) *call {
	for _, call := range calls {
		for _, tool := range r.Tools {
			isDeferred := call.search != "" && call.search == cmp.Or(tool.Name, tool.Type)
			if tool.Name == cmp.Or(call.namespace, call.tool) || tool.Function.Name == call.tool || isDeferred {
				return &call
			}
		}
	}
	return nil
}

// A call is one use of an agent's tool.
type call struct {
	// namespace is the group of tools that it belongs to, in the Responses API.
	namespace, tool string
	// search is what an agent offers in place of the tool, whose call it takes all the same.
	search string
	// input is a JSON object, unless the tool is freeform.
	input    string
	freeform bool
}

// writeCalls are how OpenCode, Claude and Codex write a file.
func writeCalls(file File) []call {
	added := "+" + strings.ReplaceAll(strings.TrimSuffix(file.Content, "\n"), "\n", "\n+")
	return []call{
		{tool: "write", input: object{"filePath": file.Path, "content": file.Content}.String()},
		{tool: "Write", input: object{"file_path": file.Path, "content": file.Content}.String()},
		{tool: "apply_patch", input: "*** Begin Patch\n*** Add File: " + file.Path + "\n" + added + "\n*** End Patch\n", freeform: true},
	}
}

// serverCalls are how they call the tool of an MCP server.
func serverCalls(name string) []call {
	server, tool, _ := strings.Cut(name, "/")
	return []call{
		{tool: server + "_" + tool, input: "{}"},
		{tool: "mcp__" + server + "__" + tool, search: "ToolSearch", input: "{}"},
		{namespace: "mcp__" + server, tool: tool, search: "tool_search", input: "{}"},
	}
}

// shellCalls are how they run a command.
func shellCalls(command string) []call {
	return []call{
		{tool: "bash", input: object{"command": command, "description": "Run the scripted command"}.String()},
		{tool: "Bash", input: object{"command": command}.String()},
		{tool: "exec_command", input: object{"cmd": command, "yield_time_ms": 30000}.String()},
	}
}

// questionCalls are how Claude and Codex ask the user.
func questionCalls(question string) []call {
	options := []object{{"label": "Yes", "description": "Do so"}, {"label": "No", "description": "Leave it"}}
	return []call{
		{tool: "AskUserQuestion", input: object{"questions": []object{{"question": question, "header": "Choice", "options": options, "multiSelect": false}}}.String()},
		{tool: "request_user_input", input: object{"questions": []object{{"id": "choice", "question": question, "header": "Choice", "options": options}}}.String()},
	}
}
