package landing

import (
	"slices"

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

// Title makes copied text a title. GitHub may put that in a commit.
func Title(text string) string {
	const ellipsis = "…"
	title := []rune(job.Inert(markdown.Line(text)))
	if len(title) > job.MaxTitle {
		return string(title[:job.MaxTitle-1]) + ellipsis
	}
	return string(title)
}
