package landing

import (
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/rule"
)

// Propose returns the write that opens a pull request for the build, and
// remembers its words as Drover's own.
func Propose(s State, body, branch, base string) (State, forge.OpenPull) {
	title := s.Build.title()
	s.Description = s.Description.sent(body)
	s.Description.Title = title
	s.Description.Retitle = false
	s.Description.Unassigned = true
	return s, forge.OpenPull{Title: title, Body: body, Branch: branch, Base: base, Draft: s.Build.Unfinished()}
}

// Wording is what Drover wants on a pull request that it has opened.
type Wording struct {
	Body string
	// Assignee is assigned once, and may be empty.
	Assignee forge.Login
}

// Describe keeps the title and the body of a built pull request true, around what
// people have made of them. Its step never settles.
func Describe(s State, pull forge.Pull, wanted Wording, now time.Time) (State, rule.Step) {
	var step rule.Step
	write := forge.DescribePull{Number: pull.Number}
	if pull.Ours && !s.Build.Adopted {
		s.Description.assume(pull, *s.Build)
		if s.Description.Unassigned && wanted.Assignee != "" {
			step.Once = []forge.Write{forge.Assign{Number: pull.Number, Login: wanted.Assignee}}
		}
		s.Description.Unassigned = false
		write.Body = s.Description.revise(pull.Body, wanted.Body)
	}
	if s.Description.Retitle && s.Description.Title == pull.Title {
		s.retitled(now)
	}
	if s.Description.Retitle {
		write.Title = s.Description.Title
	}
	if write.Title != "" || write.Body != "" {
		step.Writes = []forge.Write{write}
	}
	return s, step
}

// assume fills in a description that does not know what Drover wrote. Only a body
// that was never edited is surely all Drover's.
func (d *Description) assume(pull forge.Pull, build Build) {
	if len(d.Versions) > 0 {
		return
	}
	if !pull.Edited {
		*d = d.sent(pull.Body)
	}
	if d.Title == "" && pull.Title == build.Brief.Title && pull.Title != build.title() {
		d.Title = build.title()
		d.Retitle = true
	}
}

// revise returns the body to write, and counts it as sent. That is empty when the
// shown body is as it should be.
func (d *Description) revise(shown, wanted string) string {
	current := []markdown.Version{markdown.VersionOf(wanted)}
	revised := shown
	if len(d.Versions) > 0 && !slices.Equal(d.Versions, current) {
		revised = markdown.Revise(shown, d.Versions, wanted)
	}
	if revised == shown {
		d.Versions = current
		return ""
	}
	*d = d.sent(wanted)
	return revised
}

// awaitTitle judges nothing under a title that is being replaced: a check may
// read it, and a merge copies it.
func awaitTitle(s State, _ view) (State, rule.Step) {
	if !s.Description.Retitle {
		return s, pass
	}
	return s, rule.Wait("Waiting for GitHub to change the title of the pull request.")
}

// retitled records that GitHub has the new title.
func (s *State) retitled(now time.Time) {
	s.Description.Retitle = false
	s.Evidence.redescribed(now)
}
