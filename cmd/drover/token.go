package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/store"
)

func newTokenCommand() *cobra.Command {
	var where storeFlags
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke the tokens of runners and API clients",
		Long:  "These commands open the service's store, so run them where it runs. It need not be stopped.",
	}
	where.register(cmd.PersistentFlags())
	markLocal(cmd.PersistentFlags(), "dir", "store")
	cmd.AddCommand(newTokenCreateCommand(&where), newTokenListCommand(&where), newTokenRevokeCommand(&where))
	return cmd
}

func newTokenCreateCommand(where *storeFlags) *cobra.Command {
	var (
		role    string
		entries []string
	)
	cmd := &cobra.Command{
		Use:     "create NAME",
		Short:   "Create a token and print it, once",
		Example: "  drover token create laptop --scope acme --scope globex/lib\n  drover token create dashboard --role read",
		Args:    named("a name for the token, such as that of the machine which will use it"),
		RunE: func(cmd *cobra.Command, args []string) error {
			role, err := access.ParseRole(strings.ToLower(role))
			if err != nil {
				return err
			}
			scope, err := access.ParseScope(entries)
			if err != nil {
				return fmt.Errorf("--scope: %w", err)
			}
			if len(scope) == 0 {
				return errors.New("--scope is empty: name an account or a repository, or * for all")
			}
			token, secret, err := access.NewToken(args[0], role, scope, time.Now())
			if err != nil {
				return err
			}
			if missing := where.missing(); missing != "" {
				if meansAnotherService(cmd) {
					return fmt.Errorf("DROVER_SERVER is set, and there is no store at %s: tokens are made where the service runs, "+
						"or for a runner in its console; to start a store here, give --dir or --store", missing)
				}
				fmt.Fprintf(cmd.ErrOrStderr(), "Starting a new store at %s.\n", missing)
			}
			return where.with(cmd.Context(), func(db *store.Store) error {
				if err := db.AddToken(cmd.Context(), token); err != nil {
					return err
				}
				fmt.Fprintf(cmd.ErrOrStderr(), "Created the %s token %q for %s. Only its hash is stored, so copy it now.\n", role, token.Name, describeScope(scope))
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), secret); err != nil {
					return err
				}
				return warnOfScopes(cmd, db, token)
			})
		},
	}
	cmd.Flags().StringVar(&role, "role", string(access.RoleRunner), "what the token is for: runner; or, for the API, read, dispatch or admin")
	cmd.Flags().StringSliceVar(&entries, "scope", access.Everywhere(), "`account` or owner/name that the token reaches; repeatable")
	return cmd
}

// meansAnotherService reports whether DROVER_SERVER names a service, and no typed flag overrules it.
func meansAnotherService(cmd *cobra.Command) bool {
	return strings.TrimSpace(os.Getenv("DROVER_SERVER")) != "" && typedLocal(cmd.Flags()) == ""
}

func newTokenListCommand(where *storeFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the tokens",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return where.withExisting(cmd.Context(), func(db *store.Store) error {
				tokens, err := db.Tokens(cmd.Context())
				if err != nil {
					return err
				}
				table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				fmt.Fprintln(table, "NAME\tROLE\tSCOPE\tCREATED\tREVOKED")
				for _, token := range tokens {
					revoked := "-"
					if !token.RevokedAt.IsZero() {
						revoked = token.RevokedAt.Format(time.DateOnly)
					}
					fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", token.Name, token.Role, strings.Join(token.Scope, ","), token.CreatedAt.Format(time.DateOnly), revoked)
				}
				if err := table.Flush(); err != nil {
					return err
				}
				return warnOfScopes(cmd, db, tokens...)
			})
		},
	}
}

func newTokenRevokeCommand(where *storeFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "revoke NAME",
		Short: "Revoke a token; its runner's jobs pass to others",
		Args:  named("the name of the token, from 'drover token list'"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return where.withExisting(cmd.Context(), func(db *store.Store) error {
				err := db.RevokeToken(cmd.Context(), args[0])
				if errors.Is(err, store.ErrNotFound) {
					return fmt.Errorf("no live token is named %q; see 'drover token list'", args[0])
				} else if err == nil {
					_, err = fmt.Fprintf(cmd.OutOrStdout(), "Revoked %q.\n", args[0])
				}
				return err
			})
		},
	}
}

// warnOfScopes names what looks mistyped. A store that has no repository yet cannot tell.
func warnOfScopes(cmd *cobra.Command, db *store.Store, tokens ...access.Token) error {
	repos, err := db.Repos(cmd.Context())
	if err != nil || len(repos) == 0 {
		return err
	}
	names := board.Installed(repos)
	for _, token := range tokens {
		if unmatched := token.Scope.Unmatched(names); len(unmatched) > 0 && token.RevokedAt.IsZero() {
			fmt.Fprintf(cmd.ErrOrStderr(), "The scope of %q names %s, where Drover has no repository. If that is mistyped, make a new token.\n",
				token.Name, strings.Join(unmatched, ", "))
		}
	}
	return nil
}

func describeScope(scope access.Scope) string {
	if scope.Unlimited() {
		return "every allowed account"
	}
	return strings.Join(scope, ", ")
}

// named asks for exactly one argument, and says what it is.
func named(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one argument: %s", cmd.CommandPath(), what)
		}
		return nil
	}
}
