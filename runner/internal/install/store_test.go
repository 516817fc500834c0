package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/runner/internal/install"
)

type shelf struct {
	*testing.T
	*install.Store
	dir  string
	made int
}

func newShelf(t *testing.T) *shelf {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &shelf{T: t, Store: install.NewStore(filepath.Join(dir, "installs")), dir: dir}
	t.Cleanup(s.Close)
	return s
}

// worktree runs a script in one, and returns what that prints.
func (s *shelf) worktree(name, script string) (install.Worktree, string) {
	s.Helper()
	tree := install.Worktree{Dir: filepath.Join(s.dir, name), Name: name}
	out, err := exec.CommandContext(s.Context(), "sh", "-ec", `mkdir -p "$0"; cd "$0"; `+script, tree.Dir).CombinedOutput()
	if err != nil {
		s.Fatalf("%v: %s", err, out)
	}
	return tree, strings.TrimSpace(string(out))
}

func (s *shelf) find(key install.Key, script string) install.Facts {
	s.Helper()
	facts, err := s.Find(s.Context(), key, func(keep func(install.Made) error) error {
		s.made++
		tree, _ := s.worktree("job-0", "mkdir -p app/modules; cd app/modules; "+script)
		return keep(install.Made{Worktree: tree, Paths: []string{"app/modules"}, Facts: install.Facts{Tools: "v1"}})
	})
	if err != nil {
		s.Fatal(err)
	}
	return facts
}

func TestEachWorktreeGetsItsOwnCopyWithItsOwnPaths(t *testing.T) {
	s := newShelf(t)
	s.find("key", `echo "echo $PWD" >shim; chmod +x shim; ln -s "$PWD/shim" absolute; ln -s ../source relative`)
	for _, name := range []string{"job-1", "job-22"} {
		tree, _ := s.worktree(name, "mkdir app; echo source >app/source")
		if err := s.Take(t.Context(), "key", tree); err != nil {
			t.Fatal(err)
		}
		_, got := s.worktree(name, "cd app/modules; ./absolute; cat relative; echo exit 1 >shim")
		if want := tree.Dir + "/app/modules\nsource"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnInstallThatCannotMoveIsUnfit(t *testing.T) {
	for _, script := range []string{`printf "\0$PWD" >addon`, "ln -s /usr/lib outside", "ln -s ../../../store outside"} {
		if facts := newShelf(t).find("key", script); facts.Unfit == "" {
			t.Errorf("%s is fit", script)
		}
	}
}

func TestALinkInTheWorktreeLeadsAnInstallNowhere(t *testing.T) {
	s := newShelf(t)
	s.find("key", "touch file")
	elsewhere, _ := s.worktree("elsewhere", "")
	tree, _ := s.worktree("job-1", "ln -s ../elsewhere app")
	err := s.Take(t.Context(), "key", tree)
	if planted, _ := os.ReadDir(elsewhere.Dir); err == nil || len(planted) > 0 {
		t.Errorf("got %v, and %v outside the worktree", err, planted)
	}
}

func TestAnInstallLastsUntilItsToolsChangeOrThreeNewerCome(t *testing.T) {
	s := newShelf(t)
	wantMade := func(want int, keys ...install.Key) {
		t.Helper()
		s.made = 0
		for _, key := range keys {
			s.find(key, "true")
		}
		if s.made != want {
			t.Errorf("%q took %d installs, want %d", keys, s.made, want)
		}
	}
	wantMade(3, "a", "b", "c", "a", "b", "c")
	wantMade(2, "d", "a")
	if kept, _ := os.ReadDir(filepath.Join(s.dir, "installs")); len(kept) != 3 {
		t.Errorf("it keeps %v", kept)
	}
	for made, tools := range []string{"v0", "v1"} {
		if err := s.Forget(t.Context(), "a", tools); err != nil {
			t.Fatal(err)
		}
		wantMade(made, "a")
	}
}
