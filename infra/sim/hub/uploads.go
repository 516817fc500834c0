package hub

import (
	"crypto/rand"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

const (
	uploadsPath = "/user-attachments/"
	// storagePath stands for the hosts that serve an upload to whoever has a signed address.
	storagePath = "/storage/user/"
	// signedFor is how long such an address lasts.
	signedFor = 5 * time.Minute
)

// upload is a file that someone has dropped into a text.
type upload struct {
	repo    *repo
	image   bool
	name    string // in storage
	content string
}

// Upload stores a file as the web page does, and returns the address for a text.
// In a private repository that address takes a browser's session: no token opens it.
func (h *Hub) Upload(repoName, name string, content []byte) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.repoNamed(repoName)
	if r == nil {
		return "", fmt.Errorf("there is no repository %s", repoName)
	}
	id := h.newEntity("UP").id
	u := upload{repo: r, image: strings.HasPrefix(http.DetectContentType(content), "image/"), name: name, content: string(content)}
	path := fmt.Sprintf("%sfiles/%d/%s", uploadsPath, id, name)
	if u.image {
		uuid := fmt.Sprintf("5ca1ab1e-0000-4000-8000-%012x", id)
		path = uploadsPath + "assets/" + uuid
		u.name = fmt.Sprintf("%d-%s.png", id, uuid)
	}
	h.uploads[path] = u
	return h.url + (&url.URL{Path: path}).EscapedPath(), nil
}

func (h *Hub) sign(u upload) string {
	key := rand.Text()
	h.downloads[key] = download{text: u.content, expires: h.now().Add(signedFor)}
	return h.url + storagePath + url.PathEscape(u.name) + "?v=4&jwt=" + key
}

func (h *Hub) serveUpload(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	u, found := h.uploads[r.URL.Path]
	if !found || !u.repo.public {
		http.NotFound(w, r)
		return
	}
	http.Redirect(w, r, h.sign(u), http.StatusFound)
}

func (h *Hub) serveStorage(w http.ResponseWriter, r *http.Request) {
	r.SetPathValue("key", r.URL.Query().Get("jwt"))
	h.serveLog(w, r)
}

var uploadAddress = regexp.MustCompile(uploadsPath + `assets/[0-9a-f-]+`)

// renderBody renders no Markdown but the uploaded images, which get signed
// addresses. A link to any other file stays as it was written.
func (h *Hub) renderBody(r *repo, body string) string {
	var page strings.Builder
	fmt.Fprintf(&page, "<p>%s</p>", html.EscapeString(body))
	for _, path := range uploadAddress.FindAllString(body, -1) {
		if u, found := h.uploads[path]; found && (u.repo == r || u.repo.public) {
			fmt.Fprintf(&page, `<a target="_blank" href="%s"><img src="%[1]s" alt="Image"></a>`, html.EscapeString(h.sign(u)))
		}
	}
	return page.String()
}
