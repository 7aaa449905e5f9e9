// Package loopback keeps tests from reaching other hosts, as one would that leaves a service at its
// public default. Importing it sends this process's HTTP requests for such hosts to a proxy that
// cannot exist. [Env] does the same for a program that a test starts.
package loopback

import (
	"net/http"
	"net/url"
	"os"
)

// Proxy refuses every connection, since nothing can listen on port 0.
const Proxy = "http://127.0.0.1:0"

// Env returns the variables that leave a program with only loopback.
func Env() map[string]string {
	return map[string]string{"HTTP_PROXY": Proxy, "HTTPS_PROXY": Proxy, "NO_PROXY": "localhost,127.0.0.1,::1"}
}

// net/http reads the variables once. They are then put back, so that go build can still fetch modules.
func init() {
	for name, value := range Env() {
		if before, was := os.LookupEnv(name); was {
			defer func() { _ = os.Setenv(name, before) }()
		} else {
			defer func() { _ = os.Unsetenv(name) }()
		}
		_ = os.Setenv(name, value) // fails only for an invalid name
	}
	_, _ = http.ProxyFromEnvironment(&http.Request{URL: &url.URL{}})
}
