package landing

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// maxBuildNotes bounds the notes that rounds add to a build.
const maxBuildNotes = 8

// Delivery is a commit that a job made, with what it was asked and what it said.
type Delivery struct {
	Order  job.Order  `json:"order"`
	Result job.Result `json:"result"`
	// From is the head that it builds on.
	From job.SHA `json:"from"`
	// Signed is the copy that GitHub has put on the branch, for a staged commit.
	Signed job.SHA `json:"signed,omitempty"`
}

// AsSigned returns a staged delivery as that of its copy on the branch, which has the same files.
func (d Delivery) AsSigned() Delivery {
	if proof := d.Result.Proof; proof != nil && proof.Head == d.Result.Head {
		copied := *proof
		copied.Head = d.Signed
		d.Result.Proof = &copied
	}
	d.Result.Head = d.Signed
	return d
}

// Arrival is how things stand when a delivery is taken in.
type Arrival struct {
	// Pull is nil while GitHub shows no pull request.
	Pull *forge.Pull
	// ReplyOn is the number of the conversation that gets a round's answer.
	ReplyOn int
	// Seconds is the time that all jobs have taken so far.
	Seconds float64
	Now     time.Time
}

// TakeBuild records new work on the branch, in place of any earlier build.
func (s *State) TakeBuild(done Delivery, at Arrival) {
	order := done.Order
	result := done.Result
	s.Evidence.observePush(done, at.Now)
	s.keepProof(done.Order, result.Head, result.Proof)
	s.Build = &Build{
		Brief: order.Brief, Commands: order.Commands.Fingerprint(),
		Head: result.Head, Gate: result.Gate, Ledger: result.Ledger, Reading: result.Reading, Assumptions: result.Assumptions,
		Summary: result.Summary, Title: result.Title, Message: result.Message, Links: result.Links, Notes: result.Notes,
		Coder: result.Coder, Search: result.Search, Seconds: at.Seconds, Exhibits: withExhibits(nil, result),
	}
	// A new build on an open pull request leaves a person's title alone, unless it has a new one.
	if title := s.Build.title(); at.Pull.Is(forge.PullOpen) && at.Pull.Ours && title != s.Description.Title {
		s.Description.Title = title
		s.Description.Retitle = title != at.Pull.Title
	}
	s.PendingFixes = slices.DeleteFunc(slices.Clone(s.PendingFixes), func(fix job.Comment) bool {
		return slices.ContainsFunc(order.Feedback.Comments, func(comment job.Comment) bool { return comment.ID == fix.ID })
	})
}

// TakeRound records a change to the work, and returns the writes that must follow once.
func (s *State) TakeRound(done Delivery, at Arrival) []forge.Write {
	result := done.Result
	s.Evidence.observePush(done, at.Now)
	s.keepProof(done.Order, result.Head, result.Proof)
	if done.From == s.Evidence.Head && len(done.Order.Feedback.Comments) == 0 {
		s.Evidence.Fixed = true
	}
	for _, comment := range done.Order.Feedback.Comments {
		s.MarkAnswered(comment.ID)
	}
	if done.OnlyTalk() {
		return nil
	}
	s.takeOutcomes(done, at)
	if done.retitles() {
		s.Description.Title = Title(result.Title)
		s.Description.Retitle = true
	}
	if done.redescribes() && result.Head == done.From {
		s.Evidence.redescribed(at.Now)
	}

	writes := done.replies(at.ReplyOn)
	s.changeBuild(func(build *Build) { build.addRound(done, at.Seconds) })
	return append(writes, s.takeMendedGate(result, at.Pull)...)
}

// takeMendedGate ends the draft of a build whose gate was red, once a later commit has passed.
func (s *State) takeMendedGate(result job.Result, pull *forge.Pull) []forge.Write {
	if s.Build == nil || s.Build.Gate.Verdict != job.Failed || !Clears(result.Gate) {
		return nil
	}
	s.changeBuild(func(build *Build) {
		build.Head = result.Head
		build.Gate = result.Gate
	})
	return s.releaseDraft(pull)
}

// observePush moves the evidence to a job's commit, with the verdict of its gate.
func (e *Evidence) observePush(done Delivery, now time.Time) {
	result := done.Result
	// The pull request may already show this commit, or someone's later one.
	if result.Head != e.Head && (e.Head == done.From || e.Head == "") {
		*e = Evidence{Head: result.Head, SeenAt: now, Parent: done.From, Started: e.Started}
	}
	if result.Head == e.Head && result.Gate.Base != "" && Clears(result.Gate) {
		e.Merged = &job.Gate{Verdict: result.Gate.Verdict, Command: result.Gate.Command, Base: result.Gate.Base}
		e.Gate = done.Order.Commands.Fingerprint()
	}
}

func (b *Build) addRound(done Delivery, seconds float64) {
	result := done.Result
	latest := b.Latest()
	if result.Gate.Verdict != "" {
		latest.Head = result.Head
		latest.Gate = result.Gate
		b.Commands = done.Order.Commands.Fingerprint()
	}
	if len(result.Ledger) > 0 {
		latest.Ledger = result.Ledger
	}
	b.Round = &latest
	if result.Description != "" {
		b.Summary = result.Description
	}
	if result.Rewording != nil && result.Rewording.Message != "" {
		b.Message = result.Rewording.Message
	}
	// A verdict on the build's commit also holds for the same files under a new message.
	if done.onlyRewords() && b.Head == done.From {
		b.Head = result.Head
	}
	b.Footers = prose.Newest(b.Footers, parseMessage(result.Message).lasting(), maxFooters)
	b.Assumptions = prose.Newest(b.Assumptions, result.Assumptions, job.MaxReading)
	b.Notes = prose.Newest(b.Notes, result.Notes, maxBuildNotes)
	b.Exhibits = withExhibits(b.Exhibits, result)
	b.Seconds = seconds
	b.Requested = false
}

func (d Delivery) retitles() bool {
	title := Title(d.Result.Title)
	return d.Order.Guest == nil && title != "" && title != d.Order.Title
}

func (d Delivery) redescribes() bool {
	return d.Order.Guest == nil && d.Result.Description != "" && d.Result.Description != d.Order.Description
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
		said = append(said, "Changed the title to "+markdown.Code(Title(d.Result.Title))+".")
	}
	if said == nil && d.redescribes() {
		return "Rewrote the description, and changed no file."
	}
	return cmp.Or(strings.Join(said, " "), "I changed nothing.")
}
