package fleet

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/text"
)

const (
	mask = "***"
	// Shorter values, such as "v1" or "rpc", are no keys, and masking them would garble messages.
	minSecret = 4
	maxDetail = 400
)

// Redact returns s without the endpoint's secrets, as one safe line of bounded length.
// Nodes and proxies echo URLs and headers in their errors.
func (e *Endpoint) Redact(s string) string {
	return text.Clip(text.Clean(e.secrets.Replace(s)), maxDetail)
}

// URLSecrets returns the parts of a URL that may be keys: its user, password, path segments
// and query values.
func URLSecrets(u *url.URL) []string {
	secrets := strings.Split(u.Path+u.EscapedPath(), "/")
	if u.User != nil {
		password, _ := u.User.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		secrets = append(secrets, u.User.Username(), password, basic)
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		raw := pair[strings.Index(pair, "=")+1:] // all of it, if it has no name
		decoded, _ := url.QueryUnescape(raw)
		secrets = append(secrets, raw, decoded)
	}
	return secrets
}

// headerSecrets adds the token alone to values like "Bearer token".
func headerSecrets(values []string) []string {
	for _, value := range values {
		if _, token, ok := strings.Cut(value, " "); ok {
			values = append(values, token)
		}
	}
	return values
}

func newRedactor(secrets []string) *strings.Replacer {
	// Longest first, so that a secret inside another leaves nothing of the longer one.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= minSecret {
			pairs = append(pairs, secret, mask, url.QueryEscape(secret), mask, url.PathEscape(secret), mask)
		}
	}
	return strings.NewReplacer(pairs...)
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
		return u.Scheme + "://" + u.Host + "/" + mask
	}
	return u.Scheme + "://" + u.Host
}
