// Package model is a scripted stand-in for a model service. It speaks OpenAI's
// chat and Responses APIs and Anthropic's Messages API, well enough to make real
// coding agents work through their own tools.
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Script is what the model does with every prompt: it writes the files, calls
// the tools, runs the command, and ends its turn with the text.
type Script struct {
	// Key, if set, is the only one that the model takes.
	Key   string
	Files []File
	// Tools are those of MCP servers, as "server/tool". They take no arguments.
	Tools   []string
	Command string
	Text    string
	// Question is asked after the command, through the agent's own tool. It offers "Yes" and "No".
	Question string
	// Then are played in its place once the user has said their words. The last that fits counts.
	Then []Turn
	// Failure, if set, is the answer to every request instead.
	Failure Failure
	// RetryAfter goes with RateLimited. Zero sends no such header.
	RetryAfter time.Duration
}

// Turn is what the model does from the user's message that has On.
type Turn struct {
	On string
	Script
}

// File is a file to write, by its path from the agent's working folder. Some
// agents refuse to overwrite a file that they have not read.
type File struct{ Path, Content string }

// Failure is an HTTP status that the model fails with.
type Failure int

// The ways in which the model can fail.
const (
	RateLimited  Failure = http.StatusTooManyRequests
	Unauthorized Failure = http.StatusUnauthorized
	UnknownModel Failure = http.StatusNotFound
)

// Every answer reports the same usage.
const (
	inputTokens  = 1000
	outputTokens = 100
)

const maxRequest = 16 << 20

// Server plays a Script. It decides by what a request holds and never by
// counting requests, so any number of agents can share it.
type Server struct {
	script Script

	mu      sync.Mutex
	prompts []string
	proxied []string
	latest  string
}

// New returns a server that plays script.
func New(script Script) *Server { return &Server{script: script} }

// Prompts returns the user's text of each request that began a turn, an agent's
// side requests included.
func (s *Server) Prompts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.prompts)
}

// Latest returns all of the user's text in the last request that offered tools.
func (s *Server) Latest() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest
}

// Proxied returns the hosts that were asked for with the server as HTTP proxy.
// It refused them all; any entry is an agent trying to reach the outside.
func (s *Server) Proxied() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.proxied)
}

func (s *Server) record(list *[]string, entry string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, entry)
}

const chatPath = "/v1/chat/completions"

// apis write an answer in the manner of the API at each path.
var apis = map[string]func(stream, answer){
	chatPath:        streamChat,
	"/v1/messages":  streamMessages,
	"/v1/responses": streamResponses,
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect || r.URL.IsAbs() {
		s.record(&s.proxied, r.Host)
		http.Error(w, "this is no proxy", http.StatusForbidden)
		return
	}
	api := apis[r.URL.Path]
	if api == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	var req request
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&req); err != nil {
		writeError(w, http.StatusBadRequest, "invalid_request_error", "invalid_json", err.Error())
		return
	}
	if len(req.Tools) > 0 {
		s.mu.Lock()
		s.latest = req.userText()
		s.mu.Unlock()
	}
	if req.toolResults() == 0 {
		s.record(&s.prompts, req.userText())
	}
	switch {
	case !strings.HasSuffix(r.Header.Get("Authorization"), s.script.Key) && r.Header.Get("X-Api-Key") != s.script.Key:
		writeError(w, http.StatusUnauthorized, "authentication_error", "invalid_api_key", "Invalid API key.")
	case s.script.Failure != 0:
		s.fail(w, req.Model)
	case !req.Stream && r.URL.Path == chatPath && len(req.Tools) == 0:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, wholeChat(s.answer(req)))
	case !req.Stream:
		writeError(w, http.StatusBadRequest, "invalid_request_error", "unsupported_value", "The scripted model only streams, but for a chat without tools.")
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		api(stream{w}, s.answer(req))
	}
}

// An answer is a call of a tool, or else the closing text.
type answer struct {
	id, model, text string
	call            *call
}

// answer plays the first step that has not run to its end. A request that does not
// offer its tool is a side request, for a title say, and gets the text.
func (s *Server) answer(req request) answer {
	script := s.script
	turn := req
	for _, next := range s.script.Then {
		if rest, said := req.after(next.On); said {
			script = next.Script
			turn = rest
		}
	}
	step := turn.toolResults() - turn.interruptedCalls()
	a := answer{id: fmt.Sprint("step_", req.toolResults()), model: req.Model, text: cmp.Or(script.Text, "Done.")}
	switch files := script.Files; {
	case step < len(files):
		a.call = req.firstOffered(writeCalls(files[step]))
	case step < len(files)+len(script.Tools):
		a.call = req.firstOffered(serverCalls(script.Tools[step-len(files)]))
	case step == len(files)+len(script.Tools) && script.Command != "":
		a.call = req.firstOffered(shellCalls(script.Command))
	case script.Question != "":
		a.call = req.firstOffered(questionCalls(script.Question))
	}
	return a
}

func (s *Server) fail(w http.ResponseWriter, model string) {
	switch status := int(s.script.Failure); s.script.Failure {
	case RateLimited:
		if s.script.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(s.script.RetryAfter.Seconds())))
		}
		writeError(w, status, "rate_limit_error", "rate_limit_exceeded", "Rate limit reached.")
	case Unauthorized:
		writeError(w, status, "authentication_error", "invalid_api_key", "Invalid API key.")
	case UnknownModel:
		writeError(w, status, "not_found_error", "model_not_found", "The model "+model+" does not exist.")
	default:
		writeError(w, status, "api_error", "server_error", http.StatusText(status))
	}
}

// writeError writes a body that reads as an error of all three APIs.
func writeError(w http.ResponseWriter, status int, kind, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, object{"type": "error", "error": object{"type": kind, "code": code, "message": message}})
}
