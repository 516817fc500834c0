package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/version"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Say which release this is, and for which system",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "drover version", cmd.Root().Version)
			return err
		},
	}
}

func fullVersion() string {
	return fmt.Sprintf("%s %s/%s %s", version.String(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}
