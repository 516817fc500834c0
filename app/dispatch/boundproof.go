package dispatch

import (
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

// boundedProof cuts a proof down to what a card and a check run can hold. An
// outcome that is unknown here must not pass for a good one.
func boundedProof(proof job.Proof) job.Proof {
	if !slices.Contains([]job.OldOutcome{job.OldUntouched, job.OldHold, job.OldBroken, job.OldExcused}, proof.Old.Outcome) {
		proof.Old.Outcome = job.OldUnchecked
	}
	proof.Old.Added = proofTexts(proof.Old.Added)
	proof.Old.TestRun = boundedRun(proof.Old.TestRun)
	proof.New.TestRun = boundedRun(proof.New.TestRun)
	proof.Doubted = proofTexts(proof.Doubted)
	proof.Notices = first(proof.Notices, job.MaxProofList)
	for i, notice := range proof.Notices {
		proof.Notices[i].Kind = job.NoticeKind(markdown.Cut(string(notice.Kind), maxKind))
		proof.Notices[i].Path = proofText(notice.Path)
		proof.Notices[i].Detail = proofText(notice.Detail)
	}
	return proof
}

func boundedRun(run job.TestRun) job.TestRun {
	run.MoreFiles += max(len(run.Files)-job.MaxProofList, 0)
	run.Files = proofTexts(run.Files)
	run.Failed = proofTexts(run.Failed)
	run.Output = markdown.Cut(run.Output, job.MaxOutput)
	run.Reason = proofText(run.Reason)
	return run
}

func proofTexts(texts []string) (cut []string) {
	for _, text := range first(texts, job.MaxProofList) {
		cut = append(cut, proofText(text))
	}
	return cut
}

func proofText(text string) string { return markdown.Line(markdown.Cut(text, job.MaxProofText)) }
