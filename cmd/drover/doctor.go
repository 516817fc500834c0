package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/github"
)

type doctorFlags struct {
	app   appFlags
	store storeFlags
	json  bool
}

func newDoctorCommand() *cobra.Command {
	var flags doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor [OWNER/REPO]",
		Short: "Check the store, the App, policies and runners, and say how to fix them",
		Long: "Run it where the service runs, with the same settings; the service need not be stopped.\n" +
			"Given a repository, it passes over all others. Exit 1 means problems.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			only, err := access.ParseScope(args)
			repo := forge.RepoName(strings.Join(only, ""))
			if len(args) > 0 && (err != nil || repo.Short() == "") {
				return fmt.Errorf("%q is not a repository; give OWNER/REPO, such as acme/app", args[0])
			}
			findings := flags.examine(cmd.Context(), repo)
			if err := flags.print(cmd.OutOrStdout(), findings); err != nil || findings.Healthy() {
				return err
			}
			return errReported
		},
	}
	flags.app.register(cmd.Flags())
	flags.store.register(cmd.Flags())
	cmd.Flags().BoolVar(&flags.json, "json", false, "print the findings as JSON")
	return cmd
}

func (f *doctorFlags) examine(ctx context.Context, only forge.RepoName) (findings doctor.Findings) {
	fail := func(check doctor.Check, err error, fix string) {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			findings = append(findings, doctor.Finding{Check: check, Verdict: doctor.Problem, Message: strings.TrimSpace(line)})
		}
		findings[len(findings)-1].Fix = fix
	}
	examiner, err := f.connect(ctx)
	if errors.Is(err, setup.ErrNoApp) {
		fail(doctor.Key, err, "Run `drover serve` and open its link, or give doctor the --dir or the App's flags that serve has.")
	} else if err != nil {
		fail(doctor.Key, err, "Give doctor the same settings as `drover serve`.")
	}
	if db, err := f.store.openExisting(ctx); err != nil {
		fail(doctor.Storage, err, "Check the store's address. The first `drover serve` creates it.")
	} else {
		defer db.Close()
		examiner.Store = db
	}
	if examiner.GitHub == nil {
		return findings
	}
	return append(findings, examiner.Examine(ctx, only)...)
}

func (f *doctorFlags) connect(ctx context.Context) (doctor.Doctor, error) {
	file, err := f.store.vault()
	if err != nil && !f.app.given() {
		return doctor.Doctor{}, err
	}
	credentials, err := f.app.credentials(ctx, file)
	if err != nil {
		return doctor.Doctor{}, err
	}
	app, err := github.Connect(credentials, time.Now)
	if err != nil {
		return doctor.Doctor{}, err
	}
	return doctor.Doctor{
		GitHub: app, Site: credentials.GitHub, Accounts: credentials.Accounts,
		Webhooks: credentials.WebhookSecret != "", PublicURL: credentials.PublicURL,
	}, nil
}

func (f *doctorFlags) print(out io.Writer, findings doctor.Findings) error {
	if f.json {
		return json.NewEncoder(out).Encode(struct {
			OK       bool            `json:"ok"`
			Findings doctor.Findings `json:"findings"`
		}{findings.Healthy(), findings})
	}
	var text strings.Builder
	counts := map[doctor.Verdict]int{}
	for _, finding := range findings {
		counts[finding.Verdict]++
		fmt.Fprintf(&text, "%-8s %s: %s\n", finding.Verdict, strings.TrimSpace(finding.Subject+" "+string(finding.Check)), finding.Message)
		for _, line := range []string{finding.Fix, finding.URL} {
			if line != "" {
				fmt.Fprintf(&text, "%8s %s\n", "", line)
			}
		}
	}
	_, err := fmt.Fprintf(out, "%s\nProblems: %d. Warnings: %d.\n", &text, counts[doctor.Problem], counts[doctor.Warning])
	return err
}
