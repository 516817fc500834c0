// Package webhook turns GitHub's deliveries into hints. It calls no GitHub and
// changes no card.
package webhook

import (
	"bytes"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

const (
	// maxBody is the largest webhook, which is the most that GitHub sends. A larger one gets 413.
	//
	//drover:limit requests bytes
	maxBody = 25 << 20
	// bodyTime is how long a webhook may take to arrive, which is as long as GitHub waits for an answer. Until a body is
	// whole, nothing shows who is making the service hold it.
	//
	//drover:limit requests
	bodyTime = 10 * time.Second
)

// Handler serves POST /webhook.
type Handler struct {
	Secret   []byte
	Accounts *accounts.Gate
	// Bot gives the App's own login, or nothing while that is not known.
	Bot  func() forge.Login
	Sink due.Sink
	Log  *slog.Logger
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer recycle(buffer)
	body, err := readBody(w, r, buffer)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the body is over 25 MB", http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, "cannot read the body", http.StatusBadRequest)
		return
	}
	if github.ValidateSignature(r.Header.Get(github.SHA256SignatureHeader), body, h.Secret) != nil {
		http.Error(w, "the signature does not match; GitHub and Drover need the same webhook secret", http.StatusUnauthorized)
		return
	}

	delivery, err := decode(github.WebHookType(r), unwrapForm(body))
	if err != nil {
		http.Error(w, "malformed JSON: "+err.Error(), http.StatusBadRequest)
		return
	}
	if hint, ok := delivery.hint(h.Bot()); ok && delivery.passes(r.Context(), h.Accounts) {
		if err := h.Sink.Accept(r.Context(), hint); err != nil {
			h.Log.Error("cannot store a webhook", "delivery", github.DeliveryID(r), "error", err)
			http.Error(w, "cannot store the delivery", http.StatusServiceUnavailable)
			return
		}
	}
	w.WriteHeader(http.StatusAccepted)
}

// buffers spare the garbage collector, for which bodies would be most of the work.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func recycle(buffer *bytes.Buffer) {
	const usualBody = 64 << 10
	if buffer.Reset(); buffer.Cap() <= usualBody {
		buffers.Put(buffer)
	}
}

func readBody(w http.ResponseWriter, r *http.Request, buffer *bytes.Buffer) ([]byte, error) {
	if r.ContentLength > maxBody {
		return nil, &http.MaxBytesError{Limit: maxBody}
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTime)) // Lambda has no connection to set it on.
	_, err := buffer.ReadFrom(http.MaxBytesReader(w, r.Body, maxBody))
	return buffer.Bytes(), err
}

// unwrapForm takes the JSON out of a delivery whose content type is set to "form".
func unwrapForm(body []byte) []byte {
	if !bytes.HasPrefix(body, []byte("payload=")) {
		return body
	}
	form, _ := url.ParseQuery(string(body))
	return []byte(form.Get("payload"))
}
