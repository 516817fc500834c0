// Package store keeps what GitHub cannot, in SQLite or PostgreSQL. Each method
// is one transaction, and the same SQL serves both databases.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver "pgx"
	_ "modernc.org/sqlite"             // registers the driver "sqlite"
)

// ErrNotFound is the answer to a look-up of something that is not stored.
var ErrNotFound = errors.New("not found")

// Store is safe for concurrent use, also by several processes.
type Store struct {
	// reader and writer are one pool on PostgreSQL. SQLite has one writer at a
	// time, and queueing for it here is fairer than its own busy-waiting.
	reader, writer *sql.DB
	dialect        dialect
	now            func() time.Time
	signals        signals
	intake         intake
}

// dialect is all that differs between the databases.
type dialect struct {
	driver string
	// forUpdate locks the rows of a SELECT, and skipLocked passes over locked ones.
	// SQLite needs neither, because a write transaction locks the whole file.
	forUpdate, skipLocked string
}

var (
	sqlite   = dialect{driver: "sqlite"}
	postgres = dialect{driver: "pgx", forUpdate: " FOR NO KEY UPDATE", skipLocked: " FOR UPDATE SKIP LOCKED"}
)

const maxConnections = 10

// Open opens the store at a PostgreSQL URL or a SQLite file's path, creating or
// migrating it as needed.
func Open(ctx context.Context, location string, now func() time.Time) (*Store, error) {
	s := &Store{dialect: postgres, now: now}
	source := location
	if scheme, _, isURL := strings.Cut(location, "://"); !isURL {
		s.dialect = sqlite
		var err error
		if source, err = prepareFile(location); err != nil {
			return nil, fmt.Errorf("open the store: %w", err)
		}
	} else if scheme != "postgres" && scheme != "postgresql" {
		return nil, fmt.Errorf("open the store: %s:// is not supported; give a postgres:// URL or the path of a SQLite file", scheme)
	}
	if err := migrateUp(ctx, s.dialect, source); err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	if err := s.connect(source); err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	return s, nil
}

// prepareFile creates the file itself, so that only its owner can read it.
func prepareFile(path string) (source string, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// Never opened if it exists: closing any descriptor drops SQLite's locks on the file.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		err = file.Close()
		if err != nil {
			return "", err
		}
	} else if !errors.Is(err, os.ErrExist) {
		return "", err
	}
	options := url.Values{
		"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)"},
		"_txlock": {"immediate"},
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String(), nil
}

func (s *Store) connect(source string) (err error) {
	if s.reader, err = sql.Open(s.dialect.driver, source); err != nil {
		return err
	}
	s.reader.SetMaxOpenConns(maxConnections)
	s.reader.SetMaxIdleConns(maxConnections)
	s.writer = s.reader
	if s.dialect == sqlite {
		if s.writer, err = sql.Open(s.dialect.driver, source); err != nil {
			return err
		}
		s.writer.SetMaxOpenConns(1)
	}
	return nil
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.reader.PingContext(ctx) }

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }
