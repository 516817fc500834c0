package board_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/app/train"
)

var (
	errAnswerLost = errors.New("GitHub's answer is lost")
	errDryRun     = errors.New("a dry run changes nothing")
)

// benchPass is the store and GitHub of one pass over a card of the bench.
type benchPass struct {
	b *bench
	// dry ends the pass at its first commit or write, which it does not make.
	dry bool
	// commits are the decisions that the pass has stored, or would have.
	commits []board.Decision
	writes  int
}

// pass makes one pass, and reports whether that did anything.
func (b *bench) pass(number int) bool {
	p := &benchPass{b: b}
	b.again[number] = p.run(number)
	return len(p.commits) > 0 || p.writes > 0
}

// dryPass gives what a pass would commit now, if anything.
func (b *bench) dryPass(number int) []board.Decision {
	p := &benchPass{b: b, dry: true}
	p.run(number)
	return p.commits
}

func (p *benchPass) run(number int) (again time.Time) {
	cards := reconcile.Cards{Store: p, GitHub: p, Now: func() time.Time { return p.b.now }, Log: slog.New(slog.DiscardHandler)}
	// The pass gets a copy of this card, which shares its lists, maps and pointers.
	loaded := p.b.cards[number]
	before := p.b.encode(loaded)
	again, err := cards.Pass(context.Background(), due.Lease{Subject: due.Card(p.b.Key(number)), Failures: p.b.failures})
	if after := p.b.encode(loaded); after != before {
		p.b.Fatalf("the pass has changed the stored card in place, from\n%s\nto\n%s", before, after)
	}
	_, refused := errors.AsType[*reconcile.Refusal](err)
	expected := refused || errors.Is(err, errAnswerLost) || errors.Is(err, errDryRun) || errors.Is(err, boardtest.ErrOvertaken)
	if err != nil && !expected {
		p.b.Fatalf("the pass over #%d failed: %v", number, err)
	}
	return again
}

func (b *bench) encode(card board.Card) string {
	text, err := json.Marshal(card)
	if err != nil {
		b.Fatalf("%v", err)
	}
	return string(text)
}

func (p *benchPass) LoadCard(_ context.Context, key board.Key) (reconcile.Stored, error) {
	b := p.b
	card := b.cards[key.Number]
	card.Key = key
	return reconcile.Stored{Repo: b.Repo, Card: card, Job: stored(b.jobs[key.Number]), Requests: slices.Clone(b.requests[key.Number]), RedBases: b.redBases}, nil
}

func (p *benchPass) Lines(_ context.Context, key board.Key) (map[string]train.Line, error) {
	lines := map[string]train.Line{}
	for number, other := range p.b.cards {
		car := other.Car
		if number == key.Number || car == nil {
			continue
		}
		if line := lines[car.Base]; car.InLine() || car.Ticket > line.Merged.Ticket {
			lines[car.Base] = line.With(car)
		}
	}
	return lines, nil
}

func (p *benchPass) CommitCard(_ context.Context, lease due.Lease, decision board.Decision) error {
	p.commits = append(p.commits, decision)
	if p.dry {
		return errDryRun
	}
	b := p.b
	number := lease.Number
	was := b.cards[number]
	open := b.jobs[number]
	b.cards[number] = stored(decision.Card)
	b.events = append(b.events, decision.Events...)
	for _, key := range decision.Handled {
		b.closeRequest(number, key, decision.Answers[key])
	}
	for _, nudge := range decision.Nudges {
		if nudge.Request.Key != "" {
			b.requests[nudge.Card.Number] = append(b.requests[nudge.Card.Number], nudge.Request)
		}
	}
	if steered := stored(decision.Steered); steered != nil {
		open.Order = steered.Order
	}
	if decision.Retire != 0 {
		delete(b.jobs, number)
	}
	if queued := stored(decision.Queue); queued != nil {
		b.orders = append(b.orders, queued.Order)
		queued.ID = job.ID(len(b.orders))
		b.jobs[number] = queued
	}
	// A commit that follows a write stores only what came of it.
	if p.writes == 0 {
		b.onCommit(was, open, decision)
	}
	return nil
}

func (p *benchPass) DeclineRequests(_ context.Context, lease due.Lease, answers map[board.RequestKey]string) error {
	for key, answer := range answers {
		p.b.closeRequest(lease.Number, key, answer)
	}
	return nil
}

func (b *bench) closeRequest(number int, key board.RequestKey, answer string) {
	b.requests[number] = slices.DeleteFunc(b.requests[number], func(request board.Request) bool { return request.Key == key })
	b.answers[key] = answer
}

func (p *benchPass) Peek(_ context.Context, key board.Key) (*board.Repo, *board.Card, error) {
	if key.Repo != p.b.Repo.ID {
		return nil, nil, nil
	}
	if card, found := p.b.cards[key.Number]; found {
		return &p.b.Repo, &card, nil
	}
	return &p.b.Repo, nil, nil
}

func (p *benchPass) MarkDue(context.Context, ...due.Subject) error { return nil }

func (p *benchPass) Links(_ context.Context, from board.Key) ([]board.Link, error) {
	return slices.DeleteFunc(slices.Clone(p.b.links), func(link board.Link) bool { return link.From != from }), nil
}

func (p *benchPass) RunnersFor(context.Context, forge.RepoName) ([]job.Runner, error) {
	return p.b.runners, nil
}

func (p *benchPass) ReadCard(_ context.Context, _ board.Repo, card board.Card, base string) (reconcile.Reading, error) {
	facts := p.b.Read(card.Number)
	p.b.wait(p.b.readTakes)
	return reconcile.Reading{Issue: facts.Issue, Pull: facts.Pull, Base: p.b.Ref(base), HasStacked: facts.HasStacked, Branch: facts.Branch, Sifted: card.Sifted, Policy: p.b.policyText}, nil
}

func (p *benchPass) Apply(_ context.Context, _ board.Repo, key board.Key, write forge.Write) (forge.WriteResult, error) {
	if p.dry {
		return forge.WriteResult{}, errDryRun
	}
	p.writes++
	p.b.onWrite(key.Number, write)
	result, err := p.b.Apply(key.Number, write)
	switch {
	case errors.Is(err, boardtest.ErrRefused):
		return result, &reconcile.Refusal{Message: err.Error()}
	case err != nil:
		return result, err
	case p.b.losesAnswer(write):
		return forge.WriteResult{}, errAnswerLost
	}
	p.b.writes = append(p.b.writes, write)
	return result, nil
}

func (p *benchPass) Skew() time.Duration { return p.b.skew }

func (p *benchPass) CanWrite(_ context.Context, _ board.Repo, who forge.Login) (bool, error) {
	p.b.lookups = append(p.b.lookups, who)
	return who == maintainer, nil
}

func (p *benchPass) PathsExist(_ context.Context, _ board.Repo, _ job.SHA, paths []string) (map[string]bool, error) {
	exist := map[string]bool{}
	for _, path := range paths {
		exist[path] = path == "README.md"
	}
	return exist, nil
}

func (p *benchPass) Blockers(_ context.Context, _ board.Repo, _ int, named []forge.IssueRef) ([]board.Blocker, error) {
	return p.b.Blockers(named), nil
}

func (p *benchPass) BranchRules(context.Context, board.Repo, string) (forge.BranchRules, error) {
	return p.b.Rules, nil
}

func (p *benchPass) Branches(context.Context, board.Repo) ([]string, error) {
	return p.b.Branches(), nil
}

func (p *benchPass) ChecksOn(_ context.Context, _ board.Repo, commit job.SHA) (forge.Checks, error) {
	return p.b.Checks[commit], nil
}

func (p *benchPass) Precedent(context.Context, board.Repo, forge.Ref) (forge.Precedent, error) {
	return p.b.Precedent(), nil
}

func (p *benchPass) CheckDetails(_ context.Context, _ board.Repo, check forge.Check) (job.FailedCheck, error) {
	return job.FailedCheck{Name: check.Name, Log: "the log"}, nil
}

func (p *benchPass) ChangedFiles(_ context.Context, _ board.Repo, pull int) (forge.ChangedFiles, error) {
	for _, issue := range p.b.Issues {
		if own := issue.Pull(); own != nil && own.Number == pull {
			return forge.ChangedFiles{Paths: issue.Files}, nil
		}
	}
	return forge.ChangedFiles{}, nil
}

func (p *benchPass) Work(context.Context, board.Repo, job.SHA, job.SHA) (forge.Work, error) {
	return p.b.Work(), nil
}

func (p *benchPass) Pushes(_ context.Context, _ board.Repo, _ forge.RepoName, branch string) (forge.Pushes, error) {
	return p.b.OfBranch(branch).Pushes, nil
}

func (p *benchPass) IsProtected(_ context.Context, _ board.Repo, branch string) (bool, error) {
	return p.b.OfBranch(branch).Protected, nil
}

func (p *benchPass) Children(_ context.Context, _ board.Repo, number int) ([]board.Child, error) {
	return p.b.Children(number), nil
}

func (p *benchPass) OwnIssues(context.Context, board.Repo, time.Time) ([]forge.OwnIssue, error) {
	return p.b.OwnIssues(), nil
}

// SaveSeen keeps nothing, because the bench has no polls.
func (*benchPass) SaveSeen(context.Context, due.Lease, reconcile.Seen) error { return nil }
