package board

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

// maxVersions bounds how many writes of a body may go unseen.
const maxVersions = 4

// Description is what Drover has put on its pull request. With it, Drover can
// tell its own words from people's.
type Description struct {
	// Title is the last that Drover gave, and Retitle is true until GitHub has it.
	Title   string `json:"title,omitempty"`
	Retitle bool   `json:"retitle,omitempty"`
	// Versions are the bodies that GitHub may have, apart from people's edits,
	// oldest first. There are several until a write has been seen.
	Versions []markdown.Version `json:"versions,omitempty"`
	// Unassigned is true until the approver's assignment has become a pending write.
	Unassigned bool `json:"unassigned,omitempty"`
}

// sent returns the description once a body is on its way to GitHub.
func (d Description) sent(body string) Description {
	version := markdown.VersionOf(body)
	d.Versions = slices.DeleteFunc(slices.Clone(d.Versions), func(v markdown.Version) bool { return v == version })
	d.Versions = append(d.Versions, version)
	if len(d.Versions) > maxVersions {
		d.Versions = slices.Delete(d.Versions, 1, 2) // If no write got through, GitHub has the first.
	}
	return d
}

// settled returns the description once nothing is left to write.
func (d Description) settled() Description {
	d.Retitle = false
	d.Versions = d.Versions[max(len(d.Versions)-1, 0):]
	return d
}

// pullTitle makes copied text a title. GitHub may put that in a commit.
func pullTitle(text string) string {
	const ellipsis = "…"
	title := []rune(job.Inert(markdown.Line(text)))
	if len(title) > job.MaxTitle {
		return string(title[:job.MaxTitle-1]) + ellipsis
	}
	return string(title)
}

// title is the one that the build gives its pull request.
func (b Build) title() string { return cmp.Or(pullTitle(b.Title), pullTitle(b.Brief.Title)) }

// isUnfinished reports whether the build's pull request is opened as a draft.
func (b Build) isUnfinished() bool { return b.Gate.Verdict == job.Failed || b.hasOpenRequirements() }

// propose opens the card's pull request.
func (s *situation) propose() {
	title := s.card.Build.title()
	body := s.pullBody()
	s.card.Description = s.card.Description.sent(body)
	s.card.Description.Title = title
	s.card.Description.Retitle = false
	s.card.Description.Unassigned = true
	s.write(forge.OpenPull{Title: title, Body: body, Branch: s.Branch.Name, Base: s.Base.Name, Draft: s.card.Build.isUnfinished()})
}

// describePull keeps the title and the body true, around what people have made
// of them. It settles nothing.
func describePull(s *situation) bool {
	if !s.Pull.Is(forge.PullOpen) || s.card.Build == nil {
		return false
	}
	write := forge.DescribePull{Number: s.Pull.Number}
	if s.Pull.Ours && !s.card.Build.Adopted {
		s.assumeDescription()
		s.assignApprover()
		write.Body = s.revisedBody()
	}
	description := &s.card.Description
	if description.Retitle && description.Title == s.Pull.Title {
		s.card.retitled(s.now)
	}
	if description.Retitle {
		write.Title = description.Title
	}
	if write.Title != "" || write.Body != "" {
		s.write(write)
	}
	return false
}

// assumeDescription is for a card that does not know what Drover wrote. Only a body
// that was never edited is surely all Drover's.
func (s *situation) assumeDescription() {
	description := &s.card.Description
	if len(description.Versions) > 0 {
		return
	}
	if !s.Pull.Edited {
		*description = description.sent(s.Pull.Body)
	}
	if description.Title == "" && s.Pull.Title == s.card.Build.Brief.Title && s.Pull.Title != s.card.Build.title() {
		description.Title = s.card.Build.title()
		description.Retitle = true
	}
}

// revisedBody is empty when the body is as it should be.
func (s *situation) revisedBody() string {
	wanted := s.pullBody()
	current := []markdown.Version{markdown.VersionOf(wanted)}
	description := &s.card.Description
	revised := s.Pull.Body
	if len(description.Versions) > 0 && !slices.Equal(description.Versions, current) {
		revised = markdown.Revise(s.Pull.Body, description.Versions, wanted)
	}
	if revised == s.Pull.Body {
		description.Versions = current
		return ""
	}
	*description = description.sent(wanted)
	return revised
}

func (s *situation) assignApprover() {
	if !s.card.Description.Unassigned {
		return
	}
	s.card.Description.Unassigned = false
	if by := s.card.Approver(); by != "" {
		s.queueWrite(forge.Assign{Number: s.Pull.Number, Login: by})
	}
}

// awaitTitle judges nothing under a title that is being replaced: a check may
// read it, and a merge copies it.
func awaitTitle(s *situation) bool {
	if !s.card.Description.Retitle {
		return false
	}
	return s.await("Waiting for GitHub to change the title of the pull request.")
}

// retitled records that GitHub has the new title.
func (c *Card) retitled(now time.Time) {
	c.Description.Retitle = false
	c.Evidence.redescribed(now)
}

// Approver is the person who approved the card. It is empty for a bot or a token.
func (c Card) Approver() forge.Login {
	if c.Approval == nil || !c.Approval.By.IsPerson() {
		return ""
	}
	return c.Approval.By
}

// coAuthor is how a commit credits whoever approved the card. It is empty for a
// bot, a token, or an account that is gone.
func (s *situation) coAuthor() job.Identity {
	by := s.card.Approver()
	person, known := s.Issue.People[by]
	if !known {
		return job.Identity{}
	}
	name := markdown.Line(strings.NewReplacer("<", "", ">", "").Replace(person.Name))
	person.Name = cmp.Or(job.Inert(name), string(by))
	return person
}
