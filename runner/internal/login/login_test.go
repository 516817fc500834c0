package login

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func save(t *testing.T, file File, content string) {
	t.Helper()
	if err := errors.Join(os.WriteFile(file.Path+".new", []byte(content), 0o600), os.Rename(file.Path+".new", file.Path)); err != nil {
		t.Error(err)
	}
}

func newFile(t *testing.T, content string) File {
	t.Helper()
	file := File{Path: filepath.Join(t.TempDir(), "auth.json"), Margin: 5 * time.Minute}
	file.Lends = func(entry string) bool { return entry != "mcpOAuth" }
	save(t, file, content)
	return file
}

// lend returns a loan, and a function that reads its copy.
func lend(t *testing.T, file File) (*Loan, func() string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "copy")
	loan, err := file.Lend(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = loan.Close() })
	return loan, func() string {
		content, _ := os.ReadFile(path)
		return strings.TrimSpace(string(content))
	}
}

func expiring(access string, in time.Duration) string {
	return fmt.Sprintf(`{"access_token": %q, "refresh_token": "r", "expiry_date": %d}`, access, time.Now().Add(in).UnixMilli())
}

func TestACopyHasNoRefreshToken(t *testing.T) {
	const expiresAt1 = "eyJhbGciOiJIUzI1NiJ9.eyJleHAiOjF9.c2ln"
	for name, row := range map[string]struct {
		login, want string
		due         int
	}{
		"claude": {
			`{"claudeAiOauth":{"accessToken":"a","expiresAt":1000,"refreshToken":"r"},"mcpOAuth":{"mail":{"accessToken":"m"}}}`,
			`{"claudeAiOauth":{"accessToken":"a","expiresAt":1000,"refreshToken":""}}`, 1,
		},
		"codex": {
			`{"OPENAI_API_KEY":null,"tokens":{"access_token":"` + expiresAt1 + `","refresh_token":"r"}}`,
			`{"OPENAI_API_KEY":null,"tokens":{"access_token":"` + expiresAt1 + `","refresh_token":""}}`, 1,
		},
		"opencode":  {`{"a":{"key":"k"},"b":{"access":"a","expires":1000,"refresh":"r"}}`, `{"a":{"key":"k"},"b":{"access":"a","expires":1000,"refresh":""}}`, 1},
		"copilot":   {`{"c":{"access":"t","expires":0,"refresh":"t"}}`, `{"c":{"access":"t","expires":0,"refresh":"t"}}`, 0},
		"qwen":      {`{"access_token":"a","expiry_date":1000,"refresh_token":"r"}`, `{"access_token":"a","expiry_date":1000,"refresh_token":""}`, 1},
		"no expiry": {`{"access_token":"a","refresh_token":"r"}`, `{"access_token":"a","refresh_token":""}`, 0},
	} {
		loan, copied := lend(t, newFile(t, row.login))
		if copied() != row.want || len(loan.due()) != row.due {
			t.Errorf("%s: the copy is %s, with %d tokens due", name, copied(), len(loan.due()))
		}
	}
}

func TestACopyFollowsTheLoginButNotHalfOfIt(t *testing.T) {
	file := newFile(t, `{"key":"a long one"}`)
	loan, copied := lend(t, file)
	for _, step := range []struct{ saved, want string }{{`{"key":"sh`, `{"key":"a long one"}`}, {`{"key":"short"}`, `{"key":"short"}`}} {
		save(t, file, step.saved)
		loan.Update()
		if copied() != step.want {
			t.Errorf("after %s, the copy is %s", step.saved, copied())
		}
	}
}

func TestRunnersShareOneRefresh(t *testing.T) {
	file := newFile(t, expiring("old", time.Minute))
	var (
		runs    atomic.Int32
		runners sync.WaitGroup
	)
	for range 8 {
		loan, copied := lend(t, file)
		runners.Go(func() {
			err := new(Keeper).Maintain(t.Context(), loan, func(*os.File) error {
				runs.Add(1)
				time.Sleep(lockPoll) // The others arrive meanwhile.
				save(t, file, expiring("new", time.Hour))
				return nil
			})
			if err != nil || !strings.Contains(copied(), "new") {
				t.Errorf("the copy is %s (%v)", copied(), err)
			}
		})
	}
	runners.Wait()
	if runs.Load() != 1 {
		t.Errorf("the agent ran %d times", runs.Load())
	}
}

func TestATokenThatTheAgentLeavesIsTriedAgainOnlyOnceItIsRefused(t *testing.T) {
	loan, _ := lend(t, newFile(t, expiring("unused", -time.Hour)))
	var keeper Keeper
	runs := 0
	refresh := func(*os.File) error {
		runs++
		return nil
	}
	err := errors.Join(keeper.Maintain(t.Context(), loan, refresh), keeper.Maintain(t.Context(), loan, refresh))
	if err != nil || runs != 1 {
		t.Fatalf("the agent ran %d times (%v)", runs, err)
	}
	replaced, err := keeper.Replace(t.Context(), loan, loan.Update(), refresh)
	if err != nil || replaced || runs != 2 {
		t.Errorf("the agent ran %d times, and replaced is %t (%v)", runs, replaced, err)
	}
}

func TestAStoppedJobLeavesItsRefreshRunning(t *testing.T) {
	file := newFile(t, expiring("old", 0))
	loan, _ := lend(t, file)
	job, stop := context.WithCancel(t.Context())
	finish := make(chan struct{})
	defer close(finish)
	err := new(Keeper).Maintain(job, loan, func(*os.File) error {
		stop()
		<-finish
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	lock, err := os.Open(filepath.Dir(file.Path))
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if !isTaken(lock) {
		t.Error("another refresh could start")
	}
}
