package gateway

import (
	"bytes"
	"io"

	"github.com/drover/drover/runner/internal/secret"
)

// maskedBody passes on what arrives as it arrives, without the secrets.
type maskedBody struct {
	io.ReadCloser
	masker *secret.Writer
	ready  bytes.Buffer
	err    error
}

func newMaskedBody(body io.ReadCloser, secrets *secret.Set) *maskedBody {
	b := &maskedBody{ReadCloser: body}
	b.masker = secrets.Writer(&b.ready)
	return b
}

func (b *maskedBody) Read(p []byte) (int, error) {
	for b.ready.Len() == 0 && b.err == nil {
		var n int
		n, b.err = b.ReadCloser.Read(p)
		_, _ = b.masker.Write(p[:n]) // It cannot fail.
		if b.err != nil {
			b.masker.Flush()
		}
	}
	if b.ready.Len() == 0 {
		return 0, b.err
	}
	return b.ready.Read(p)
}
