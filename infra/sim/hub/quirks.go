package hub

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

// Quirks are ways in which GitHub behaves only for some users, or on some days.
type Quirks struct {
	// Forbidden and Null each name one field that the App's queries do not get: with
	// a FORBIDDEN error, or without any. The name is the field's path in the answer,
	// such as repository.issue.labels.nodes.*.name, where * is any entry of a list.
	Forbidden, Null string
	// OldServer is an Enterprise Server without sub-issues and dependencies.
	OldServer bool
	// LaggingSummary has the summary of an issue's dependencies count none, as just after the first is added.
	LaggingSummary bool
	// TooQuick refuses the App's writes as submitted too quickly, and Abuse with the
	// code abuse. Neither says that it is a rate limit.
	TooQuick, Abuse bool
	// MostMutations is how many one call can hold before it times out. Zero is 20.
	MostMutations int
	// WorkflowTimeouts is how many of the App's next ref updates fail because GitHub
	// could not compare their workflows in time.
	WorkflowTimeouts int
	// DraftTime is how long reviews were pending. They and their comments were created
	// that long before they were published.
	DraftTime time.Duration
}

// SetQuirks replaces the quirks. A hub starts with none.
func (h *Hub) SetQuirks(quirks Quirks) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.quirks = quirks
}

// withhold is a graph.Censor.
func (c *call) withhold(path []any) (withheld bool, err error) {
	if !c.who.isApp() || c.quirks.Forbidden+c.quirks.Null == "" {
		return false, nil
	}
	names := each(path, func(step any) string {
		if name, isField := step.(string); isField {
			return name
		}
		return "*"
	})
	name := strings.Join(names, ".")
	if name == c.quirks.Forbidden {
		return true, errIntegration
	}
	return name == c.quirks.Null, nil
}

var newerField = regexp.MustCompile(`\b(subIssues|subIssuesSummary|blockedBy|blocking|issueDependenciesSummary)\b`)

// unknownField is why an old server refuses the whole query, or nil.
func (c *call) unknownField() *graph.Error {
	field := newerField.Find(c.body)
	if !c.quirks.OldServer || field == nil {
		return nil
	}
	return &graph.Error{Message: fmt.Sprintf("Field '%s' doesn't exist on type 'Issue'", field)}
}

// quietThrottle is the refusal of a write that comes too soon, or nil.
func (c *call) quietThrottle() error {
	switch {
	case c.who.installation == nil || !c.writes():
		return nil
	case c.quirks.TooQuick:
		return invalidBecause("IssueComment", "was submitted too quickly")
	case c.quirks.Abuse:
		return invalid("IssueComment", "base", "abuse")
	}
	return nil
}

var errTimeout = refuse(http.StatusBadGateway, "We couldn't respond to your request in time. Sorry about that.")

// timesOut reports whether a call holds more mutations than GitHub gets through.
func (c *call) timesOut() bool {
	most := c.quirks.MostMutations
	if most == 0 {
		most = 20
	}
	return c.operation.Mutates() && c.operation.Size() > most
}
