package main

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"github.com/drover/drover/store"
)

// storeFlags say where the service keeps its data, for every command that opens it.
type storeFlags struct{ dir, url string }

func (f *storeFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.dir, "dir", "", "`folder` of the service's files (default: in Drover's data folder)")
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

func (f *storeFlags) open(ctx context.Context) (*store.Store, error) {
	location, err := f.location()
	if err != nil {
		return nil, err
	}
	return store.Open(ctx, location, time.Now)
}

// with runs a command's work on the open store.
func (f *storeFlags) with(ctx context.Context, work func(*store.Store) error) error {
	db, err := f.open(ctx)
	if err != nil {
		return err
	}
	return cmp.Or(work(db), db.Close())
}
