package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/reconcile"
)

const (
	// maxAnnotations is how many annotations of a failed check a coder gets.
	//
	//drover:limit prompts
	maxAnnotations = 20
	// maxCheckText is how much of a failed check's log a coder gets, up to its last error.
	//
	//drover:limit prompts bytes
	maxCheckText = 3000
	// logWindow is how much of a log's end is searched for the failure.
	logWindow = 256 << 10
	// maxLogRead is how far into a failed check's log Drover looks for that error.
	//
	//drover:limit prompts bytes
	maxLogRead = 64 << 20
)

// CheckDetails reads what a failed check has to say. A part that GitHub will not
// give is left out, since the rest is still worth a round.
func (a *App) CheckDetails(ctx context.Context, repo board.Repo, check forge.Check) (job.FailedCheck, error) {
	details := job.FailedCheck{Name: check.Name, Summary: check.Summary}
	if check.CheckRun == 0 {
		return details, nil
	}
	c := a.clientFor(repo.Installation)
	owner, name := place(repo)
	run, _, err := c.Checks.GetCheckRun(ctx, owner, name, check.CheckRun)
	if err != nil {
		return details, unlessRefused(err)
	}
	output := run.GetOutput()
	details.Summary = markdown.Cut(strings.TrimSpace(output.GetTitle()+"\n"+output.GetSummary()+"\n"+output.GetText()), maxCheckText)

	if output.GetAnnotationsCount() > 0 {
		annotations, _, err := c.Checks.ListCheckRunAnnotations(ctx, owner, name, check.CheckRun, &rest.ListOptions{PerPage: maxAnnotations})
		if unlessRefused(err) != nil {
			return details, err
		}
		for _, note := range annotations {
			details.Annotations = append(details.Annotations, job.Finding{Path: note.GetPath(), Line: note.GetStartLine(), Message: markdown.Cut(note.GetMessage(), maxCheckText/4)})
		}
	}
	if check.WorkflowRun != 0 {
		if details.Log, err = a.jobLog(ctx, c, repo, check.CheckRun); err != nil {
			if _, limited := errors.AsType[*due.Postponed](err); limited {
				return details, err
			}
			details.Log = "(The log could not be read.)"
		}
	}
	return details, nil
}

func unlessRefused(err error) error {
	if _, refused := errors.AsType[*reconcile.Refusal](err); refused {
		return nil
	}
	return err
}

// jobLog follows GitHub's redirect without the token, which must not go there.
func (a *App) jobLog(ctx context.Context, c client, repo board.Repo, id int64) (string, error) {
	owner, name := place(repo)
	address, _, err := c.Actions.GetWorkflowJobLogs(ctx, owner, name, id, 0)
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	response, err := (&http.Client{Transport: a.network, Timeout: requestTimeout}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("fetch a log: %s", response.Status)
	}
	var end lastBytes
	_, err = io.Copy(&end, io.LimitReader(response.Body, maxLogRead))
	return logTail(string(end)), err
}

type lastBytes []byte

func (l *lastBytes) Write(p []byte) (int, error) {
	*l = append(*l, p...)
	*l = (*l)[max(len(*l)-logWindow, 0):]
	return len(p), nil
}

var logNoise = regexp.MustCompile(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[0-9;]*[A-Za-z]|[\r\x00]`)

// logTail ends at the last error, because an Actions log ends with its clean-up.
func logTail(log string) string {
	log = logNoise.ReplaceAllString(log, "")
	if at := strings.LastIndex(log, "##[error]"); at >= 0 {
		line, _, _ := strings.Cut(log[at:], "\n")
		log = log[:at] + line
	}
	return strings.ToValidUTF8(log[max(len(log)-maxCheckText, 0):], "")
}
