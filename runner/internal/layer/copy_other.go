//go:build !darwin

package layer

import "context"

// copyFolder copies no data on a file system with reflinks, such as Btrfs or XFS.
func copyFolder(ctx context.Context, from, to string) error {
	return run(ctx, "cp", "-a", "--reflink=auto", from, to)
}
