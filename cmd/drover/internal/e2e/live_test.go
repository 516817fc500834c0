package e2e

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/store"
)

// scratch is a repository that a test may write to, and the App installed on it.
type scratch struct {
	repo                         forge.RepoName
	appID, privateKey, githubURL string
	// token is that of a person with write access.
	token string
	// pace is the time between looks, which real GitHub counts.
	pace time.Duration
}

// TestLive is the only test that leaves this machine, so nothing but its own
// settings switches it on.
func TestLive(t *testing.T) {
	s := scratch{
		repo: forge.RepoName(os.Getenv("DROVER_LIVE_REPO")), appID: os.Getenv("DROVER_LIVE_APP_ID"), privateKey: os.Getenv("DROVER_LIVE_PRIVATE_KEY"),
		token: os.Getenv("DROVER_LIVE_TOKEN"), githubURL: os.Getenv("DROVER_LIVE_GITHUB_URL"), pace: 3 * time.Second,
	}
	if s.repo == "" || s.appID == "" || s.privateKey == "" || s.token == "" {
		t.Skip("needs DROVER_LIVE_REPO, DROVER_LIVE_APP_ID, DROVER_LIVE_PRIVATE_KEY and DROVER_LIVE_TOKEN; see docs/testing.md")
	}
	s.takeOneCard(t)
}

func TestLiveStoryOnTheSimulator(t *testing.T) {
	w := newWorld(t)
	app := w.hub.App()
	scratch{
		repo: repo, appID: strconv.FormatInt(app.ID, 10), privateKey: string(app.PrivateKey),
		token: w.maintainer.Token, githubURL: w.hub.URL(), pace: 200 * time.Millisecond,
	}.takeOneCard(t)
}

// takeOneCard knows GitHub only by its API.
func (s scratch) takeOneCard(t *testing.T) {
	ctx, owner, name := t.Context(), string(s.repo.Owner()), s.repo.Short()
	person := rest.NewClient(&http.Client{Timeout: time.Minute}).WithAuthToken(s.token)
	person.BaseURL = must(url.Parse(must(github.ResolveURLs(github.URLs{Web: s.githubURL})).API + "/"))
	await := func(what string, holds func() bool) {
		t.Helper()
		for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(s.pace) {
			if time.Now().After(deadline) {
				t.Fatalf("gave up waiting until %s", what)
			}
		}
	}

	w := &world{T: t, dir: t.TempDir(), shared: t.TempDir()}
	w.db = must(store.Open(ctx, filepath.Join(w.dir, "drover.db"), time.Now))
	t.Cleanup(func() { check(w.db.Close()) })
	w.apiToken, w.runnerToken = w.newToken("reader", access.RoleRead, "*"), w.newToken("runner", access.RoleRunner, strings.ToLower(string(s.repo)))
	w.url = start(t, []string{"DROVER_APP_ID=" + s.appID, "DROVER_PRIVATE_KEY=" + s.privateKey, "DROVER_GITHUB_URL=" + s.githubURL},
		"serve", "--accounts", owner, "--dir", w.dir, "--listen", "127.0.0.1:0", "--poll", s.pace.String()).address(t)
	w.run(w.recording())
	await("Drover has found the repository", func() bool {
		_, err := w.db.FindRepo(ctx, s.repo)
		return !errors.Is(err, store.ErrNotFound)
	})

	file := "live-" + strings.ToLower(rand.Text()[:8]) + ".txt"
	issue, _, err := person.Issues.Create(ctx, owner, name, &rest.IssueRequest{Title: new("Add " + file), Body: new(issueText(file)), Labels: &[]string{"ready"}})
	check(err)
	card := func() query.Card { return w.cardIn(string(s.repo), issue.GetNumber()) }
	await("the card is in review", func() bool { return card().Lane == board.InReview })
	await("the pull request merges", func() bool {
		_, _, err := person.PullRequests.Merge(ctx, owner, name, *card().PR, "", &rest.PullRequestOptions{MergeMethod: "squash"})
		if err != nil {
			t.Log(err)
		}
		return err == nil
	})
	await("the card is done and its issue closed", func() bool {
		now, _, err := person.Issues.Get(ctx, owner, name, issue.GetNumber())
		return err == nil && now.GetState() == "closed" && card().Lane == board.Done
	})
	if _, _, _, err := person.Repositories.GetContents(ctx, owner, name, file, nil); err != nil {
		t.Errorf("the default branch lacks %s: %v", file, err)
	}
}
