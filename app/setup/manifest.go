package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/session"
)

// Where the service answers GitHub and the operator's browser.
const (
	Path        = "/setup"
	CreatedPath = Path + "/created"
	WebhookPath = "/webhook"
)

// maxName is GitHub's limit on the name of an App.
const maxName = 34

// maxOthers bounds the list of other accounts as typed, which travels through GitHub in an address.
const maxOthers = 2 << 10

// Choices are the operator's answers, as typed.
type Choices struct {
	// Organization will own the App. Empty means the operator's personal account.
	Organization string
	// Others are further accounts to serve, parted by commas or spaces.
	Others    string
	Workflows bool
}

// ErrChoice is wrapped by the answer to choices that cannot be followed.
var ErrChoice = errors.New("check your answers")

// Proposal is an App that GitHub has yet to create.
type Proposal struct {
	// Action is where the browser posts Manifest.
	Action, Manifest string
	Owner            forge.Login
	Others           access.Scope
	Permissions      []Permission
	// WebhookURL is empty for a service that polls.
	WebhookURL string
}

type manifest struct {
	Name        string                  `json:"name"`
	Description string                  `json:"description"`
	URL         string                  `json:"url"`
	RedirectURL string                  `json:"redirect_url"`
	SetupURL    string                  `json:"setup_url"`
	Callbacks   []string                `json:"callback_urls"`
	Public      bool                    `json:"public"`
	Permissions map[string]board.Access `json:"default_permissions"`
	Events      []string                `json:"default_events,omitempty"`
	Hook        hook                    `json:"hook_attributes,omitzero"`
}

type hook struct {
	URL    string `json:"url"`
	Active bool   `json:"active"`
}

// Propose turns choices into a manifest. Base is the service's address as the
// operator's browser knows it.
func (f *Flow) Propose(ctx context.Context, secret, base string, choices Choices) (Proposal, error) {
	if err := f.Admit(ctx, secret); err != nil {
		return Proposal{}, err
	}
	owner, others, err := choices.accounts()
	if err != nil {
		return Proposal{}, fmt.Errorf("%w: %w", ErrChoice, err)
	}
	if err := f.checkVault(ctx); err != nil {
		return Proposal{}, err
	}
	link := access.HashOf(secret)
	name := "Drover " + string(owner)
	if owner == "" {
		name += string(link[:6]) // A name must be unique on all of GitHub.
	}
	m := manifest{
		Name: name[:min(len(name), maxName)], Description: "Turns issues labelled ready into merged pull requests.",
		URL: base, RedirectURL: base + CreatedPath, SetupURL: base + Path, Callbacks: session.Callbacks(base),
		// A private App can be installed on its owner alone.
		Public: len(others) > 0, Permissions: map[string]board.Access{},
	}
	forOrganizations := owner != "" || m.Public
	asked := slices.DeleteFunc(Permissions(forOrganizations), func(p Permission) bool { return p.Name == workflowsPermission && !choices.Workflows })
	for _, permission := range asked {
		m.Permissions[permission.Name] = permission.Access
	}
	if f.PublicURL != "" {
		m.Hook = hook{URL: f.PublicURL + WebhookPath, Active: true}
		m.Events = slices.DeleteFunc(Events(forOrganizations), func(event string) bool {
			return f.Site.Lacks(event) || event == dependencyEvent && f.Site.isEnterpriseServer()
		})
	}

	sealed, err := state{Others: others, Webhooks: m.Hook.Active}.seal(link)
	if err != nil {
		return Proposal{}, err
	}
	text, err := json.Marshal(m)
	return Proposal{
		Action: f.Site.Settings(owner, owner != "") + "/apps/new?state=" + url.QueryEscape(sealed), Manifest: string(text),
		Owner: owner, Others: others, Permissions: asked, WebhookURL: m.Hook.URL,
	}, err
}

func (c Choices) accounts() (owner forge.Login, others access.Scope, err error) {
	if strings.TrimSpace(c.Organization) != "" {
		name, err := accounts.ParseName(c.Organization)
		if err != nil {
			return "", nil, fmt.Errorf("%.100q is not an organisation's login; give the name in its address, such as acme", c.Organization)
		}
		owner = forge.Login(name)
	}
	if len(c.Others) > maxOthers {
		return "", nil, errors.New("name fewer accounts; more can be added once setup is done")
	}
	for _, typed := range strings.FieldsFunc(c.Others, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		name, err := accounts.ParseName(typed)
		if err != nil {
			return "", nil, err
		}
		if !owner.Is(forge.Login(name)) {
			others = append(others, string(name))
		}
	}
	slices.Sort(others)
	return owner, slices.Compact(others), nil
}
