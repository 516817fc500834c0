package board

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

const (
	// maxRemarkBytes is how much of one comment of the thread a coder gets. The rest is cut, and the card says so.
	//
	//drover:limit prompts bytes
	maxRemarkBytes = 16_000
	// maxThreadBytes is how much of the thread a coder gets, and how much of the earlier notes and questions. The oldest are
	// left out.
	//
	//drover:limit prompts bytes
	maxThreadBytes = 48_000
	// remarkOverhead counts for each remark, so that thousands of short ones do not fit either.
	remarkOverhead = 100
	// maxMembers is how many members and collaborators have their access looked up for a thread, since each costs a call.
	// The comments of further ones are left out, and the card says so.
	//
	//drover:limit comments
	maxMembers = 50
	// maxStrangers is how many other people have their access looked up for a thread.
	//
	//drover:limit comments
	maxStrangers = 20
)

// Conversation is what a card has made of the comments on its issue and its pull request.
type Conversation struct {
	Thread job.Thread `json:"thread,omitzero"`
	// Digest stands for all that Thread was made from. While it stays the same,
	// nobody's access is looked up again.
	Digest string `json:"digest,omitempty"`
	// Strangers were found to have no write access, under the approval of ApprovedAt.
	Strangers  []forge.Login `json:"strangers,omitempty"`
	ApprovedAt time.Time     `json:"approved_at,omitzero"`
	// LeftOut counts people's comments that are not trusted, and Unchecked those of
	// them whose authors were not looked up.
	LeftOut   int `json:"left_out,omitempty"`
	Unchecked int `json:"unchecked,omitempty"`
}

// readThread keeps what trusted people have said, for every prompt.
func (d *decider) readThread() {
	if d.card.Kind == Epic {
		return
	}
	comments := d.conversation()
	known := d.card.Conversation
	var read Conversation
	if len(comments) == 0 {
		d.card.Conversation = read
		return
	}
	if d.card.Approval != nil {
		read.ApprovedAt = d.card.Approval.At
	}
	read.Digest = digestOf(comments, read.ApprovedAt, d.policy.Trust.Bots)
	if read.Digest == known.Digest {
		return
	}
	if read.ApprovedAt.Equal(known.ApprovedAt) {
		read.Strangers = slices.Clone(known.Strangers)
	}

	speakers := d.card.worthAsking(comments, read.Strangers)
	read.LeftOut = d.card.Sifted.skippedComments()
	var trusted []forge.Comment
	for _, comment := range comments {
		switch {
		case isTrusted(comment, speakers, &d.lookup.Lookup):
			trusted = append(trusted, comment)
		case comment.By.IsBot(): // Nobody expects a coverage report to steer the work.
		default:
			read.LeftOut++
			isNew := comment.By != "" && !slices.Contains(read.Strangers, comment.By)
			if isNew && !slices.Contains(speakers, comment.By) {
				read.Unchecked++
			} else if isNew && !comment.Member && !d.lookup.Trusts(comment.By) {
				read.Strangers = append(read.Strangers, comment.By)
			}
		}
	}
	if d.lookup.isMissingFacts() {
		return // The decision will be made again, and parsing is its dearest part.
	}
	read.Thread = newestThatFit(trusted)
	d.card.Conversation = read
}

// conversation is what people have said on the issue and on its pull request.
func (s situation) conversation() []forge.Comment {
	if s.Pull == nil {
		return visible(s.Issue.Comments)
	}
	return visible(s.Issue.Comments, s.Pull.Comments)
}

// visible lists the comments that a reader sees, oldest first, less Drover's own.
func visible(lists ...[]forge.Comment) []forge.Comment {
	comments := slices.Concat(lists...)
	comments = slices.DeleteFunc(comments, func(comment forge.Comment) bool { return comment.Ours || comment.Hidden })
	slices.SortStableFunc(comments, func(a, b forge.Comment) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	return comments
}

func digestOf(comments []forge.Comment, approvedAt time.Time, bots []string) string {
	sum := sha256.Sum256(fmt.Append(nil, approvedAt.Unix(), bots))
	var entry []byte // It is reused, because a long thread is digested on every pass.
	for _, comment := range comments {
		editor := cmp.Or(comment.EditedBy, &comment.By)
		entry = fmt.Appendf(entry[:0], "%x %d %t %q %q ", sum, comment.ID, comment.Member, comment.By, *editor)
		entry = append(entry, comment.Body...)
		sum = sha256.Sum256(entry)
	}
	return fmt.Sprintf("%x", sum[:12])
}

// worthAsking chooses whose access to look up, the latest speakers first. GitHub
// does not show an App that a private member belongs to an organisation, so some
// of those who look like strangers are asked about too.
func (c Card) worthAsking(comments []forge.Comment, strangers []forge.Login) []forge.Login {
	var speakers []forge.Login
	members := 0
	others := len(strangers)
	for _, comment := range slices.Backward(comments) {
		switch who := comment.By; {
		case who == "" || who.IsBot() || slices.Contains(speakers, who):
			continue
		case c.hasSteered(who):
		case comment.Member && members < maxMembers:
			members++
		case others < maxStrangers && !slices.Contains(strangers, who):
			others++
		default:
			continue
		}
		speakers = append(speakers, comment.By)
	}
	return speakers
}

// isTrusted looks up no author but those whom worthAsking has chosen. A bot costs no call.
func isTrusted(comment forge.Comment, speakers []forge.Login, lookup *rule.Lookup) bool {
	return (comment.By.IsBot() || slices.Contains(speakers, comment.By)) && lookup.TrustsText(comment.Writing)
}

// hasSteered reports whether the card already knows someone as trusted.
func (c Card) hasSteered(who forge.Login) bool {
	if approval := c.Approval; approval != nil && (approval.By == who || slices.Contains(approval.Editors, who)) {
		return true
	}
	return slices.ContainsFunc(c.Conversation.Thread.Remarks, func(remark job.Remark) bool { return remark.Author == string(who) })
}

// remarkOf keeps what a comment says besides its commands, as in "/drover ready, but mind the cache".
func remarkOf(comment forge.Comment) job.Remark {
	lead, commands := spec.SplitCommands(comment.Body)
	parts := []string{lead}
	for _, command := range commands {
		if !Verb(command.Verb).consumes(command.Text) {
			parts = append(parts, command.Text)
		}
	}
	body := strings.TrimSpace(strings.Join(parts, "\n"))
	return job.Remark{
		ID: job.CommentID(fmt.Sprint(comment.ID)), Author: string(comment.By), At: comment.At.UTC(),
		Body: markdown.Cut(body, maxRemarkBytes), Cut: len(body) > maxRemarkBytes,
	}
}

// newestThatFit drops the oldest remarks first, because the latest word wins. It
// parses none of those, so a long thread costs no more than a full one.
func newestThatFit(comments []forge.Comment) job.Thread {
	var thread job.Thread
	size := 0
	for i, comment := range slices.Backward(comments) {
		remark := remarkOf(comment)
		if remark.Body == "" {
			continue
		}
		size += len(remark.Body) + remarkOverhead
		if size > maxThreadBytes {
			thread.Omitted = i + 1
			break
		}
		thread.Remarks = append(thread.Remarks, remark)
	}
	slices.Reverse(thread.Remarks)
	return thread
}
