package landing

import (
	"fmt"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// proofCheckOf fails only while the proof holds the pull request, so a team can require it.
func proofCheckOf(proof job.Proof, approvers []string) forge.PostCheck {
	check := forge.PostCheck{Name: proofCheck, Commit: proof.Head, Passed: true, Title: ProofTitle(proof), Annotations: ProofFindings(proof)}
	var summary prose.Page
	ListProof(&summary, proof)
	switch {
	case proof.NeedsPerson() && len(approvers) > 0:
		check.Title += ", and a reviewer has approved"
		summary.Paragraph("%s", markdown.Text("Approved by "+prose.Quoted(approvers)+"."))
	case proof.NeedsPerson():
		check.Passed = false
		summary.Paragraph("If that is intended, approve the pull request. Until then Drover does not merge it.")
	}
	describeRun(&summary, "The base's tests on the new code", proof.Old.TestRun)
	describeRun(&summary, "The new tests on the base", proof.New.TestRun)
	if len(proof.Notices) > 0 {
		var rows []string
		for _, notice := range proof.Notices {
			rows = append(rows, describeNotice(notice)+locationOf(notice))
		}
		summary.Paragraph("### Worth a look")
		summary.List(rows)
	}
	check.Summary = summary.String()
	return check
}

// ProofTitle is a proof in a few words.
func ProofTitle(proof job.Proof) string {
	switch {
	case proof.Old.Outcome == job.OldUnchecked:
		return "The old tests gave no verdict"
	case proof.Old.Outcome == job.OldBroken:
		return "The old tests do not hold"
	case proof.Old.Outcome == job.OldExcused:
		return "The old tests have changed, as the issue allows"
	case proof.New.Outcome.Bite():
		return "The new tests bite"
	case proof.New.Outcome == job.NewPass:
		return "The new tests pass without the change"
	case proof.New.Outcome == job.NewUnchecked:
		return "The new tests gave no verdict"
	case proof.Old.Outcome == job.OldHold:
		return "The old tests hold"
	}
	return "The old tests are untouched"
}

// maxListedTests keeps the summary within the 65,535 bytes that GitHub takes.
const maxListedTests = 20

func quotedEach(tests []string) (rows []string) {
	for _, name := range tests[:min(len(tests), maxListedTests)] {
		rows = append(rows, prose.Quoted([]string{name}))
	}
	if more := len(tests) - maxListedTests; more > 0 {
		rows = append(rows, fmt.Sprintf("and %d more", more))
	}
	return rows
}

func describeRun(summary *prose.Page, heading string, run job.TestRun) {
	if len(run.Failed) > 0 || run.Output != "" {
		summary.Paragraph("### %s", heading)
		summary.List(quotedEach(run.Failed))
		summary.Output(run.Output)
	}
}

// ProofFindings are the remarks that belong beside a file of the diff, the weightiest first.
func ProofFindings(proof job.Proof) (findings []job.Finding) {
	remark := func(files []string, severity job.Severity, message string) {
		for _, file := range files {
			findings = append(findings, job.Finding{Severity: severity, Path: file, Message: message})
		}
	}
	switch line := oldTestsLine(proof.Old); line.Tone {
	case Bad:
		remark(proof.Old.Files, job.Major, line.Text)
	case Warning:
		remark(proof.Old.Files, job.Minor, line.Text)
	default:
	}
	for _, notice := range proof.Notices {
		findings = append(findings, job.Finding{Severity: job.Minor, Path: notice.Path, Line: notice.Line, Message: describeNotice(notice)})
	}
	if line := newTestsLine(proof); line.Tone == Warning {
		remark(proof.New.Files, job.Minor, line.Text)
	}
	findings = slices.DeleteFunc(findings, func(finding job.Finding) bool { return finding.Path == "" })
	return findings[:min(len(findings), forge.MaxAnnotations)]
}

func describeNotice(notice job.Notice) string {
	name := nameOfKind(notice.Kind, 1)
	if notice.Detail != "" {
		name += ": " + prose.Quoted([]string{notice.Detail})
	}
	return prose.Sentence(name)
}

func locationOf(notice job.Notice) string {
	switch {
	case notice.Path == "":
		return ""
	case notice.Line > 0:
		return " " + prose.Quoted([]string{fmt.Sprintf("%s:%d", notice.Path, notice.Line)})
	}
	return " " + prose.Quoted([]string{notice.Path})
}
