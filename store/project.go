package store

import (
	"context"
	"maps"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/project"
)

// followers stands for the installation of every Project's pass. They share one
// installation's worth of a worker, and so leave the cards theirs.
const followers = `-1`

// markProjects marks the Projects of those project_repos that meet a condition.
// A pass locks its due row before any item, so this comes before items too.
func (t *tx) markProjects(ctx context.Context, condition string, args ...any) error {
	return t.markSelected(ctx, due.KindProjects, unhurried, t.now,
		`id, 0, `+followers+` FROM installations WHERE id IN (SELECT installation_id FROM project_repos WHERE `+condition+`)`, args...)
}

// chooseProject records which Project a repository's policy asks for. An invalid
// policy changes nothing: it may have been meant to ask for none.
func (t *tx) chooseProject(ctx context.Context, repo board.Repo) error {
	rules, problems := repo.Rules()
	if len(problems) > 0 {
		return t.markProjects(ctx, `repo_id = $1`, repo.ID)
	}
	if rules.Project.Off {
		return t.exec(ctx, `DELETE FROM project_repos WHERE repo_id = $1`, repo.ID)
	}
	changed, err := t.changed(ctx, `
		INSERT INTO project_repos (repo_id, installation_id, choice) VALUES ($1, $2, $3)
		ON CONFLICT (repo_id) DO UPDATE SET installation_id = excluded.installation_id, choice = excluded.choice
		WHERE project_repos.installation_id <> excluded.installation_id OR project_repos.choice <> excluded.choice`,
		repo.ID, repo.Installation, rules.Project.Number)
	if err != nil {
		return err
	}
	if err := t.markProjects(ctx, `repo_id = $1`, repo.ID); err != nil {
		return err
	}
	if changed {
		return t.markItems(ctx, `, node_id = ''`, `repo_id = $2`, repo.ID)
	}
	// The policy is read again after every change of permissions.
	return t.markItems(ctx, ``, `repo_id = $2 AND refusals > 0`, repo.ID)
}

func stateColumns(s *project.State) []any { return []any{&s.Choice, asJSON(s)} }

// Projects lists those that the policies of an installation's repositories choose.
func (s *Store) Projects(ctx context.Context, id forge.InstallationID) ([]project.State, error) {
	return all(ctx, s.reader, stateColumns, `
		SELECT DISTINCT b.choice, p.doc FROM project_repos b JOIN repos r ON `+isShown+`
		LEFT JOIN projects p ON p.installation_id = b.installation_id AND p.choice = b.choice
		WHERE b.installation_id = $1 ORDER BY b.choice`, id)
}

// SaveProject stores what is known of a Project. New fields or options are
// empty, so they make every item due.
func (s *Store) SaveProject(ctx context.Context, lease due.Lease, state project.State) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		was, err := optional(ctx, t, stateColumns, `SELECT choice, doc FROM projects WHERE installation_id = $1 AND choice = $2`, lease.ID, state.Choice)
		if err != nil {
			return err
		}
		err = t.exec(ctx, `
			INSERT INTO projects (installation_id, choice, doc) VALUES ($1, $2, $3)
			ON CONFLICT (installation_id, choice) DO UPDATE SET doc = excluded.doc`, lease.ID, state.Choice, asJSON(&state))
		const itsItems = `repo_id IN (SELECT repo_id FROM project_repos WHERE installation_id = $2 AND choice = $3) AND NOT retired`
		switch {
		case err != nil, was == nil:
			return err
		case was.ID != state.ID:
			return t.markItems(ctx, `, node_id = ''`, itsItems, lease.ID, state.Choice)
		case !maps.EqualFunc(was.Layout, state.Layout, func(a, b project.Slot) bool { return a.ID == b.ID && maps.Equal(a.Options, b.Options) }):
			return t.markItems(ctx, ``, itsItems, lease.ID, state.Choice)
		}
		return nil
	})
}

// routeItem takes in what someone has done to an item: a drag may be a request,
// and anything else is put back.
func (t *tx) routeItem(ctx context.Context, installation forge.InstallationID, edit due.ItemEdit) error {
	type place struct {
		card  board.Key
		state project.State
	}
	found, err := optional(ctx, t, func(p *place) []any { return []any{&p.card.Repo, &p.card.Number, asJSON(&p.state)} }, `
		SELECT i.repo_id, i.number, p.doc FROM project_items i
		JOIN project_repos b ON b.repo_id = i.repo_id
		JOIN projects p ON p.installation_id = b.installation_id AND p.choice = b.choice
		WHERE i.node_id = $1 AND i.node_id <> '' AND b.installation_id = $2 ORDER BY i.seen_at DESC`, storable(string(edit.Item)), installation)
	if err != nil || found == nil || !found.state.Layout.Concerns(edit) {
		return err
	}
	card := found.card
	if err := t.markProjects(ctx, `repo_id = $1`, card.Repo); err != nil {
		return err
	}
	if err := t.markItems(ctx, ``, `repo_id = $2 AND number = $3`, card.Repo, card.Number); err != nil {
		return err
	}
	request, asks := found.state.Layout.Request(edit)
	if !asks {
		return nil
	}
	// Deliveries come in any order, and the last drag is the one that was meant.
	latest, err := t.changed(ctx, `UPDATE project_items SET dragged_at = $3 WHERE repo_id = $1 AND number = $2 AND dragged_at <= $3`, card.Repo, card.Number, millis(edit.At))
	if err != nil || !latest {
		return err
	}
	return t.addRequest(ctx, card, request)
}
