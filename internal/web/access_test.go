package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func protected(token string) *Server {
	s := newServer(Options{Token: token, ProtectReads: true, GraphQL: GraphQL{Enabled: true, Upstream: "http://127.0.0.1:1"}})
	done := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	s.Handle("POST /webhooks/signed", done)
	s.Handle("POST /read", done)
	s.Handle("POST /change", s.RequireToken(done))
	return s
}

func TestProtectedReadsLeaveOnlyHealthAndWebhooksOpen(t *testing.T) {
	s := protected("s3cret")
	for path, want := range map[string]int{
		"/healthz": 200, "/webhooks/signed": 204, "/webhooks/other": 404,
		"/read": 401, "/api/status": 401, "/api/monitor/logs": 401, "/metrics": 401, "/page/state": 401, "/graphql": 401, "/unknown": 401,
		"/webhooks/../read": 401,
	} {
		if got := ask(s, path, "", nil); got.Code != want {
			t.Errorf("%s: %d %s", path, got.Code, got.Body)
		}
	}
	if right, wrong := ask(s, "/read", "Bearer s3cret", nil), ask(s, "/read", "Bearer other", nil); right.Code != 204 || wrong.Code != 401 {
		t.Errorf("%d with the token, %d with another", right.Code, wrong.Code)
	}
}

func TestAPassAllowsOnlyReadingUntilItEndsOrTheTokenChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := protected("s3cret")
		signIn := func(token string) []*http.Cookie {
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", strings.NewReader("token="+token))
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			s.ServeHTTP(w, r)
			return w.Result().Cookies()
		}
		pass := signIn("s3cret")
		if len(signIn("other")) > 0 || len(pass) != 1 || strings.Contains(pass[0].String(), "s3cret") {
			t.Fatalf("the pass is %v", pass)
		}
		want := func(s *Server, path string, status int) {
			t.Helper()
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, path, nil)
			r.AddCookie(pass[0])
			s.ServeHTTP(w, r)
			if w.Code != status {
				t.Errorf("%s: %d %s", path, w.Code, w.Body)
			}
		}
		want(s, "/read", 204)
		want(s, "/change", 401)
		want(s, "/api/monitor/do", 403)
		want(protected("new"), "/read", 401)
		time.Sleep(passLife)
		want(s, "/read", 401)
	})
}
