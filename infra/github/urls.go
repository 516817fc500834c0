package github

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strings"
)

// URLs say where one GitHub is. None ends in a slash.
type URLs struct{ Web, API, GraphQL string }

// ResolveURLs fills in the addresses that are empty from the one of the web
// site, by the layouts of github.com, ghe.com and Enterprise Server. Given only
// the API's address, it works the web site's out first.
func ResolveURLs(given URLs) (URLs, error) {
	for _, address := range []*string{&given.Web, &given.API, &given.GraphQL} {
		if err := tidy(address); err != nil {
			return URLs{}, err
		}
	}
	site, enterprise := strings.CutSuffix(cmp.Or(given.Web, given.API, "https://github.com"), "/api/v3")
	web, err := url.Parse(site)
	if err != nil {
		return URLs{}, err
	}
	host := strings.TrimPrefix(strings.TrimPrefix(web.Host, "api."), "www.")
	api, graphQL := site+"/api/v3", site+"/api/graphql"
	if !enterprise && (host == "github.com" || strings.HasSuffix(host, ".ghe.com")) {
		site, api = "https://"+host, "https://api."+host
		graphQL = api + "/graphql"
	}
	return URLs{Web: site, API: cmp.Or(given.API, api), GraphQL: cmp.Or(given.GraphQL, graphQL)}, nil
}

func tidy(address *string) error {
	typed := strings.TrimSpace(*address)
	if typed == "" {
		*address = ""
		return nil
	}
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	parsed, err := url.Parse(typed)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return fmt.Errorf("%q is not an address of GitHub, such as https://github.example.com", *address)
	}
	*address = parsed.Scheme + "://" + strings.ToLower(parsed.Host) + strings.TrimRight(parsed.Path, "/")
	return nil
}

// mailDomain is where no-reply addresses live. An IP address cannot be one.
func (u URLs) mailDomain() string {
	if web, err := url.Parse(u.Web); err == nil && net.ParseIP(web.Hostname()) == nil {
		return web.Hostname()
	}
	return "github.com"
}
