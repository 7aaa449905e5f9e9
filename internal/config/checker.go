package config

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Error is a wrong setting, as opposed to a failure at run time. It lists every
// problem found, each with its place, its key and what would be accepted.
type Error struct{ Problems []string }

func (e *Error) Error() string { return strings.Join(e.Problems, "\n") }

const (
	maxMessages   = 50
	maxMessageLen = 600
)

// checker collects problems and warnings. Keys are written as in the manual,
// with list positions: "network.endpoints[1].url".
type checker struct {
	origins  map[string]string // Key to "file:line", variable or flag.
	problems []string
	warnings []string
}

func newChecker() *checker { return &checker{origins: map[string]string{}} }

func (c *checker) err() error {
	if len(c.problems) == 0 {
		return nil
	}
	return &Error{Problems: c.problems}
}

// fail records a problem that stops Basalt. The message must not hold a secret.
func (c *checker) fail(key, format string, args ...any) {
	addMessage(&c.problems, c.origin(key), key, fmt.Sprintf(format, args...))
}

// warn records something that Basalt runs with.
func (c *checker) warn(key, format string, args ...any) {
	addMessage(&c.warnings, c.origin(key), key, fmt.Sprintf(format, args...))
}

// addMessage joins the parts that are not empty into one safe line.
func addMessage(list *[]string, parts ...string) {
	if len(*list) >= maxMessages {
		return
	}
	parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" })
	*list = append(*list, text.Clip(text.Clean(strings.Join(parts, ": ")), maxMessageLen))
}

// given reports whether the file, a variable or a flag set key.
func (c *checker) given(key string) bool { return c.origins[key] != "" }

// origin returns where key was set or, if it was not, where its nearest parent was.
func (c *checker) origin(key string) string {
	for key != "" && !c.given(key) {
		key = key[:max(strings.LastIndexAny(key, ".["), 0)]
	}
	return c.origins[key]
}

// forget drops the origins of key and of all below it.
func (c *checker) forget(key string) {
	maps.DeleteFunc(c.origins, func(k, _ string) bool { return strings.HasPrefix(k, key) })
}

// orDefault replaces an empty, zero or negative value.
func orDefault[T cmp.Ordered](v *T, def T) {
	var zero T
	if *v <= zero {
		*v = def
	}
}

func between[T int | int64 | float64](c *checker, key string, v, lo, hi T) {
	if v < lo || v > hi {
		c.fail(key, "got %v; want a number from %d to %d", v, int64(lo), int64(hi))
	}
}

func (c *checker) positive(key string, d time.Duration) {
	if d <= 0 {
		c.fail(key, "got %s; want a duration above zero, such as 30s", d)
	}
}

func (c *checker) oneOf(key, v string, accepted ...string) {
	if !slices.Contains(accepted, v) {
		c.fail(key, "got %q; want %s", v, orList(accepted))
	}
}

func orList(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// httpURL checks a URL without repeating it, and drops its trailing slashes.
func (c *checker) httpURL(key string, address *string) {
	*address = strings.TrimSpace(*address)
	if !strings.Contains(*address, "?") {
		*address = strings.TrimRight(*address, "/")
	}
	u, err := url.Parse(*address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || strings.ContainsFunc(*address, unicode.IsSpace) {
		c.fail(key, "want a URL that starts with http:// or https:// and has no spaces, such as http://localhost:26657")
	}
}

var headerName = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$")

func (c *checker) headers(key string, h Headers) {
	for _, name := range slices.Sorted(maps.Keys(h)) {
		h[name] = strings.TrimSpace(h[name])
		if !headerName.MatchString(name) {
			// A misplaced colon puts the value into the name, so the name is not repeated.
			c.fail(key, "a header's name has a space or another character that HTTP forbids; write Name: value")
		} else if strings.ContainsFunc(h[name], unicode.IsControl) {
			c.fail(key+"."+name, "want a value on one line, without control characters")
		}
	}
}

func (c *checker) listenAddr(key, addr string) {
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		c.fail(key, "got %q; want host:port, such as :8080 or 127.0.0.1:8080", addr)
	}
}

func (c *checker) date(key string, d Date, fatal bool) {
	switch {
	case d == "" || !d.Time().IsZero():
	case fatal:
		c.fail(key, "got %q; want a date as YYYY-MM-DD", d)
	default:
		c.warn(key, "%q is not a date as YYYY-MM-DD, so it leaves out no dates", d)
	}
}

func (c *checker) names(key string, n Names, known ...string) {
	for _, name := range n.Unknown(known...) {
		c.warn(key, "%q selects nothing; the names are %s", name, orList(append([]string{"all", "none"}, known...)))
	}
}
