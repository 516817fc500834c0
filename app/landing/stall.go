package landing

import (
	"fmt"
	"time"

	"github.com/drover/drover/app/rule"
)

const (
	// githubPatience is how long GitHub may keep a pull request waiting without giving a reason. Then the card is blocked.
	//
	//drover:limit merging
	githubPatience = 15 * time.Minute
	// stalledWatch is the time between looks once that has passed.
	stalledWatch = 10 * time.Minute
)

// AwaitPull is the step for a pull request that was opened, and that GitHub does
// not show yet. It takes the StalledAt of the last step.
func AwaitPull(s State, stalledAt, now time.Time) rule.Step {
	in := view{Input: Input{StalledAt: stalledAt, Now: now}}
	return awaitGitHub(s, in, rule.Wait("Waiting for GitHub to show the pull request."), "GitHub still does not show the pull request")
}

// awaitGitHub is for a wait that should end by itself, and whose end no webhook
// tells of. If it goes on too long it becomes a block, for the given trouble.
func awaitGitHub(s State, in view, wait rule.Step, trouble string) rule.Step {
	since := in.StalledAt
	if since.IsZero() {
		since = in.Now
	}
	// A new head or a retry starts the clock again.
	if !since.After(s.Evidence.SeenAt) {
		since = s.Evidence.SeenAt
	}
	wait.StalledAt = since
	if in.Now.Before(since.Add(githubPatience)) {
		return wait.Until(s.Evidence.NextLook(in.Now))
	}
	wait.Block = &rule.Block{Class: rule.BlockMerge, Reason: fmt.Sprintf("After %.0f minutes, %s.", githubPatience.Minutes(), trouble)}
	wait.Say = "Waiting for someone with write access to look at the pull request's merge box, then merge it, or deal with the cause and comment `/drover retry`."
	return wait.Until(in.Now.Add(stalledWatch))
}

// NextLook is when to look again for something that GitHub works out by itself.
// The pauses grow as the head gets older.
func (e Evidence) NextLook(now time.Time) time.Time {
	age := now.Sub(e.SeenAt)
	return now.Add(min(max(age/4, time.Second), 30*time.Second))
}
