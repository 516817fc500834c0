package notify

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// Payload is the body of a message in the format JSON. Fields are added, and never renamed.
type Payload[Data Notice | Digest] struct {
	Type Event `json:"type"`
	// Timestamp is when it happened. The header webhook-timestamp is when it was sent.
	Timestamp time.Time `json:"timestamp"`
	Data      Data      `json:"data"`
}

// Notice is what is said of one card, or of the service. Its texts are plain, and not to be trusted.
type Notice struct {
	Repo  forge.RepoName `json:"repo,omitempty"`
	Card  portfolio.Name `json:"card,omitempty"`
	Title string         `json:"title,omitempty"`
	// Text says what is wrong, or what the card waits for and from whom.
	Text string `json:"text,omitempty"`
	// Words are the coder's question, or why it changed nothing.
	Words      string `json:"words,omitempty"`
	IssueURL   string `json:"issue_url,omitempty"`
	PullURL    string `json:"pull_url,omitempty"`
	ConsoleURL string `json:"console_url,omitempty"`
}

// maxNoticeText bounds each text of a notice.
const maxNoticeText = 2000

// Links says where people read about cards. Console is empty if that is not known.
type Links struct{ GitHub, Console string }

func (l Links) notice(card query.Mention, call board.Call) Notice {
	notice := Notice{
		Repo: card.Repo, Title: card.Title,
		Text: markdown.Cut(call.Text, maxNoticeText), Words: markdown.Cut(call.Words, maxNoticeText),
	}
	if card.Number <= 0 {
		notice.ConsoleURL = l.Console
		return notice
	}
	ref := portfolio.Ref{Repo: card.Repo, Number: card.Number}
	notice.Card = ref.Name()
	if l.Console != "" {
		notice.ConsoleURL = fmt.Sprintf("%s/cards/%s/%d", l.Console, card.Repo, card.Number)
	}
	if remote, _ := ref.Remote(); remote != "" {
		return notice
	}
	notice.IssueURL = fmt.Sprintf("%s/%s/issues/%d", l.GitHub, card.Repo, card.Number)
	if card.Pull != 0 {
		notice.PullURL = fmt.Sprintf("%s/%s/pull/%d", l.GitHub, card.Repo, card.Pull)
	}
	return notice
}

// entry is a notice, and its place in the log.
type entry struct {
	Payload[Notice]
	seq query.Seq
}

// compose makes the next message, and says how many of the entries it covers.
func (f Format) compose(entries []entry) (body string, covered int) {
	if f == Slack {
		return slackNotices(entries)
	}
	return encode(entries[0].Payload), 1
}

func (f Format) composeDigest(digest Digest) string {
	if f == Slack {
		return slackDigest(digest)
	}
	return encode(Payload[Digest]{Type: Digested, Timestamp: digest.Until, Data: digest})
}

func (f Format) composeTest(name string, now time.Time) string {
	text := fmt.Sprintf("This is a test of the destination %s. Drover can reach it.", name)
	if f == Slack {
		return slackBody(literal(text, maxSlackText))
	}
	return encode(Payload[Notice]{Type: Tested, Timestamp: now.UTC(), Data: Notice{Text: text}})
}

func encode[Body Payload[Notice] | Payload[Digest] | slackMessage](body Body) string {
	text, _ := json.Marshal(body) // These types always encode.
	return string(text)
}

func newMessage(body string, now time.Time) *Message {
	return &Message{ID: messageID(rand.Text()), Body: body, MadeAt: now}
}

func messageID(key string) string { return "msg_" + strings.ToLower(key) }
