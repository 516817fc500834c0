package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/drover"
	"github.com/drover/drover/store"
)

// client says which service a command talks to: one at an address, or else the
// one whose store is on this machine, which takes no token.
type client struct {
	remote drover.Client
	where  storeFlags
	json   bool
}

// newClient gives a command its flags.
func newClient(cmd *cobra.Command) *client {
	c, flags := &client{}, cmd.Flags()
	flags.StringVar(&c.remote.URL, "server", "", "`URL` of the service (default: use its store on this machine); a typed --dir or --store overrules DROVER_SERVER")
	flags.StringVar(&c.remote.Token, "token", "", "API token for --server; better given as DROVER_TOKEN")
	flags.BoolVar(&c.json, "json", false, "print JSON")
	c.where.register(flags)
	markLocal(flags, "dir", "store")
	cmd.PreRunE = c.expandArgs
	return c
}

// checkServer takes the role that the call needs, for its advice.
func (c *client) checkServer(role access.Role) error {
	switch {
	case !strings.HasPrefix(c.remote.URL, "http://") && !strings.HasPrefix(c.remote.URL, "https://"):
		return fmt.Errorf("--server %q: give the service's address, such as https://drover.example.com", c.remote.URL)
	case c.remote.Token != "":
		return nil
	}
	advice := fmt.Sprintf("--server takes a token: set DROVER_TOKEN to one from 'drover token create --role %s NAME'", role)
	if role == access.RoleRead { // A command that changes something may read first.
		advice += "; to change anything, it needs a higher role"
	}
	return errors.New(advice)
}

func (c *client) locally(ctx context.Context, use func(catalog.UseCases) error) error {
	if path := c.where.missing(); path != "" {
		return fmt.Errorf("there is no store at %s; give the service's --server and a token, or the --dir or --store that 'drover serve' has", path)
	}
	return c.where.with(ctx, func(db *store.Store) error {
		return use(catalog.UseCases{
			Queries:  &query.Queries{Store: db, Dial: drover.ReadRemote, Now: time.Now},
			Commands: &commands.Commands{Store: db, Dial: drover.ReadRemote, Patience: service.Patience, Now: time.Now},
			Notifier: service.Notifier(db, time.Now),
		})
	})
}

const callTimeout = time.Minute

// call runs an operation.
func call[In, Out any](ctx context.Context, c *client, op catalog.Operation[In, Out], in In) (out Out, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if c.remote.URL == "" {
		err = c.locally(ctx, func(cases catalog.UseCases) (err error) {
			out, err = op.Run(cases, ctx, access.Operator(), in)
			return err
		})
	} else if err = c.checkServer(op.Needs()); err == nil {
		out, err = drover.Call(ctx, c.remote, op, in)
	}
	return out, err
}

// present runs an operation, and prints its answer as JSON or for people.
func present[In, Out any](cmd *cobra.Command, c *client, op catalog.Operation[In, Out], in In, show func(*screen, Out)) error {
	out, err := call(cmd.Context(), c, op, in)
	if err != nil {
		return err
	}
	return output(cmd.OutOrStdout(), c, out, show)
}

func output[Out any](w io.Writer, c *client, out Out, show func(*screen, Out)) error {
	if c.json {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(out)
	}
	s := newScreen(w)
	show(s, out)
	return s.flush()
}

func (c *client) watch(ctx context.Context, in query.DiffQuery, tell func(query.Change) error) error {
	if c.remote.URL != "" {
		if err := c.checkServer(access.RoleRead); err != nil {
			return err
		}
		return c.remote.Watch(ctx, in, tell)
	}
	return c.locally(ctx, func(cases catalog.UseCases) (err error) {
		for ctx.Err() == nil && err == nil {
			err = cases.Watch(ctx, access.Operator(), in, func(diff query.Diff) (err error) {
				for _, change := range diff.Events {
					err = cmp.Or(err, tell(change))
				}
				in.Since = diff.Cursor
				return err
			})
		}
		return err
	})
}
