package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/drover/drover/infra/vault"
	"github.com/drover/drover/store"
)

// storeFlags say where the service keeps its data, for every command that opens it.
type storeFlags struct{ dir, url string }

func (f *storeFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.dir, "dir", "", "`folder` of the service's files (default: drover/service in $XDG_DATA_HOME or ~/.local/share)")
	flags.StringVar(&f.url, "store", "", "postgres:// `URL` of the store, or the path of a SQLite file (default: drover.db in --dir)")
}

func (f *storeFlags) folder() (string, error) {
	if f.dir != "" {
		return f.dir, nil
	}
	return dataDir("service")
}

func (f *storeFlags) location() (string, error) {
	if f.url != "" {
		return f.url, nil
	}
	dir, err := f.folder()
	return filepath.Join(dir, "drover.db"), err
}

// vault is where setup keeps the App's credentials.
func (f *storeFlags) vault() (vault.File, error) {
	dir, err := f.folder()
	return vault.File(filepath.Join(dir, "credentials.json")), err
}

// file is the path of a SQLite store, and empty for any other.
func (f *storeFlags) file() string {
	if location, err := f.location(); err == nil && !strings.Contains(location, "://") {
		return location
	}
	return ""
}

// missing is the path at which opening the store would create one, or empty.
func (f *storeFlags) missing() string {
	if _, err := os.Stat(f.file()); errors.Is(err, fs.ErrNotExist) {
		return f.file()
	}
	return ""
}

// openExisting is for commands to which an empty store would give a false answer.
func (f *storeFlags) openExisting(ctx context.Context) (*store.Store, error) {
	if err := f.mustExist(); err != nil {
		return nil, err
	}
	return f.open(ctx)
}

func (f *storeFlags) mustExist() error {
	if path := f.missing(); path != "" {
		return fmt.Errorf("there is no store at %s; give the --dir or --store that 'drover serve' has", path)
	}
	return nil
}

func (f *storeFlags) open(ctx context.Context) (*store.Store, error) {
	location, err := f.location()
	if err != nil {
		return nil, err
	}
	return store.Open(ctx, location, time.Now)
}

// with runs a command's work on the store, which it creates if need be.
func (f *storeFlags) with(ctx context.Context, work func(*store.Store) error) error {
	return using(ctx, f.open, work)
}

func (f *storeFlags) withExisting(ctx context.Context, work func(*store.Store) error) error {
	return using(ctx, f.openExisting, work)
}

func using(ctx context.Context, open func(context.Context) (*store.Store, error), work func(*store.Store) error) error {
	db, err := open(ctx)
	if err != nil {
		return err
	}
	return cmp.Or(work(db), db.Close())
}
