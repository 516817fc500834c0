package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	migratesqlite "github.com/golang-migrate/migrate/v4/database/sqlite"
	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	// versionTable is the migrator's own.
	versionTable = "schema_migrations"
	// migrationWait is how long a process waits for another's migration.
	//
	//drover:limit service
	migrationWait = 10 * time.Minute
)

// Migrate brings the schema up to date, and refuses one that is newer than this
// program. On PostgreSQL any number of processes may call it at once.
func (s *Store) Migrate(ctx context.Context) (err error) {
	if s.dialect == sqlite {
		// The pool would first switch the file's journal mode. A new file has no version to read.
		file := openFile(s.file, "busy_timeout(10000)")
		version, _ := one(ctx, file, itself[int], `SELECT version FROM `+versionTable)
		if err := errors.Join(refuseNewer(version), file.Close()); err != nil {
			return err
		}
	}
	db := s.pool() // The migrator closes the one that it is given.
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := db.PingContext(ctx); err != nil {
		return err
	}

	var driver database.Driver
	if s.dialect == sqlite {
		driver, err = migratesqlite.WithInstance(db, &migratesqlite.Config{})
	} else {
		driver, err = migratepgx.WithInstance(db, &migratepgx.Config{})
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, driver.Close()) }()

	version, _, err := driver.Version()
	if err != nil {
		return err
	}
	if err := refuseNewer(version); err != nil {
		return err
	}
	files, err := iofs.New(migrations, "migrations")
	if err != nil {
		return err
	}
	migrator, err := migrate.NewWithInstance("embedded", files, "store", &atomicSteps{Driver: driver})
	if err != nil {
		return err
	}
	migrator.LockTimeout = migrationWait
	if err := migrator.Up(); err != nil && !errors.Is(err, migrate.ErrNoChange) {
		return fmt.Errorf("migrate: %w", err)
	}
	return nil
}

func refuseNewer(version int) error {
	files, err := fs.ReadDir(migrations, "migrations")
	if err != nil {
		return err
	}
	latest, err := source.Parse(files[len(files)-1].Name())
	if err == nil && version > int(latest.Version) {
		return fmt.Errorf("a newer Drover has written it: its schema is version %d, and this program knows %d; upgrade this program", version, latest.Version)
	}
	return err
}

// atomicSteps records each version in the transaction of its migration. The
// migrator's own way is to flag the store as dirty around it, and a process that
// dies between the two leaves a store that only a person can mend.
type atomicSteps struct {
	database.Driver
	version int
}

func (a *atomicSteps) SetVersion(version int, _ bool) error {
	a.version = version
	return nil
}

func (a *atomicSteps) Run(migration io.Reader) error {
	record := fmt.Sprintf("INSERT INTO %s (version, dirty) VALUES (%d, FALSE); DELETE FROM %[1]s WHERE version < %[2]d;\n", versionTable, a.version)
	return a.Driver.Run(io.MultiReader(strings.NewReader(record), migration))
}
