package landing

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

const (
	// maxFailures is how many bases a head with a red gate is tried on, since the base may be at fault and be mended. Then
	// it waits for a new head or `/drover retry`.
	//
	//drover:limit merging
	maxFailures = 5

	// maxMergeRefusals is how often GitHub may refuse a merge before the card is blocked.
	//
	//drover:limit merging
	maxMergeRefusals = 3
	mergeRetryPause  = 10 * time.Second
	firstLookPause   = 250 * time.Millisecond
)

// blockFailedMerge asks for a person once the merged state is red, or GitHub
// has refused the merge too often.
func blockFailedMerge(s State, in cleared) (State, rule.Step) {
	mend := in.howToMend(s)
	switch {
	case in.keepsFailing(s):
		return s, rule.Blocked(in.failedMerge(s), "%s", mend+" It is no longer tried on each new base; `/drover retry` has it tried again.")
	case in.currentVerdict(s).Verdict == job.Failed:
		return s, rule.Blocked(in.failedMerge(s), "%s", mend)
	case s.Evidence.Refusals >= maxMergeRefusals:
		return s, rule.Blocked(rule.Block{Class: rule.BlockMerge, Reason: "GitHub refused the merge: " + s.Evidence.Refusal},
			"Waiting for someone with write access to merge the pull request, or to deal with the cause and comment `/drover retry`.")
	}
	return s, pass
}

// howToMend advises an update only for a branch that is behind. It takes a proof to know where the branch forks.
func (in cleared) howToMend(s State) string {
	const fix = "push a fix or comment `/drover fix` with what is wrong."
	switch proof := in.currentProof(s); {
	case proof == nil:
		return "Waiting for someone with write access to " + fix + " If the branch is behind, update it first."
	case proof.Base == in.Base.Head:
		return "Waiting for someone with write access to " + fix
	}
	return "Waiting for someone with write access to update the branch, then " + fix
}

// keepsFailing reports whether the head has failed on so many bases that another is not worth a run.
func (in cleared) keepsFailing(s State) bool {
	return s.Evidence.Failures >= maxFailures && s.Evidence.FailedAgain() && s.Evidence.Gate == in.Policy.Commands().Fingerprint()
}

func (in cleared) failedMerge(s State) rule.Block {
	gate := s.Evidence.Merged
	reason := fmt.Sprintf("`%s` fails on the pull request merged with `%s` at %s.", gate.Command, in.Base.Name, gate.Base.Short())
	return rule.Block{Class: rule.BlockMergedState, Reason: reason, Output: gate.Output}
}

// currentVerdict is the gate's on the merged state. It is zero unless it is about
// the base and the commands as they are now.
func (in cleared) currentVerdict(s State) job.Gate {
	gate := s.Evidence.Merged
	if gate == nil || gate.Base != in.Base.Head || s.Evidence.Gate != in.Policy.Commands().Fingerprint() {
		return job.Gate{}
	}
	return *gate
}

// isVerified reports whether the gate leaves nothing in the way of a merge into the base as it is.
func (in cleared) isVerified(s State) bool {
	return in.Policy.Gate == "" || Clears(in.currentVerdict(s))
}

// verifyMergedState runs the gate on the head merged with the base as it is
// now. Two changes that pass alone can fail together, and GitHub calls that clean.
// In a line followLine has seen to it, so this is what comes before GitHub's merge queue.
func verifyMergedState(s State, in cleared) (State, rule.Step) {
	if in.isVerified(s) || !s.Evidence.SentAt.IsZero() {
		return s, pass
	}
	return s, in.verifyAlone()
}

// TakeVerification records the gate's verdict on a merged state, and returns the
// writes that must follow once. The pull request is nil if GitHub shows none.
func (s *State) TakeVerification(order job.Order, result job.Result, pull *forge.Pull) []forge.Write {
	if order.Head != s.Evidence.Head {
		return nil
	}
	s.TakeTrainRun(order, result)
	gate := result.Gate
	gate.Base = result.Base
	s.Evidence.takeVerdict(gate, order.Commands.Fingerprint())
	if gate.Verdict == job.NoVerdict || !s.Build.failedOtherThan(order.Commands, order.Head) {
		return nil
	}
	s.changeBuild(func(build *Build) { build.regate(order, gate) })
	if !Clears(gate) {
		return nil
	}
	return s.releaseDraft(pull)
}

// TakeConflict records that git could not merge a base into a head, whatever GitHub says.
func (s *State) TakeConflict(head, base job.SHA) {
	if head == s.Evidence.Head {
		s.Evidence.Conflict = base
	}
}

// merge sends the head and the base that all the evidence is about.
func merge(s State, in cleared) (State, rule.Step) {
	sent := !s.Evidence.SentAt.IsZero()
	step := rule.Wait("Waiting for GitHub to merge the pull request.")
	switch retryAt := s.Evidence.RefusedAt.Add(mergeRetryPause); {
	case in.Pull.Queue.Entered:
		step = rule.Wait("Waiting for the merge queue.")
		step.StaysQueued = true
	case sent && in.Now.Before(s.Evidence.SentAt.Add(forge.SettleTime)):
		step.Again = in.Now.Add(time.Second)
	case sent:
		s.Evidence.Offered = false
		s.Evidence.SentAt = time.Time{}
		s.Evidence.Refusals = maxMergeRefusals
		s.Evidence.Refusal = "the pull request left the merge queue unmerged."
		return blockFailedMerge(s, in)
	case in.Pull.Merge == forge.MergeUnknown:
		wait := rule.Wait("Waiting for GitHub to work out whether the pull request can be merged.")
		step = awaitGitHub(s, in.view, wait, "GitHub has still not worked out whether the pull request can be merged")
		// Each merge ahead brings this about, and the whole line waits. So the pauses start short, and double.
		step = step.Until(in.Now.Add(max(in.Now.Sub(step.StalledAt), firstLookPause)))
	case in.Now.Before(retryAt):
		step.Again = retryAt
	case in.Pull.Queue.Enabled:
		s.Evidence.Offered = true
		step.Writes = []forge.Write{forge.Enqueue{Pull: in.Pull.ID, Head: in.Pull.Head}}
	default:
		write := forge.Merge{
			Number: in.Pull.Number, Head: in.Pull.Head, Base: in.Base, Method: in.Policy.Merge.Method,
			Title: mergeTitle(*s.Build, in.Pull), Message: mergeMessage(*s.Build, in.Description, in.Footers),
		}
		s.SendMerge(write, in.Now)
		step.Writes = []forge.Write{write}
	}
	return s, in.inLine(s, step)
}

// mergeTitle is the pull request's present title, with its number where that fits.
func mergeTitle(build Build, pull forge.Pull) string {
	title := cmp.Or(Title(pull.Title), build.title())
	number := fmt.Sprintf(" (#%d)", pull.Number)
	length := utf8.RuneCountInString(title)
	if strings.HasSuffix(title, number) || length <= maxMessageLine && length+len(number) > maxMessageLine {
		return title
	}
	return title + number
}

// mergeMessage is the body of the commit that merges the pull request.
func mergeMessage(build Build, description string, footers []string) string {
	if build.Guest {
		return "" // GitHub then takes the author's own words, and credits everyone who has committed.
	}
	message := parseMessage(build.Message)
	if len(message.body) == 0 {
		message.body = firstParagraph(description)
	}
	message.addFooters(build.Footers...)
	message.addFooters(footers...)
	return job.Inert(message.String())
}
