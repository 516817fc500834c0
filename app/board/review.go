package board

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// reviewCheck is the name of the review gate's check run.
const reviewCheck = "Drover review"

// reviewHead is the review gate. Only a verdict on this very head lets the
// pull request on, so a review that failed to run is never a clean one.
func reviewHead(s *situation) bool {
	if !s.policy.Review.Gate {
		return false
	}
	verdict := s.card.Evidence.Review
	if verdict == nil {
		order := s.order(job.Review)
		order.Author, order.Feedback.Findings = s.card.Coder, s.card.Build.Findings
		return s.run(order, nil)
	}
	serious := verdict.serious()
	if len(serious) == 0 {
		// A merge queue wants every required check on its own commit too.
		if queue := s.Pull.Queue; queue.Commit != "" && queue.Commit != s.card.Evidence.Reported {
			s.card.Evidence.Reported = queue.Commit
			s.queueWrite(verdict.check(queue.Commit))
		}
		return false
	}
	if s.card.Evidence.Fixed {
		return s.block(InReview, Block{Class: BlockCI, Reason: "The review's findings stand on a commit that has had its round."},
			"Waiting for someone with write access to push a fix, or to comment `/drover retry`.")
	}
	order := s.order(job.Fix)
	order.Feedback.Findings = serious
	return s.run(order, nil)
}

func (s *situation) takeReview(order job.Order, result job.Result) {
	verdict := ReviewVerdict{Summary: result.Summary, Findings: result.Findings}
	s.record(Event{Type: EventReviewed, Detail: order.Head.Short() + ": " + verdict.title()})
	s.queueWrite(verdict.check(order.Head))
	s.card.changeBuild(func(build *Build) { build.Findings = verdict.serious() })
	if order.Head == s.card.Evidence.Head {
		s.card.Evidence.Review = &verdict
	}
}

func (v ReviewVerdict) serious() (findings []job.Finding) {
	for _, finding := range v.Findings {
		if finding.Serious() {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (v ReviewVerdict) title() string {
	if serious := len(v.serious()); serious > 0 {
		return prose.Counted(serious, "serious finding")
	}
	return "No serious findings"
}

func (v ReviewVerdict) check(commit job.SHA) forge.PostCheck {
	var rows []string
	for _, finding := range v.Findings {
		row := fmt.Sprintf("%s: %s", finding.Severity, finding.Message)
		if finding.Path != "" {
			row += fmt.Sprintf(" (`%s:%d`)", finding.Path, max(finding.Line, 1))
		}
		rows = append(rows, row)
	}
	var summary prose.Page
	summary.Paragraph("%s", markdown.Paragraphs(cmp.Or(v.Summary, v.title())))
	summary.List(rows)
	return forge.PostCheck{
		Name: reviewCheck, Commit: commit, Passed: len(v.serious()) == 0, Title: v.title(), Summary: summary.String(),
		Annotations: slices.DeleteFunc(slices.Clone(v.Findings), func(finding job.Finding) bool { return finding.Path == "" }),
	}
}
