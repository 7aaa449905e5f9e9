package wallets

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

// The test's own server stands in for a public one: 0.0.0.0 leads to it, and is no loopback address.
func TestTheHarnessLetsNoRequestLeaveLoopback(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request got through") }))
	t.Cleanup(server.Close)
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	url := strings.Replace(server.URL, "127.0.0.1", "0.0.0.0", 1)
	b.Configure(fmt.Sprintf("wallets: {retries: 0, providers: [{type: evm-rpc, url: %q}], prices: [{type: defillama, url: %[1]q}]}", url))
	b.MustRun("wallet", "add", "0x00000000000000000000000000000000000abcde")
	b.Start().Until("the refusal", func() bool { return strings.Contains(b.MustRun("wallet", "list", "-json").Stdout, "refused") })
}
