package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/workflow"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
)

// Screening keeps work that a stranger had a hand in away from CI's secrets, until
// a trusted person has seen it.
type Screening struct {
	// Stranger is a sentence on who that is. It is never cleared, because each job
	// reads what earlier ones have left.
	Stranger string `json:"stranger,omitempty"`
	// Vetted are writers of the issue who were found to be trusted.
	Vetted []forge.Login `json:"vetted,omitempty"`
	// Unseen is true when such work is on the branch, because it met no secret on its way there.
	Unseen bool `json:"unseen,omitempty"`
	// Screened names all that the last look at the workflows depended on.
	Screened string `json:"screened,omitempty"`
	Held     *Held  `json:"held_work,omitempty"`
	// Seen is the last commit whose diff was approved.
	Seen job.SHA `json:"seen,omitempty"`
}

// Held is a commit that waits for someone to read its diff.
type Held struct {
	Commit job.SHA `json:"commit"`
	// Diff is the address of all that it changes of the base.
	Diff string `json:"diff"`
	// Uses are the secrets that it would run with.
	Uses []workflow.Use `json:"uses"`
}

// HeldWork is the commit that waits for approval, or nil.
func (c Card) HeldWork() *Held {
	if c.Lane.Finished() || c.Kind == Task || c.Kind == Epic || c.Refinement != nil {
		return nil
	}
	return c.Held
}

// screenWork holds a stranger's work if a workflow would hand it a secret. Each commit
// needs its own approval, since any round may obey what the stranger wrote.
func screenWork(s approved) step {
	commit := s.unseenCommit()
	if commit == "" {
		s.card.Held = nil
		return pass.remembering(s.card)
	}
	var next step
	allowed := s.policy.Trust.CISecrets
	if look := fmt.Sprint(commit, " ", s.Base.Head, " ", s.mayMerge(), " ", allowed, s.card.Stack.Below.Branch); look != s.card.Screened {
		s.card.Screened = look
		s.card, next = s.hold(commit, s.exposure(commit))
	}
	held := s.card.Held
	if held == nil {
		s.card.Unseen = true
		return pass.remembering(s.card)
	}
	waiting := waitForApproval(s.workingLane(), "Waiting for someone with write access to read the diff of %s, then comment `/drover approve`: CI would run it with %s.",
		held.Commit.Short(), prose.Enumerate(secretsOf(held.Uses)))
	waiting.Once = next.Once
	return waiting.remembering(s.card)
}

// unseenCommit is the newest with a stranger's work that nobody has approved. One
// that is on the branch already counts too, because the base may gain a workflow.
func (s situation) unseenCommit() job.SHA {
	switch staged := s.card.Staged; {
	case staged != nil && staged.Order.Untrusted && staged.Result.Head != s.card.Seen:
		return staged.Result.Head
	case s.card.Unseen && !s.startingOver():
		return s.Branch.Head
	}
	return ""
}

func (s situation) mayMerge() bool { return s.policy.Merge.Auto && s.card.Kind.MergesByPolicy() }

// exposure covers both bases of a stacked pull request, since workflows choose by the base's name.
func (s situation) exposure(commit job.SHA) []workflow.Use {
	change := s.change(commit)
	uses := change.Exposure(s.policy.Trust.CISecrets)
	if len(uses) > 0 || s.card.Stack.On == 0 {
		return uses
	}
	change.Base = s.target().Name
	return change.Exposure(s.policy.Trust.CISecrets)
}

func (s situation) change(commit job.SHA) workflow.Change {
	return ChangeOf(s.lookup.Work(commit), s.card.Branch(), s.Base.Name, s.mayMerge())
}

// ChangeOf is work on its way to a branch, as the rule on CI's secrets sees it.
func ChangeOf(work forge.Work, branch, base string, merges bool) workflow.Change {
	if work.Missing {
		work.Own = workflow.Files{"*.yml": workflow.Unreadable}
	}
	return workflow.Change{
		Branch: branch, Base: base, Merges: merges,
		Paths: work.Changed.Paths, Incomplete: work.Changed.Incomplete,
		Own: work.Own, OnBase: work.OnBase, OnDefault: work.OnDefault,
	}
}

// hold returns the card with what it now holds, if anything, and a step that asks once for each commit.
func (s situation) hold(commit job.SHA, uses []workflow.Use) (Card, step) {
	card := s.card
	if len(uses) == 0 {
		card.Held = nil
		return card, pass
	}
	card.Held = new(s.Repo.Hold(s.Base.Head, commit, uses))
	if earlier := s.card.Held; earlier != nil && earlier.Commit == commit {
		return card, pass
	}
	card.Offers++
	// It is dated as late as it may have been, since nobody reads a diff within seconds.
	card.Last.Offered = Moment{At: s.onGitHub(s.now).Add(s.doubt()), HeardAt: s.now}
	marker := forge.Marker(fmt.Sprint(cardsDiff, card.Offers))
	return card, pass.writingOnce(forge.PostComment{On: card.Number, Body: marker.Mark(s.diffComment(*card.Held))})
}

// CompareURL is GitHub's page of what lies between two commits.
func (r Repo) CompareURL(from, to job.SHA) string {
	return fmt.Sprintf("%s/compare/%s...%s", strings.TrimSuffix(r.CloneURL, ".git"), from, to)
}

// Hold describes a commit that would run with secrets.
func (r Repo) Hold(base, commit job.SHA, uses []workflow.Use) Held {
	return Held{Commit: commit, Diff: r.CompareURL(base, commit), Uses: uses}
}

func (s situation) diffComment(held Held) string {
	advice := s.askApprover("comment") + " `/drover approve` to let CI run it, or `/drover reject WHY` to have it done again."
	return s.Repo.AskToRead(held, s.card.Stranger, s.Branch.Head, advice)
}

// AskToRead words a held commit for a branch that is at head. The stranger is a sentence on who
// that is, and the advice one in Markdown on what to do.
func (r Repo) AskToRead(held Held, stranger string, head job.SHA, advice string) string {
	var body prose.Page
	body.Paragraph("### Read this before CI runs it")
	body.Paragraph("%s CI could hand these to the work:", markdown.Text(stranger))
	var rows []string
	for _, use := range held.Uses {
		rows = append(rows, fmt.Sprintf("%s, in `%s`", nameOf(use.Secret), use.File))
	}
	body.List(rows)
	links := fmt.Sprintf("[The diff of %s](%s)", held.Commit.Short(), held.Diff)
	if head != "" && head != held.Commit {
		links += fmt.Sprintf(", or [only what is not on the branch yet](%s)", r.CompareURL(head, held.Commit))
	}
	body.Paragraph("%s.", links)
	body.Paragraph("%s Secrets that need no such care go under `trust.ci_secrets` in `%s`.", advice, policy.Path)
	return body.String()
}

// secretsOf names each secret once.
func secretsOf(uses []workflow.Use) (names []string) {
	for _, use := range uses {
		names = append(names, nameOf(use.Secret))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func nameOf(secret workflow.Secret) string {
	if secret == workflow.AnySecret {
		return "any secret"
	}
	return "`" + string(secret) + "`"
}

// releaseWork approves the held commit, whose diff has all of the branch's work.
func (d *decider) releaseWork() {
	d.card.markRead()
	d.card.Seen = d.card.Held.Commit
	d.card.Unseen = false
	d.card.Held = nil
	d.card.Screened = ""
}

// rejectWork has the job done again, with the reason.
func (d *decider) rejectWork(command Request) string {
	switch {
	case d.card.Staged == nil && d.card.Kind == Adopted:
		return "The work is on the branch already. Close the pull request, or hand it back with `/drover backlog`."
	case d.card.Staged == nil:
		return "The work is on the branch already. To start over, comment `/drover retry fresh`."
	case command.Text == "":
		return "Say what is wrong, for the next round: `/drover reject WHY`."
	case d.card.Kind == Plan:
		d.reject(command, "")
	default:
		d.card.PendingFixes = append(d.card.PendingFixes, commentOf(command))
		d.tellCoder(command)
	}
	d.dropStaged()
	return ""
}

// dropOvertakenWork asks nobody to approve a commit that no longer fits the branch.
func (d *decider) dropOvertakenWork() {
	staged := d.card.Staged
	if staged == nil || d.card.Held == nil {
		return
	}
	if head := d.Branch.Head; head != "" && head != staged.From && head != staged.Result.Head {
		d.dropStaged()
	}
}

// dropStaged gives up a commit that has not reached the branch. One that was held
// is kept, because the next job overwrites its only ref.
func (d *decider) dropStaged() {
	if staged := d.card.Staged; staged != nil && staged.Order.Untrusted {
		keep := job.StrandedName(d.card.Number, d.now, true) + "-" + staged.Result.Head.Short()
		ref := job.StagingRef(d.card.Number)
		d.queueWrite(forge.DeleteRef{Name: ref, KeepAs: keep})
		d.card.Scratch = slices.DeleteFunc(d.card.Scratch, func(other string) bool { return other == ref })
		d.card.forgetTold(staged.Order)
		d.card.note(fmt.Sprintf("The work that was not approved is kept on %s.", job.Place(keep)))
	}
	d.card.Staged = nil
	d.card.Held = nil
	d.card.Screened = ""
}
