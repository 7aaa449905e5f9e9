package loopback_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/basalt-indexer/basalt/internal/testkit/loopback"
)

// No request is sent: the test only asks where each would go.
func TestOnlyLoopbackIsReachedDirectly(t *testing.T) {
	for address, direct := range map[string]bool{
		"https://prices.invalid": false, "http://node.invalid:8545": false,
		"http://127.0.0.1:8545": true, "https://localhost": true, "http://[::1]": true,
	} {
		proxy, err := http.ProxyFromEnvironment(httptest.NewRequest(http.MethodGet, address, nil))
		if err != nil || (proxy == nil) != direct || !direct && proxy.String() != loopback.Proxy {
			t.Errorf("%s goes through %v: %v", address, proxy, err)
		}
	}
	if os.Getenv("HTTPS_PROXY") == loopback.Proxy {
		t.Error("the build tools that tests run would inherit the proxy")
	}
}
