package main

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/drover/drover/app/retention"
	"github.com/drover/drover/infra/github"
)

// handlerName is a function's Handler, which Lambda passes as _HANDLER.
type handlerName string

const (
	webHandler    handlerName = "web"
	workerHandler handlerName = "worker"
)

// settings come from the variables that template.yaml sets.
type settings struct {
	handler  handlerName
	queueURL string
	// These name secrets, and hold none.
	storeSecret, appSecret, accountsSecret, linkSecret string
	pace, poll                                         time.Duration
	keep                                               retention.Periods
	github                                             github.URLs
	// publicURL is empty for the function's own.
	publicURL string
}

// readSettings reports every mistake at once.
func readSettings(getenv func(string) string) (s settings, err error) {
	var mistakes []error
	required := func(name string) string {
		value := strings.TrimSpace(getenv(name))
		if value == "" {
			mistakes = append(mistakes, fmt.Errorf("%s is not set", name))
		}
		return value
	}
	duration := func(name string) time.Duration {
		text := required(name)
		value, _ := time.ParseDuration(text)
		if text != "" && value <= 0 {
			mistakes = append(mistakes, fmt.Errorf("%s is %q; give a time such as 30s", name, text))
		}
		return value
	}
	days := func(name string) retention.Days {
		text := required(name)
		value, err := strconv.ParseUint(text, 10, 16)
		if text != "" && err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s is %q; give a number of days, or 0 for ever", name, text))
		}
		return retention.Days(value)
	}

	s.handler, s.queueURL = handlerName(getenv("_HANDLER")), required("DROVER_QUEUE_URL")
	s.storeSecret, s.appSecret = required("DROVER_STORE_SECRET_ID"), required("DROVER_APP_SECRET_ID")
	s.accountsSecret = required("DROVER_ACCOUNTS_SECRET_ID")
	switch s.handler {
	case workerHandler:
		s.poll = duration("DROVER_POLL")
		s.keep = retention.Periods{History: days("DROVER_HISTORY_DAYS"), Transcripts: days("DROVER_TRANSCRIPT_DAYS")}
	case webHandler:
		s.linkSecret, s.pace = required("DROVER_SETUP_SECRET_ID"), duration("DROVER_PACE")
		if s.github, err = github.ResolveURLs(github.URLs{Web: getenv("DROVER_GITHUB_URL")}); err != nil {
			mistakes = append(mistakes, fmt.Errorf("DROVER_GITHUB_URL: %w", err))
		}
		s.publicURL = strings.TrimRight(strings.TrimSpace(getenv("DROVER_PUBLIC_URL")), "/")
		if address, err := url.Parse(s.publicURL); s.publicURL != "" && (err != nil || s.publicURL != "https://"+address.Host) {
			mistakes = append(mistakes, fmt.Errorf("DROVER_PUBLIC_URL is %q; give an address without a path, such as https://drover.example.com", s.publicURL))
		}
	default:
		mistakes = append(mistakes, fmt.Errorf("the function's Handler is %q; it must be %s or %s", s.handler, webHandler, workerHandler))
	}
	return s, errors.Join(mistakes...)
}
