package folder

import (
	"context"

	"golang.org/x/sys/unix"
)

// Copy clones where it can, which on APFS copies no data.
func Copy(ctx context.Context, from, to string) error {
	if unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil {
		return nil
	}
	return run(ctx, "/bin/cp", "-a", from, to)
}
