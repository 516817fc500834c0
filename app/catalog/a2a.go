package catalog

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/query"
)

// A2APath is where the operations are skills.
const A2APath = "/a2a"

// SkillCall is the data of a message to A2APath.
type SkillCall struct {
	Skill string          `json:"skill"`
	Input json.RawMessage `json:"input"`
	// Relay is set by another Drover that passes a request on.
	Relay *access.Relay `json:"relay,omitempty"`
}

// Caller is whom the call is made for, given the token's own caller. A relay that a
// skill would ignore is refused, so that no dry run is carried out for real.
func (c SkillCall) Caller(token access.Caller) (access.Caller, error) {
	switch {
	case c.Relay == nil:
		return token, nil
	case c.Skill != Dispatch.Name && c.Skill != Command.Name:
		return access.Caller{}, fmt.Errorf("relay goes only with %s and %s", Dispatch.Name, Command.Name)
	case c.Skill != Dispatch.Name && c.Relay.DryRun:
		return access.Caller{}, fmt.Errorf("relay.dry_run goes only with %s", Dispatch.Name)
	}
	return token.Relaying(*c.Relay)
}

// FaultDetail is the detail of an A2A error that has its FaultName.
const FaultDetail = "fault"

var faultNames = map[query.Fault]string{query.Invalid: "invalid", query.NotFound: "not_found", query.Conflict: "conflict"}

// FaultName says in a word what is wrong, for an error that is Tellable.
func FaultName(err error) string {
	if refusal, refused := errors.AsType[*query.Error](err); refused {
		return faultNames[refusal.Fault]
	}
	return "forbidden"
}

// FaultNamed is Invalid for a name that is no fault's.
func FaultNamed(name string) query.Fault {
	for fault, known := range faultNames {
		if known == name {
			return fault
		}
	}
	return query.Invalid
}
