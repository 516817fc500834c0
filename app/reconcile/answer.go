package reconcile

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// answerHost is GitHub as the board's lookups need it.
type answerHost interface {
	CanWrite(ctx context.Context, repo board.Repo, who forge.Login) (bool, error)
	PathsExist(ctx context.Context, repo board.Repo, commit job.SHA, paths []string) (map[string]bool, error)
	Blockers(ctx context.Context, repo board.Repo, number int, named []forge.IssueRef) ([]board.Blocker, error)
	BranchRules(ctx context.Context, repo board.Repo, base string) (forge.BranchRules, error)
	Branches(ctx context.Context, repo board.Repo) ([]string, error)
	ChecksOn(ctx context.Context, repo board.Repo, commit job.SHA) (forge.Checks, error)
	Precedent(ctx context.Context, repo board.Repo, base forge.Ref) (forge.Precedent, error)
	CheckDetails(ctx context.Context, repo board.Repo, check forge.Check) (job.FailedCheck, error)
	ChangedFiles(ctx context.Context, repo board.Repo, pull int) (forge.ChangedFiles, error)
	Work(ctx context.Context, repo board.Repo, base, commit job.SHA) (forge.Work, error)
	// Pushes takes the repository that the branch is in, which may be a fork.
	Pushes(ctx context.Context, repo board.Repo, in forge.RepoName, branch string) (forge.Pushes, error)
	IsProtected(ctx context.Context, repo board.Repo, branch string) (bool, error)
	Children(ctx context.Context, repo board.Repo, number int) ([]board.Child, error)
	OwnIssues(ctx context.Context, repo board.Repo, since time.Time) ([]forge.OwnIssue, error)
}

// answerStore is the store as the board's lookups need it.
type answerStore interface {
	RunnersFor(ctx context.Context, repo forge.RepoName) ([]job.Runner, error)
	linkReader
}

// answer adds to the facts what a decision has asked for.
func (p *cardPass) answer(ctx context.Context, asked board.MissingFacts, facts *board.Facts) error {
	var err error
	if err = fill(&facts.Writers, asked.Writers, func(who forge.Login) (forge.Login, bool, error) {
		can, err := p.GitHub.CanWrite(ctx, p.repo, who)
		return who, can, err
	}); err != nil {
		return err
	}
	if err = fill(&facts.Details, asked.Details, func(check forge.Check) (forge.CheckID, job.FailedCheck, error) {
		details, err := p.GitHub.CheckDetails(ctx, p.repo, check)
		return check.ID, details, err
	}); err != nil {
		return err
	}

	switch {
	case asked.Base != nil:
		err = p.readBase(ctx, *asked.Base, facts)
	case asked.Branches:
		facts.Branches, err = answered(p.GitHub.Branches(ctx, p.repo))
	case asked.Blockers != nil:
		facts.Blockers, err = answered(p.blockers(ctx, *asked.Blockers))
	case asked.Linked:
		facts.Linked, err = answered(p.hasLinks(ctx))
	case len(asked.Paths) > 0:
		facts.Paths, err = p.GitHub.PathsExist(ctx, p.repo, facts.Base.Head, asked.Paths)
	case asked.BranchRules:
		facts.BranchRules, err = answered(p.GitHub.BranchRules(ctx, p.repo, facts.Base.Name))
	case asked.BaseChecks:
		facts.BaseChecks, err = answered(p.GitHub.ChecksOn(ctx, p.repo, cmp.Or(asked.Below, facts.Base.Head)))
	case asked.Precedent:
		facts.Precedent, err = answered(p.GitHub.Precedent(ctx, p.repo, facts.Base))
	case asked.ChangedFiles:
		facts.ChangedFiles, err = answered(p.GitHub.ChangedFiles(ctx, p.repo, facts.Pull.Number))
	case asked.Work != "":
		err = fill(&facts.Work, []job.SHA{asked.Work}, func(commit job.SHA) (job.SHA, forge.Work, error) {
			work, err := p.GitHub.Work(ctx, p.repo, facts.Base.Head, commit)
			return commit, work, err
		})
	case asked.Pushes:
		facts.Pushes, err = answered(p.GitHub.Pushes(ctx, p.repo, facts.Pull.HeadRepo, facts.Branch.Name))
	case asked.Protected:
		facts.Protected, err = answered(p.GitHub.IsProtected(ctx, p.repo, facts.Branch.Name))
	case asked.Children:
		facts.Children, err = answered(p.children(ctx))
	case asked.OwnIssues:
		facts.OwnIssues, err = answered(p.GitHub.OwnIssues(ctx, p.repo, facts.Issue.OpenedAt))
	case asked.Runners:
		facts.Runners, err = answered(p.Store.RunnersFor(ctx, p.repo.Name))
	}
	return err
}

// readBase replaces the base, once a label has chosen another. That is news, so no rule has asked about the old one.
func (p *cardPass) readBase(ctx context.Context, chosen string, facts *board.Facts) error {
	rules, _ := facts.Repo.Rules()
	reading, err := p.GitHub.ReadCard(ctx, p.repo, p.card, cmp.Or(chosen, rules.Base))
	facts.ChosenBase = chosen
	facts.Base = reading.Base
	facts.Protection = reading.Protection
	return err
}

func answered[T any](answer T, err error) (*T, error) { return &answer, err }

func fill[Wanted any, Key comparable, Answer any](answers *map[Key]Answer, missing []Wanted, read func(Wanted) (Key, Answer, error)) error {
	for _, wanted := range missing {
		key, answer, err := read(wanted)
		if err != nil {
			return err
		}
		if *answers == nil {
			*answers = map[Key]Answer{}
		}
		(*answers)[key] = answer
	}
	return nil
}

// blockers joins what GitHub says of a card's blockers with its links, and with
// their own cards.
func (p *cardPass) blockers(ctx context.Context, named []forge.IssueRef) ([]board.Blocker, error) {
	blockers, err := p.GitHub.Blockers(ctx, p.repo, p.card.Number, named)
	if err != nil {
		return nil, err
	}
	linked, err := p.linked(ctx, blockers)
	if err != nil {
		return nil, err
	}
	blockers = append(blockers, linked...)
	for i := range blockers {
		blocker := &blockers[i]
		repo, card, err := p.Store.Peek(ctx, blocker.Key)
		if err != nil {
			return nil, err
		}
		blocker.Card = card
		blocker.Watched = blocker.Linked || repo != nil && repo.Standing == board.Active && (!blocker.Native || !p.Polling)
		if blocker.State != board.BlockerOpen {
			continue
		}
		if blocker.Cycle, err = p.wayBack(ctx, blocker.Key, map[board.Key]bool{}); err != nil {
			return nil, err
		}
	}
	return blockers, nil
}

// children joins the sub-issues with their own cards.
func (p *cardPass) children(ctx context.Context) ([]board.Child, error) {
	children, err := p.GitHub.Children(ctx, p.repo, p.card.Number)
	for i := 0; i < len(children) && err == nil; i++ {
		var repo *board.Repo
		repo, children[i].Card, err = p.Store.Peek(ctx, children[i].Key)
		children[i].Watched = repo != nil && repo.Standing == board.Active
	}
	return children, err
}

// wayBack follows what the cards wait for, from one to the card of this pass. It
// returns the issues after the first, or nil if there is no way.
func (p *cardPass) wayBack(ctx context.Context, from board.Key, seen map[board.Key]bool) (*[]forge.IssueRef, error) {
	if from == p.card.Key {
		return &[]forge.IssueRef{}, nil
	}
	if seen[from] {
		return nil, nil
	}
	seen[from] = true
	_, card, err := p.Store.Peek(ctx, from)
	if err != nil || card == nil || card.Lane == board.Cancelled {
		return nil, err
	}
	for _, next := range card.WaitsFor {
		way, err := p.wayBack(ctx, next, seen)
		if err != nil || way != nil && next == p.card.Key {
			return way, err
		}
		if way != nil {
			repo, _, err := p.Store.Peek(ctx, next)
			if err != nil {
				return nil, err
			}
			return new(slices.Insert(*way, 0, forge.IssueRef{Repo: repo.Name, Number: next.Number})), nil
		}
	}
	return nil, nil
}
