//go:build !darwin

package folder

import "context"

// Copy copies no data on a file system with reflinks, such as Btrfs or XFS.
func Copy(ctx context.Context, from, to string) error {
	return run(ctx, "cp", "-a", "--reflink=auto", from, to)
}
