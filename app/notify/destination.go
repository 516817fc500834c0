// Package notify tells people outside GitHub what Drover needs of them. Each
// destination follows the event log with a cursor, as due work of its own, and has
// at most one message stored. So one that is dead holds up nothing and fills nothing.
package notify

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/query"
)

// Destination is where messages go, and how far that has got.
type Destination struct {
	ID int64
	// Revision grows when the operator changes Progress, so that a pass under way cannot undo that.
	Revision int64
	Name     string
	Endpoint
	Settings Settings
	Progress Progress
}

// Endpoint is the part of a destination that is never shown.
type Endpoint struct {
	URL string
	// Secret is empty if messages are not signed.
	Secret string
}

// Settings are what the operator has chosen.
type Settings struct {
	Format Format         `json:"format" enum:"slack,json" doc:"The format of its messages."`
	Scope  access.Scope   `json:"scope" doc:"The accounts and boards that it covers."`
	Events []Event        `json:"events" doc:"The events that it is told of."`
	Digest DigestSchedule `json:"digest,omitzero" required:"false" doc:"When it gets a digest, if it does."`
}

// Format is the shape of a destination's messages.
type Format string

// The formats.
const (
	// Slack is for incoming webhooks in Slack's style, whose URL is their only secret.
	Slack Format = "slack"
	// JSON is a Payload, signed as Standard Webhooks says.
	JSON Format = "json"
)

// NewDestination is a destination as the operator describes it.
type NewDestination struct {
	DestinationName
	URL    string   `json:"url" doc:"Where to post. It is stored, and never shown."`
	Format string   `json:"format,omitempty" doc:"slack, or json for signed JSON. Unless said, slack for a URL of Slack, Mattermost or Discord, and otherwise json."`
	Scope  []string `json:"scope,omitempty" doc:"Accounts and repositories, as for a token. Without any, all."`
	Events []string `json:"events,omitempty" doc:"Names of events, or default, all or none. Without any, what needs a person."`
	Digest string   `json:"digest,omitempty" doc:"The time of a daily digest, such as 08:30. Without one, none is sent."`
	Zone   string   `json:"zone,omitempty" doc:"The digest's time zone, such as Europe/Berlin. Without one, UTC."`
	// Seed is a secret that is the same each time that one form is sent. Without one, the request is new.
	Seed string `json:"-"`
}

// DestinationName names a destination.
type DestinationName struct {
	Name string `json:"name" query:"name" required:"true" doc:"Up to 40 letters, digits, dashes and underscores. Letter case is ignored."`
}

var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

// parse does not repeat a wrong name, which may be the URL in the wrong place.
func (n DestinationName) parse() (string, error) {
	name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(n.Name)), "#")
	if !namePattern.MatchString(name) {
		return "", query.Invalid.Errorf("a destination's name takes up to 40 letters, digits, dashes and underscores")
	}
	return name, nil
}

// MaxDestinations is the most destinations of one service.
//
//drover:limit notifications
const MaxDestinations = 50

// MaxURL is the longest URL of a destination.
//
//drover:limit notifications bytes
const MaxURL = 4096

// maxScope is the most entries in a destination's scope.
//
//drover:limit notifications
const maxScope = 200

func (in NewDestination) parse() (d Destination, err error) {
	d.Name, err = in.DestinationName.parse()
	if err != nil {
		return d, err
	}
	address, err := parseURL(in.URL)
	if err != nil {
		return d, err
	}
	d.Settings, err = in.settings(address)
	if err != nil {
		return d, err
	}
	if d.Settings.Format == JSON {
		d.Secret = secretFrom(cmp.Or(in.Seed, rand.Text()))
	} else if discordURL.MatchString(address.Host + address.Path) {
		// Discord takes Slack's format only below the URL that it hands out.
		address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), "/slack") + "/slack"
	}
	d.URL = address.String()
	return d, nil
}

func (in NewDestination) settings(address *url.URL) (s Settings, err error) {
	s.Format, err = parseFormat(in.Format, address)
	if err != nil {
		return s, err
	}
	s.Scope, err = parseScope(split(in.Scope))
	if err != nil {
		return s, err
	}
	s.Events, err = parseEvents(split(in.Events))
	if err != nil {
		return s, err
	}
	s.Digest, err = parseSchedule(in.Digest, in.Zone)
	if err == nil && len(s.Events) == 0 && s.Digest.IsZero() {
		err = query.Invalid.Errorf("with no events and no digest, nothing would be sent")
	}
	return s, err
}

// split takes lists with commas or spaces between their entries.
func split(lists []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " "))
}

// parseURL drops the parser's error, which quotes the URL.
func parseURL(typed string) (*url.URL, error) {
	typed = strings.TrimFunc(typed, isWrapping)
	if len(typed) > MaxURL {
		return nil, query.Invalid.Errorf("the URL is longer than %d bytes", MaxURL)
	}
	address, err := url.Parse(typed)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Hostname() == "" || strings.Contains(typed, " ") {
		return nil, query.Invalid.Errorf("the URL must be one address that starts with https:// or http://")
	}
	address.Host = strings.ToLower(address.Host)
	return address, nil
}

// isWrapping is true of what is copied along with a URL, which includes characters that cannot be seen.
func isWrapping(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("\"'`<>“”", r)
}

// These match a URL's host and path. Mattermost can be on any host.
var (
	slackURL      = regexp.MustCompile(`^hooks\.slack(-gov)?\.com/`)
	mattermostURL = regexp.MustCompile(`/hooks/[a-z0-9]{26}$`)
	discordURL    = regexp.MustCompile(`^(\w+\.)?discord(app)?\.com/api/(v\d+/)?webhooks/`)
)

func parseFormat(typed string, address *url.URL) (Format, error) {
	switch strings.ToLower(strings.TrimSpace(typed)) {
	case "slack", "mattermost", "discord":
		return Slack, nil
	case "json":
		return JSON, nil
	case "":
		place := address.Host + address.Path
		if slackURL.MatchString(place) || mattermostURL.MatchString(place) || discordURL.MatchString(place) {
			return Slack, nil
		}
		return JSON, nil
	}
	return "", query.Invalid.Errorf("the format is slack or json")
}

func parseScope(entries []string) (access.Scope, error) {
	if len(entries) > maxScope {
		return nil, query.Invalid.Errorf("the scope takes up to %d entries; name accounts instead of repositories", maxScope)
	}
	scope, err := access.ParseScope(entries)
	if err != nil {
		return nil, query.Invalid.Errorf("scope: %.200s", err)
	}
	if len(scope) == 0 {
		return access.Everywhere(), nil
	}
	return scope, nil
}

// secretFrom has the form that the libraries of Standard Webhooks take.
func secretFrom(seed string) string {
	key := sha256.Sum256([]byte(seed))
	return "whsec_" + base64.StdEncoding.EncodeToString(key[:])
}

// isSame reports whether both were described alike, down to the secret.
func (d Destination) isSame(other Destination) bool {
	return d.Name == other.Name && d.Endpoint == other.Endpoint && reflect.DeepEqual(d.Settings, other.Settings)
}

// reader sees what the destination may be told.
func (d Destination) reader() access.Caller {
	return access.Caller{Role: access.RoleRead, Scope: d.Settings.Scope}
}

// ListedDestination is what the operator is shown of a destination.
type ListedDestination struct {
	Name string `json:"name" doc:"The destination's name."`
	Settings
	State State `json:"state" enum:"ok,failing,stopped" doc:"A stopped one gets nothing more until a test succeeds."`
	Record
	RetryAt    time.Time `json:"retry_at,omitzero" doc:"When a failing one is tried again."`
	NextDigest time.Time `json:"next_digest,omitzero" doc:"When its next digest is due."`
	Summary    string    `json:"summary" doc:"How it stands, in words."`
}

// Listed leaves the endpoint out.
func (d Destination) Listed() ListedDestination {
	p := d.Progress
	return ListedDestination{Name: d.Name, Settings: d.Settings, State: p.State(), Record: p.Record, RetryAt: p.RetryAt, NextDigest: p.Digest.Next, Summary: p.summary()}
}

// IsTroubled reports whether the operator should look at it.
func (l ListedDestination) IsTroubled() bool { return l.State != OK || !l.LostAt.IsZero() }
