package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Backup copies a SQLite store, as it is at one moment, to a new file. The store
// may be in use. It is not migrated, so the copy can undo an upgrade.
func Backup(ctx context.Context, path, to string) (err error) {
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("%s exists, and a backup overwrites nothing", to)
	}
	db := openFile(path, "busy_timeout(10000)")
	defer func() { err = errors.Join(err, db.Close()) }()
	version, err := one(ctx, db, itself[int], `SELECT version FROM `+versionTable)
	if err == nil {
		err = refuseNewer(version)
	}
	if err != nil {
		return fmt.Errorf("read the store: %w", err)
	}

	draft, err := os.CreateTemp(filepath.Dir(to), ".drover-backup-*")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(to), failure.Err)
	} else if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = db.ExecContext(ctx, `VACUUM INTO $1`, draft.Name())
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), to)
}
