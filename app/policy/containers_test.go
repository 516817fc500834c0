package policy

import (
	"strings"
	"testing"
)

func TestAdviceOnContainers(t *testing.T) {
	for text, want := range map[string]string{
		"services: [redis-server, docker run --rm postgres:16]":     "entry 2 of services runs docker",
		"gate: make && A=b /usr/bin/docker-compose run tests":       "gate runs docker-compose",
		"mcp: [{name: a, command: exec podman run -i server}]":      "entry 1 of mcp runs podman",
		"gate: go test ./docker ./app\nsetup: ./docker-free.sh now": "",
	} {
		parsed, err := Parse(File{Name: "drover.yml", Text: text})
		got, _, _ := strings.Cut(strings.Join(parsed.Advice(), ""), ",")
		if got != want || err != nil {
			t.Errorf("%s: got %q (%v), want %q", text, got, err, want)
		}
	}
}
