package coder

import (
	"testing"
	"time"

	"github.com/drover/drover/app/job"
)

func TestARefusalOutlastsItsRest(t *testing.T) {
	for cause, stillAnswers := range map[job.RestCause]bool{job.RateLimited: true, job.LoggedOut: false, job.ModelRefused: false} {
		var pool Pool
		claude := Coder{Spec: Spec{Name: "claude"}}
		pool.Set([]Coder{claude})
		pool.Worked(claude)
		pool.Rest(claude, &ProviderError{Cause: cause, Reset: time.Now().Add(-time.Second)})
		if described := pool.Describe()[0]; described.Rest != nil || described.Answered != stillAnswers {
			t.Errorf("after a rest for %s, the coder is %+v", cause, described)
		}
	}
}
