// Package redact finds the secrets in URLs and headers, and removes known secrets from text.
package redact

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// Mask stands where a secret was.
	Mask = "***"
	// ShortestSecret, in bytes, keeps a header value such as "1" from masking every digit.
	ShortestSecret = 4
)

// Redactor removes known secrets from text. It is safe for concurrent use.
type Redactor struct {
	mu    sync.RWMutex
	forms []string
}

// New prepares to remove each secret as it is written, URL-escaped,
// URL-unescaped, and quoted as Go and JSON do. It ignores secrets shorter than ShortestSecret.
func New(secrets []string) *Redactor {
	r := &Redactor{}
	r.Add(secrets)
	return r
}

// Add has further secrets removed from now on.
func (r *Redactor) Add(secrets []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	forms := r.forms
	for _, secret := range secrets {
		forms = append(forms, spellings(secret)...)
		if plain, err := url.PathUnescape(secret); err == nil {
			forms = append(forms, spellings(plain)...)
		}
	}
	slices.Sort(forms)
	r.forms = slices.Compact(forms)
}

func spellings(s string) []string {
	if len(s) < ShortestSecret {
		return nil
	}
	asJSON, _ := json.Marshal(s) // a string always encodes
	unquote := func(q string) string { return q[1 : len(q)-1] }
	return []string{
		s,
		url.QueryEscape(s),
		url.PathEscape(s),
		url.User(s).String(),
		(&url.URL{Path: s}).EscapedPath(),
		unquote(strconv.Quote(s)),
		unquote(string(asJSON)),
	}
}

// Redact masks every secret in s. Secrets that overlap are masked as one, so
// that no tail of either is left.
func (r *Redactor) Redact(s string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var hidden []bool
	for _, form := range r.forms {
		for from := 0; ; from++ {
			at := strings.Index(s[from:], form)
			if at < 0 {
				break
			}
			if hidden == nil {
				hidden = make([]bool, len(s))
			}
			from += at
			for i := range len(form) {
				hidden[from+i] = true
			}
		}
	}
	if hidden == nil {
		return s
	}
	var out strings.Builder
	for i, hide := range hidden {
		switch {
		case !hide:
			out.WriteByte(s[i])
		case i == 0 || !hidden[i-1]:
			out.WriteString(Mask)
		}
	}
	return out.String()
}
