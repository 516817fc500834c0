package console

import "github.com/drover/drover/app/health"

// wayOut is the link that leads to where a problem is mended.
type wayOut struct {
	link
	OnGitHub bool
}

// problemLink is nil for a problem that a button mends on the spot.
func problemLink(problem health.Problem) *wayOut {
	switch problem.Remedy {
	case health.VisitGitHub:
		return &wayOut{link{"Fix on GitHub", problem.URL}, true}
	case health.EditPolicy:
		return &wayOut{link{"Edit policy", repoPath(problem.Repo) + "/policy"}, true}
	case health.MendPreflight:
		return &wayOut{link{"See the output", repoPath(problem.Repo) + "#preflight"}, false}
	case health.SeeToRunners:
		return &wayOut{link{"See runners", "/runners"}, false}
	case health.SeeToDestinations:
		return &wayOut{link{"See notifications", "/notifications"}, false}
	case health.Resume:
	}
	return nil
}
