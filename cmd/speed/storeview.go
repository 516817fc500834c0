package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/store"
)

// storeView looks into the store of the program under measurement. That may be an
// older one, so the view never migrates, and reads only what every release stores.
type storeView struct {
	store *store.Store
	sql   *sql.DB
}

func viewStore(file string) (*storeView, error) {
	unmigrated, err := store.New(file, time.Now)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", file+"?_pragma=busy_timeout(10000)")
	return &storeView{store: unmigrated, sql: db}, err
}

func (v *storeView) close() error { return errors.Join(v.sql.Close(), v.store.Close()) }

func (v *storeView) idle(ctx context.Context) (bool, error) { return v.store.Idle(ctx) }

// count takes what follows FROM.
func (v *storeView) count(ctx context.Context, from string, args ...any) (rows int, err error) {
	err = v.sql.QueryRowContext(ctx, `SELECT count(*) FROM `+from, args...).Scan(&rows)
	return rows, err
}

// card is zero until one is stored.
func (v *storeView) card(ctx context.Context, key board.Key) (card board.Card, err error) {
	var doc []byte
	err = v.sql.QueryRowContext(ctx, `SELECT doc FROM cards WHERE repo_id = $1 AND number = $2`, key.Repo, key.Number).Scan(&doc)
	if errors.Is(err, sql.ErrNoRows) {
		return card, nil
	} else if err != nil {
		return card, err
	}
	err = json.Unmarshal(doc, &card)
	return card, err
}
