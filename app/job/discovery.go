package job

import (
	"crypto/sha256"
	"fmt"
)

// DiscoveryPath asks for the turn to work out setup and the gate, and tells what came of it. It takes a DiscoveryCall
// and answers with a DiscoveryTurn.
const DiscoveryPath = "/discovery"

// Limits on a Discovery.
const (
	// MaxCommand is the length of a command that a coder has worked out, in bytes.
	MaxCommand = 1000
	MaxSources = 30
)

// Discovery is what has come of trying Auto commands on a repository's base. The
// service keeps the latest, so that a coder is asked once for all cards and runners.
type Discovery struct {
	// Number counts the repository's discoveries, from 1.
	Number int `json:"number"`
	// Asked says that a coder was. Otherwise the commands in force have passed.
	Asked bool `json:"asked,omitempty"`
	// Found is what a coder worked out and the runner proved. It is nil for nothing.
	Found *Found `json:"found,omitempty"`
	// Problem is why the coder's answer was no use.
	Problem string `json:"problem,omitempty"`

	// Policy is the commands as the policy had them.
	Policy Commands `json:"policy"`
	// Sources are the files that the answer came from, besides those of CI. Digest
	// is of the content of both.
	Sources []string `json:"sources,omitempty"`
	Digest  string   `json:"digest,omitempty"`
	// Retried says that a person has said retry since.
	Retried bool `json:"retried,omitempty"`
}

// Found stands in for the commands that are Auto. One that the policy spelled out is Auto here.
type Found struct {
	Setup Command `json:"setup"`
	Gate  Command `json:"gate"`
}

// DiscoveryCall asks for the turn to make a repository's next Discovery, or hands that in.
type DiscoveryCall struct {
	// Seen is the number of the latest that the caller knows, or zero.
	Seen int `json:"seen"`
	// Made is the next one. It ends the caller's turn, as does the end of its attempt.
	Made *Discovery `json:"made,omitempty"`
}

// DiscoveryTurn answers a DiscoveryCall.
type DiscoveryTurn struct {
	// Granted is false while another attempt has the turn, and if Latest is newer than the caller knew.
	Granted bool      `json:"granted"`
	Latest  Discovery `json:"latest"`
}

// HasAuto reports whether setup or the gate is left to the runner.
func (c Commands) HasAuto() bool { return c.Setup == Auto || c.Gate == Auto }

// Equal takes an empty list for a missing one, as JSON does here.
func (c Commands) Equal(other Commands) bool {
	return fmt.Sprintf("%+v", c) == fmt.Sprintf("%+v", other)
}

// Fingerprint is equal for equal commands. A remembered outcome holds only for its own.
type Fingerprint string

// Fingerprint is of the commands that decide a verdict.
func (c Commands) Fingerprint() Fingerprint { return c.fingerprint(c.Setup, c.Test, c.Gate) }

// FingerprintOn is of all that a verdict belongs to: these commands, and a git tree of a repository.
func (c Commands) FingerprintOn(repo int64, tree SHA) Fingerprint {
	return c.fingerprint(c.Setup, c.Test, c.Gate, Command(fmt.Sprint(repo, " ", tree)))
}

// PreflightFingerprint is of all in an order that decides how its preflight ends.
func (o Order) PreflightFingerprint() Fingerprint {
	c := o.Commands
	return c.fingerprint(c.Setup, c.Gate, Command(fmt.Sprint(o.Base, " ", c.SetupTimeout, c.GateTimeout, c.PreflightTimeout)))
}

// fingerprint adds the services and the allowed hosts, if there are any, to parts.
func (c Commands) fingerprint(parts ...Command) Fingerprint {
	if len(c.Services)+len(c.Allow) > 0 {
		parts = append(parts, Command(fmt.Sprintf("%+v %q", c.Services, c.Allow)))
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return Fingerprint(fmt.Sprintf("%x", sum[:12]))
}
