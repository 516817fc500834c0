package runner_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
)

const (
	runnerToken = "runner-secret"
	readToken   = "read-secret"
)

// service speaks the runner protocol, and serves one real repository.
type service struct {
	*httptest.Server
	origin  string
	offers  chan job.Assignment
	results chan job.Result
	// stopped ends when every first attempt is to be refused.
	stopped context.Context
	stop    context.CancelFunc
	// steering answers a renewal that is being held.
	steering chan []job.Remark
	// intercept may answer a request in the service's place.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]

	mu         sync.Mutex
	claims     []job.Claim
	rescues    []job.Rescue
	transcript []job.Entry
	discovery  job.Discovery
	delivered  []job.CommentID
}

func newService(t *testing.T, origin string) *service {
	s := &service{origin: origin, offers: make(chan job.Assignment, 8), results: make(chan job.Result, 8)}
	s.stopped, s.stop = context.WithCancel(context.Background())
	s.steering = make(chan []job.Remark)
	const attempt = "/runner/v1/jobs/{job}/attempts/{number}"
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+job.ClaimPath, s.claim)
	mux.HandleFunc("POST "+attempt+job.RenewPath, s.renew)
	mux.HandleFunc("POST "+attempt+job.CredentialPath, func(w http.ResponseWriter, r *http.Request) {
		if !s.fenced(w, r) {
			reply(w, http.StatusOK, job.Credential{Token: readToken})
		}
	})
	mux.HandleFunc("POST "+attempt+job.ResultPath, func(w http.ResponseWriter, r *http.Request) {
		s.results <- decode[job.Result](r)
		w.WriteHeader(http.StatusNoContent)
	})
	mux.HandleFunc("POST "+attempt+job.DiscoveryPath, s.discover)
	mux.HandleFunc("POST "+job.HelloPath, func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, job.Welcome{Token: "box", Repositories: 1})
	})
	mux.HandleFunc("POST "+attempt+job.RescuePath, func(w http.ResponseWriter, r *http.Request) {
		rescue := decode[job.Rescue](r)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.rescues = append(s.rescues, rescue)
		w.WriteHeader(http.StatusNoContent)
	})
	mux.HandleFunc("POST "+attempt+job.TranscriptPath, func(w http.ResponseWriter, r *http.Request) {
		part := decode[job.Transcript](r)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.transcript = append(s.transcript[:part.From], part.Entries...) // the latest attempt's
		w.WriteHeader(http.StatusNoContent)
	})
	mux.HandleFunc(attempt+job.GitPath+"/", func(w http.ResponseWriter, r *http.Request) {
		s.git(w, r, job.GitPath, "receive-pack")
	})
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		intercept := s.intercept.Load()
		user, password, _ := r.BasicAuth()
		switch {
		case intercept != nil && (*intercept)(w, r):
		case user == "x-access-token" && password == readToken:
			s.git(w, r, "/app.git", "upload-pack")
		case r.Header.Get("Authorization") == "Bearer "+runnerToken:
			mux.ServeHTTP(w, r)
		default:
			reply(w, http.StatusUnauthorized, job.Problem{Detail: "unknown token"})
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *service) claim(w http.ResponseWriter, r *http.Request) {
	claim := decode[job.Claim](r)
	s.mu.Lock()
	s.claims = append(s.claims, claim)
	s.mu.Unlock()
	offers := s.offers
	if claim.Busy {
		offers = nil
	}
	select {
	case assignment := <-offers:
		reply(w, http.StatusOK, job.Offer{Assignment: &assignment})
	case <-time.After(claim.Wait.Duration()):
		reply(w, http.StatusOK, job.Offer{})
	case <-r.Context().Done():
	}
}

// discover serves one runner, whose jobs take turns by themselves.
func (s *service) discover(w http.ResponseWriter, r *http.Request) {
	call := decode[job.DiscoveryCall](r)
	s.mu.Lock()
	defer s.mu.Unlock()
	granted := call.Seen == s.discovery.Number
	if granted && call.Made != nil {
		s.discovery = *call.Made
		s.discovery.Number = call.Seen + 1
		s.discovery.Retried = false
	}
	reply(w, http.StatusOK, job.DiscoveryTurn{Granted: granted, Latest: s.discovery})
}

func (s *service) claimsSoFar() []job.Claim {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.claims
}

// claimsWithRoom leaves out those of a full runner, which ask only for one-off jobs.
func (s *service) claimsWithRoom() []job.Claim {
	return slices.DeleteFunc(slices.Clone(s.claimsSoFar()), func(claim job.Claim) bool { return claim.Busy })
}

func (s *service) lastClaim() job.Runner {
	if claims := s.claimsSoFar(); claims != nil {
		return claims[len(claims)-1].Runner
	}
	return job.Runner{}
}

func (s *service) rescuesSoFar() []job.Rescue {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rescues
}

// transcribed returns the transcript, with each entry after its kind.
func (s *service) transcribed() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var text strings.Builder
	for _, entry := range s.transcript {
		fmt.Fprintf(&text, "<%s>%s\n", entry.Kind, entry.Text)
	}
	return text.String()
}

func (s *service) renew(w http.ResponseWriter, r *http.Request) {
	renew := decode[job.Renew](r)
	s.mu.Lock()
	s.delivered = append(s.delivered, renew.Delivered...)
	s.mu.Unlock()
	held, cancel := context.WithTimeout(r.Context(), renew.Wait.Duration())
	defer cancel()
	if r.PathValue("number") == "1" {
		defer context.AfterFunc(s.stopped, cancel)()
	}
	var renewal job.Renewal
	select {
	case <-held.Done():
	case renewal.Steering = <-s.steering:
	}
	if !s.fenced(w, r) {
		reply(w, http.StatusOK, renewal)
	}
}

func (s *service) hasDelivered(id job.CommentID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.delivered, id)
}

func (s *service) fenced(w http.ResponseWriter, r *http.Request) bool {
	if r.PathValue("number") != "1" || s.stopped.Err() == nil {
		return false
	}
	reply(w, http.StatusConflict, job.Problem{Detail: "the job was cancelled"})
	return true
}

// git serves the origin below prefix, for one of fetching and pushing.
func (s *service) git(w http.ResponseWriter, r *http.Request, prefix, only string) {
	program, _ := exec.LookPath("git")
	before, _, _ := strings.Cut(r.URL.Path, prefix)
	r.TransferEncoding = nil
	(&cgi.Handler{
		Path: program,
		Root: before + prefix,
		Args: []string{
			"-c", "http.receivepack=" + strconv.FormatBool(only == "receive-pack"),
			"-c", "http.uploadpack=" + strconv.FormatBool(only == "upload-pack"),
			"http-backend",
		},
		Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + filepath.Join(s.origin, ".git")},
	}).ServeHTTP(w, r)
}

func (s *service) setIntercept(intercept func(http.ResponseWriter, *http.Request) bool) {
	s.intercept.Store(&intercept)
}

// assignment is a build of an issue with no commands and no branch yet.
func (s *service) assignment(issue int) job.Assignment {
	return job.Assignment{
		Attempt: job.Attempt{Job: job.ID(issue), Number: 1},
		Repo:    job.Repository{ID: 42, Name: "acme/app", CloneURL: s.URL + "/app.git"},
		Order: job.Order{Kind: job.Build, Base: "main", Branch: fmt.Sprint("drover/issue-", issue), Brief: job.Brief{
			Issue: issue, Title: "Greet the world", Spec: "Say hello.", Files: []string{"hello.txt"},
			Requirements: []job.Requirement{{ID: "r1", Text: "It greets."}},
		}},
		Heads:     []job.SHA{""},
		Committer: job.Identity{Name: "drover[bot]", Email: "bot@example.com"},
	}
}

func decode[T any](r *http.Request) (message T) {
	if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
		panic(http.ErrAbortHandler)
	}
	return message
}

func reply(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
