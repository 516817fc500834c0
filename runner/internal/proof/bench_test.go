package proof

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/secret"
)

// files are those of a commit, by path.
type files map[string]string

// gone stands for the content of a file that a change removes.
const gone = "(gone)"

// with applies changes. A key "a => b" moves a file, and gives it other content unless that is empty.
func (f files) with(changes ...files) files {
	changed := maps.Clone(f)
	for _, step := range changes {
		for name, content := range step {
			if from, to, moves := strings.Cut(name, " => "); moves {
				changed[to] = changed[from]
				delete(changed, from)
				name = to
			}
			if content == gone {
				delete(changed, name)
			} else if content != "" || changed[name] == "" {
				changed[name] = content
			}
		}
	}
	return changed
}

// replacing is the change of one piece of a file.
func (f files) replacing(name, piece, by string) files {
	if !strings.Contains(f[name], piece) {
		panic(name + " lacks " + piece)
	}
	return files{name: strings.Replace(f[name], piece, by, 1)}
}

func (f files) version(name string) version {
	content, exists := f[name]
	if !exists {
		return version{Path: name}
	}
	return version{Path: name, Mode: "100644", ID: job.SHA("id of " + content), Text: content}
}

func (f files) mixed(swaps []version) files {
	mixed := maps.Clone(f)
	for _, swap := range swaps {
		if !swap.Exists() {
			delete(mixed, swap.Path)
		}
	}
	for _, swap := range swaps {
		if swap.Exists() {
			mixed[swap.Path] = swap.Text
		}
	}
	return mixed
}

func changeOf(base files, changes ...files) Change {
	c := Change{Base: "base", Head: "head", BasePaths: slices.Collect(maps.Keys(base)), Gate: gate.Definition{Files: []string{"Makefile"}}}
	head := base.with(changes...)
	named := files{}
	for _, step := range changes {
		maps.Copy(named, step)
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		from, to, moves := strings.Cut(name, " => ")
		if !moves {
			to = from
		}
		c.Edits = append(c.Edits, edit{Old: base.version(from), New: head.version(to)})
	}
	return c
}

// folderBench runs a real gate on each mixture, in a folder of its own.
type folderBench struct {
	t       *testing.T
	command job.Command
	commits map[job.SHA]files
	head    func() (job.Gate, error)
}

func establish(t *testing.T, command job.Command, base files, c Change, changes ...files) job.Proof {
	t.Helper()
	b := &folderBench{t: t, command: command, commits: map[job.SHA]files{"base": base, "head": base.with(changes...)}}
	b.head = sync.OnceValues(func() (job.Gate, error) { return b.Try(t.Context(), Trial{Onto: "head"}) })
	proof, err := Establish(t.Context(), c, b)
	if err != nil {
		t.Fatal(err)
	}
	return proof
}

func (b *folderBench) Head() (job.Gate, error) { return b.head() }

func (b *folderBench) Try(ctx context.Context, trial Trial) (job.Gate, error) {
	dir := b.t.TempDir()
	for name, content := range b.commits[trial.Onto].mixed(trial.Swaps) {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			return job.Gate{}, err
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return job.Gate{}, err
		}
	}
	shell := gate.Shell{Dir: dir, Env: os.Environ(), Start: process.Start, Secrets: new(secret.Set), Timeout: 5 * time.Minute}
	return gate.Resolve(job.Commands{Gate: b.command}, nil).Judge(ctx, shell)
}
