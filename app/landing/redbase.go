package landing

import "github.com/drover/drover/app/rule"

// awaitGreenBase merges nothing into a base whose checks fail. It would hide which commit
// is at fault, and no check could show that this one is sound. The step leaves the
// line and GitHub's merge queue, so that the mending pull request is first in either.
func awaitGreenBase(s State, in cleared) (State, rule.Step) { return s, in.RedBase }
