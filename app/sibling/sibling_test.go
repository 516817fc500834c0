package sibling_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/sibling"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/infra/sim/conformance"
	"github.com/drover/drover/infra/sim/hub"
)

const app, lib = "acme/app", "acme/lib"

// world has two private repositories that one person reads, and a job in the first that names the second.
type world struct {
	*testing.T
	*hub.Hub
	client *github.App
	repo   board.Repo
	order  job.Order
	scope  access.Scope
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	config := hub.Config{Dir: t.TempDir()}
	conformance.WatchIfInstalled(t, &config)
	w := &world{T: t, Hub: must(hub.Start(config)), order: job.Order{Kind: job.Build, Vouched: true}, scope: access.Scope{"acme"}}
	t.Cleanup(func() { check(w.Close()) })
	id := must(w.AddRepo(hub.Repo{Name: app}))
	must(w.AddRepo(hub.Repo{Name: lib}))
	check(w.Grant(app, "ada", hub.Write))
	check(w.AddTeam(lib, "core", "ada"))
	w.repo = board.Repo{ID: forge.RepoID(id), Name: app, Installation: forge.InstallationID(must(w.Install("acme")))}
	w.name("Lib")
	urls := must(github.ResolveURLs(github.URLs{Web: w.URL()}))
	w.client = must(github.New(github.Config{AppID: w.App().ID, PrivateKey: w.App().PrivateKey, URLs: urls, Now: time.Now}))
	return w
}

func (w *world) name(siblings string) { w.repo.Policy.Own = "siblings: [" + siblings + "]" }

func (w *world) choose() job.Siblings {
	return must(sibling.Choose(w.Context(), w.client, w.repo, w.order, w.scope))
}

func (w *world) show(own, other hub.Visibility) {
	check(w.SetVisibility(app, own))
	check(w.SetVisibility(lib, other))
}

// addReaders gives people a role in the job's repository, and returns them.
func (w *world) addReaders(count int) (logins []string) {
	for i := range count {
		logins = append(logins, fmt.Sprint("person-", i))
		check(w.Grant(app, logins[i], hub.Read))
	}
	return logins
}

const otherReaders = "someone who can read this repository cannot"

// changes has what GitHub can change about the two, and the words with which the sibling is then refused, if it is.
var changes = map[string]struct {
	arrange func(*world)
	refusal string
}{
	"both private":             {func(*world) {}, ""},
	"public reads private":     {func(w *world) { w.show(hub.Public, hub.Private) }, "this repository is public"},
	"public reads internal":    {func(w *world) { w.show(hub.Public, hub.Internal) }, "this repository is public"},
	"public reads public":      {func(w *world) { w.show(hub.Public, hub.Public) }, ""},
	"internal reads private":   {func(w *world) { w.show(hub.Internal, hub.Private) }, "this repository is internal"},
	"internal reads internal":  {func(w *world) { w.show(hub.Internal, hub.Internal) }, ""},
	"the sibling has more":     {func(w *world) { check(w.Grant(lib, "bob", hub.Read)) }, ""},
	"a reader more":            {func(w *world) { w.addReaders(1) }, otherReaders},
	"a team more":              {func(w *world) { check(w.AddTeam(app, "support", "bob")) }, otherReaders},
	"a reader on a later page": {func(w *world) { check(w.AddTeam(lib, "all", w.addReaders(150)[:149]...)) }, otherReaders},
	"a colleague and an internal one": {func(w *world) {
		w.show(hub.Private, hub.Internal)
		w.JoinEnterprise(w.addReaders(1)[0])
	}, ""},
	"a contractor and an internal one": {func(w *world) {
		w.show(hub.Internal, hub.Internal)
		w.addReaders(1)
	}, otherReaders},
	"a crowd and an internal one": {func(w *world) {
		w.show(hub.Private, hub.Internal)
		w.addReaders(26)
	}, "too many of this repository's readers"},
	"a team that the App cannot see": {func(w *world) {
		check(w.Grant(lib, "ada", hub.Read))
		check(w.AddTeam(app, "support", "bob"))
		check(w.SetPermissions("acme", hub.Permissions{"contents": "write"}))
	}, "Members: read"},
	"a role that the App may not ask for": {func(w *world) {
		w.show(hub.Private, hub.Internal)
		w.addReaders(1)
		asksForRole := func(call hub.Call) bool { return strings.HasSuffix(call.Path, "/permission") }
		w.Inject(hub.Fault{Match: asksForRole, Status: http.StatusForbidden})
	}, "GitHub does not tell the App"},
	"not installed":      {func(w *world) { check(w.RemoveFromInstallation(lib)) }, "install the App on it"},
	"renamed":            {func(w *world) { check(w.RenameRepo(lib, "core")) }, "also for a rename"},
	"in another account": {func(w *world) { check(w.TransferRepo(lib, "globex")) }, "finds no such repository"},
}

func (w *world) expect(refusal string) {
	w.Helper()
	got := w.choose()
	notes := strings.Join(got.Refusals, "\n")
	if refusal == "" && (len(got.Given) != 1 || got.Given[0].Name != lib || notes != "") {
		w.Errorf("got %+v, want %s", got, lib)
	}
	if refusal != "" && (got.Given != nil || !strings.Contains(notes, "`acme/Lib`") || !strings.Contains(notes, refusal)) {
		w.Errorf("got %+v, want a refusal with %q", got, refusal)
	}
}

func TestAllWhoReadTheRepositoryMustReadTheSibling(t *testing.T) {
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			given := w.choose().Private()
			c.arrange(w)
			w.expect(c.refusal)
			lost := must(sibling.Lost(t.Context(), w.client, w.repo, given))
			if (lost != nil) != (c.refusal != "") {
				t.Errorf("of %v, a running job has lost %v", given, lost)
			}
		})
	}
}

func TestANewRepositoryOfTheSameNameIsNotTheOneThatWasRead(t *testing.T) {
	w := newWorld(t)
	given := w.choose().Private()
	check(w.RenameRepo(lib, "old"))
	must(w.AddRepo(hub.Repo{Name: lib, Public: true}))
	if lost := must(sibling.Lost(t.Context(), w.client, w.repo, given)); !slices.Equal(lost, given) {
		t.Errorf("of %v, the job has lost %v", given, lost)
	}
}

func TestAReaderWhoStartsANewPageIsNoticed(t *testing.T) {
	w := newWorld(t)
	check(w.AddTeam(lib, "all", w.addReaders(99)...))
	w.expect("")
	check(w.Grant(app, "zoe", hub.Read))
	w.expect(otherReaders)
}

func TestWhichJobsGetAPrivateSibling(t *testing.T) {
	const stranger = "someone without write access"
	for name, c := range map[string]struct {
		arrange func(*world)
		refusal string
	}{
		"a preflight":         {func(w *world) { w.order = job.Order{Kind: job.Preflight} }, ""},
		"a stranger's text":   {func(w *world) { w.order.Vouched = false }, stranger},
		"a bot's update":      {func(w *world) { w.order.Guest = &job.Guest{Foreign: true, BotsUpdate: true} }, stranger},
		"a question":          {func(w *world) { w.order.Kind = job.Ask }, "a one-off question"},
		"a narrow token":      {func(w *world) { w.scope = access.Scope{app} }, "the runner's token does not reach"},
		"a token for the two": {func(w *world) { w.scope = access.Scope{app, lib} }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.arrange(w)
			w.expect(c.refusal)
			w.show(hub.Private, hub.Public)
			w.expect("")
		})
	}
}

func TestAPublicCardDoesNotTellWhichPrivateNamesExist(t *testing.T) {
	w := newWorld(t)
	w.show(hub.Public, hub.Private)
	must(w.AddRepo(hub.Repo{Name: "globex/docs", Public: true}))
	w.name("app, lib, acme/LIB, nothing, globex/docs")
	got := w.choose()
	if len(got.Refusals) != 1 || !strings.Contains(got.Refusals[0], "without `acme/lib`, `acme/nothing`: GitHub shows no public repository of that name") || len(got.Given) != 1 || got.Private() != nil {
		t.Errorf("got %+v", got)
	}
}

func TestTheCredentialReadsOnlyWhatItWasAskedFor(t *testing.T) {
	w := newWorld(t)
	must(w.AddRepo(hub.Repo{Name: "acme/payroll"}))
	status := func(siblings []forge.RepoID, name, service string) int {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, w.CloneURL(name)+"/info/refs?service="+service, nil))
		request.SetBasicAuth("x-access-token", must(w.client.ReadCredential(t.Context(), w.repo, siblings)).Token)
		response, err := http.DefaultClient.Do(request)
		check(err)
		defer response.Body.Close()
		return response.StatusCode
	}
	const fetch, push = "git-upload-pack", "git-receive-pack"
	with := []forge.RepoID{forge.RepoID(w.choose().Given[0].ID)}
	got := []int{status(with, app, fetch), status(with, lib, fetch), status(with, lib, push), status(with, "acme/payroll", fetch), status(nil, lib, fetch)}
	if want := []int{200, 200, 403, 404, 404}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
