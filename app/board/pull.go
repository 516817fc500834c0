package board

import (
	"fmt"

	"github.com/drover/drover/app/job"
)

// blockClosedPull takes a closed pull request as a person's no.
func blockClosedPull(s *situation) bool {
	if !s.Pull.is(PullClosed) {
		return false
	}
	s.stopJob("the pull request was closed")
	if was := s.was.Status.Block; was == nil || was.Class != BlockClosed {
		s.card.Alerts++
	}
	return s.block(InReview, Block{Class: BlockClosed, Reason: "The pull request was closed without being merged."},
		"Waiting for someone with write access to reopen the pull request, or to remove the `%s` label and add it again for a new one.", s.policy.Labels.Ready)
}

// openPull proposes a delivered build.
func openPull(s *situation) bool {
	if s.Pull != nil {
		s.describeBuild()
		return false
	}
	if s.card.Pull != 0 {
		// GitHub has confirmed the pull request, and its reads lag behind.
		s.lookAgain(s.now.Add(lagTime))
		return s.wait(InReview, "Waiting for GitHub to show the pull request.")
	}
	build := *s.card.Build
	s.write(OpenPull{
		Title: build.Brief.Title, Body: s.pullBody(),
		Branch: s.Branch.Name, Base: s.Base.Name,
		Draft: build.Gate.Verdict == job.Failed,
	})
	return s.wait(InProgress, "Waiting for GitHub to open the pull request.")
}

// describeBuild rewrites the body once per build, so a person's edits last.
func (s *situation) describeBuild() {
	if !s.card.Build.Described && s.Pull.Ours {
		s.write(DescribePull{Number: s.Pull.Number, Title: s.card.Build.Brief.Title, Body: s.pullBody()})
	}
}

func awaitMerge(s *situation) bool {
	build := s.card.Build
	if build.Gate.Verdict == job.GateNotFound {
		s.card.Status.Advice = []string{noGateAdvice}
	}
	what := "review and merge the pull request"
	switch {
	case s.Pull.Draft && build.Head == s.Pull.Head && build.Gate.Verdict == job.Failed:
		what = fmt.Sprintf("mend the draft pull request, on which `%s` failed", build.Gate.Command)
	case s.Pull.Draft:
		what = "mark the draft pull request ready for review"
	}
	return s.wait(InReview, "Waiting for someone with write access to %s.", what)
}
