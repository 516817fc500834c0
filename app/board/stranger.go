package board

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/spec"
)

// An approval says that a text is worth building. It does not say that nothing in
// the text can mislead a coder. So a card also remembers whether a stranger wrote any of it.

// noteStranger looks at who wrote what a new job will be told.
func (d *decider) noteStranger(order job.Order) {
	mattersToCI := order.Kind.NeedsCoder() && !d.policy.Trust.AllCISecrets()
	if d.card.Stranger != "" || !mattersToCI && !d.hasSiblings() {
		return
	}
	d.card.Stranger = d.strangerInIssue()
	if d.card.Stranger == "" {
		d.card.Stranger = d.strangerInQuotes(remarksIn(order))
	}
}

// holds reports whether a job must keep its work off every branch.
func (s situation) holds(kind job.Kind) bool {
	return s.card.Stranger != "" && kind.Pushes() && !s.policy.Trust.AllCISecrets()
}

// maySteer reports whether a note may go to the running job. One that passes a
// stranger's words on waits for the next job, unless this one is held and has no private sibling.
func (s situation) maySteer(note job.Remark) bool {
	order := s.Job.Order
	isSafe := order.Untrusted || !order.Kind.Pushes() || s.policy.Trust.AllCISecrets()
	return isSafe && !order.Vouched || s.strangerInQuotes(append(remarksIn(order), note)) == ""
}

// strangerInIssue says who of the issue's writers is not trusted, if any is.
func (d *decider) strangerInIssue() string {
	issue := d.Issue
	switch {
	case issue.Ours && d.card.Kind == Adopted:
		return "The work was carried over from another pull request."
	case issue.Ours && quotesUntrustedText(issue.Body):
		return "The issue quotes logs and commit messages, in which anyone may have had a hand."
	case issue.Ours && !isFiledForTrusted(issue.Body):
		return "The issue was planned from a text that someone without write access may have written."
	case !issue.Ours && !d.vet(issue.Author):
		return fmt.Sprintf("The %s was written by %s, who does not have write access.", d.noun(), issue.Author)
	case !issue.UnlistedEditsBefore.IsZero():
		return "The " + d.noun() + " has been edited too often for Drover to see who made every change."
	}
	for _, edit := range issue.Edits {
		if !edit.Ours && !d.vet(edit.By) {
			return fmt.Sprintf("The %s was edited by %s, who does not have write access.", d.noun(), edit.By)
		}
	}
	for _, login := range spec.Credited(issue.Body) {
		if !d.vet(forge.Login(login)) {
			return fmt.Sprintf("The %s copies a comment by %s, who does not have write access.", d.noun(), login)
		}
	}
	return ""
}

// vet reports whether someone is trusted. Only a person whom the card does not
// know yet costs a call.
func (d *decider) vet(who forge.Login) bool {
	if d.card.hasSteered(who) || slices.Contains(d.card.Vetted, who) {
		return true
	}
	trusted := d.lookup.Trusts(who)
	if trusted {
		d.card.Vetted = append(slices.Clip(d.card.Vetted), who)
	}
	return trusted
}

// One of these is the second line of each issue that a plan files. It is in the
// issue itself, so that it is there before anyone can approve that.
const (
	trustedOrigin   forge.Marker = "from-trusted-text"
	untrustedOrigin forge.Marker = "from-untrusted-text"
)

// origin is the marker for the issues that the card files.
func (c Card) origin() forge.Marker {
	if c.Stranger != "" {
		return untrustedOrigin
	}
	return trustedOrigin
}

// isFiledForTrusted reports whether an issue of the App's was dispatched, which
// takes trust, or planned from a trusted text.
func isFiledForTrusted(body string) bool {
	_, rest, _ := strings.Cut(body, "\n")
	return strings.HasPrefix(string(forge.MarkerOf(body)), filedMark) || forge.MarkerOf(rest) == trustedOrigin
}

// quotesUntrustedText reports whether an issue was filed WithUntrustedText.
func quotesUntrustedText(body string) bool {
	_, rest, _ := strings.Cut(body, "\n")
	return strings.HasPrefix(string(forge.MarkerOf(body)), filedMark) && forge.MarkerOf(rest) == untrustedOrigin
}

// remarksIn lists all that people say to a job besides its brief.
func remarksIn(order job.Order) []job.Remark {
	remarks := slices.Concat(order.Thread.Remarks, order.Steering)
	for _, comment := range order.Feedback.Comments {
		for _, turn := range comment.Turns() {
			switch {
			case turn.Ours:
			case turn.Advisory: // The policy vouches for the bot, which lays its own words out as quotations.
				remarks = append(remarks, job.Remark{Author: turn.Author, Body: strings.ReplaceAll(turn.Body, ">", "")})
			default:
				remarks = append(remarks, job.Remark{Author: turn.Author, Body: turn.Body})
			}
		}
	}
	return remarks
}

// strangerInQuotes says who has quoted words that no trusted person wrote, if anyone
// has. It does not look for them in strangers' comments, which can be deleted.
func (s situation) strangerInQuotes(remarks []job.Remark) string {
	return strangerInQuotes(remarks, s.vouchedTexts)
}

// StrangerInQuotes is the same for a one-off, whose order has all the texts that are vouched for.
func StrangerInQuotes(order job.Order) string {
	remarks := remarksIn(order)
	for _, earlier := range order.Topic.Earlier {
		remarks = append(remarks, job.Remark{Author: "a maintainer", Body: earlier.Question})
	}
	return strangerInQuotes(remarks, func() []string { return []string{order.Brief.Title, order.Brief.Spec} })
}

func strangerInQuotes(remarks []job.Remark, vouched func() []string) string {
	quotes := make([][]string, len(remarks))
	var ownWords []string
	for i, remark := range remarks {
		own, quoted := spec.SplitQuotes(remark.Body)
		ownWords = append(ownWords, own)
		quotes[i] = quoted
	}
	if len(slices.Concat(quotes...)) == 0 {
		return ""
	}
	trusted := lettersOf(strings.Join(slices.Concat(ownWords, vouched()), ""))
	for i, remark := range remarks {
		if slices.ContainsFunc(quotes[i], func(quote string) bool { return !strings.Contains(trusted, lettersOf(quote)) }) {
			return fmt.Sprintf("A comment by %s quotes words that nobody with write access wrote here.", remark.Author)
		}
	}
	return ""
}

// coderMarks start the markers of the App's comments that hold its coders' words. Its
// others may repeat what people have said, and so a quote itself.
var coderMarks = []string{"reply-", "question-", "draft-", "outline-", "deliverable-"}

// vouchedTexts are the issue, and what the card's own coders have written about it.
func (s situation) vouchedTexts() []string {
	texts := []string{s.Issue.Title, s.Issue.Body}
	var writings []forge.Writing
	for _, comment := range s.allComments() {
		writings = append(writings, comment.Writing)
	}
	if s.Pull != nil {
		for _, thread := range s.Pull.Threads {
			for _, comment := range thread.Comments {
				writings = append(writings, comment.Writing)
			}
		}
	}
	for _, writing := range writings {
		marker := string(forge.MarkerOf(writing.Body))
		if writing.Ours && slices.ContainsFunc(coderMarks, func(mark string) bool { return strings.HasPrefix(marker, mark) }) {
			texts = append(texts, writing.Body)
		}
	}
	if s.card.Build != nil {
		texts = append(texts, s.card.Build.Summary)
	}
	return texts
}

// lettersOf drops what a quote loses of its source: markup, spacing and letter case.
func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
