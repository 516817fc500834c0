package console

import (
	"github.com/drover/drover/app/job"
)

// TrialMark has a tick only for a pass that nothing else contradicts.
func (p repoPage) TrialMark() mark {
	switch verdict := p.Base.Trial.Gate.Verdict; {
	case verdict == job.Failed:
		return mark{"Failed", bad}
	case verdict == job.NoVerdict:
		return mark{"No verdict", warning}
	case verdict == job.Passed && len(p.Base.Red) == 0 && len(p.Failing) == 0:
		return mark{"Passed", good}
	}
	return mark{"Note", plain}
}

// ShowsTrial is false for a failure that a runner's own row tells of in full.
func (p repoPage) ShowsTrial() bool {
	return p.Base.Trial != nil && (len(p.Failing) == 0 || p.Base.Trial.Gate.Verdict != job.Failed)
}
