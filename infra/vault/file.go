// Package vault keeps the App's credentials in a file.
package vault

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/drover/drover/app/setup"
)

// File is the path of the credentials, which only their owner can read.
type File string

// Load reads the credentials, or returns setup.ErrNoApp.
func (f File) Load(context.Context) (credentials setup.Credentials, err error) {
	text, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return credentials, setup.ErrNoApp
	} else if err != nil {
		return credentials, err
	}
	if err := json.Unmarshal(text, &credentials); err != nil {
		return credentials, fmt.Errorf("%s is damaged; restore it, or give the App by flags: %w", f, err)
	}
	return credentials, nil
}

// Prepare makes the folder private. It is worth calling early, to fail before
// there is a key to lose.
func (f File) Prepare() error {
	dir := filepath.Dir(string(f))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// Save writes the credentials whole or not at all, and only over the revision before them.
func (f File) Save(ctx context.Context, credentials setup.Credentials) error {
	text, err := json.MarshalIndent(credentials, "", "  ")
	if err != nil {
		return err
	}
	return f.withDraft(append(text, '\n'), func(draft string) error {
		if err := credentials.Follows(ctx, f); err != nil {
			return err
		}
		return os.Rename(draft, string(f))
	})
}

// trialSize is room for the credentials of several Apps.
const trialSize = 16 << 10

// Check writes a draft, and throws it away.
func (f File) Check(context.Context) error {
	return f.withDraft(make([]byte, trialSize), func(string) error { return nil })
}

// withDraft writes text beside the credentials, and calls use with its path while no other process may write.
func (f File) withDraft(text []byte, use func(draft string) error) error {
	if err := f.Prepare(); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(string(f)))
	if err != nil {
		return err
	}
	defer dir.Close()
	lock := flock.New(filepath.Join(dir.Name(), ".credentials.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	draft, err := os.CreateTemp(dir.Name(), ".credentials-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := use(draft.Name()); err != nil {
		return err
	}
	return dir.Sync()
}
