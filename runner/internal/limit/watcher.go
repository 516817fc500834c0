package limit

import (
	"context"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/runner/internal/process"
)

// interval is the time between two looks at a job's memory, processes and disk, and so how long it can be past a limit.
//
//drover:limit runner
const interval = 500 * time.Millisecond

// large is the memory, in bytes, from which a process is worth killing when there is none left.
const large = 100_000_000

// Watcher holds one job to its limits. A nil Watcher takes children, and limits nothing.
type Watcher struct {
	limits Limits
	disk   diskMeter
	// processes leaves out those that are older than the job.
	processes lister

	mu       sync.Mutex
	children []*process.Process
	folders  []func() uint64
	// temporary is what the sandboxes' temporary folders held at the last look.
	temporary uint64
}

// NewWatcher returns the watcher of a job that works on the disk that has dir.
func NewWatcher(limits Limits, dir string) *Watcher {
	return &Watcher{limits: limits, disk: diskMeter{dir: dir}, processes: listerOfNewer()}
}

// Add counts a child, and all that it starts.
func (w *Watcher) Add(child *process.Process) {
	if w == nil {
		return
	}
	preferAsVictim(child.ID())
	w.mu.Lock()
	defer w.mu.Unlock()
	w.children = append(w.children, child)
}

// AddFolder counts what size returns as disk.
func (w *Watcher) AddFolder(size func() uint64) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders = append(w.folders, size)
}

// Watch looks at the job until ctx ends. If the job passes a limit, Watch calls
// stop with an *Exceeded, and then kills its processes: they get no time to grow.
func (w *Watcher) Watch(ctx context.Context, stop context.CancelCauseFunc) {
	// Measuring a large folder takes long, and must not delay a look at the memory.
	checks, ctx := errgroup.WithContext(ctx)
	for _, check := range []func(context.Context) error{w.checkProcesses, w.checkDisk} {
		checks.Go(func() error {
			err := repeat(ctx, check)
			if err != nil {
				stop(err)
				w.kill(context.WithoutCancel(ctx))
			}
			return err
		})
	}
	_ = checks.Wait() // stop has been told.
}

func repeat(ctx context.Context, check func(context.Context) error) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
		if err := check(ctx); err != nil {
			return err
		}
	}
}

func (w *Watcher) running() []*process.Process {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.children = slices.DeleteFunc(w.children, (*process.Process).Ended)
	return slices.Clone(w.children)
}

func (w *Watcher) checkProcesses(ctx context.Context) error {
	children := w.running()
	members := family(w.processes.list(ctx), children)
	if count, most := total(members, func(m member) uint64 { return m.threads }); count > w.limits.Processes {
		return &Exceeded{Resource: Processes, Used: count, Limit: w.limits.Processes, Culprit: most}
	}
	for _, m := range members {
		if m.resident > large {
			preferAsVictim(m.id) // A child may have started it before Add.
		}
	}
	temporary := temporaryBytes(members)
	w.mu.Lock()
	w.temporary = temporary
	w.mu.Unlock()

	// The quick figure counts shared pages once for each process, so it can only acquit.
	if resident, _ := total(members, func(m member) uint64 { return m.resident }); resident+temporary <= w.limits.Memory {
		return nil
	}
	own, most := total(members, ownMemory)
	if temporary > own {
		most = temporaryFiles
	}
	if own+temporary > w.limits.Memory {
		return &Exceeded{Resource: Memory, Used: own + temporary, Limit: w.limits.Memory, Culprit: most}
	}
	return nil
}

const temporaryFiles = "temporary files"

func (w *Watcher) checkDisk(context.Context) error {
	w.mu.Lock()
	folders := slices.Clone(w.folders)
	temporary := w.temporary
	w.mu.Unlock()

	stored := w.disk.read(folders, w.limits.Disk-min(temporary, w.limits.Disk))
	if stored+temporary <= w.limits.Disk {
		return nil
	}
	exceeded := &Exceeded{Resource: Disk, Used: stored + temporary, Limit: w.limits.Disk}
	if temporary > stored {
		exceeded.Culprit = temporaryFiles
	}
	return exceeded
}

func (w *Watcher) kill(ctx context.Context) {
	children := w.running()
	var everyone lister
	for _, m := range family(everyone.list(ctx), children) {
		_ = syscall.Kill(m.id, syscall.SIGKILL) // It may have ended by itself.
	}
}
