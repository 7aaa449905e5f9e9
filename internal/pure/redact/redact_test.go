package redact_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/pure/redact"
)

func TestRedact(t *testing.T) {
	r := redact.New([]string{"abcdef", "defghi", "1", "", "p%40ss"})
	for in, want := range map[string]string{
		"x abcdefghi y": "x *** y",
		"height 1":      "height 1",
		"p@ss, p%40ss":  "***, ***",
	} {
		if got := r.Redact(in); got != want {
			t.Errorf("Redact(%q) = %q, want %q", in, got, want)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("aaaa", "a", "aa")
	f.Add("p@ss word", "https://me:", "@host")
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		if len(secret) < redact.ShortestSecret || strings.Contains(secret, "*") {
			t.Skip()
		}
		r := redact.New([]string{secret})
		for _, form := range []string{secret, url.QueryEscape(secret)} {
			if got := r.Redact(before + form + after); strings.Contains(got, form) {
				t.Errorf("%q is still in %q", form, got)
			}
		}
	})
}

func TestWhatANodeMayEchoOfItsURLAndHeadersIsMasked(t *testing.T) {
	u, _ := url.Parse("https://operator1:pass@node.example/v3/path%2Fkey-1?key=a+b%26c-long&bare-token&n=1")
	headers := map[string]string{"Authorization": "Bearer the-token", "Lava-Extension": "archive"}
	r := redact.New(append(redact.SecretsInURL(u, 8), redact.SecretsInHeaders(headers, 8)...))
	for echoed, want := range map[string]string{
		u.String():                      "https://***:***@node.example/v3/***?***",
		"a b&c-long or bare-token":      "*** or ***",
		"Basic b3BlcmF0b3IxOnBhc3M=":    "Basic ***",
		"bad the-token for v3, archive": "bad *** for v3, archive",
	} {
		if got := r.Redact(echoed); got != want {
			t.Errorf("%q became %q, want %q", echoed, got, want)
		}
	}
}

func TestAPathThatIsANameIsNoSecret(t *testing.T) {
	u, _ := url.Parse("https://me:archive-one@node.example/ethereum/a-long-key?key=archive-two")
	r := redact.New(redact.SecretsInURL(u, 8, "ethereum-archive", "archive-one", "archive-two", ""))
	const said, want = "ethereum-archive at /ethereum/a-long-key, archive-one, archive-two", "ethereum-archive at /ethereum/***, ***, ***"
	if got := r.Redact(said); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
