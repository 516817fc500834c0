// Package page renders small, self-contained HTML pages, which run no script
// and load nothing.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
)

var (
	//go:embed page.css
	css string
	//go:embed layout.html
	layoutText string

	layout = template.Must(template.New("layout").
		Funcs(template.FuncMap{"css": func() template.CSS { return template.CSS(css) }}).Parse(layoutText))
	cssHash = sha256.Sum256([]byte(css))
)

// Page shows a T.
type Page[T any] struct{ template *template.Template }

// Parse reads a file that defines the templates "title" and "main". It panics
// on a mistake, since the files are embedded.
func Parse[T any](files fs.FS, names ...string) Page[T] {
	return Page[T]{template.Must(template.Must(layout.Clone()).ParseFS(files, names...))}
}

// Write sends the page. Its forms may post to the service, and to formTarget
// if that is not empty.
func (p Page[T]) Write(w http.ResponseWriter, status int, formTarget string, data T) {
	var body bytes.Buffer
	if err := p.template.Execute(&body, data); err != nil {
		http.Error(w, "cannot render the page: "+err.Error(), http.StatusInternalServerError)
		return
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", fmt.Sprintf(
		"default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; frame-ancestors 'none'; form-action 'self' %s",
		base64.StdEncoding.EncodeToString(cssHash[:]), formTarget))
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "strict-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w)
}
