package layer_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner/internal/folder"
	"github.com/drover/drover/runner/internal/layer"
)

// caches are shared ones, with one way to make layers.
type caches struct {
	testing.TB
	dir    string
	shared *layer.Shared
	bwrap  []string
	opened int
}

var kinds = []string{"overlay", "copy", "copy for want of an overlay"}

func newCaches(t testing.TB, kind string) *caches {
	c := &caches{TB: t, dir: filepath.Join(t.TempDir(), "a, b: c")}
	c.shared = layer.NewShared(filepath.Join(c.dir, "shared"))
	c.must(os.Mkdir(c.dir, 0o700))
	t.Cleanup(func() { c.must(folder.Remove(c.dir)) })
	switch kind {
	case "overlay":
		c.bwrap = []string{"bwrap"}
	case "copy for want of an overlay":
		c.bwrap = []string{"false"}
	}
	return c
}

func (c *caches) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *caches) open() *layer.Layer {
	c.Helper()
	c.opened++
	l, err := c.shared.Open(c.Context(), filepath.Join(c.dir, fmt.Sprint(c.opened)), c.bwrap)
	c.must(err)
	if slices.Contains(c.bwrap, "bwrap") && l.WhyCopied != nil {
		c.must(l.Discard())
		testenv.Missing(c, "an overlay mount", fmt.Sprintf("install bubblewrap, on Linux (%v)", l.WhyCopied))
	}
	return l
}

// run returns the words that a script prints in a layer.
func (c *caches) run(l *layer.Layer, script string) string {
	c.Helper()
	args := append(l.Namespace().Enter(), "/bin/sh", "-ec", `cd "$0"; `+script, l.Namespace().Inside(l.Dir()))
	out, err := exec.CommandContext(c.Context(), args[0], args[1:]...).CombinedOutput()
	if err != nil {
		c.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func (c *caches) publish(script string) {
	c.Helper()
	l := c.open()
	c.run(l, script)
	c.must(l.Publish(c.Context()))
}

func (c *caches) want(l *layer.Layer, files string) {
	c.Helper()
	if got := c.run(l, "find . -type f -exec grep -H . {} + | sort"); got != files {
		c.Errorf("the layer has %q, want %q", got, files)
	}
}

func (c *caches) wantShared(files string) {
	c.Helper()
	l := c.open()
	c.want(l, files)
	c.must(l.Discard())
}

func TestOnlyWhatIsPublishedIsShared(t *testing.T) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			c := newCaches(t, kind)
			c.publish("echo sound >tool; head -c 2000000 /dev/zero | tr '\\0' '\\n' >large")
			coder := c.open()
			c.run(coder, "echo spoilt >tool; head -c 500000 /dev/zero | tr '\\0' '\\n' >more")
			c.want(coder, "./tool:spoilt")
			if growth := coder.Growth(); growth < 500_000 || growth > 1_000_000 {
				t.Errorf("it has grown by %d bytes", growth)
			}
			c.wantShared("./tool:sound")
			c.must(coder.Discard())
			c.wantShared("./tool:sound")
		})
	}
}

func TestEveryKindOfChangeIsPublished(t *testing.T) {
	t.Parallel()
	const (
		before = "./again/old:1 ./edited:1 ./file:1 ./folder/a:1 ./gone:1 ./locked/a:1 ./real/a:1"
		after  = "./again/new:2 ./edited:1 ./edited:2 ./file/a:2 ./folder:2 ./link/b:2 ./locked/a:1 ./locked/b:2 ./real/a:1"
	)
	for _, kind := range kinds[:2] {
		for _, hasReader := range []bool{false, true} {
			t.Run(fmt.Sprint(kind, " with a reader ", hasReader), func(t *testing.T) {
				t.Parallel()
				c := newCaches(t, kind)
				c.publish("mkdir again folder locked real; ln -s real link; echo 1 | tee again/old edited file folder/a gone locked/a real/a; chmod 555 locked")
				var reader *layer.Layer
				if hasReader {
					reader = c.open()
				}
				c.publish(`rm -r again file folder gone link; mkdir again file link; chmod 755 locked
					echo 2 | tee -a again/new edited file/a folder link/b locked/b; chmod 555 locked`)
				c.wantShared(after)
				if hasReader {
					c.want(reader, before)
					c.must(reader.Discard())
				}
				if left, _ := os.ReadDir(filepath.Join(c.dir, "shared")); len(left) != 1 {
					t.Errorf("the generations are %v", left)
				}
			})
		}
	}
}

func TestSmallChangeIsNotWorthANewGeneration(t *testing.T) {
	t.Parallel()
	c := newCaches(t, "overlay")
	l := c.open()
	c.run(l, "echo >lock")
	alone := l.IsWorthPublishing()
	reader := c.open()
	small := l.IsWorthPublishing()
	c.run(l, "head -c 2000000 /dev/urandom >package")
	if large := l.IsWorthPublishing(); !alone || small || !large {
		t.Errorf("alone: %v; beside a reader, a small change: %v, and a large one: %v", alone, small, large)
	}
	c.must(reader.Discard())
	c.must(l.Discard())
}

// BenchmarkLayer uses a copy of the folder that DROVER_BENCH_CACHE names, such as a home's ~/go/pkg.
func BenchmarkLayer(b *testing.B) {
	source := os.Getenv("DROVER_BENCH_CACHE")
	if source == "" {
		b.Skip("DROVER_BENCH_CACHE is not set")
	}
	for _, kind := range kinds[:2] {
		c := newCaches(b, kind)
		c.publish(fmt.Sprintf("cp -a %q cache", source))
		b.Run(kind+"/open and discard", func(b *testing.B) {
			for b.Loop() {
				c.must(c.open().Discard())
			}
		})
		b.Run(kind+"/open and publish", func(b *testing.B) {
			for b.Loop() {
				c.publish("date >new")
			}
		})
		b.Run(kind+"/open and publish beside a reader", func(b *testing.B) {
			for b.Loop() {
				reader := c.open()
				c.publish("date >new")
				c.must(reader.Discard())
			}
		})
	}
}
