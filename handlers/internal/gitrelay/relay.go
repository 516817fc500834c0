// Package gitrelay forwards a runner's push to GitHub, if the job may make it.
// That is how no write credential has to leave the service.
package gitrelay

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/dustin/go-humanize"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/handlers/internal/bearer"
	"github.com/drover/drover/handlers/internal/runnerapi"
)

const (
	receivePack       = "git-receive-pack"
	advertisementType = "application/x-git-receive-pack-advertisement"
	requestType       = "application/x-git-receive-pack-request"
	resultType        = "application/x-git-receive-pack-result"
)

// Upstream sends a request, whose URL is relative to the remote's, to GitHub.
type Upstream interface {
	SendGit(repo board.Repo, request *http.Request) (*http.Response, error)
}

// Relay serves git's smart HTTP protocol, for pushes only.
type Relay struct {
	Dispatcher *dispatch.Dispatcher
	Tokens     access.Tokens
	Upstream   Upstream
	Log        *slog.Logger
}

// Register adds the routes.
func (g *Relay) Register(mux *http.ServeMux) {
	const remote = runnerapi.AttemptPattern + job.GitPath
	mux.Handle("GET "+remote+"/info/refs", g.serve(g.advertise))
	mux.Handle("POST "+remote+"/"+receivePack, g.serve(g.receive))
}

// serve answers errors in plain text, which git shows.
func (g *Relay) serve(handle func(http.ResponseWriter, *http.Request, access.Token) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		token, err := bearer.Runner(r, g.Tokens)
		if err == nil {
			err = handle(w, r, token)
		}
		if err == nil {
			return
		}
		status, detail := runnerapi.Explain(r, err, g.Log)
		if status == http.StatusUnauthorized {
			status = http.StatusForbidden // On a 401 git asks for a password and hides the reason.
		}
		http.Error(w, detail, status)
	}
}

func (g *Relay) advertise(w http.ResponseWriter, r *http.Request, token access.Token) error {
	if r.URL.Query().Get("service") != receivePack {
		return fmt.Errorf("%w: the relay takes pushes only; fetch from GitHub", dispatch.ErrInvalid)
	}
	remote, err := g.Dispatcher.Remote(r.Context(), token, runnerapi.AttemptOf(r))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(r.Context(), http.MethodGet, "info/refs?service="+receivePack, nil)
	if err != nil {
		return err
	}
	body, err := g.send(remote.Repo, request)
	if err != nil {
		return err
	}
	defer body.Close()
	refs, err := narrow(bufio.NewReader(body), remote)
	if err != nil {
		return fmt.Errorf("read GitHub's refs: %w", err)
	}
	answer(w, advertisementType, bytes.NewReader(refs))
	return nil
}

func (g *Relay) receive(w http.ResponseWriter, r *http.Request, token access.Token) error {
	var commands bytes.Buffer
	push, err := readPush(io.TeeReader(r.Body, &commands))
	if err != nil {
		return fmt.Errorf("%w: %w", dispatch.ErrInvalid, err)
	}
	if len(push.updates) == 0 {
		// Git probes with an empty push before a large one.
		answer(w, resultType, http.NoBody)
		return nil
	}

	repo, err := g.allow(r, token, push)
	if refused, ok := errors.AsType[*dispatch.PushRefused](err); ok {
		// Git reads no answer until it has sent the whole pack.
		_, _ = io.Copy(io.Discard, r.Body)
		answer(w, resultType, bytes.NewReader(push.refusal(refused.Reason)))
		return nil
	} else if err != nil {
		return err
	}

	request, err := http.NewRequestWithContext(r.Context(), http.MethodPost, receivePack, io.MultiReader(&commands, r.Body))
	if err != nil {
		return err
	}
	request.ContentLength = r.ContentLength
	request.Header.Set("Content-Type", requestType)
	request.Header.Set("Accept", resultType)
	body, err := g.send(repo, request)
	if err != nil {
		return err
	}
	defer body.Close()
	// Held back until GitHub has finished: to start the answer would cut the pack off.
	report, err := io.ReadAll(body)
	if err != nil {
		return fmt.Errorf("read GitHub's report: %w", err)
	}
	answer(w, resultType, bytes.NewReader(report))
	return nil
}

// allow needs the length only where there is a limit, and there a request arrives whole.
func (g *Relay) allow(r *http.Request, token access.Token, push push) (board.Repo, error) {
	if limit := g.Dispatcher.PushLimit; limit > 0 && r.ContentLength > limit {
		return board.Repo{}, &dispatch.PushRefused{Reason: fmt.Sprintf("the push is %s, and the service's push limit is %s",
			humanize.Bytes(uint64(r.ContentLength)), humanize.Bytes(uint64(limit)))}
	}
	return g.Dispatcher.AllowPush(r.Context(), token, runnerapi.AttemptOf(r), push.updates)
}

func (g *Relay) send(repo board.Repo, request *http.Request) (io.ReadCloser, error) {
	response, err := g.Upstream.SendGit(repo, request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("GitHub answered a push to %s with %s", repo.Name, response.Status)
	}
	return response.Body, nil
}

func answer(w http.ResponseWriter, contentType string, body io.Reader) {
	w.Header().Set("Content-Type", contentType)
	_, _ = io.Copy(w, body) // A runner that has gone pushes again.
}
