package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/store"
)

func newBackupCommand() *cobra.Command {
	var where storeFlags
	cmd := &cobra.Command{
		Use:     "backup FILE",
		Short:   "Copy a SQLite store to a new file, while the service runs",
		Example: "  drover backup drover-$(date +%F).db",
		Args:    named("the path of a new file for the copy"),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := where.existingFile("back it up with pg_dump")
			if err != nil {
				return err
			}
			if err := store.Backup(cmd.Context(), path, args[0]); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Copied %s to %s.\n%s", path, args[0], where.credentialsNote("Keep a copy of that too."))
			return nil
		},
	}
	where.register(cmd.Flags())
	return cmd
}

func newMigrateCommand() *cobra.Command {
	var (
		where storeFlags
		to    string
	)
	cmd := &cobra.Command{
		Use:     "migrate --to URL",
		Short:   "Move a SQLite store to an empty PostgreSQL database",
		Long:    "Stop the service first. Everything is copied or nothing is, and the SQLite file is kept.",
		Example: "  drover migrate --to postgres://drover@db.example.com/drover",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := where.existingFile("there is nothing to move")
			if err != nil {
				return err
			}
			moved, err := store.Move(cmd.Context(), path, strings.TrimSpace(to))
			if err != nil {
				return err
			}
			var rows int64
			for _, count := range moved {
				rows += count
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Moved %d rows in %d tables. Start 'drover serve' with that URL as --store.\n%s",
				rows, len(moved), where.credentialsNote("Every replica needs a copy."))
			return nil
		},
	}
	where.register(cmd.Flags())
	cmd.Flags().StringVar(&to, "to", "", "postgres:// `URL` of the new store")
	return cmd
}

// existingFile is the path of a SQLite store. The advice is for one on PostgreSQL.
func (f *storeFlags) existingFile(advice string) (string, error) {
	if _, err := f.location(); err != nil {
		return "", err
	}
	if f.file() == "" {
		return "", errors.New("the store is not a SQLite file; " + advice)
	}
	return f.file(), f.mustExist()
}

// credentialsNote is a line on the App's credentials, if setup has stored any.
func (f *storeFlags) credentialsNote(advice string) string {
	file, _ := f.vault()
	if _, err := os.Stat(string(file)); err != nil {
		return ""
	}
	return fmt.Sprintf("The App's credentials are not in the store, but in %s. %s\n", file, advice)
}
