package gateway

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// Transport connects as an agent with these variables would: through its proxy,
// and trusting its further certificates.
func Transport(variable func(name string) string) *http.Transport {
	eitherCase := func(name string) string { return cmp.Or(variable(name), variable(strings.ToLower(name))) }
	proxies := httpproxy.Config{
		HTTPProxy:  cmp.Or(eitherCase("HTTP_PROXY"), eitherCase("ALL_PROXY")),
		HTTPSProxy: cmp.Or(eitherCase("HTTPS_PROXY"), eitherCase("ALL_PROXY")),
		NoProxy:    eitherCase("NO_PROXY"),
	}
	proxyFor := proxies.ProxyFunc()
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }

	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, name := range []string{"NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "SSL_CERT_FILE"} {
		certificates, _ := os.ReadFile(variable(name)) // The handshake reports an authority that is missing.
		roots.AppendCertsFromPEM(certificates)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return transport
}
