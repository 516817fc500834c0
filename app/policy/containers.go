package policy

import (
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// taggedImage matches a container's image, such as postgres:16.
var taggedImage = regexp.MustCompile(`^[a-z][\w./:-]*(:[\w.-]+|@sha256:\w+)$`)

// noContainers is for someone who writes services as for Actions or Compose.
const noContainers = `Unlike Actions, Drover starts no containers: install the server on the runner, and list the command that starts it, ` +
	`as in "- run: redis-server --port $PORT". Drover's docs/services.md has one for PostgreSQL`

// imageIn returns the first node that names an image, or nil.
func imageIn(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.ScalarNode && taggedImage.MatchString(node.Value) {
		return node
	}
	if node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Value == "image" {
				return pair[1]
			}
		}
	}
	for _, child := range node.Content {
		if image := imageIn(child); image != nil {
			return image
		}
	}
	return nil
}

// startsContainer matches Docker's or Podman's program where a command starts.
var startsContainer = regexp.MustCompile(`(?m)(?:^|[;&|(])\s*(?:(?:exec|sudo|\w+=\S*)\s+)*(?:\S*/)?((?:docker|podman)(?:-compose)?)\s`)

// Advice tells of what is valid, but will fail on a runner with default settings.
func (p Policy) Advice() []string {
	var advice []string
	check := func(key, command string) {
		if match := startsContainer.FindStringSubmatch(command); match != nil {
			advice = append(advice, fmt.Sprintf("%s runs %s, which does not work in a runner's sandbox; run the program itself, without a container", key, match[1]))
		}
	}
	check("setup", string(p.Setup))
	check("format", string(p.Format))
	check("gate", string(p.Gate))
	for i, service := range p.Services {
		check(fmt.Sprintf("entry %d of services", i+1), string(service.Run+"\n"+service.Ready))
	}
	for i, server := range p.MCP {
		check(fmt.Sprintf("entry %d of mcp", i+1), server.Command)
	}
	return append(advice, p.routineAdvice()...)
}
