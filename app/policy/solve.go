package policy

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/drover/drover/app/job"
)

// Solve says how a build searches for work that passes the tests. It is written
// as true, false or max.
type Solve job.SolveMode

func (s Solve) String() string {
	return map[job.SolveMode]string{"": "false", job.Ladder: "true", job.Max: "max"}[job.SolveMode(s)]
}

func solveScalar() scalar {
	schema := &jsonschema.Schema{Enum: []any{true, false, string(job.Max)}}
	return parsed("true, false or max", schema, func(text string) (job.SolveMode, bool) {
		if on, ok := parseBool(text); on {
			return job.Ladder, true
		} else if ok {
			return "", true
		}
		return job.Max, text == string(job.Max)
	})
}

// Commands are the repository's own steps, as a runner is told of them.
func (p Policy) Commands() job.Commands {
	return job.Commands{
		Setup: p.Setup, Format: p.Format, Test: p.Test, Gate: p.Gate, Services: p.services(), Allow: p.Network.Allow,
		SetupTimeout: job.InSeconds(p.Timeouts.Setup), GateTimeout: job.InSeconds(p.Timeouts.Gate), PreflightTimeout: job.InSeconds(p.Timeouts.Preflight),
	}
}

// Search is how far a build may search.
func (p Policy) Search() job.Solve {
	return job.Solve{Mode: job.SolveMode(p.Solve), Candidates: p.Limits.Candidates, Generations: p.Limits.Generations, GoalCheck: p.Review.Goal}
}
