package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

// publicHeaders carry words, such as "archive", that messages need.
var publicHeaders = []string{"lava-extension", "accept", "content-type"}

// SecretsInURL lists a URL's password, and each part of its user, path and query that is long
// enough to be a key. A part of the path is none if it stands in one of the names that are shown anyway.
func SecretsInURL(u *url.URL, shortestKey int, shown ...string) []string {
	parts := slices.DeleteFunc(strings.Split(u.Path+u.EscapedPath(), "/"), func(part string) bool {
		return slices.ContainsFunc(shown, func(name string) bool { return strings.Contains(name, part) })
	})
	parts = append(parts, u.User.Username(), u.RawQuery)
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if value == "" {
			value = name
		}
		decoded, _ := url.QueryUnescape(value)
		parts = append(parts, value, decoded)
	}
	secrets := slices.DeleteFunc(parts, func(part string) bool { return len(part) < shortestKey })
	if u.User == nil {
		return secrets
	}
	password, _ := u.User.Password()
	basicAuth := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
	return append(secrets, password, basicAuth)
}

// SecretsInHeaders lists the headers' values. Of a value such as "Bearer token" it also lists the
// token alone, if that is long enough to be a key.
func SecretsInHeaders(headers map[string]string, shortestKey int) []string {
	var secrets []string
	for name, value := range headers {
		if slices.Contains(publicHeaders, strings.ToLower(name)) {
			continue
		}
		secrets = append(secrets, value)
		if _, token, _ := strings.Cut(value, " "); len(token) >= shortestKey {
			secrets = append(secrets, token)
		}
	}
	return secrets
}
