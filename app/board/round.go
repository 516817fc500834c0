package board

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// Judgement is how the work on a branch was last judged.
type Judgement struct {
	Head   job.SHA           `json:"head"`
	Gate   job.Gate          `json:"gate"`
	Ledger []job.Disposition `json:"ledger,omitempty"`
}

// Latest is the judgement of the last round, or else of the build.
func (b Build) Latest() Judgement {
	if b.Round != nil {
		return *b.Round
	}
	return Judgement{Head: b.Head, Gate: b.Gate, Ledger: b.Ledger}
}

// withWording adds what a job needs in order to word its commit and the pull
// request. A change in any of it is no reason to queue the job anew.
func (s *situation) withWording(order job.Order) job.Order {
	if !order.Kind.Pushes() {
		return order
	}
	order.Approver = s.coAuthor()
	if order.Kind == job.Build {
		order.Template = markdown.Cut(s.Template, job.MaxTemplate)
	}
	if order.Kind != job.Fix {
		return order
	}
	order.Title = spec.VisibleLine(s.Pull.Title)
	if build := s.card.Build; !build.Adopted {
		order.Description = build.Summary
		order.Ledger = build.Latest().Ledger
	}
	return order
}

func withoutWording(order job.Order) job.Order {
	order.Approver = job.Identity{}
	order.Template = ""
	order.Title = ""
	order.Description = ""
	order.Ledger = nil
	return order
}

// takeBuildWording records what a new build says of itself.
func (s *situation) takeBuildWording(result job.Result) {
	s.card.changeBuild(func(build *Build) {
		build.Title = result.Title
		build.Message = result.Message
		build.Links = result.Links
		build.Notes = result.Notes
		build.Seconds = s.card.Total.Seconds
	})
	// A new build on an open pull request leaves a person's title alone, unless it has a new one.
	if title := s.card.Build.title(); s.Pull.Is(forge.PullOpen) && s.Pull.Ours && title != s.card.Description.Title {
		s.card.Description.Title = title
		s.card.Description.Retitle = title != s.Pull.Title
	}
}

// takeRoundWording records what a round has changed of that.
func (s *situation) takeRoundWording(done Delivery) {
	result := done.Result
	if done.retitles() {
		s.card.Description.Title = pullTitle(result.Title)
		s.card.Description.Retitle = true
	}
	if done.redescribes() && result.Head == done.From {
		s.card.Evidence.redescribed(s.now)
	}
	s.card.changeBuild(func(build *Build) {
		latest := build.Latest()
		if result.Gate.Verdict != "" {
			latest.Head = result.Head
			latest.Gate = result.Gate
		}
		if len(result.Ledger) > 0 {
			latest.Ledger = result.Ledger
		}
		build.Round = &latest
		if result.Description != "" {
			build.Summary = result.Description
		}
		if result.Rewording != nil && result.Rewording.Message != "" {
			build.Message = result.Rewording.Message
		}
		// What is held against the build's commit holds against the same files under a new message.
		if done.onlyRewords() && build.Head == done.From {
			build.Head = result.Head
		}
		build.Footers = newest(build.Footers, parseMessage(result.Message).lasting(), maxFooters)
		build.Notes = newest(build.Notes, result.Notes, maxNotes)
		build.Seconds = s.card.Total.Seconds
	})
}

func (d Delivery) retitles() bool {
	title := pullTitle(d.Result.Title)
	return title != "" && title != d.Order.Title
}

func (d Delivery) redescribes() bool {
	return d.Result.Description != "" && d.Result.Description != d.Order.Description
}

func (d Delivery) onlyRewords() bool { return d.Result.Rewording != nil && d.Result.Message == "" }

// outcome tells reviewers what a round did, in Markdown.
func (d Delivery) outcome() string {
	var said []string
	switch head := markdown.Text(d.Result.Head.Short()); {
	case d.onlyRewords():
		said = append(said, "Reworded commit messages, and changed no file. The branch is now at "+head+".")
	case d.Result.Rewording != nil:
		said = append(said, "Pushed "+head+", and reworded earlier commit messages.")
	case d.Result.Head != d.From:
		said = append(said, "Pushed "+head+".")
	}
	if d.retitles() {
		said = append(said, "Changed the title to "+markdown.Code(pullTitle(d.Result.Title))+".")
	}
	if said == nil && d.redescribes() {
		return "Rewrote the description, and changed no file."
	}
	return cmp.Or(strings.Join(said, " "), "I changed nothing.")
}

// newest adds what is not yet there, and keeps the last few.
func newest(have, more []string, limit int) []string {
	for _, item := range more {
		if !slices.Contains(have, item) {
			have = append(slices.Clip(have), item)
		}
	}
	return have[max(len(have)-limit, 0):]
}
