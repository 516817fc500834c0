package landing

import (
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// awaitHead judges nothing while GitHub's pull request, its branch and the last
// push disagree on the head.
func awaitHead(s State, in view) (State, rule.Step) {
	if in.Branch.Head == in.Pull.Head && in.Pull.Head == s.Evidence.Head {
		return s, pass
	}
	wait := rule.Wait("Waiting for GitHub to show the branch's newest commit.")
	return s, awaitGitHub(s, in, wait, "GitHub's pull request and its branch still disagree on the newest commit")
}

// resolveConflict comes before CI, which does not start on a pull request that conflicts.
func resolveConflict(s State, in view) (State, rule.Step) {
	switch {
	case !in.Pull.Conflicts && s.Evidence.Conflict != in.Base.Head:
		return s, pass
	case in.Pull.Base != in.Base.Name:
		return s, rule.WaitForPerson("Waiting for someone with write access to settle the conflict with `%s`, which is not the policy's base.", in.Pull.Base)
	}
	return s, rule.Run(job.Order{Kind: job.Resolve})
}

// updateBranch has GitHub merge the base in, which takes no coder.
func updateBranch(s State, in view) rule.Step {
	wait := rule.Wait("Waiting for GitHub to bring the branch up to date with `%s`.", in.Pull.Base)
	if again := s.Evidence.UpdatedAt.Add(HeadLag); in.Now.Before(again) {
		wait.Again = again
	} else {
		wait.Writes = []forge.Write{forge.UpdateBranch{Number: in.Pull.Number, Head: in.Pull.Head}}
	}
	return awaitGitHub(s, in, wait, "GitHub has still not brought the branch up to date")
}
