package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/aws/awstest"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

// cloud is a world whose service is template.yaml, deployed.
type cloud struct {
	*world
	*awstest.Deployment
	postgres *testenv.PostgresServer
}

// leaveLargestImage writes the 13 bytes that begin a GIF, and noise up to the limit.
var leaveLargestImage = fmt.Sprintf(`mkdir %s; { printf 'GIF89a\1\0\1\0\0\0\0'; head -c %d /dev/urandom; } >%[1]s/large.gif`, job.ExhibitFolder, job.MaxExhibitImage-13)

func TestOnLambda(t *testing.T) {
	t.Parallel()
	c := newCloud(t)
	c.startColdTogether()
	c.setUp()
	c.run(coder.Script{
		findsNothing,
		{Match: "huge.bin", Steps: []coder.Step{{Run: "head -c 5000000 /dev/urandom >huge.bin"}}},
		{Match: "large.bin", Steps: []coder.Step{{Run: "head -c 4400000 /dev/urandom >large.bin"}, {Run: leaveLargestImage}}},
	})
	c.land(c.fileWhileTheDatabaseSleeps("large.bin"))
	notified := c.manager().notifying("ci")
	c.refuseHugePush()
	c.awaitMessage(notified, `"type":"blocked"`)
	c.useConsole()
	c.serveAnotherAccount()
	c.runRoutine()
	c.outlastAHungGitHub()
	c.reportPartOfABatch()
	c.sweepUpALostWebhook()

	check(c.order(`{"revoke_token": "dashboard"}`, nil))
	if status := c.get("/api/v1/cards/acme/app/1", c.apiToken, nil); status != http.StatusUnauthorized {
		t.Errorf("a revoked token got %d", status)
	}
	for _, function := range []string{awstest.Web, awstest.Worker} {
		if unused := c.Unused(function); len(unused) > 0 {
			t.Errorf("%s may do what it never did: %v", function, unused)
		}
	}
}

func newCloud(t *testing.T) cloud {
	testenv.Program(t, "aws-lambda-rie", "go install it as .ci/run does")
	c := cloud{world: newBareWorld(t, scratchStore(t)), postgres: testenv.OwnPostgres(t)}
	binary := filepath.Join(t.TempDir(), "drover-lambda")
	check(build("../../../drover-lambda", binary))
	c.Deployment = awstest.Deploy(t, awstest.Options{
		Binary: binary, Domain: strings.TrimPrefix(publicURL, "https://"), WorkerTimeout: 22,
		Parameters: map[string]string{"DatabaseUrl": c.postgres.URL(), "GitHubUrl": c.hub.URL(), "PaceSeconds": "1"},
	})
	c.backend.Store(c.URL)
	return c
}

// order invokes the worker as an operator does.
func (c cloud) order(event string, answer any) error {
	text, err := c.Invoke(c.Context(), awstest.Worker, []byte(event))
	if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(text, answer)
}

// startColdTogether has three processes meet an empty database.
func (c cloud) startColdTogether() {
	var starts sync.WaitGroup
	for range 2 {
		starts.Go(func() {
			if status := c.get("/healthz", "", nil); status != http.StatusOK {
				c.Errorf("a cold start answered %d", status)
			}
		})
	}
	err := c.Sweep()
	starts.Wait()
	check(err)
	check(c.db.Close())
	c.db = must(store.Open(c.Context(), c.postgres.URL(), time.Now))
}

func (c cloud) setUp() {
	operator := c.visitor()
	operator.open(setup.Link(publicURL, "a guess that is long enough"), nil, http.StatusForbidden)
	link := setup.Link(publicURL, c.Secret("SetupSecret"))
	operator.open(link, nil, http.StatusOK)
	c.ageSetupLink(25 * time.Hour)
	c.visitor().open(link, nil, http.StatusForbidden, "SetupSecret")
	c.ageSetupLink(0)
	operator.open(link, nil, http.StatusOK, "webhooks to <b>"+publicURL)
	wrong, _ := operator.createAppAt(publicURL+"/setup/review", "Wrong owner")
	operator.open(wrong, nil, http.StatusOK, "the personal account")
	check(c.Sweep()) // Both functions now have that App.
	callback, _ := operator.createApp(publicURL, url.Values{"organization": {"acme"}})
	c.hub.SetWebhookURL(c.url + "/webhook")
	operator.open(callback, nil, http.StatusOK, "Install on GitHub")
	c.expectText("the App's secret", c.Secret("AppSecret"), "PRIVATE KEY", c.hub.App().WebhookSecret)
	operator.install("acme", "Get started")
	c.runnerToken = regexp.MustCompile(`drv_\w+`).FindString(operator.open(publicURL+"/runners/new", url.Values{"name": {"box"}}, http.StatusOK, publicURL))
	c.visitor().open(link, nil, http.StatusGone)

	var created struct{ Token string }
	check(c.order(`{"create_token": {"name": "dashboard", "role": "read", "scope": ["acme"]}}`, &created))
	c.apiToken = created.Token
	c.until("the repository is known", func() bool { return len(must(c.db.Repos(c.Context()))) == 1 })

	var offer job.Offer
	check(json.Unmarshal([]byte(c.postAsRunner(job.ClaimPath, `{"runner": {"id": "idle", "name": "idle"}, "wait": 25}`)), &offer))
	if offer.Pause != 1 {
		c.Errorf("an idle runner is told to pause for %v seconds, want 1", offer.Pause)
	}
}

func (c cloud) ageSetupLink(age time.Duration) {
	link := must(c.db.SetupLinks(c.Context()))[0]
	link.CreatedAt = time.Now().Add(-age)
	check(c.db.AddSetupLink(c.Context(), link))
}

func (c cloud) postAsRunner(path, body string) string {
	request := must(http.NewRequestWithContext(c.Context(), http.MethodPost, c.url+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+c.runnerToken)
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

func (c cloud) fileWhileTheDatabaseSleeps(name string) int {
	c.postgres.Crash()
	c.ReplaceWeb()
	number := c.file(name)
	check(c.hub.AwaitDeliveries(c.Context()))
	deliveries := slices.DeleteFunc(c.hub.Deliveries(), func(d hub.Delivery) bool { return d.Event != "issues" })
	if len(deliveries) == 0 || slices.ContainsFunc(deliveries, func(d hub.Delivery) bool { return d.Status != http.StatusAccepted }) {
		c.Fatalf("of %d deliveries, not all were accepted", len(deliveries))
	}
	c.until("the worker gives the hints back", func() bool { return c.Failed() >= len(deliveries) })
	c.postgres.Start()
	c.until("the card exists", func() bool {
		c.Redeliver()
		return c.card(number).Lane != ""
	})
	return number
}

func (c cloud) refuseHugePush() {
	number := c.file("huge.bin")
	kept := regexp.MustCompile(`push limit is 4.5 MB\. It is kept on the runner box, in (\S+)\.`)
	reason := c.awaitBlock(number, rule.BlockStranded).Blocked.Reason
	where := kept.FindStringSubmatch(reason)
	if where == nil {
		c.Fatalf("the card does not name the limit and the place: %s", reason)
	}
	c.until("the work is where the card says", func() bool {
		file, err := os.Stat(filepath.Join(where[1], "huge.bin"))
		return err == nil && file.Size() == 5_000_000
	})

	// A runner that does not measure first hears it from the relay.
	command := strings.Repeat("0", 40) + " " + strings.Repeat("1", 40) + " refs/heads/drover/issue-1"
	push := fmt.Sprintf("%04x%s0000%s", len(command)+4, command, make([]byte, 4_600_000))
	c.expectText("the relay's answer", c.postAsRunner(job.Attempt{Job: 1, Number: 1}.Path()+job.GitPath+"/git-receive-pack", push),
		"the push is 4.6 MB, and the service's push limit is 4.5 MB")
}

func (c cloud) useConsole() {
	var ordered struct{ Link string }
	check(c.order(`{"console_link": true}`, &ordered))
	operator := c.visitor()
	operator.open(ordered.Link, url.Values{}, http.StatusOK, "Operator", "Add huge.bin", `data-pace="1000"`)
	form := url.Values{"once": {"the page's key"}, "name": {"resent"}}
	secret := tokenSecret.FindString(operator.open(publicURL+"/runners/new", form, http.StatusOK, "DROVER_TOKEN=drv_"))

	person := c.visitor()
	onGitHub := person.leaveForGitHub(publicURL, "/board")
	c.ReplaceWeb()
	operator.open(publicURL+"/runners/new", form, http.StatusOK, secret)
	person.open(onGitHub, url.Values{"login": {"maintainer"}}, http.StatusOK, "Kanban", "Add large.bin")
	image := person.open(fmt.Sprintf("%s/cards/%s/1/evidence/%s", publicURL, repo, c.card(1).Evidence[0].Digest), nil, http.StatusOK)
	if len(image) != job.MaxExhibitImage {
		c.Errorf("the largest evidence comes back as %d bytes", len(image))
	}
	number := must(c.maintainer.OpenIssue(repo, "Unwanted", issueText("unwanted.md"), "backlog"))
	c.awaitLane(number, board.Backlog)
	person.open(fmt.Sprintf("%s/cards/%s/%d", publicURL, repo, number), url.Values{"verb": {"cancel"}}, http.StatusOK)
	c.awaitLane(number, board.Cancelled)
}

// serveAnotherAccount has a web function that never saw the store tell an added account from a stranger.
func (c cloud) serveAnotherAccount() {
	installations := map[string]int64{}
	for _, account := range []string{"globex", "initech"} {
		c.addRepo(account+"/app", nil)
		installations[account] = must(c.hub.Install(account))
	}
	var ordered struct{ Link string }
	check(c.order(`{"console_link": true}`, &ordered))
	operator := c.visitor()
	operator.open(ordered.Link, url.Values{}, http.StatusOK)
	operator.open(publicURL+"/accounts/add", url.Values{"name": {"globex"}}, http.StatusOK)
	c.until("globex is read, and initech waits", func() bool {
		return len(must(c.db.Repos(c.Context()))) == 2 && len(must(c.db.Roster(c.Context())).Waiting) == 1
	})
	c.settle()
	check(c.Sweep()) // Each run of the worker begins by copying the list.

	c.ReplaceWeb()
	must(c.maintainer.OpenIssue("initech/app", "A stranger's", issueText("a.md"), "backlog"))
	check(c.hub.AwaitDeliveries(c.Context()))
	number := must(c.maintainer.OpenIssue("globex/app", "Theirs", issueText("a.md"), "backlog"))
	c.until("the added account's webhook makes a card", func() bool {
		_, _, err := c.db.FindCard(c.Context(), "globex/app", number)
		return err == nil
	})
	for account, want := range map[string]bool{"globex": true, "initech": false} {
		ofARepository := fmt.Sprintf(`"installation":%d,"repo":`, installations[account])
		if got := strings.Contains(strings.Join(c.Delivered(), "\n"), ofARepository); got != want {
			c.Errorf("a webhook of %s's repository has reached the worker: %t, want %t", account, got, want)
		}
	}
}

// outlastAHungGitHub never answers one call. The deployment fails the test if
// the worker is then still running at its deadline.
func (c cloud) outlastAHungGitHub() {
	fault := c.hub.Inject(hub.Fault{Match: riskyWrites["the status comment"], Times: 1, Block: true})
	defer fault.Release()
	number := must(c.maintainer.OpenIssue(repo, "Later", issueText("later.md"), "backlog"))
	<-fault.Reached()
	c.awaitStatus(number, "Backlog")
}

func (c cloud) reportPartOfABatch() {
	var answer struct {
		BatchItemFailures []struct{ ItemIdentifier string }
	}
	check(c.order(`{"Records": [{"messageId": "good", "body": "{}"}, {"messageId": "bad", "body": "no JSON"}]}`, &answer))
	if got := fmt.Sprint(answer.BatchItemFailures); got != "[{bad}]" {
		c.Errorf("the failures are %s, want the bad message alone", got)
	}
}

func (c cloud) sweepUpALostWebhook() {
	c.hub.SetDeliveryFaults(hub.DeliveryFaults{Drop: func(hub.Delivery) bool { return true }})
	number := must(c.maintainer.OpenIssue(repo, "Unheard", issueText("unheard.md"), "backlog"))
	check(c.Sweep())
	c.awaitLane(number, board.Backlog)
}
