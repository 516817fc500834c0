package vault_test

import (
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/vault"
)

func TestOfSavesThatRaceOneWins(t *testing.T) {
	file := vault.File(filepath.Join(t.TempDir(), "credentials.json"))
	for revision := range 3 {
		var saves sync.WaitGroup
		var winner atomic.Int64
		for id := range int64(8) {
			saves.Go(func() {
				err := file.Save(t.Context(), setup.Credentials{App: setup.App{ID: id + 1}, Keeping: setup.Keeping{Revision: revision}})
				if !errors.Is(err, setup.ErrVaultChanged) && (err != nil || winner.Swap(id+1) != 0) {
					t.Errorf("a second save of revision %d gave %v", revision, err)
				}
			})
		}
		saves.Wait()
		if stored, err := file.Load(t.Context()); err != nil || stored.ID != winner.Load() {
			t.Errorf("the vault has App %d, want %d: %v", stored.ID, winner.Load(), err)
		}
	}
}
