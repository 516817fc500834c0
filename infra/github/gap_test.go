package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/project"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/infra/sim/hub"
)

// stage is a repository with something in every list that Drover reads.
type stage struct {
	*App
	hub     *hub.Hub
	in      board.Installation
	repo    board.Repo
	card    board.Card
	base    forge.Ref
	head    job.SHA
	project project.State

	mu sync.Mutex
	// fields are the paths in the answers that the App has had.
	fields map[string]bool
}

func need[T any](value T, err error) T {
	sure(err)
	return value
}

func sure(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		panic(err)
	}
}

func newStage(t *testing.T) *stage {
	const name = "acme/app"
	s := &stage{fields: map[string]bool{}}
	h := need(hub.Start(hub.Config{Dir: t.TempDir(), OnExchange: s.overhear}))
	t.Cleanup(func() { sure(h.Close()) })
	h.SetRateLimits(hub.RateLimits{})
	need(h.AddRepo(hub.Repo{Name: name, Files: hub.Files{policy.Path: "ci: true\n", ".github/workflows/ci.yml": "on: push\n"}}))
	sure(h.Grant(name, "maintainer", hub.Write), h.Grant(name, "ada", hub.Write), h.AddTeam(name, "core"))
	s.hub = h
	s.in = board.Installation{ID: forge.InstallationID(need(h.Install("acme"))), Account: "acme"}
	s.App = need(New(Config{AppID: h.App().ID, PrivateKey: h.App().PrivateKey, URLs: need(ResolveURLs(URLs{Web: h.URL()})), Now: time.Now}))
	s.repo = need(s.Repositories(t.Context(), s.in.ID))[0]

	p := h.As("maintainer")
	issue := need(p.OpenIssue(name, "Notes", "Some.", "ready", "old"))
	other := need(p.OpenIssue(name, "Other", ""))
	need(p.Comment(name, issue, "Hello"))
	sure(p.Unlabel(name, issue, "old"), p.Edit(name, issue, "More."), p.Retitle(name, issue, "More notes"))
	sure(p.AddBlocker(name, issue, name, other), p.AddSubIssue(name, issue, other))
	sure(p.SetStatus(name, need(p.Push(name, "earlier", "Earlier", hub.Files{"b": "b\n"})), "ci", "success"))
	sure(p.Merge(name, need(p.OpenPull(name, "earlier", "main", "Earlier", "")), "squash"))
	s.base = forge.Ref{Name: "main", Head: job.SHA(need(p.Commit(name, "main")).GetSHA())}
	sure(h.ReportCheck(name, "main", hub.Check{Name: "test", Conclusion: "success"}))

	s.card.Key = board.Key{Repo: s.repo.ID, Number: issue}
	head := need(p.Push(name, s.card.Branch(), "Notes", hub.Files{"a": "a\n"}))
	pull := need(p.OpenPull(name, s.card.Branch(), "main", "Notes", "Here."))
	s.head = job.SHA(head)
	s.card.Pull = pull
	need(p.Comment(name, pull, "Hello"))
	sure(p.Label(name, pull, "merge-hold"), h.As("ada").RequestChanges(name, pull, "No.", hub.LineComment{Path: "a", Line: 1, Body: "Why?"}))
	need(s.Apply(t.Context(), s.repo, s.card.Key, forge.RequestReview{Number: pull, Reviewer: "acme/core"}))
	sure(h.SetRules(name, "main", hub.Rules{Classic: true, RequiredChecks: []string{"test"}}))
	sure(p.SetStatus(name, head, "audit", "failure"), h.HoldWorkflow(name, head, "Deploy"))
	sure(h.ReportCheck(name, head, hub.Check{Name: "test", Conclusion: "failure"}))
	sure(h.ReportCheck(name, head, hub.Check{Name: "test", Event: "pull_request", Conclusion: "skipped"}))

	s.project.ID = need(s.CreateProject(t.Context(), s.in)).ID
	s.project.Layout = project.Layout{project.RoleLane: {Name: "Status"}}
	need(s.AddItems(t.Context(), s.in, s.project, []forge.NodeID{forge.NodeID(need(p.Issue(name, issue)).GetNodeID())}))
	return s
}

func (s *stage) overhear(x hub.Exchange) {
	var answer struct{ Data any }
	if !x.App || x.Route != hub.GraphQL || x.Write || json.Unmarshal(x.Response, &answer) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.note(answer.Data, "")
}

func (s *stage) note(value any, path string) {
	if path != "" && !strings.HasSuffix(path, "__typename") {
		s.fields[path[1:]] = true
	}
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			s.note(field, path+"."+name)
		}
	case []any:
		for _, entry := range value {
			s.note(entry, path+".*")
		}
	}
}

// takeFields gives the paths that have been overheard, and forgets them.
func (s *stage) takeFields() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer clear(s.fields)
	return slices.Sorted(maps.Keys(s.fields))
}

type reader func(context.Context, *stage) (any, error)

var readers = map[string]reader{
	"card": func(ctx context.Context, s *stage) (any, error) { return s.ReadCard(ctx, s.repo, s.card, "") },
	"card with a new pull request": func(ctx context.Context, s *stage) (any, error) {
		return s.ReadCard(ctx, s.repo, board.Card{Key: s.card.Key}, "main")
	},
	"checks":    func(ctx context.Context, s *stage) (any, error) { return s.ChecksOn(ctx, s.repo, s.head) },
	"precedent": func(ctx context.Context, s *stage) (any, error) { return s.Precedent(ctx, s.repo, s.base) },
	"blockers": func(ctx context.Context, s *stage) (any, error) {
		return s.Blockers(ctx, s.repo, 1, []forge.IssueRef{{Repo: s.repo.Name, Number: 2}, {Repo: s.repo.Name, Number: s.card.Pull}})
	},
	"children": func(ctx context.Context, s *stage) (any, error) { return s.Children(ctx, s.repo, 1) },
	"state":    func(ctx context.Context, s *stage) (any, error) { return s.IssueState(ctx, s.repo, 1) },
	"paths": func(ctx context.Context, s *stage) (any, error) {
		return s.PathsExist(ctx, s.repo, s.head, []string{"a"})
	},
	"images": func(ctx context.Context, s *stage) (any, error) {
		return s.ImageAddresses(ctx, s.repo, s.card.Key, []forge.Login{"ada"})
	},
	"proposed policy": func(ctx context.Context, s *stage) (any, error) {
		head, text, err := s.ProposedPolicy(ctx, s.repo, s.card.Pull)
		return string(head) + text, err
	},
	"project": func(ctx context.Context, s *stage) (any, error) { return s.OwnProject(ctx, s.in) },
	"project items": func(ctx context.Context, s *stage) (any, error) {
		return s.ReadEntries(ctx, s.in, s.project, []project.Item{{Repo: s.repo.Name, Card: s.card}})
	},
}

// The test has its own account of what may be missing.
var (
	// dispensable fields must never stop a reader.
	dispensable = regexp.MustCompile(`\.(app|workflowRun|requestedReviewer|refUpdateRule|pullRequestTemplates)(\.|$)|\.(projectItems|projectsV2|subIssues|blockedBy)\.nodes\.\*$|\.(actor|author)\.(name|databaseId)$`)
	// aboutChecks must not stop one either, but must never leave a red commit green.
	aboutChecks = regexp.MustCompile(`\.(statusCheckRollup|checkSuites)(\.|$)`)
	// standsIn are the fields whose loss a reader reports as something unreadable, or makes up for.
	standsIn = regexp.MustCompile(`^alias\d+(\.issueOrPullRequest|$)|\.(projectItems|projectsV2|subIssues|blockedBy)\.nodes\.\*\.|^repository\.workflows`)
	// meansSomething are the fields that GitHub sets to null to say that there is no such thing.
	meansSomething = regexp.MustCompile(`(^|\.)(repository|organization|alias\d+|projectV2|issue|pullRequest|issueOrPullRequest|object|text|base|branch|baseRef|headRef|defaultBranchRef|` +
		`author|editor|actor|creator|lastEditedAt|line|startLine|publishedAt|commit|mergeCommit|mergedAt)$`)
)

func TestEveryFieldForbiddenOrNull(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes over a thousand queries")
	}
	for name, read := range readers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t)
			s.takeFields()
			need(read(t.Context(), s)) // GitHub works out whether it can be merged.
			whole := need(read(t.Context(), s))
			fields := s.takeFields()
			if len(fields) == 0 {
				t.Fatal("no query was made")
			}
			for _, field := range fields {
				for _, quirks := range []hub.Quirks{{Forbidden: field}, {Null: field}} {
					s.hub.SetQuirks(quirks)
					got, err := read(t.Context(), s)
					if problem := judgeLoss(field, quirks.Null != "", whole, got, err); problem != "" {
						t.Errorf("%s, null %v: %s", field, quirks.Null != "", problem)
					}
				}
			}
			t.Logf("%d fields", len(fields))
		})
	}
}

var listIndex = regexp.MustCompile(`\.\d+`)

func judgeLoss(field string, silently bool, whole, got any, err error) (problem string) {
	absent := silently && meansSomething.MatchString(field)
	if err != nil {
		refusal, refused := errors.AsType[*reconcile.Refusal](err)
		switch {
		case dispensable.MatchString(field), aboutChecks.MatchString(field):
			return fmt.Sprint("it does not go on: ", err)
		case absent, refused && strings.Contains(listIndex.ReplaceAllString(refusal.Message, ".*"), "`"+strings.TrimSuffix(field, ".*")):
			return ""
		}
		return fmt.Sprint("the error does not name it: ", err)
	}
	// A null rollup is how GitHub says that nothing has reported.
	unreported := silently && strings.HasSuffix(field, ".statusCheckRollup")
	if before, after := checksIn(whole), checksIn(got); !absent && !unreported && unpassed(after) < unpassed(before) && !slices.ContainsFunc(after, isHidden) {
		return fmt.Sprintf("a check that has not passed is gone: %+v", after)
	}
	if absent || dispensable.MatchString(field) || aboutChecks.MatchString(field) || standsIn.MatchString(field) || silently && reflect.DeepEqual(got, whole) {
		return ""
	}
	return "it goes on without a word"
}

func checksIn(answer any) forge.Checks {
	if reading, ok := answer.(reconcile.Reading); ok && reading.Pull != nil {
		return reading.Pull.Checks
	}
	checks, _ := answer.(forge.Checks)
	return checks
}

func isHidden(check forge.Check) bool { return check.State == forge.CheckHidden }

func unpassed(checks forge.Checks) (count int) {
	for _, check := range checks {
		if check.State != forge.CheckPassed {
			count++
		}
	}
	return count
}
