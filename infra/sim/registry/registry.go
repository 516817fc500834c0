// Package registry is an npm registry on loopback, for real package managers to install from.
package registry

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// Registry serves the packages that are published to it, until Close.
type Registry struct {
	*httptest.Server

	mu       sync.Mutex
	tarballs map[string][]byte
	// versions has the manifests of each package, by version.
	versions map[string]map[string]manifest
}

type manifest map[string]any

// Dist is what a lockfile says of a published package.
type Dist struct {
	Tarball   string `json:"tarball"`
	Integrity string `json:"integrity"`
}

// Start returns an empty registry.
func Start() *Registry {
	r := &Registry{tarballs: map[string][]byte{}, versions: map[string]map[string]manifest{}}
	r.Server = httptest.NewServer(http.HandlerFunc(r.serve))
	return r
}

// Host is the registry's address, as a grant names it.
func (r *Registry) Host() string { return r.Listener.Addr().String() }

// Publish packs a package's folder, without its node_modules.
func (r *Registry) Publish(files fs.FS) (Dist, error) {
	text, err := fs.ReadFile(files, "package.json")
	if err != nil {
		return Dist{}, err
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return Dist{}, err
	}
	tarball, err := pack(files)
	if err != nil {
		return Dist{}, err
	}
	name := fmt.Sprint(m["name"])
	version := fmt.Sprint(m["version"])
	path := fmt.Sprintf("/%s/-/%s-%s.tgz", name, name[strings.LastIndex(name, "/")+1:], version)
	sum := sha512.Sum512(tarball)
	dist := Dist{Tarball: r.URL + path, Integrity: "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
	m["dist"] = dist

	r.mu.Lock()
	defer r.mu.Unlock()
	r.tarballs[path] = tarball
	if r.versions[name] == nil {
		r.versions[name] = map[string]manifest{}
	}
	r.versions[name][version] = m
	return dist, nil
}

func (r *Registry) serve(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := strings.TrimPrefix(request.URL.Path, "/")
	// The client reports an answer that is cut short.
	if tarball, found := r.tarballs[request.URL.Path]; found {
		_, _ = w.Write(tarball)
	} else if versions, found := r.versions[name]; found {
		_ = json.NewEncoder(w).Encode(manifest{"name": name, "versions": versions, "dist-tags": manifest{}})
	} else {
		http.NotFound(w, request)
	}
}

func pack(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "node_modules" {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{Name: "package/" + path, Mode: 0o644, Size: int64(len(content))}); err != nil {
			return err
		}
		_, err = archive.Write(content)
		return err
	})
	err = errors.Join(err, archive.Close(), zipped.Close())
	return out.Bytes(), err
}
