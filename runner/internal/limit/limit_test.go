package limit

import (
	"os"
	"slices"
	"testing"

	"github.com/dustin/go-humanize"

	"github.com/drover/drover/infra/testenv"
)

func TestShare(t *testing.T) {
	const gb = humanize.GByte
	laptop := Limits{Memory: 16 * gb, Processes: 32768, Disk: 200 * gb}
	for name, c := range map[string]struct {
		machine Limits
		slots   int
		want    Limits
	}{
		"one slot":        {laptop, 1, Limits{12 * gb, 16384, 150 * gb}},
		"two slots":       {laptop, 2, Limits{6 * gb, 8192, 75 * gb}},
		"many slots":      {laptop, 32, ordinary},
		"a small machine": {Limits{2 * gb, 1000, 8 * gb}, 4, Limits{1.5 * gb, 500, 6 * gb}},
	} {
		if got := c.machine.Share(c.slots); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestPSListsThisProcess(t *testing.T) {
	testenv.Program(t, "/bin/ps", "apt-get install procps")
	listed := listWithPS(t.Context())
	i := slices.IndexFunc(listed, func(m member) bool { return m.id == os.Getpid() })
	if i < 0 {
		t.Fatalf("it is not among %d processes", len(listed))
	}
	if m := listed[i]; m.parent != os.Getppid() || m.name != "limit.test" || m.resident < humanize.MByte {
		t.Errorf("got %+v", m)
	}
}
