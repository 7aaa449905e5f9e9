package web

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// selfSign writes cert.pem and key.pem for 127.0.0.1, and returns the certificate.
func selfSign(t *testing.T, b *harness.Basalt, name string) string {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, _ := x509.MarshalPKCS8PrivateKey(key)
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	b.WriteFile("cert.pem", certificate)
	b.WriteFile("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})))
	return certificate
}

func TestProtectedReadsOverTLS(t *testing.T) {
	t.Parallel()
	const token = "open-sesame"
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 20, TipTime: time.Now()}), sim.NodeOptions{})
	b.Configure(harness.Network(harness.RPC(node.URL())), "web: {token: "+token+", protect_reads: true, tls: {cert: cert.pem, key: key.pem}}")
	if said := b.Expect(2).Stderr; !strings.Contains(said, "web.tls: open cert.pem") {
		t.Errorf("without its files: %s", said)
	}
	laptop := harness.New(t)
	laptop.WriteFile("ca.pem", selfSign(t, b, "first"))
	p := b.Start()
	plain := p.WebURL()
	address := strings.Replace(plain, "http", "https", 1)

	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	get := func(route string) (status int, certificate string) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address+route, nil)
		reply, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		return reply.StatusCode, reply.TLS.PeerCertificates[0].Subject.CommonName
	}
	p.Until("/readyz to pass without the token", func() bool {
		status, _ := get("/readyz")
		return status == http.StatusOK
	})
	for _, route := range []string{"/", "/metrics", "/api/status", "/api/monitor/snapshot", "/api/wallets", "/page/state", "/page/main.js"} {
		if status, _ := get(route); status != http.StatusUnauthorized {
			t.Errorf("%s: %d", route, status)
		}
	}

	for advice, args := range map[string][]string{"https://": {plain}, "-cacert": {address}, "WEB_TOKEN": {address, "-cacert", "ca.pem"}} {
		if said := laptop.Expect(1, append([]string{"status"}, args...)...).Stderr; !strings.Contains(said, advice) {
			t.Errorf("status %v does not name %s: %s", args, advice, said)
		}
	}
	laptop.Setenv("WEB_TOKEN", token)
	laptop.MustRun("status", "-check", "-cacert", "ca.pem", address)
	b.MustRun("status", "-config", "config.yml", address)
	b.MustRun("status")

	t.Run("the page", func(t *testing.T) {
		page := newBrowser(t)
		page.resize(390, 844)
		signIn := func(typed string) {
			// Chromium drops keys that come before a page's first paint.
			page.await(`document.activeElement == $("input[type=password]") && performance.getEntriesByName("first-contentful-paint").length`)
			page.call("Input.insertText", `{"text":"`+typed+`"}`)
			page.await(`$("input[type=password]").value`)
			page.press("Enter", 13)
		}
		page.visit(address + "/#endpoints")
		signIn("another")
		page.await(`document.body?.innerText.includes("not the token")`)
		page.picture("sign-in")
		signIn(token)
		page.await(`$("header .pill")?.textContent == "following" && !$("#tab-endpoints").hidden`)

		page.call("Network.clearBrowserCookies", "{}")
		page.await(`$("input[type=password]")`)

		page.visit(behindAPrefix(t, address, func(*http.Request) bool { return false }))
		page.await(`location.pathname == "/basalt/"`)
		signIn(token)
		page.await(`$("header .pill")?.textContent == "following" && location.pathname == "/basalt/"`)
	})

	selfSign(t, b, "renewed")
	p.Until("the renewed certificate", func() bool {
		_, name := get("/healthz")
		return name == "renewed"
	})
	p.Stop()
}

func TestWalletsServedBeyondLoopbackDrawAWarning(t *testing.T) {
	t.Parallel()
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	b.Setenv("WEB_TOKEN", "open-sesame")
	b.MustRun("wallet", "add", "-chain", "evm:1", "0x00000000000000000000000000000000000000aa")
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 2}), sim.NodeOptions{})
	for _, c := range []struct {
		addr, protected string
		warns           bool
	}{{":0", "false", true}, {":0", "true", false}, {"127.0.0.1:0", "false", false}} {
		b.Setenv("WEB_ADDR", c.addr)
		b.Setenv("WEB_PROTECT_READS", c.protected)
		if log := b.MustRun("-rpc", node.URL(), "-to", "2").Stderr; strings.Contains(log, "can read every wallet") != c.warns {
			t.Errorf("%+v:\n%s", c, log)
		}
	}
}
