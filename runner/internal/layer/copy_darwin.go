package layer

import (
	"context"

	"golang.org/x/sys/unix"
)

// copyFolder clones where it can, which on APFS copies no data.
func copyFolder(ctx context.Context, from, to string) error {
	if unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil {
		return nil
	}
	return run(ctx, "/bin/cp", "-a", from, to)
}
