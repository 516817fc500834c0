package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/folder"
)

// A coder's stored session is in sessions/REPO/ISSUE/WORKTREE. Agents file a session
// by its working folder, and their history is full of its paths. So the job that
// resumes one gets a worktree of the same name.

const (
	sessionsDir = "sessions"
	// sessionFile lies beside the agent's files, out of its reach.
	sessionFile = "session.json"
	// removalPatience is how long a job waits for the last one's worktree to go.
	removalPatience = 20 * time.Second
)

// Session is what the runner notes of a session that an agent has stored.
type Session struct {
	// Attempt is the last that worked in it.
	Attempt job.Attempt `json:"attempt"`
	Coder   string      `json:"coder"`
	ID      string      `json:"id"`
	// CostUSD is the running total that the agent last reported.
	CostUSD float64 `json:"cost_usd,omitempty"`
	// Heard are the people's words that it has been given.
	Heard []job.Mark `json:"heard,omitempty"`
	// Siblings are the ids of the private repositories that it may have read.
	Siblings []int64 `json:"siblings,omitempty"`
}

func (w *Workspace) sessionsOf(card job.Card) string {
	return filepath.Join(w.dir, sessionsDir, fmt.Sprint(card.Repo), fmt.Sprint(card.Issue))
}

func cardOf(a job.Assignment) job.Card { return job.Card{Repo: a.Repo.ID, Issue: a.Order.Brief.Issue} }

// readSession returns the zero session for a folder that has none that can be read.
func readSession(dir string) Session {
	var stored Session
	data, err := os.ReadFile(filepath.Join(dir, sessionFile))
	if err != nil || json.Unmarshal(data, &stored) != nil {
		return Session{}
	}
	return stored
}

// reclaimFolder makes the worktree's folder of the attempt that a job follows, if
// that has left a session here. Otherwise it returns nothing.
func (w *Workspace) reclaimFolder(ctx context.Context, a job.Assignment) string {
	if a.Order.Follows == (job.Attempt{}) {
		return ""
	}
	sessions := w.sessionsOf(cardOf(a))
	entries, _ := os.ReadDir(sessions) // Most cards have none.
	for _, entry := range entries {
		name := entry.Name()
		if readSession(filepath.Join(sessions, name)).Attempt != a.Order.Follows {
			continue
		}
		dir := filepath.Join(w.dir, jobsDir, name)
		awaitRemoval(ctx, dir)
		if !exists(filepath.Join(w.dir, keptDir, name)) && os.Mkdir(dir, 0o700) == nil {
			return dir
		}
	}
	return ""
}

func awaitRemoval(ctx context.Context, dir string) {
	ctx, cancel := context.WithTimeout(ctx, removalPatience)
	defer cancel()
	for exists(dir) && ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (t *Tree) sessionDir() string {
	return filepath.Join(t.workspace.sessionsOf(cardOf(t.state.Assignment)), t.name)
}

// SessionFiles is the folder in which the agent of this worktree may store its session.
func (t *Tree) SessionFiles() string { return filepath.Join(t.sessionDir(), "files") }

// TakeSession returns the session that the job may resume, or the zero one. It can be
// taken once, because a session that is cut short has heard more than was noted.
func (t *Tree) TakeSession() (Session, error) {
	stored := readSession(t.sessionDir())
	given := t.state.Assignment.Siblings.PrivateIDs()
	// An agent remembers what it has read, and its files hold that too.
	if slices.ContainsFunc(stored.Siblings, func(id int64) bool { return !slices.Contains(given, id) }) {
		return Session{}, folder.Remove(t.sessionDir())
	}
	return stored, os.RemoveAll(filepath.Join(t.sessionDir(), sessionFile))
}

// KeepSession notes the session in SessionFiles, and removes the card's older ones.
func (t *Tree) KeepSession(stored Session) error {
	stored.Attempt = t.state.Assignment.Attempt
	stored.Siblings = t.state.Assignment.Siblings.PrivateIDs()
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(t.sessionDir(), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(t.sessionDir(), sessionFile), data, 0o600); err != nil {
		return err
	}
	return t.workspace.removeIdleSessions(cardOf(t.state.Assignment))
}

// removeIdleSessions spares those whose worktrees are still there.
func (w *Workspace) removeIdleSessions(card job.Card) error {
	entries, err := os.ReadDir(w.sessionsOf(card))
	for _, entry := range entries {
		if !exists(filepath.Join(w.dir, jobsDir, entry.Name())) {
			err = errors.Join(err, folder.Remove(filepath.Join(w.sessionsOf(card), entry.Name())))
		}
	}
	return err
}

// CardsWithSessions lists the cards of which a session is stored.
func (w *Workspace) CardsWithSessions() []job.Card {
	paths, _ := fs.Glob(os.DirFS(filepath.Join(w.dir, sessionsDir)), "*/*") // The pattern is valid.
	var cards []job.Card
	for _, path := range paths {
		var card job.Card
		if _, err := fmt.Sscanf(path, "%d/%d", &card.Repo, &card.Issue); err == nil {
			cards = append(cards, card)
		}
	}
	return cards
}

// RemoveSessions removes all that agents have stored of these cards.
func (w *Workspace) RemoveSessions(cards []job.Card) error {
	for _, card := range cards {
		if err := w.removeIdleSessions(card); err != nil {
			return err
		}
		_ = os.Remove(w.sessionsOf(card)) // It stays while a job of the card is still closing.
	}
	return nil
}
