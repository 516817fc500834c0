package job

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// MCPServer is a server of the Model Context Protocol for a job's coder. It has a
// Command, which runs in the coder's sandbox, or a URL.
type MCPServer struct {
	Name    string `json:"name"`
	Command string `json:"command,omitempty"`
	URL     string `json:"url,omitempty"`
}

// mcpName leaves room for a tool's name: agents join the two, and providers take 64 characters.
var mcpName = regexp.MustCompile(`^[A-Za-z][\w-]{0,31}$`)

// Check returns an error that reads on from a mention of the server.
func (s MCPServer) Check() error {
	address, err := url.Parse(s.URL)
	switch {
	case !mcpName.MatchString(s.Name):
		return errors.New("needs a name of up to 32 letters, digits, - and _ that starts with a letter")
	case (strings.TrimSpace(s.Command) == "") == (s.URL == ""):
		return errors.New("needs either a command or a url")
	case s.URL != "" && (err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http")):
		return errors.New("needs a url that starts with https:// or http://")
	}
	return nil
}
