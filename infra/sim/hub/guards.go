package hub

import (
	"fmt"
	"net/http"
	"strings"
)

// A guard admits a call to a route, and finds what its path names.
type guard func(*call) error

func anyone(c *call) error {
	if c.who.jwt {
		return errBadCredentials
	}
	return nil
}

func asApp(c *call) error {
	if !c.who.jwt {
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	}
	if c.params["repo"] != "" {
		return c.findRepo(func(r *repo) bool { return c.installationFor(r) != nil })
	}
	return nil
}

func asInstallation(c *call) error {
	if c.who.installation == nil {
		return refuse(http.StatusForbidden, "You must authenticate with an installation access token.")
	}
	return nil
}

func asPerson(c *call) error {
	switch {
	case c.who.account == nil:
		return errAnonymous
	case c.who.installation != nil:
		return errIntegration
	}
	return anyone(c)
}

func inRepo(n need) guard {
	return func(c *call) error {
		if err := anyone(c); err != nil {
			return err
		}
		if err := c.findRepo(c.who.sees); err != nil {
			return err
		}
		if err := c.who.may(c.repo, n); err != nil {
			return err
		}
		return c.findIssue()
	}
}

// below is the call's path without its first n segments.
func (c *call) below(n int) string {
	if parts := strings.SplitN(c.path, "/", n+2); len(parts) == n+2 {
		return "/" + parts[n+1]
	}
	return ""
}

func (c *call) findRepo(visible func(*repo) bool) error {
	name := c.params["owner"] + "/" + c.params["repo"]
	c.repo = c.repoNamed(name)
	switch {
	case c.repo == nil || !visible(c.repo):
		return errNotFound
	case !strings.EqualFold(name, c.repo.fullName()):
		return c.moved("/repositories/" + c.repo.fullID() + c.below(3))
	}
	return nil
}

func (c *call) findIssue() error {
	wantsPull := c.params["pull_number"] != ""
	if !wantsPull && c.params["issue_number"] == "" {
		return nil
	}
	i := c.repo.numbered(int(max(c.number("issue_number"), c.number("pull_number"))))
	switch {
	case i == nil, wantsPull && i.pull == nil, i.movedTo != nil && !c.who.sees(i.movedTo.repo):
		return errNotFound
	case i.movedTo != nil:
		return c.moved(fmt.Sprintf("/repos/%s/issues/%d%s", i.movedTo.repo.fullName(), i.movedTo.number, c.below(5)))
	case i.gone:
		return refuse(http.StatusGone, "This issue was deleted")
	}
	c.issue = i
	return nil
}
