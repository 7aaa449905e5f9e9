// Package web tests the built binary over HTTP: the API, the page in Chromium,
// PostGraphile behind the proxy, the snapshotters and the benchmark.
package web

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

// site is a running Basalt's web server.
type site struct {
	*harness.Process
	t   *testing.T
	url string
}

func open(t *testing.T, p *harness.Process) site {
	t.Helper()
	return site{p, t, p.WebURL()}
}

func (s site) send(method, path, body string, header http.Header) (int, string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	for name, values := range header {
		request.Header[name] = values
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return reply.StatusCode, string(text)
}

func (s site) get(path string) (int, string) {
	s.t.Helper()
	return s.send(http.MethodGet, path, "", nil)
}

// await waits until a route answers with the status and all the texts, and returns that body.
func (s site) await(path string, status int, texts ...string) (body string) {
	s.t.Helper()
	met := false
	defer func() {
		if !met {
			s.t.Logf("%s last answered: %s", path, body)
		}
	}()
	s.Until(path+" to say "+strings.Join(texts, " and "), func() bool {
		var got int
		got, body = s.get(path)
		met = got == status
		for _, text := range texts {
			met = met && strings.Contains(body, text)
		}
		return met
	})
	return body
}

// behindAPrefix returns the URL of a proxy that serves a site under /basalt/ alone, and answers 502 where isAway says so.
func behindAPrefix(t *testing.T, site string, isAway func(*http.Request) bool) string {
	target, _ := url.Parse(site)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	front := httptest.NewServer(http.StripPrefix("/basalt", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isAway(r) {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		proxy.ServeHTTP(w, r)
	})))
	t.Cleanup(front.Close)
	return front.URL + "/basalt/"
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return value
}
