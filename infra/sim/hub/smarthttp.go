package hub

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"regexp"
	"strconv"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

const receivePack = "git-receive-pack"

var gitURL = regexp.MustCompile(`^/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)$`)

func (h *Hub) serveGit(w http.ResponseWriter, req *http.Request) {
	m := gitURL.FindStringSubmatch(req.URL.Path)
	if m == nil {
		h.otherPages().ServeHTTP(w, req)
		return
	}
	name, action := m[1], m[2]
	who, r, err := h.admitGit(req, name, action == receivePack || req.URL.Query().Get("service") == receivePack)
	if err != nil {
		status := asRefusal(err).status
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		}
		http.Error(w, err.Error(), status)
		return
	}
	body, err := readGitBody(req)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	backend := func() { h.runBackend(w, req, r, action, body) }
	if action != receivePack {
		backend()
	} else if err := h.receive(w, who, r, body, backend); err != nil {
		http.Error(w, err.Error(), asRefusal(err).status)
	}
}

func (h *Hub) admitGit(req *http.Request, name string, pushing bool) (*principal, *repo, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	who, err := h.authenticate(req)
	if err != nil {
		return nil, nil, err
	}
	r, n := h.repoNamed(name), reading("contents")
	if pushing {
		n = writing(Write, "contents")
	}
	if err = errNotFound; r != nil {
		err = who.may(r, n)
	}
	_, _, basic := req.BasicAuth()
	switch {
	case who.account != nil && !basic, who.account == nil && err != nil:
		err = refuse(http.StatusUnauthorized, "Invalid username or token.")
	case errors.Is(err, errNotFound):
		err = refuse(http.StatusNotFound, "Repository not found.")
	case errors.Is(err, errRole), errors.Is(err, errIntegration):
		err = refuse(http.StatusForbidden, "Permission to %s.git denied to %s.", r.fullName(), who.account.login)
	}
	return who, r, err
}

func readGitBody(req *http.Request) ([]byte, error) {
	if req.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(req.Body)
	}
	plain, err := gzip.NewReader(req.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(plain)
}

func (h *Hub) runBackend(w http.ResponseWriter, req *http.Request, r *repo, action string, body []byte) {
	// CGI takes only a body of known length.
	req = req.Clone(req.Context())
	req.URL.Path, req.TransferEncoding = "/"+action, nil
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	req.Header.Del("Content-Encoding")
	backend := cgi.Handler{
		Path: h.gitPath, Args: []string{"http-backend"}, Dir: r.git.Dir, Stderr: io.Discard,
		Env: append(bare.Env(), "GIT_PROJECT_ROOT="+r.git.Dir, "GIT_HTTP_EXPORT_ALL=1"),
	}
	backend.ServeHTTP(w, req)
}

// receive holds the lock until pull requests and webhooks have caught up with the push.
func (h *Hub) receive(w http.ResponseWriter, who *principal, r *repo, body []byte, backend func()) error {
	p, err := parsePush(body)
	if err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	// The rules look at the commits, so those are stored first. A bad pack is
	// left for git itself to report.
	if len(p.pack) == 0 || r.git.Unpack(p.pack) == nil {
		for _, u := range p.updates {
			if reason := h.objection(who, r, u); reason != "" {
				return p.reject(w, reason)
			}
		}
	}
	for i, u := range p.updates {
		p.updates[i].before = r.git.Ref(u.ref)
	}
	backend()
	if err := r.git.Reload(); err != nil {
		return err
	}
	for _, u := range p.updates {
		if u.after = r.git.Ref(u.ref); u.after != u.before {
			err = errors.Join(err, h.refMoved(r, who.account, u))
		}
	}
	return errors.Join(err, h.advanceQueues())
}

type push struct {
	updates  []refUpdate
	sideBand bool
	pack     []byte
}

func parsePush(body []byte) (push, error) {
	var p push
	for len(body) >= 4 {
		size, err := strconv.ParseUint(string(body[:4]), 16, 16)
		if err == nil && size == 0 {
			p.pack = body[4:]
			return p, nil
		}
		if err != nil || size < 4 || int(size) > len(body) {
			break
		}
		command, capabilities, _ := strings.Cut(string(body[4:size]), "\x00")
		body, p.sideBand = body[size:], p.sideBand || strings.Contains(capabilities, "side-band")
		if f := strings.Fields(strings.ReplaceAll(command, zeroSHA, "-")); len(f) == 3 {
			p.updates = append(p.updates, refUpdate{f[2], strings.Trim(f[0], "-"), strings.Trim(f[1], "-")})
		}
	}
	return p, refuse(http.StatusBadRequest, "malformed push")
}

// reject refuses the whole push, in the form whose reason git prints.
func (p push) reject(w http.ResponseWriter, reason string) error {
	packet := func(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }
	report := packet("unpack ok\n")
	for _, u := range p.updates {
		report += packet("ng " + u.ref + " " + reason + "\n")
	}
	if report += "0000"; p.sideBand {
		report = packet("\x01"+report) + "0000"
	}
	w.Header().Set("Content-Type", "application/x-git-receive-pack-result")
	_, err := io.WriteString(w, report)
	return err
}
