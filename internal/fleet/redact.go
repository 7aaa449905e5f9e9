package fleet

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/pure/redact"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

const maxDetail = 400

// Redact returns s without the endpoint's secrets, as one safe line of bounded length.
// Nodes and proxies echo URLs and headers in their errors.
func (e *Endpoint) Redact(s string) string {
	return text.Clip(text.Clean(e.secrets.Redact(s)), maxDetail)
}

// newRedactor takes even a short part of the URL for a key, since it reads only this endpoint's errors.
func newRedactor(base *url.URL, spec Spec) *redact.Redactor {
	inURL := redact.SecretsInURL(base, redact.ShortestSecret, spec.Name)
	inHeaders := redact.SecretsInHeaders(spec.Headers, redact.ShortestSecret)
	return redact.New(slices.Concat(inURL, inHeaders, spec.Secrets))
}

func hasSecrets(u *url.URL) bool {
	return u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != ""
}

// defaultName is the host, with a tag that tells apart URLs which differ only in their secrets.
func defaultName(u *url.URL) string {
	if !hasSecrets(u) {
		return u.Host
	}
	sum := sha256.Sum256([]byte(u.String()))
	return fmt.Sprintf("%s#%x", u.Host, sum[:2])
}

func maskURL(u *url.URL) string {
	if hasSecrets(u) {
		return u.Scheme + "://" + u.Host + "/" + redact.Mask
	}
	return u.Scheme + "://" + u.Host
}
