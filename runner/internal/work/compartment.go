package work

import "github.com/drover/drover/runner/internal/workspace"

// compartment keeps the packages that setup has fetched with a grant from the jobs that get none.
func (j *Job) compartment() workspace.Compartment {
	if j.isDeniedGrants() {
		return workspace.Ungranted
	}
	return workspace.Common
}

// isDeniedGrants reports whether the repository has grants on this runner, and the job may have nothing of them.
func (j *Job) isDeniedGrants() bool {
	all, setupOnly := j.Host.Settings().Granted(j.Repo.Name)
	hasGrants := !all.IsEmpty() || !setupOnly.IsEmpty()
	return hasGrants && j.getsNoGrant()
}

// noteDeniedGrants explains a setup that may fail for want of them.
func (j *Job) noteDeniedGrants() {
	if j.isDeniedGrants() && j.Order.IsStrangers() && j.CurrentPlan().SetupCommand() != "" {
		j.Note("Someone without write access had a hand in the pull request, so setup ran without the runner's grants and the packages that need them. " +
			"If it needs those, have someone with write access read it and open it as their own.")
	}
}
