package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"
	"time"
)

// packer is a format of archive.
type packer struct {
	extension string
	write     func(io.Writer, fs.FS) error
}

var (
	tarball = packer{".tar.gz", func(w io.Writer, files fs.FS) error {
		compressed := gzip.NewWriter(w)
		archive := tar.NewWriter(compressed)
		return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
	}}
	zipFile = packer{".zip", func(w io.Writer, files fs.FS) error {
		archive := zip.NewWriter(w)
		return errors.Join(archive.AddFS(files), archive.Close())
	}}
)

// files packs them with no owner and one fixed time, so that a commit always
// gives the same checksums.
func (p packer) files(program, licence string) ([]byte, error) {
	files := fstest.MapFS{}
	for path, mode := range map[string]fs.FileMode{program: 0o755, licence: 0o644} {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files[filepath.Base(path)] = &fstest.MapFile{Data: data, Mode: mode, ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	}
	var archive bytes.Buffer
	err := p.write(&archive, files)
	return archive.Bytes(), err
}
