package dispatch

import (
	"slices"
	"unicode/utf8"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

const (
	maxLine  = 1000
	maxReply = 2000
	maxItems = 100
	maxNotes = 8
	maxLinks = 50

	maxObservations = 30
	// maxKind bounds the kind of a transcript's entry. A newer runner may have kinds that are unknown here.
	maxKind = 32
)

// bounded cuts a result down to what a card and a comment can hold.
func bounded(result job.Result) job.Result {
	cut := func(text *string, limit int) { *text = markdown.Cut(*text, limit) }
	cut(&result.Summary, job.MaxSummary)
	cut(&result.Description, job.MaxSummary)
	cut(&result.Message, job.MaxMessage)
	cut(&result.Title, utf8.UTFMax*job.MaxTitle)
	if result.Rewording != nil {
		cut(&result.Rewording.Message, job.MaxMessage)
	}
	result.Links = first(slices.DeleteFunc(result.Links, func(link string) bool { return len(link) > maxLine }), maxLinks)
	cut(&result.Coder, maxName)
	if len(result.Passed) > maxName {
		result.Passed = ""
	}
	cut(&result.Gate.Command, maxLine)
	cut(&result.Gate.Output, job.MaxOutput)
	cut(&result.Gate.Offer, job.MaxOutput)
	cut(&result.FirstRed.Command, maxLine)
	cut(&result.FirstRed.Output, job.MaxOutput)
	result.Lessons = boundedLessons(result.Lessons)
	result.Preflight = job.Gate{Verdict: result.Preflight.Verdict, Command: result.Preflight.Command, Base: result.Preflight.Base}
	cut(&result.Preflight.Command, maxLine)
	result.Usage = boundedUsage(result.Usage)
	if result.Failure != nil {
		cut(&result.Failure.Reason, maxLine)
		cut(&result.Failure.Output, job.MaxOutput)
		cut(&result.Failure.Words, job.MaxWords)
	}
	result.Exhibits = boundedExhibits(result.Exhibits)
	if result.Proof != nil {
		result.Proof = new(boundedProof(*result.Proof))
	}
	if search := result.Search; search != nil {
		cut(&search.Reason, maxLine)
		search.Candidates = first(search.Candidates, job.MaxGenerations)
		for i := range search.Candidates {
			cut(&search.Candidates[i].Coder, maxName)
			cut(&search.Candidates[i].Problem, maxLine)
		}
	}

	// Serious findings come first, so that no cut can make a review clean.
	slices.SortStableFunc(result.Findings, func(a, b job.Finding) int { return rank(b.Serious()) - rank(a.Serious()) })
	result.Findings, result.Replies, result.Notes = first(result.Findings, maxItems), first(result.Replies, maxItems), first(result.Notes, maxNotes)
	for i := range result.Findings {
		cut(&result.Findings[i].Path, maxLine)
		cut(&result.Findings[i].Message, maxReply)
	}
	for i := range result.Replies {
		cut(&result.Replies[i].Text, maxReply)
	}
	for i := range result.Notes {
		cut(&result.Notes[i], maxLine)
	}
	result.Refused = first(slices.DeleteFunc(result.Refused, isMalformed), job.MaxRefused)
	result.Checkup = first(result.Checkup, maxObservations)
	for i := range result.Checkup {
		cut(&result.Checkup[i].Topic, maxName)
		cut(&result.Checkup[i].Text, maxLine)
		cut(&result.Checkup[i].Output, job.MaxOutput)
	}
	result.Reading = first(result.Reading, job.MaxReading)
	for i := range result.Reading {
		cut(&result.Reading[i], job.MaxCriterion)
	}
	result.Assumptions = first(result.Assumptions, job.MaxReading)
	for i := range result.Assumptions {
		cut(&result.Assumptions[i], job.MaxCriterion)
	}
	for i := range result.Ledger {
		cut(&result.Ledger[i].Reason, maxLine)
	}
	return result
}

// isMalformed is true of what could not be pasted into a policy, such as a name that a coder made up.
func isMalformed(host job.Host) bool {
	parsed, err := job.ParseHost(string(host))
	return err != nil || parsed != host
}

// boundedUsage keeps an agent's figures past any budget, and far from overflowing a sum.
func boundedUsage(used job.Usage) job.Usage {
	return job.Usage{Seconds: min(max(used.Seconds, 0), 1e7), CostUSD: min(max(used.CostUSD, 0), 1e6), Tokens: min(max(used.Tokens, 0), 1e12)}
}

func first[T any](items []T, count int) []T { return items[:min(len(items), count)] }

func rank(serious bool) int {
	if serious {
		return 1
	}
	return 0
}
