package github

import "testing"

func TestResolveURLs(t *testing.T) {
	dotCom := URLs{"https://github.com", "https://api.github.com", "https://api.github.com/graphql"}
	server := URLs{"https://git.example.com", "https://git.example.com/api/v3", "https://git.example.com/api/graphql"}
	for given, want := range map[URLs]URLs{
		{}:                                dotCom,
		{Web: " WWW.GitHub.com/ "}:        dotCom,
		{API: "https://api.github.com"}:   dotCom,
		{Web: "https://git.example.com/"}: server,
		{API: server.API}:                 server,
		{Web: "acme.ghe.com"}:             {"https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"},
		{Web: "ssh://git.example.com"}:    {},
	} {
		if got, err := ResolveURLs(given); got != want || (err != nil) != (want == URLs{}) {
			t.Errorf("%+v gives %+v and %v, want %+v", given, got, err, want)
		}
	}
}
