package main

import (
	"errors"
	"testing"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

func TestAWarmWorkerWaitsForTheDatabaseToWake(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	location := testenv.Postgres(t)
	awake, err := store.Open(t.Context(), location, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	// That is longer than the store lets a write of hints take.
	asleep, err := store.New(testenv.Asleep(t, location, 9*time.Second), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	f := &function{store: asleep, migrated: true}
	err = f.accept(t.Context(), []due.Hint{{About: due.AboutInstallation, Installation: 1}})
	idle, unread := awake.Idle(t.Context())
	if err := errors.Join(err, unread, asleep.Close(), awake.Close()); err != nil || idle {
		t.Errorf("the hint was not stored: %v", err)
	}
}
