package project

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

// layoutLife is the time between two reads of a Project's fields, and between two tries at one that is unusable.
//
//drover:limit projects
const layoutLife = 10 * time.Minute

// refresh makes the Project ready for items, or notes why it cannot be.
func (p *pass) refresh(ctx context.Context) error {
	err := p.prepare(ctx)
	refusal, refused := errors.AsType[*reconcile.Refusal](err)
	switch {
	case refused:
		if refusal.Message != p.state.WriteError {
			p.Log.Warn("cannot use a Project; `drover doctor` says more", "account", p.in.Account, "error", refusal)
		}
		p.state.ReadAgainAt = p.Now().Add(min(p.Interval<<min(p.state.Strikes, 10), layoutLife))
		p.state.WriteError = refusal.Message
		p.state.Strikes++
	case err != nil:
		return err
	default:
		p.state.ReadAgainAt = p.Now().Add(layoutLife)
		p.state.WriteError = ""
		p.state.Strikes = 0
	}
	return p.save(ctx)
}

func (p *pass) prepare(ctx context.Context) error {
	lookedAt := p.Now()
	found, err := p.state.Find(ctx, p.GitHub, p.in)
	if err == nil && found == nil {
		found, err = p.create(ctx, lookedAt)
	}
	if err != nil {
		return err
	}
	if found.Closed {
		return &reconcile.Refusal{Message: fmt.Sprintf("Project %d is closed", found.Number)}
	}
	p.state.Number = found.Number
	layout, err := p.fit(ctx, *found)
	if err != nil {
		return err
	}
	if err := p.addBoard(ctx, *found, layout, lookedAt); err != nil {
		return err
	}
	p.state.URL, _ = found.BoardURL(layout)
	if p.state.ID != found.ID {
		p.Log.Info("showing cards in a Project", "account", p.in.Account, "url", p.state.URL)
	}
	p.state.ID = found.ID
	p.state.Layout = layout
	return nil
}

func (p *pass) create(ctx context.Context, lookedAt time.Time) (*Project, error) {
	if p.state.Choice != Own {
		return nil, &reconcile.Refusal{Message: fmt.Sprintf("there is no Project %d", p.state.Choice)}
	}
	var created *Project
	err := p.createOnce(ctx, &p.state.ProjectSentAt, lookedAt, func() (err error) {
		created, err = p.GitHub.CreateProject(ctx, p.in)
		return err
	})
	if err != nil {
		return nil, err
	}
	// Saved at once, so that no later try depends on GitHub's list having caught up.
	p.state.Number = created.Number
	return created, p.save(ctx)
}

// fit needs no intent: GitHub refuses a second field of one name.
func (p *pass) fit(ctx context.Context, found Project) (Layout, error) {
	layout, mend, err := found.Fit(p.state.Layout)
	if err != nil {
		return nil, &reconcile.Refusal{Message: err.Error()}
	}
	if len(mend) == 0 {
		return layout, nil
	}
	if err := p.GitHub.SaveFields(ctx, p.in, found.ID, mend); err != nil {
		return nil, err
	}
	mended, err := p.GitHub.ReadProject(ctx, p.in, found.Number)
	if err != nil {
		return nil, err
	}
	if mended != nil {
		if layout, mend, err = mended.Fit(p.state.Layout); err != nil || len(mend) == 0 {
			return layout, err
		}
	}
	return nil, errors.New("GitHub does not show the new fields yet")
}

// addBoard notes the view in found. The items can do without one, so a refusal
// stops nothing: Enterprise Server may have no such call.
func (p *pass) addBoard(ctx context.Context, found Project, layout Layout, lookedAt time.Time) error {
	lanes := layout[RoleLane].ID
	if _, exists := found.Boards[lanes]; !exists && p.state.Viewed != lanes {
		var view int
		err := p.createOnce(ctx, &p.state.ViewSentAt, lookedAt, func() (err error) {
			view, err = p.GitHub.CreateBoard(ctx, p.in, found, layout)
			return err
		})
		if refusal, refused := errors.AsType[*reconcile.Refusal](err); refused {
			p.Log.Warn("cannot create a board view; `drover doctor` says how to", "url", found.URL, "error", refusal)
		} else if err != nil {
			return err
		} else {
			found.Boards[lanes] = view
		}
	}
	p.state.Viewed = lanes
	return nil
}

// createOnce creates something that the look at lookedAt did not find.
func (p *pass) createOnce(ctx context.Context, sentAt *time.Time, lookedAt time.Time, create func() error) error {
	retryAt, err := forge.Once{
		SentAt: *sentAt,
		ReadAt: lookedAt,
		Record: func() error {
			*sentAt = p.Now()
			return p.save(ctx)
		},
		Send: create,
	}.Do()
	if !retryAt.IsZero() {
		return &due.Postponed{Until: retryAt, Cause: errors.New("an earlier try may still show up")}
	}
	return err
}
