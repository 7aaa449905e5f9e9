package web

import (
	"crypto/hmac"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
)

const (
	// passLife is how long a browser stays signed in.
	passLife       = 30 * 24 * time.Hour
	passPrefix     = "basalt-"
	maxSignInBytes = 16 << 10
)

//go:embed sign_in.html
var signInHTML string

// signInPage needs no other file, since all others are behind the token.
var signInPage = template.Must(template.New("").Parse(signInHTML))

var errTokenNeeded = monitor.Classed(remote.ErrWrongToken,
	errors.New("web.protect_reads is on: send its web.token as Authorization: Bearer, or give basalt WEB_TOKEN"))

// needsNoToken is true of the health routes, and of webhooks, which check their senders' signatures.
func (s *Server) needsNoToken(r *http.Request) bool {
	_, pattern := s.mux.Handler(r)
	if pattern == "" { // a webhook that is not mounted yet must still get its 503
		return strings.HasPrefix(r.URL.Path, "/webhooks/")
	}
	return pattern == "/healthz" || pattern == "/readyz" || strings.HasPrefix(pattern, "POST /webhooks/")
}

// admit reports whether a request may go on to its route. If not, it has answered it.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) bool {
	if !s.opts.ProtectReads || s.needsNoToken(r) {
		return true
	}
	if r.URL.Path == "/" && r.Method == http.MethodPost {
		s.signIn(w, r)
		return false
	}
	err := remote.Token(s.opts.Token).Check(r)
	if err == nil || s.hasPass(r) {
		return true
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	switch {
	case r.URL.Path == "/":
		askForToken(w, false)
	case errors.Is(err, remote.ErrWrongToken):
		remote.Fail(w, err)
	default:
		remote.Fail(w, errTokenNeeded)
	}
	return false
}

func askForToken(w http.ResponseWriter, wasWrong bool) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'")
	w.WriteHeader(http.StatusUnauthorized)
	_ = signInPage.Execute(w, wasWrong) // the caller has gone
}

// signIn trades the token for a pass: a cookie that allows reading and nothing else.
func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInBytes)
	if !remote.Token(s.opts.Token).Is(r.PostFormValue("token")) {
		askForToken(w, true)
		return
	}
	ends := strconv.FormatInt(time.Now().Add(passLife).Unix(), 10)
	// Without a Path, and with a relative Location, both follow a proxy's path prefix.
	http.SetCookie(w, &http.Cookie{
		Name: passName(r), Value: ends + "." + s.sign(ends), MaxAge: int(passLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
	w.Header().Set("Location", "./")
	w.WriteHeader(http.StatusSeeOther)
}

// passName differs by port, since browsers share cookies among a host's ports.
func passName(r *http.Request) string {
	sum := sha256.Sum256([]byte(r.Host))
	return passPrefix + hex.EncodeToString(sum[:4])
}

func (s *Server) sign(ends string) string {
	mac := hmac.New(sha256.New, []byte(s.opts.Token))
	mac.Write([]byte("may read until " + ends))
	return hex.EncodeToString(mac.Sum(nil))
}

func (s *Server) hasPass(r *http.Request) bool {
	for _, cookie := range r.CookiesNamed(passName(r)) {
		ends, signature, _ := strings.Cut(cookie.Value, ".")
		unix, err := strconv.ParseInt(ends, 10, 64)
		if err == nil && time.Now().Unix() < unix && hmac.Equal([]byte(signature), []byte(s.sign(ends))) {
			return true
		}
	}
	return false
}

// dropPass takes the passes off a request that goes on to another server.
func dropPass(r *http.Request) {
	cookies := r.Cookies()
	r.Header.Del("Cookie")
	for _, cookie := range cookies {
		if !strings.HasPrefix(cookie.Name, passPrefix) {
			r.AddCookie(cookie)
		}
	}
}
