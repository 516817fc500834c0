package main

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/spec"
)

func newDispatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dispatch [OWNER/REPO] TITLE",
		Short: "Create a card, now or once other cards are done",
		Long:  "In a checkout, a title in quotes needs no repository before it.",
		Example: "  drover dispatch acme/app 'Add notes' --ready --spec 'We need notes.'\n" +
			"  drover dispatch acme/app 'Adopt v2' --ready --spec-file issue.md --after globex/lib#2\n" +
			"  drover dispatch ghes:corp/auth 'Add scopes' --ready --idempotency-key scopes",
	}
	c, flags := newClient(cmd), cmd.Flags()
	var in commands.Dispatch
	flags.StringVar(&in.Spec, "spec", "", "what should change and why, as `text`")
	specFile := flags.String("spec-file", "", "read the spec, or a whole issue, from this `file`; - is standard input")
	flags.StringArrayVar(&in.Criteria, "criterion", nil, "a `statement` that must be true when it is done; repeatable")
	flags.StringArrayVar(&in.Files, "file", nil, "a `path` to modify, with (new) after one that does not exist yet; repeatable")
	flags.StringArrayVar(&in.Labels, "label", nil, "a further `label`; repeatable")
	flags.StringVar((*string)(&in.Kind), "kind", string(board.Feature), commands.KindChoices())
	flags.StringVar(&in.Base, "base", "", "the `branch` to build it on and merge it into, instead of the policy's")
	flags.StringVar(&in.Coder, "coder", "", "the `name` of the coder that is to work on it")
	priority := flags.Int("priority", 2, "from 0, which goes first, to 4")
	flags.BoolVar(&in.Ready, "ready", false, "approve it, so that work starts; otherwise it goes to the backlog")
	after := flags.StringSlice("after", nil, "create it only when this `card` is done; repeatable")
	keyFlag(cmd, &in.Keyed)
	cmd.MarkFlagsMutuallyExclusive("spec", "spec-file")
	offerValues(cmd, "kind", commands.KindNames()...)
	cmd.ValidArgsFunction = complete(c.boardNames)

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) == 1 && isTitle(args[0]) {
			here, err := c.boardHere(cmd.Context(), " before the title")
			if err != nil {
				return err
			}
			args = []string{string(here), args[0]}
		}
		if len(args) < 2 {
			return errors.New("drover dispatch takes a board, as owner/repo, and a title")
		}
		if in.Repo, in.Title = forge.RepoName(args[0]), strings.Join(args[1:], " "); flags.Changed("priority") {
			in.Priority = priority
		}
		for _, typed := range *after {
			card, err := c.expandCard(cmd.Context(), typed)
			if err != nil {
				return err
			}
			in.After = append(in.After, portfolio.Name(card))
		}
		if *specFile != "" {
			if in.Spec, err = readSpec(cmd.InOrStdin(), *specFile); err != nil {
				return err
			}
		}
		return present(cmd, c, catalog.Dispatch, in, showDispatched)
	}
	return cmd
}

// isTitle tells a title from a board whose title was forgotten.
func isTitle(arg string) bool { return strings.Contains(arg, " ") || !strings.Contains(arg, "/") }

// readSpec stops well past the longest issue, which the service then refuses.
func readSpec(source io.Reader, path string) (string, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		source = file
	}
	text, err := io.ReadAll(io.LimitReader(source, 5*spec.MaxChars))
	return string(text), err
}

func showDispatched(s *screen, out commands.Dispatched) {
	if out.Waiting != "" {
		s.line("%s", out.Waiting)
	}
	switch out.State {
	case board.Filed:
		s.line("Dispatched %s\n%s", out.Card, out.URL)
	case board.FilingPlanned:
		s.line("Planned %s. Its issue is created when what it waits for is done.", out.Card)
	default:
		s.line("%s is %s. To see how it stands, run: drover card %[1]s", out.Card, out.State)
	}
}
