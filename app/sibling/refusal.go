package sibling

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// refusal is why a job does not get a sibling, and what to do about it. It names no
// person, since who reads a private repository is private too.
type refusal string

const (
	allowed refusal = ""

	notPublic refusal = "GitHub shows no public repository of that name, and this repository is public, so its jobs read no other kind. " +
		"Check the name, or take it out of `siblings`."
	notFound refusal = "the App finds no such repository that is public or in this account. " +
		"Check the name under `siblings`, also for a rename, and install the App on it."
	notInternal refusal = "this repository is internal, so its jobs read no private one. " +
		"Make the sibling internal, or this repository private."
	readersHidden refusal = "GitHub does not tell the App who can read each repository. " +
		"Install the App on the sibling, and give it the organisation's permission Members: read."
	otherReaders refusal = "someone who can read this repository cannot read the sibling. " +
		"Compare the two under Settings, Collaborators and teams, and give them access to both or to neither."
	tooManyReaders refusal = "too many of this repository's readers have no role in the sibling for Drover to check each. " +
		"Give their teams read access to the sibling."
	unapproved refusal = "a one-off question, review or trial reads no private repository. " +
		"For an answer that needs one, open an issue and make it a task."
	unvouched refusal = "someone without write access had a hand in the text or the code, and such work reads no private repository. " +
		"If it needs one, have someone with write access open it anew, as their own."
	outOfScope refusal = "the runner's token does not reach the sibling. " +
		"Give the runner a token whose `--scope` has both repositories, or choose other runners with `runs_on`."
)

// word gives one sentence for each reason, because a card keeps only a few notes.
func word(refused map[refusal][]string) []string {
	var notes []string
	for _, why := range slices.Sorted(maps.Keys(refused)) {
		notes = append(notes, fmt.Sprintf("The job did without `%s`: %s", strings.Join(refused[why], "`, `"), why))
	}
	return notes
}
