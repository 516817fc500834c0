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
	"github.com/spf13/pflag"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/github"
)

type doctorFlags struct {
	app appFlags
	*client
}

func newDoctorCommand() *cobra.Command {
	var flags doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor [OWNER/REPO]",
		Short: "Check the store, the App, policies and runners, and say how to fix them",
		Long: "With --server, the service examines all that the token reaches. Otherwise run it where the service runs,\n" +
			"with the same settings; the service need not be stopped, or even be able to start.\n" +
			"Given a repository, it passes over all others. Exit 1 means problems.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			only, err := access.ParseScope(args)
			repo := forge.RepoName(strings.Join(only, ""))
			if len(args) > 0 && (err != nil || repo.Short() == "") {
				return fmt.Errorf("%q is not a repository; give OWNER/REPO, such as acme/app", args[0])
			}
			diagnosis, err := flags.diagnose(cmd.Context(), repo)
			if err != nil {
				return err
			}
			if err := flags.print(cmd.OutOrStdout(), diagnosis); err != nil || diagnosis.OK {
				return err
			}
			return errReported
		},
	}
	flags.app.register(cmd.Flags())
	// So far the command has only the App's flags, and a service examines itself with its own.
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { markLocal(cmd.Flags(), flag.Name) })
	flags.client = newClient(cmd)
	return cmd
}

func (f *doctorFlags) diagnose(ctx context.Context, only forge.RepoName) (health.Diagnosis, error) {
	if f.remote.URL != "" {
		return call(ctx, f.client, catalog.Doctor, health.DiagnosisQuery{Repo: string(only)})
	}
	findings := f.examine(ctx, only)
	return health.Diagnosis{OK: findings.Healthy(), Findings: findings}, nil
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
	if db, err := f.where.openExisting(ctx); err != nil {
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
	file, err := f.where.vault()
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

func (f *doctorFlags) print(out io.Writer, diagnosis health.Diagnosis) error {
	if f.json {
		return json.NewEncoder(out).Encode(diagnosis)
	}
	var text strings.Builder
	if f.remote.URL != "" { // A forgotten DROVER_SERVER would pass another service off as this machine's.
		fmt.Fprintf(&text, "The service at %s has examined itself. For this machine's settings, give --server ''.\n\n", f.remote.URL)
	}
	counts := map[doctor.Verdict]int{}
	for _, finding := range diagnosis.Findings {
		counts[finding.Verdict]++
		fmt.Fprintf(&text, "%-8s %s: %s\n", finding.Verdict, strings.TrimSpace(finding.Subject+" "+string(finding.Check)), finding.Message)
		for _, line := range []string{finding.Fix, finding.URL} {
			if line != "" {
				fmt.Fprintf(&text, "%8s %s\n", "", line)
			}
		}
	}
	_, err := fmt.Fprintf(out, "%s\nProblems: %d. Warnings: %d.\n", harmless(text.String()), counts[doctor.Problem], counts[doctor.Warning])
	return err
}
