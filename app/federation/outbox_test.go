package federation_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/drover"
	"github.com/drover/drover/store"
)

// onRelayed has the relayed requests served by serve, and the rest as usual.
func (s *site) onRelayed(serve http.HandlerFunc) {
	s.intercept(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte(`"relay"`)) {
			serve(w, r)
		} else {
			s.handler.ServeHTTP(w, r)
		}
	})
}

func (s *site) loseAnswers() {
	s.onRelayed(func(w http.ResponseWriter, r *http.Request) {
		s.handler.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusGatewayTimeout)
	})
}

func TestLostAnswersAndANewTokenDoubleNothing(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		far.mustDispatch("acme/app", "old")
		far.loseAnswers()
		near.mustDispatch("FAR:Acme/App", "new")
		near.command("far:acme/app#1", board.VerbRetry, "")
		near.rounds(3)
		near.Expect("whether far is up", near.remote().Up, "true")
		near.ExpectIn("the queue", near.remote().Queued, "far:acme/app@new", "Waiting for far to confirm it.")

		far.comeBack()
		near.add("far", far, far.token("rotated", access.RoleDispatch, "*"))
		near.rounds(2)
		out := near.mustDispatch("far:acme/app", "new")
		near.Expect("the dispatch", []any{out.Card, out.State, out.URL}, "[far:acme/app#2 created https://github.invalid/acme/app/issues/2]")
		near.Expect("the issues", far.titles(), "[old new]")
		near.Expect("the commands", far.verbs(), "[retry]")
		near.Expect("the actor", far.heard[0].By, "operator via office[token]")
		near.Expect("the actor in a sentence", far.heard[0].By.Spoken(), "`operator`, by way of the token `office`")
		near.Expect("the queue", near.remote().Queued, "[]")
	})
}

func TestARestoredSenderDoublesNothing(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	backup := scratch(t)
	near.OK(store.Backup(t.Context(), near.location, backup))
	for range 2 {
		near.mustDispatch("far:acme/app", "once")
		near.rounds(3)
		near.Expect("the card", near.mustDispatch("far:acme/app", "once").Card, "far:acme/app#1")
		near.open(backup)
	}
	near.Expect("the issues", far.titles(), "[once]")
}

func TestKeysOfDifferentCallersAndDroversDoNotCollide(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	shared := far.token("shared", access.RoleDispatch, "*")
	other := near.newSite(scratch(t))
	far.mustDispatch("acme/app", "same")
	for _, s := range []*site{near, other} {
		s.add("far", far, shared)
		s.mustDispatch("far:acme/app", "same")
		for _, name := range []string{"ann", "bob", "bob"} {
			in := commands.Command{Card: "far:acme/app#1", Verb: board.VerbFix, Text: name, Keyed: commands.Keyed{Key: "same"}}
			_, err := s.cases.Command(t.Context(), caller(name, access.RoleDispatch, "far:acme"), in)
			s.OK(err)
		}
	}
	near.rounds(4)
	near.Expect("the issues", far.titles(), "[same same same]")
	near.Expect("the commands", far.verbs(), "[fix fix fix fix]")

	_, err := near.cases.Dispatch(t.Context(), operator, commands.Dispatch{Repo: "far:acme/app", Work: commands.Work{Title: "Other", Keyed: commands.Keyed{Key: "same"}}})
	near.Expect("other work under the key", err, commands.ErrNameTaken.Error())
}

func TestPlannedWorkCrossesInBothDirections(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		near.mustDispatch("acme/app", "first")
		near.Expect("the state", near.mustDispatch("far:acme/app", "second", "acme/app#1").State, "planned")
		near.mustDispatch("acme/app", "third", "far:acme/app@second")
		near.rounds(2)
		near.Expect("the plan", near.edges(), "[acme/app@third far:acme/app@second blocking far:acme/app@second acme/app#1 blocking]")
		near.Expect("the issues there", far.titles(), "[]")
		_, err := near.cases.Link(near.Context(), operator, commands.Link{Pair: commands.Pair{From: "acme/app#1", To: "acme/app@third"}})
		near.ExpectIn("a cycle", err, "acme/app#1 → acme/app@third → far:acme/app@second → acme/app#1")

		near.move("acme/app#1", board.Done)
		near.rounds(2)
		near.Expect("the plan", near.edges(), "[acme/app@third far:acme/app#1 blocking]")
		near.Expect("the issues here", near.titles(), "[first]")

		far.move("acme/app#1", board.Done)
		near.rounds(1)
		near.Expect("the issues", append(far.titles(), near.titles()...), "[second first third]")
	})
}

func TestADispatchWaitsOutAnOutageAndSaysSo(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		far.goDown()
		near.rounds(1)
		near.ExpectIn("the answer", near.mustDispatch("far:acme/app", "kept").Waiting, "far, which does not answer")
		near.mustDispatch("far:acme/app", "dropped")
		near.mustDispatch("acme/app", "behind", "far:acme/app@dropped")
		near.ExpectIn("the withdrawal", near.command("far:acme/app@dropped", board.VerbCancel, "").Answer, "never sent")
		near.clock.Add(int64(72 * time.Hour))
		near.rounds(2)
		near.Expect("the plan", near.edges(), "[acme/app@behind far:acme/app@dropped dangling]")
		rollup, err := near.cases.Rollup(near.Context(), caller("pm", access.RoleRead, "far:acme/app"), query.RollupQuery{})
		near.OK(err)
		near.ExpectIn("the rollup", rollup.Remotes, "far:acme/app@kept", "does not answer")
		rollup, err = near.cases.Rollup(near.Context(), caller("pm", access.RoleRead, "far:acme/secret"), query.RollupQuery{})
		near.OK(err)
		near.Expect("the queue of another board", rollup.Remotes[0].Queued, "[]")
		_, err = near.cases.RemoveRemote(near.Context(), operator, commands.RemoteName{Name: "far"})
		near.ExpectIn("the removal", err, "drover card far:acme/app@kept cancel")

		far.comeBack()
		near.rounds(2)
		near.Expect("the issues", far.titles(), "[kept]")
		near.Expect("the outage", near.all(board.EventRemoteDown, board.EventRemoteUp), "[remote-down far remote-up far]")
		near.Expect("the waits that were told", len(near.all(board.EventWaiting)), "2")
	})
}

func TestCommandsGivenDuringAnOutage(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		const card = "far:acme/app#1"
		far.mustDispatch("acme/app", "read")
		near.rounds(1)
		seen, err := near.card(operator, card)
		near.OK(err)
		far.goDown()
		near.rounds(1)

		_, err = near.cases.Command(t.Context(), operator, commands.Command{Card: "far:acme/app#2", Verb: board.VerbReady})
		near.ExpectIn("an approval of an unread card", err, "not known here")
		near.command(card, board.VerbCancel, "")
		near.clock.Add(int64(time.Hour))
		near.rounds(1)
		givenAt := near.now()
		for _, verb := range []board.Verb{board.VerbFix, board.VerbRetry, board.VerbBlock, board.VerbReady} {
			near.ExpectIn("the answer", near.command(card, verb, "Why.").Waiting, "if far is back by 05:05 UTC")
		}
		far.comeBack()
		near.rounds(4)
		near.Expect("the commands", far.verbs(), "[fix block ready]")
		near.Expect("when the last was given", far.heard[2].MadeAt.Equal(givenAt), "true")
		near.Expect("what it approves", far.heard[2].Revision, string(seen.Revision))
		near.ExpectIn("the refusals", near.all(board.EventRefused), "cancel: far did not answer in time", "retry: It was never sent")
	})
}

func TestAnApprovalWithoutARevisionDoesNotWaitLong(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	far.mustDispatch("acme/app", "card")
	far.goDown() // Nobody knows yet.
	near.command("far:acme/app#1", board.VerbReady, "")
	near.rounds(4)
	far.comeBack()
	near.rounds(2)
	near.Expect("the commands", far.verbs(), "[]")
	near.ExpectIn("the refusal", near.all(board.EventRefused), "ready: far did not answer in time")
}

func TestARefusalNamesItsCauseAndEnds(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	near.mustDispatch("acme/app", "blocker")
	near.add("far", far, far.token("reader", access.RoleRead, "*"))
	near.mustDispatch("far:acme/app", "role")
	near.mustDispatch("far:acme/app", "planned", "acme/app#1")
	for _, key := range []string{"role", "planned"} {
		out, err := near.db.FindOutgoing(t.Context(), "far:acme/app", key)
		near.OK(err)
		near.ExpectIn(key, out.Outcome.Problem, "far refused it", "it has the role read")
	}
	near.Expect("the queue", near.remote().Queued, "[]")

	near.add("far", far, far.token("narrow", access.RoleDispatch, "acme/app"))
	for repo, c := range map[forge.RepoName]struct {
		caller access.Caller
		cause  string
	}{
		"far:acme/secret":  {operator, "within the scope of the token that this Drover holds"},
		"far:acme/app":     {caller("reader", access.RoleRead, "*"), "wrong role"},
		"far:ACME/app":     {caller("local", access.RoleAdmin, "acme", "far:acme/secret"), "no such board"},
		"other:acme/app":   {operator, "no remote is named"},
		"far:far:acme/app": {operator, "no such board"},
	} {
		_, err := near.dispatch(c.caller, repo, "refused")
		near.ExpectIn(string(repo), err, c.cause)
	}

	near.mustDispatch("far:acme/app", "role")
	near.rounds(2)
	near.Expect("the issues after one is sent again", far.titles(), "[role]")
}

func TestARevokedTokenLosesNothing(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		far.goDown()
		near.mustDispatch("far:acme/app", "before")
		far.comeBack()
		far.OK(far.db.RevokeToken(far.Context(), "office"))
		near.rounds(1)
		near.ExpectIn("the answer", near.mustDispatch("far:acme/app", "after").Waiting, "add far again with a new token")
		near.rounds(2)
		near.add("far", far, far.token("right", access.RoleDispatch, "*"))
		near.rounds(2)
		near.Expect("the issues", slices.Sorted(slices.Values(far.titles())), "[after before]")
	})
}

func TestALinkHoldsADispatchBackOrIsRefused(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		link := func(from portfolio.Name) error {
			_, err := near.cases.Link(near.Context(), operator, commands.Link{Pair: commands.Pair{From: from, To: "acme/app#1"}})
			return err
		}
		near.mustDispatch("acme/app", "blocker")
		far.goDown()
		near.mustDispatch("far:acme/app", "linked")
		near.OK(link("far:acme/app@linked"))
		near.mustDispatch("far:acme/app", "repeated")
		near.mustDispatch("far:acme/app", "repeated", "acme/app#1")

		far.loseAnswers()
		near.mustDispatch("far:acme/app", "sent")
		near.ExpectIn("a link from one that is on its way", link("far:acme/app@sent"), "has been sent already")
		far.comeBack()
		near.rounds(2)
		_, err := near.dispatch(operator, "far:acme/app", "sent", "acme/app#1")
		near.ExpectIn("a blocker for one that has arrived", err, "far:acme/app#1 has been sent already")
		near.Expect("the issues while the blocker is open", far.titles(), "[sent]")

		near.move("acme/app#1", board.Done)
		near.rounds(2)
		near.Expect("the issues", slices.Sorted(slices.Values(far.titles())), "[linked repeated sent]")
		near.Expect("the same planned dispatch again", near.mustDispatch("far:acme/app", "repeated", "acme/app#1").State, "created")
	})
}

func TestARelayThatWouldBeIgnoredIsRefused(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	far.mustDispatch("acme/app", "card")
	remote := drover.Dial(query.Endpoint{URL: far.url, Token: far.token("script", access.RoleDispatch, "*")})
	_, err := remote.Command(t.Context(), access.Relay{For: "ann", DryRun: true}, commands.Command{Card: "acme/app#1", Verb: board.VerbCancel})
	near.ExpectIn("a dry run of a command", err, "dry_run goes only with dispatch")
	far.work()
	near.Expect("the commands", far.verbs(), "[]")

	_, err = catalog.SkillCall{Skill: catalog.Diff.Name, Relay: &access.Relay{For: "ann"}}.Caller(operator)
	near.ExpectIn("a read under another name", err, "relay goes only with")
}

func TestAnOlderRemoteIsReadAndToldToUpgrade(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	far.onRelayed(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"jsonrpc": "2.0", "id": "1", "error": {"code": -32602, "message": "The message names no skill of the agent's card."}}`)
	})
	near.mustDispatch("far:acme/app", "new")
	near.rounds(1)
	near.ExpectIn("the refusal", near.all(board.EventBlocked), "older Drover", "upgrade it")
	near.Expect("whether it is up", near.remote().Up, "true")
}

func TestACommandThatACardRefusesIsToldOnce(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	far.mustDispatch("acme/app", "card")
	near.command("far:acme/app#1", board.VerbReject, "Why.")
	far.command("acme/app#1", board.VerbReject, "The remote's own people have heard of this one.")
	near.rounds(4)
	near.Expect("the refusals", near.all(board.EventRefused), "[far:acme/app#1 command-refused reject: far refused it: There is nothing to reject.]")
}

// The remote answers before it has tried, as one on Lambda does.
func TestADispatchThatTheRemotesGitHubRefusesEnds(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	far.refusal = "Issues are disabled"
	near.mustDispatch("far:acme/app", "card")
	near.rounds(4)
	near.Expect("the queue", near.remote().Queued, "[]")
	near.Expect("the refusals", len(near.all(board.EventBlocked)), "1")
	near.ExpectIn("the refusal", near.all(board.EventBlocked), "far:acme/app@card: far refused it", "Issues are disabled")

	far.refusal = ""
	near.mustDispatch("far:acme/app", "card")
	near.rounds(2)
	near.Expect("the issues after it is sent again", far.titles(), "[card]")
}
