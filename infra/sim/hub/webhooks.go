package hub

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

// emit tells the App of an event in a repository, if it may and wants to know.
// The payload is built only then.
func (h *Hub) emit(r *repo, sender *account, event, action string, fields func() object) {
	if in := h.installationFor(r); h.listens(in, event) {
		payload := with(object{"repository": h.repoJSON(r)}, fields())
		h.send(in, r.id, event, action, with(h.envelope(in, sender), payload))
	}
}

func (h *Hub) listens(in *installation, event string) bool {
	if in == nil || !in.suspended.IsZero() {
		return false
	}
	implied := eventPermission[event] == "checks" && in.permissions.allow("checks", "write")
	return implied || slices.Contains(h.subscriptions(in), event)
}

func (h *Hub) envelope(in *installation, sender *account) object {
	payload := object{"sender": h.accountJSON(sender), "installation": object{"id": in.id, "node_id": in.nodeID}}
	if in.owner.kind == kindOrg {
		payload["organization"] = h.organizationJSON(in.owner)
	}
	return payload
}

func (h *Hub) emitInstallation(in *installation, event, action string, fields object) {
	h.send(in, 0, event, action, with(object{"installation": h.installationJSON(in), "sender": h.accountJSON(h.operator())}, fields))
}

func (h *Hub) send(in *installation, repoID int64, event, action string, payload object) {
	if action != "" {
		payload["action"] = action
	}
	body, err := json.Marshal(payload)
	if err != nil {
		panic(fmt.Sprintf("hub: the %s payload is not JSON: %v", event, err))
	}
	id := make([]byte, 16)
	_, _ = rand.Read(id) // never fails
	guid := fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	h.attempt(attempt{Delivery: Delivery{GUID: guid, Event: event, Action: action, Payload: body}, installationID: in.id, repoID: repoID})
}

// attempt signs a delivery and queues it for the App's present URL.
func (h *Hub) attempt(a attempt) {
	mac := hmac.New(sha256.New, []byte(h.app.secret))
	mac.Write(a.Payload)
	a.url, a.at, a.header = h.app.webhookURL, h.now(), http.Header{}
	for name, value := range map[string]string{
		"Content-Type": "application/json", "User-Agent": "GitHub-Hookshot/simulated",
		"X-GitHub-Event": a.Event, "X-GitHub-Delivery": a.GUID, "X-GitHub-Hook-ID": h.app.fullID(),
		"X-GitHub-Hook-Installation-Target-ID": h.app.fullID(), "X-GitHub-Hook-Installation-Target-Type": "integration",
		"X-Hub-Signature-256": fmt.Sprintf("sha256=%x", mac.Sum(nil)),
	} {
		a.header.Set(name, value)
	}
	h.outbox.add(a)
}

type hookConfig struct {
	URL    *string `json:"url"`
	Secret *string `json:"secret"`
}

func (c *call) getHookConfig() (any, error) {
	if c.app.webhookURL == "" {
		return nil, errNotFound
	}
	return object{"url": c.app.webhookURL, "content_type": "json", "insecure_ssl": "0", "secret": "********"}, nil
}

func (c *call) updateHookConfig(in hookConfig) (any, error) {
	assign(&c.app.webhookURL, in.URL)
	assign(&c.app.secret, in.Secret)
	return c.getHookConfig()
}

func attemptJSON(a attempt) object {
	status := "Invalid HTTP Response: " + strconv.Itoa(a.Status)
	switch a.Status / 100 {
	case 0:
		status = "failed to connect to host"
	case 2:
		status = "OK"
	}
	return object{
		"id": a.id, "guid": a.GUID, "delivered_at": a.at, "redelivery": a.again, "duration": a.took.Seconds(),
		"status": status, "status_code": a.Status, "event": a.Event, "action": orNull(a.Action),
		"installation_id": a.installationID, "repository_id": orNull(a.repoID), "throttled_at": nil,
	}
}

func (c *call) listDeliveries() (any, error) {
	cursor, _ := strconv.Atoi(c.query("cursor")) // none starts at the newest
	attempts := where(reversed(c.outbox.attempts()), func(a attempt) bool {
		// A failed connection has no code, and so escapes both filters.
		filters := map[string]bool{"": true, "success": a.Status >= 200 && a.Status < 400, "failure": a.Status >= 400}
		return filters[c.query("status")] && (cursor == 0 || a.id <= cursor)
	})
	if size := c.pageSize(); len(attempts) > size {
		c.link("next", "cursor", attempts[size].id)
		attempts = attempts[:size]
	}
	return each(attempts, attemptJSON), nil
}

func (c *call) namedAttempt() (attempt, error) {
	for _, a := range c.outbox.attempts() {
		if int64(a.id) == c.number("delivery_id") {
			return a, nil
		}
	}
	return attempt{}, errNotFound
}

func (c *call) getDelivery() (any, error) {
	a, err := c.namedAttempt()
	if err != nil {
		return nil, err
	}
	headers := object{}
	for name := range a.header {
		headers[name] = a.header.Get(name)
	}
	return with(attemptJSON(a), object{
		"url":      a.url,
		"request":  object{"headers": headers, "payload": json.RawMessage(a.Payload)},
		"response": object{"headers": nil, "payload": nil},
	}), nil
}

func (c *call) redeliver() (any, error) {
	a, err := c.namedAttempt()
	if err != nil {
		return nil, err
	}
	a.again, a.Status = true, 0
	c.attempt(a)
	return object{}, nil
}
