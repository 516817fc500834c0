package notify

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/drover/drover/app/prose"
)

// slackMessage has only text, since Mattermost and Discord ignore Slack's blocks.
type slackMessage struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// maxSlackMessage is the longest message in chat, which is Discord's limit. Long texts are cut, and a digest names fewer cards.
//
//drover:limit notifications characters
const maxSlackMessage = 2000

// The most characters of a message's parts.
const (
	maxSlackName  = 100
	maxSlackTitle = 120
	maxSlackText  = 450
	maxSlackWords = 550
)

func slackBody(text string) string { return encode(slackMessage{Text: text}) }

func fits(text string) bool { return width(text) <= maxSlackMessage }

// slackNotices puts as many entries in one message as fit, because chat takes about one a second.
func slackNotices(entries []entry) (body string, covered int) {
	text := ""
	for covered < len(entries) {
		paragraph, count := slackParagraph(entries[covered:])
		longer := strings.TrimSpace(text + "\n\n" + paragraph)
		if covered > 0 && !fits(longer) {
			break
		}
		text = longer
		covered += count
	}
	return slackBody(text), covered
}

// maxAlike is how many cards in a row are each told of when one cause holds them all, as a bad policy or a red base does.
const maxAlike = 3

// slackParagraph tells of the first entry, and of those that go with it.
func slackParagraph(entries []entry) (text string, covered int) {
	event := entries[0].Type
	first := entries[0].Data
	mayShareCause := event == Blocked || event == NeedsAction
	for _, e := range entries {
		if !mayShareCause || e.Type != event || e.Data.Repo != first.Repo || e.Data.Text != first.Text || e.Data.Words != "" {
			break
		}
		covered++
	}
	if covered <= maxAlike {
		return slackNotice(event, first), 1
	}
	var cards []string
	for _, e := range entries[:covered] {
		cards = append(cards, e.Data.linkedName(e.Data.IssueURL))
	}
	return fmt.Sprintf("*%s* · %s\n> %s", event.title(), prose.Enumerate(cards), invisibleBreak+sentence(first.Text, maxSlackText)), covered
}

func slackNotice(event Event, n Notice) string {
	// A question is answered on the issue, and approval is given there.
	place := cmp.Or(n.PullURL, n.IssueURL)
	if event == NeedsAnswer || event == NeedsApproval {
		place = n.IssueURL
	}
	head := []string{"*" + event.title() + "*"}
	if n.Repo != "" {
		head = append(head, n.headline(place, maxSlackTitle))
	}
	if n.ConsoleURL != "" {
		head = append(head, link(n.ConsoleURL, "console"))
	}
	lines := []string{strings.Join(head, " · ")}
	// What stands before each text keeps its start from making a heading or a list.
	if n.Words != "" {
		lines = append(lines, "> “"+literal(n.Words, maxSlackWords)+"”")
	}
	if n.Text != "" {
		lines = append(lines, "> "+invisibleBreak+sentence(n.Text, maxSlackText))
	}
	return strings.Join(lines, "\n")
}

func (n Notice) linkedName(address string) string {
	return link(cmp.Or(address, n.ConsoleURL), literal(cmp.Or(string(n.Card), string(n.Repo)), maxSlackName))
}

// headline keeps the title out of the link, whose label has further rules in each dialect.
func (n Notice) headline(address string, mostOfTitle int) string {
	return strings.TrimSpace(n.linkedName(address) + " " + literal(n.Title, mostOfTitle))
}

// slackDigest names as many cards as fit.
func slackDigest(d Digest) string {
	named := maxDigested
	for named > 0 && !fits(slackDigestNaming(d, named)) {
		named--
	}
	return slackBody(slackDigestNaming(d, named))
}

func slackDigestNaming(d Digest, most int) string {
	lines := []string{"*Drover's digest for " + d.Until.Format("Monday, 2 January") + "*"}
	section := func(title string, list Listing) {
		if list.Count == 0 {
			return
		}
		lines = append(lines, "", fmt.Sprintf("*%s: %d*", title, list.Count))
		named := list.Cards[:min(len(list.Cards), most)]
		for _, n := range named {
			line := "• " + n.headline(cmp.Or(n.PullURL, n.IssueURL), maxSlackTitle/2)
			if n.Text != "" {
				line += " — " + sentence(n.Text, maxSlackText/3)
			}
			lines = append(lines, line)
		}
		if more := list.Count - len(named); more > 0 {
			lines = append(lines, "• "+link(d.ConsoleURL, fmt.Sprintf("and %d more", more)))
		}
	}
	section("Merged", d.Merged)
	section("Waiting for a person", d.Waiting)
	lines = append(lines, "", fmt.Sprintf("Coders reported a cost of $%.2f since %s.", d.CostUSD, d.Since.Format("Monday 15:04 MST")))
	if len(d.Incomplete) > 0 {
		lines = append(lines, "The figures lack some of "+literal(prose.Enumerate(d.Incomplete), maxSlackName)+".")
	}
	return strings.Join(lines, "\n")
}
