package console

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"
)

//go:embed assets pages parts
var files embed.FS

// templates has one for each file in pages, by its name.
type templates map[string]*template.Template

// parseTemplates panics on a mistake, since the files are embedded.
func parseTemplates(functions template.FuncMap) templates {
	shared := template.Must(template.New("layout.html").Funcs(functions).Funcs(predicates).ParseFS(files, "parts/*"))
	pages, _ := fs.Glob(files, "pages/*.html")
	parsed := templates{}
	for _, page := range pages {
		parsed[strings.TrimSuffix(path.Base(page), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, page))
	}
	return parsed
}

// frame is a page, and what stands around it.
type frame[Page any] struct {
	Page Page
	// Viewer has no kind on the pages that anyone may see.
	Viewer viewer
	// Needed counts the cards that need a person.
	Needed int
	// Pace is how soon the script asks for the page again.
	Pace time.Duration
}

// usualPace is the time between two updates of an open page, which is as often as runners send their transcripts. On
// Lambda it is `PaceSeconds`.
//
//drover:limit console
const usualPace = time.Second

// show serves a page to someone who is signed in.
func show[Page any](c *Console, name string, load func(visit) (Page, error)) http.HandlerFunc {
	return c.signedIn(func(w http.ResponseWriter, v visit) error {
		answered, err := c.answeredPage(v)
		if err != nil {
			return err
		}
		if answered != nil {
			answered.replay(w)
			return nil
		}
		page, err := load(v)
		if err != nil {
			return err
		}
		boards, err := c.Cases.OwnBoards(v.Context(), v.Reader())
		if err != nil {
			return err
		}
		framed := frame[Page]{Page: page, Viewer: v.viewer, Pace: max(c.Cases.Pace, usualPace)}
		for _, b := range boards {
			framed.Needed += b.NeedsPerson
		}
		render(c, w, v.Request, http.StatusOK, name, framed)
		return nil
	})
}

// render sends nothing to a script that has the page as it is now.
func render[Page any](c *Console, w http.ResponseWriter, r *http.Request, status int, name string, framed frame[Page]) {
	var body bytes.Buffer
	if err := c.templates()[name].Execute(&body, framed); err != nil {
		failed := c.refusalOf(r, err)
		tell(w, failed.Status, failed.Message)
		return
	}
	tag := fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(body.Bytes()))
	w.Header().Set("Etag", tag)
	if status == http.StatusOK && r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(withKey(body.Bytes(), rand.Text()))
}

// assetVersion changes with any asset, so that browsers may keep them for good.
var assetVersion = func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "assets/*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		sum.Write(content)
	}
	return fmt.Sprintf("%.5x", sum.Sum(nil))
}()

func serveAsset(w http.ResponseWriter, r *http.Request) {
	// During an upgrade, a page may come from one replica and its assets from another.
	if r.PathValue("version") == assetVersion {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("file"))
}
