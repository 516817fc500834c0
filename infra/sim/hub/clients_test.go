package hub_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"
	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/infra/sim/hub"
)

// The usual libraries must take the hub for GitHub, errors included.
func TestUsualClients(t *testing.T) {
	w := newWorld(t)
	w.elapsed.Add(int64(time.Since(w.clock()))) // The library dates its JWT by the real clock.
	w.bot = w.mint("")
	heard := w.listen(http.StatusAccepted)
	transport := must(ghinstallation.New(http.DefaultTransport, w.App().ID, w.installation, w.App().PrivateKey))
	transport.BaseURL = w.APIURL()
	web := &http.Client{Transport: transport}
	rest := must(github.NewClient(web).WithEnterpriseURLs(w.URL(), w.URL()))

	n, _ := w.pull("work", hub.Files{"a": "a"})
	_, _, err := rest.Issues.AddLabelsToIssue(t.Context(), "acme", "app", n, []string{"hold"})
	check(err)
	_, _, err = rest.Issues.CreateComment(t.Context(), "acme", "app", n, &github.IssueComment{Body: new("Hello")})
	check(err)
	w.equal("comment", must(w.reader.Comments(app, n))[0].GetUser().GetLogin(), w.App().BotLogin)

	var q struct {
		Repository struct {
			PullRequests struct {
				Nodes []struct {
					ID        githubv4.ID
					CreatedAt githubv4.DateTime
				}
			} `graphql:"pullRequests(states: $states, first: $n, after: $after)"`
		} `graphql:"repository(owner: \"acme\", name: \"app\")"`
	}
	graphQL := githubv4.NewEnterpriseClient(w.GraphQLURL(), web)
	check(graphQL.Query(t.Context(), &q, map[string]any{
		"states": []githubv4.PullRequestState{githubv4.PullRequestStateOpen}, "n": githubv4.Int(5), "after": (*githubv4.String)(nil),
	}))
	var m struct {
		AddReaction struct{ Reaction struct{ Content string } } `graphql:"addReaction(input: $input)"`
	}
	id := q.Repository.PullRequests.Nodes[0].ID
	check(graphQL.Mutate(t.Context(), &m, githubv4.AddReactionInput{SubjectID: id, Content: githubv4.ReactionContentEyes}, nil))
	w.equal("node id", must(w.reader.Pulls(app))[0].GetNodeID(), id)
	w.equal("reactions", must(w.reader.Issue(app, n)).GetReactions().GetEyes(), 1)

	w.equal("events", heard(), "[push check_suite.requested pull_request.opened label.created pull_request.labeled issue_comment.created]")
	for _, d := range w.Deliveries() {
		must(github.ParseWebHook(d.Event, d.Payload))
	}

	check(w.Throttle("acme", time.Minute))
	_, _, err = rest.Repositories.Get(t.Context(), "acme", "app")
	if limit, ok := errors.AsType[*github.AbuseRateLimitError](err); !ok || limit.GetRetryAfter() != time.Minute {
		t.Errorf("want a secondary limit of a minute, got %v", err)
	}
}
