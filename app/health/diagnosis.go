package health

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// DiagnosisQuery asks for doctor's findings.
type DiagnosisQuery struct {
	Repo string `json:"repo,omitempty" query:"repo" doc:"Only this repository, as owner/name. It is examined more closely."`
}

// Diagnosis is all that doctor has found.
type Diagnosis struct {
	OK       bool            `json:"ok" doc:"No finding is a problem."`
	Findings doctor.Findings `json:"findings" doc:"What each check has found."`
}

// Diagnose examines all that the caller's scope reaches, or one repository of it.
func (u *Health) Diagnose(ctx context.Context, caller access.Caller, in DiagnosisQuery) (Diagnosis, error) {
	if err := caller.Require(access.RoleRead); err != nil {
		return Diagnosis{}, err
	}
	only := portfolio.RepoNamed(in.Repo)
	if only != "" && (only.Short() == "" || !caller.Scope.Covers(only)) {
		return Diagnosis{}, query.ErrNoBoard
	}
	examine := func() doctor.Findings {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), visitLimit)
		defer cancel()
		return u.Doctor.ExamineWithin(ctx, caller.Scope, only)
	}
	var findings doctor.Findings
	if caller.Role.Includes(access.RoleDispatch) { // Whoever mends things must see the effect at once.
		findings = examine()
	} else {
		findings = u.visits.share(Stamp(fmt.Sprint(caller.Scope, only)), u.Now(), examine)
	}
	return Diagnosis{OK: findings.Healthy(), Findings: findings}, nil
}
