package config

import (
	"fmt"
	"math"
	"strings"
)

// Network names the chain and the nodes that serve it.
type Network struct {
	ChainID   string     `yaml:"chain_id" env:"LAVA_CHAIN_ID"` // Empty: not checked against the config.
	Endpoints []Endpoint `yaml:"endpoints"`
}

// Endpoint is one node or gateway.
type Endpoint struct {
	Name              string  `yaml:"name"`             // Empty unless the operator gave one.
	Kind              string  `yaml:"kind"`             // KindRPC or KindREST.
	URL               string  `yaml:"url" secret:"url"` // Without a trailing slash.
	Headers           Headers `yaml:"headers"`
	MaxInFlight       int     `yaml:"max_in_flight"`      // 0: no cap.
	RateLimit         float64 `yaml:"rate_limit"`         // Requests a second. 0: no limit.
	AttributeEncoding string  `yaml:"attribute_encoding"` // "auto", "plain" or "base64".
}

// Headers are HTTP headers to send. Their values are secrets.
type Headers map[string]string

// The kinds of endpoint.
const (
	KindRPC  = "rpc"
	KindREST = "rest"
)

const maxEndpoints = 256

// RequireEndpoints returns an *Error if there is no node to read. Load does not
// ask for one, because wallets, the demo and the database commands need none.
func (c *Config) RequireEndpoints() error {
	if len(c.Network.Endpoints) > 0 {
		return nil
	}
	return &Error{Problems: []string{
		"no node to read: pass -rpc URL, set LAVA_RPC_ENDPOINTS, or list network.endpoints in the config file",
	}}
}

func (n *Network) validate(c *checker) {
	if len(n.Endpoints) > maxEndpoints {
		c.fail("network.endpoints", "lists %d endpoints; at most %d are accepted", len(n.Endpoints), maxEndpoints)
		return
	}
	named := map[string]bool{}
	for i := range n.Endpoints {
		e, key := &n.Endpoints[i], fmt.Sprintf("network.endpoints[%d]", i)
		orDefault(&e.Kind, KindRPC)
		orDefault(&e.AttributeEncoding, "auto")
		c.oneOf(key+".kind", e.Kind, KindRPC, KindREST)
		c.oneOf(key+".attribute_encoding", e.AttributeEncoding, "auto", "plain", "base64")
		c.httpURL(key+".url", &e.URL)
		c.headers(key+".headers", e.Headers)
		between(c, key+".max_in_flight", e.MaxInFlight, 0, maxWorkers)
		between(c, key+".rate_limit", e.RateLimit, 0, math.MaxInt32)
		if e.Name != "" && named[e.Name] {
			c.fail(key+".name", "%q is taken; give each endpoint its own name", e.Name)
		}
		named[e.Name] = true
	}
}

// replace swaps all endpoints for plain RPC ones that came from a flag or a variable.
func (n *Network) replace(c *checker, from string, urls []string) {
	c.forget("network.endpoints")
	c.origins["network.endpoints"] = from
	n.Endpoints = nil
	for _, u := range urls {
		n.Endpoints = append(n.Endpoints, Endpoint{Kind: KindRPC, URL: u})
	}
}

func (n *Network) applyEnv(c *checker, getenv func(string) string) {
	many, one := splitList(getenv("LAVA_RPC_ENDPOINTS")), strings.TrimSpace(getenv("LAVA_RPC_ENDPOINT"))
	switch {
	case len(many) > 0:
		n.replace(c, "LAVA_RPC_ENDPOINTS", many)
	case one != "" && len(n.Endpoints) == 0:
		n.replace(c, "LAVA_RPC_ENDPOINT", []string{one})
	case one != "":
		n.Endpoints[0].URL = one
		c.origins["network.endpoints[0].url"] = "LAVA_RPC_ENDPOINT"
	}
}
