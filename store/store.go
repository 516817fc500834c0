// Package store keeps what GitHub cannot, in SQLite or PostgreSQL. Each method
// is one transaction, and the same SQL serves both databases.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	modernc "modernc.org/sqlite"

	"github.com/drover/drover/app/due"
)

// ErrNotFound is the answer to a look-up of something that is not stored.
var ErrNotFound = errors.New("not found")

// Store is safe for concurrent use, also by several processes.
type Store struct {
	// reader and writer are one pool on PostgreSQL. SQLite has one writer at a
	// time, and queueing for it here is fairer than its own busy-waiting.
	reader, writer *sql.DB
	dialect        dialect
	// Either server is set, for PostgreSQL, or file.
	server *pgx.ConnConfig
	file   string
	// idleLimit ends a PostgreSQL transaction that has fallen silent.
	idleLimit string
	// id tells this process's notices from those of others.
	id       string
	now      func() time.Time
	signals  signals
	hints    intake[due.Hint]
	checkIns intake[checkIn]
	probe    probe
}

// dialect is all that differs between the databases' SQL. SQLite needs none of
// it, because a write transaction locks the whole file.
type dialect struct {
	// forUpdate locks the rows of a SELECT, and skipLocked passes over locked ones.
	forUpdate, skipLocked string
	// lockNumber is a statement that locks a number until the transaction ends.
	lockNumber string
}

var (
	sqlite   = dialect{lockNumber: "SELECT $1"}
	postgres = dialect{forUpdate: " FOR NO KEY UPDATE", skipLocked: " FOR UPDATE SKIP LOCKED", lockNumber: "SELECT pg_advisory_xact_lock($1)"}
)

const (
	// maxConnections is the size of a process's pool of connections to the store. On PostgreSQL, one more connection
	// listens.
	//
	//drover:limit service
	maxConnections = 10
	// connectTimeout allows for a serverless database that has to wake.
	connectTimeout = 45 * time.Second
	// maxIdleTime clears the pool of the connections that a failover leaves silent.
	maxIdleTime = 30 * time.Second
)

// Open opens the store at a PostgreSQL URL or a SQLite file's path, creating or
// migrating it as needed.
func Open(ctx context.Context, location string, now func() time.Time) (*Store, error) {
	s, err := New(location, now)
	if err == nil {
		if err = s.Migrate(ctx); err == nil {
			return s, nil
		}
		err = errors.Join(err, s.Close())
	}
	return nil, fmt.Errorf("open the store: %w", err)
}

// New is Open for a caller that may not need the database, and so makes no
// connection. Migrate must come before the first use.
func New(location string, now func() time.Time) (s *Store, err error) {
	s = &Store{id: rand.Text(), now: now}
	switch scheme, _, isURL := strings.Cut(location, "://"); {
	case !isURL:
		s.dialect = sqlite
		s.file, err = prepareFile(location)
	case scheme == "postgres" || scheme == "postgresql":
		s.dialect = postgres
		s.server, s.idleLimit, err = parseServer(location)
	default:
		err = fmt.Errorf("%s:// is not supported; give a postgres:// URL or the path of a SQLite file", scheme)
	}
	if err != nil {
		return nil, err
	}
	s.reader = s.pool()
	s.writer = s.reader
	if s.dialect == sqlite {
		s.writer = s.pool()
		s.writer.SetMaxOpenConns(1)
	}
	return s, nil
}

// idleSetting keeps a replica that is cut off in a transaction from holding its locks.
const idleSetting = "idle_in_transaction_session_timeout"

func parseServer(location string) (server *pgx.ConnConfig, idleLimit string, err error) {
	server, err = pgx.ParseConfig(location)
	if err != nil {
		return nil, "", err
	}
	server.ConnectTimeout = cmp.Or(server.ConnectTimeout, connectTimeout)
	idleLimit = cmp.Or(server.RuntimeParams[idleSetting], "30s")
	delete(server.RuntimeParams, idleSetting)
	return server, idleLimit, nil
}

// limitIdling comes after the start of a connection, where PgBouncer refuses the setting.
func (s *Store) limitIdling(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SELECT set_config($1, $2, false)`, idleSetting, s.idleLimit)
	return err
}

// prepareFile creates the file itself, so that only its owner can read it.
func prepareFile(path string) (absolute string, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// Never opened if it exists: closing any descriptor drops SQLite's locks on the file.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return path, nil
	} else if err != nil {
		return "", err
	}
	return path, file.Close()
}

func (s *Store) pool() (db *sql.DB) {
	if s.server != nil {
		db = stdlib.OpenDB(*s.server, stdlib.OptionAfterConnect(s.limitIdling))
		db.SetConnMaxIdleTime(maxIdleTime)
	} else {
		db = openFile(s.file, "busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)", "cache_size(-8000)") // KB; a large plan's pages fit
	}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	return db
}

// openFile takes the absolute path of a file that exists.
func openFile(path string, pragmas ...string) *sql.DB {
	_, _ = modernc.Fdatasync(true) // As durable as fsync, and what SQLite's own builds use. macOS has none.
	options := url.Values{"mode": {"rw"}, "_pragma": pragmas, "_txlock": {"immediate"}}
	connector, _ := modernc.NewConnector((&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()) // It fails only for options that do not parse.
	return sql.OpenDB(preparing{connector})
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.reader.PingContext(ctx) }

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }
