package demo

import (
	"fmt"
	"strings"

	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

// The sample has one dependency, whose next version renames its function. So the bot's update is red.

const (
	updater    = "dependabot"
	dependency = "vendor/frames.sh"
	caller     = "banner.sh"
)

// dependentFiles are the dependency, its caller and their test.
var dependentFiles = hub.Files{
	dependency:        "# frames 1.0\nbox() { echo \"[ $1 ]\"; }\n",
	caller:            ". ./" + dependency + "\nbox \"$1\"\n",
	"tests/banner.sh": "test \"$(sh banner.sh Ada)\" = '[ Ada ]'\n",
}

var bump = hub.Update{
	Branch: updater + "/frames-2.0", Title: "Bump frames from 1.0 to 2.0", Body: "In 2.0, `box` is called `frame`.",
	Files: hub.Files{dependency: "# frames 2.0\nframe() { echo \"[ $1 ]\"; }\n"},
}

var mendCaller = []coder.Step{
	write(caller, ". ./"+dependency+"\nframe \"$1\"\n"),
	{Say: "## Summary\nbanner.sh now calls frame, as 2.0 names it."},
}

// proposeUpdate has the bot open its pull request, which the policy adopts.
func (w *world) proposeUpdate(repo string, update hub.Update) (*thread, error) {
	number, err := w.hub.AsBot(updater).Propose(repo, update)
	if err != nil {
		return nil, fmt.Errorf("propose %q: %w", update.Title, err)
	}
	t := &thread{issue: issue{title: update.Title}, repo: repo, number: number}
	w.tell(t, updater, "opens the pull request %q", update.Title)
	return t, nil
}

// callsWhatIsGone is CI's look at the caller. It runs nothing, since a real coder may have written that.
func (w *world) callsWhatIsGone(head string) (bool, error) {
	reader := w.hub.As(maintainer)
	library, err := reader.File(w.repos[0], head, dependency)
	if err != nil {
		return false, err
	}
	source, err := reader.File(w.repos[0], head, caller)
	return strings.Contains(source, "\nbox ") && !strings.Contains(library, "box()"), err
}
