package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv"
)

const tag = "v0.0.1"

// user has an empty home. They share Go's caches, so nothing is downloaded.
type user struct {
	*testing.T
	home string
	env  []string
}

func newUser(t *testing.T) user {
	shared := strings.Split(user{T: t, env: os.Environ()}.run(".", "go", "env", "GOCACHE", "GOMODCACHE", "GOFLAGS"), "\n")
	u := user{T: t, home: t.TempDir()}
	u.env = []string{
		"HOME=" + u.home, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + os.TempDir(), "AWS_EC2_METADATA_DISABLED=true",
		"GOCACHE=" + shared[0], "GOMODCACHE=" + shared[1], "GOPROXY=off", "GOFLAGS=" + shared[2] + " -trimpath -buildvcs=true", "CGO_ENABLED=0",
	}
	// Go's counters are written by a process that can outlive the test's folder.
	u.run(".", "go", "telemetry", "off")
	return u
}

func (u user) run(dir string, args ...string) string {
	u.Helper()
	cmd := exec.CommandContext(u.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, u.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		u.Fatalf("%v: %v\n%s", args, err, output)
	}
	return string(output)
}

// publish commits the source as it is now to a repository elsewhere, tags it, and returns its URL.
func (u user) publish() string {
	origin := u.TempDir()
	u.run(origin, "git", "init", "--quiet", "--bare", "--initial-branch=main")
	git := []string{"git", "--git-dir", origin, "--work-tree", ".", "-c", "user.name=Test", "-c", "user.email=test@example.com"}
	for _, args := range [][]string{{"add", "."}, {"commit", "--quiet", "-m", "Release"}, {"tag", tag}} {
		u.run(testenv.Root(), slices.Concat(git, args)...)
	}
	return "file://" + origin
}

func (u user) tryOut(program string) {
	u.Helper()
	if said, want := u.run(u.home, program, "version"), fmt.Sprintf("drover version %s %s/%s ", tag, runtime.GOOS, runtime.GOARCH); !strings.HasPrefix(said, want) {
		u.Errorf("it says %q, want %q", said, want)
	}
	if story := u.run(u.home, program, "demo"); !strings.Contains(story, "Every card is merged and done.") {
		u.Errorf("the demo told:\n%s", story)
	}
}

func TestInstall(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the installation")
	}
	testenv.Costly(t)
	u := newUser(t)
	clone, host := filepath.Join(u.home, "drover-source"), runtime.GOOS+"_"+runtime.GOARCH
	u.run(u.home, "git", "clone", "--quiet", u.publish(), clone)
	u.run(clone, "go", "install", "./cmd/drover")
	u.run(clone, "go", "run", "./cmd/release", "-only", "drover_"+host, "-out", u.home)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}

	t.Run("from a git URL", func(t *testing.T) {
		t.Parallel()
		user{t, u.home, u.env}.tryOut(filepath.Join(u.home, "go", "bin", "drover"))
	})
	t.Run("from an archive", func(t *testing.T) {
		t.Parallel()
		u, name := user{t, u.home, u.env}, "drover_"+tag+"_"+host+".tar.gz"
		if got, want := u.run(u.home, "cat", "checksums.txt"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(u.run(u.home, "cat", name))), name); got != want {
			t.Errorf("the checksums are %q, want %q", got, want)
		}
		u.run(u.home, "tar", "xzf", name)
		program := filepath.Join(u.home, "drover")
		if binary, err := elf.Open(program); runtime.GOOS == "linux" && (err != nil || binary.Section(".interp") != nil) {
			t.Errorf("the program is not static: %v", err)
		}
		u.tryOut(program)
	})
}

func TestLambdaCanRunWhatIsInTheZip(t *testing.T) {
	program := filepath.Join(t.TempDir(), "bootstrap")
	if err := os.WriteFile(program, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	packed, err := zipFile.files(program, filepath.Join(testenv.Root(), "LICENSE"))
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	if file := archive.File[1]; file.Name != "bootstrap" || file.Mode() != 0o755 {
		t.Errorf("it has %s with mode %s", file.Name, file.Mode())
	}
}
