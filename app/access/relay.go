package access

import (
	"fmt"
	"time"

	"github.com/drover/drover/app/forge"
)

// Relay is what another Drover says of a request that it passes on. It grants
// nothing: the role and the scope stay those of that Drover's token.
type Relay struct {
	// For names whoever asked the other Drover.
	For string `json:"for"`
	// AgeMillis is how long ago they asked. Unlike a time, it needs no common clock.
	AgeMillis int64 `json:"age_ms,omitempty"`
	// DryRun has a dispatch checked, and not stored.
	DryRun bool `json:"dry_run,omitempty"`
	// Via is the other Drover's token. The receiver sets it.
	Via forge.Login `json:"-"`
}

// MaxRelayAge is the age of a request that has waited this long, or longer.
const MaxRelayAge = 24 * time.Hour

// Age is how long the request has waited at the other Drover.
func (r Relay) Age() time.Duration { return time.Duration(r.AgeMillis) * time.Millisecond }

// Relaying is the caller of a request that another Drover passes on. Its actions
// are recorded under both names, since only the token's has been proved.
func (c Caller) Relaying(relay Relay) (Caller, error) {
	if !tokenName.MatchString(relay.For) {
		return Caller{}, fmt.Errorf("relay.for %.70q is no name of a token or a person", relay.For)
	}
	if relay.AgeMillis < 0 || relay.AgeMillis > MaxRelayAge.Milliseconds() {
		return Caller{}, fmt.Errorf("relay.age_ms must be between 0 and %d", MaxRelayAge.Milliseconds())
	}
	relay.Via = c.Who
	c.Relay = relay
	c.Who = forge.RelayedLogin(relay.For, c.Who)
	return c, nil
}

// IsRelayed reports whether another Drover has passed the request on.
func (c Caller) IsRelayed() bool { return c.Relay.Via != "" }
