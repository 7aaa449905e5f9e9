package config

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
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
	Kind              string  `yaml:"kind"`             // One of the kinds below.
	URL               string  `yaml:"url" secret:"url"` // Without a trailing slash.
	Path              string  `yaml:"path"`             // Of a store, in place of URL. Absolute.
	Headers           Headers `yaml:"headers"`
	MaxInFlight       int     `yaml:"max_in_flight"`      // 0: no cap.
	RateLimit         float64 `yaml:"rate_limit"`         // Requests a second. 0: no limit.
	AttributeEncoding string  `yaml:"attribute_encoding"` // "auto", "plain" or "base64".
	Disabled          bool    `yaml:"disabled"`           // It serves no blocks until the operator enables it.
}

// Headers are HTTP headers to send. Their values are secrets.
type Headers map[string]string

// The kinds of endpoint.
const (
	KindRPC   = "rpc"
	KindREST  = "rest"
	KindGRPC  = "grpc"
	KindStore = "store"
)

const maxEndpoints = 256

// RequireEndpoints returns an *Error if there is no node to read. Load does not
// ask for one, because wallets, the demo and the database commands need none.
func (c *Config) RequireEndpoints() error {
	if len(c.Network.Endpoints) > 0 {
		return nil
	}
	return &Error{Problems: []string{
		"no node to read: pass -rpc URL or -store DIR, set LAVA_RPC_ENDPOINTS, or list network.endpoints in the config file",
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
		if e.Path != "" {
			orDefault(&e.Kind, KindStore)
		}
		orDefault(&e.Kind, KindRPC)
		orDefault(&e.AttributeEncoding, "auto")
		c.oneOf(key+".kind", e.Kind, KindRPC, KindREST, KindGRPC, KindStore)
		c.oneOf(key+".attribute_encoding", e.AttributeEncoding, "auto", "plain", "base64")
		e.validateAddress(c, key)
		c.headers(key+".headers", e.Headers)
		between(c, key+".max_in_flight", e.MaxInFlight, 0, maxWorkers)
		between(c, key+".rate_limit", e.RateLimit, 0, math.MaxInt32)
		if e.Name != "" && named[e.Name] {
			c.fail(key+".name", "%q is taken; give each endpoint its own name", e.Name)
		}
		named[e.Name] = true
	}
}

// validateAddress wants a path of a store, and a URL of any other kind.
func (e *Endpoint) validateAddress(c *checker, key string) {
	switch {
	case e.Kind != KindStore && e.Path != "":
		c.fail(key+".path", "is only for kind: store; give kind: %s a url", e.Kind)
	case e.Kind == KindGRPC && e.URL != "" && !strings.Contains(e.URL, "://"):
		c.fail(key+".url", "must begin with http:// for plain gRPC or https:// for TLS, as in http://localhost:9090")
	case e.Kind != KindStore:
		c.httpURL(key+".url", &e.URL)
	case e.Path == "" || e.URL != "":
		c.fail(key+".path", "must be the node's home folder or its data folder; a store takes no url")
	default:
		absolute, err := filepath.Abs(e.Path)
		if err != nil {
			c.fail(key+".path", "%v", err)
		}
		e.Path = absolute
	}
}

// addStores adds the folders that came from -store.
func (n *Network) addStores(c *checker, folders []string) {
	for _, folder := range folders {
		c.origins[fmt.Sprintf("network.endpoints[%d].path", len(n.Endpoints))] = "-store"
		n.Endpoints = append(n.Endpoints, Endpoint{Kind: KindStore, Path: folder})
	}
}

// expandHome reads ~/ in a store's path as a shell does.
func (n *Network) expandHome(home string) {
	for i := range n.Endpoints {
		if rest, ok := strings.CutPrefix(n.Endpoints[i].Path, "~/"); ok && home != "" {
			n.Endpoints[i].Path = filepath.Join(home, rest)
		}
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
	firstNode := slices.IndexFunc(n.Endpoints, func(e Endpoint) bool { return e.Path == "" })
	switch {
	case len(many) > 0:
		n.replace(c, "LAVA_RPC_ENDPOINTS", many)
	case one != "" && len(n.Endpoints) == 0:
		n.replace(c, "LAVA_RPC_ENDPOINT", []string{one})
	case one != "":
		if firstNode < 0 {
			firstNode = len(n.Endpoints)
			n.Endpoints = append(n.Endpoints, Endpoint{Kind: KindRPC})
		}
		n.Endpoints[firstNode].URL = one
		c.origins[fmt.Sprintf("network.endpoints[%d].url", firstNode)] = "LAVA_RPC_ENDPOINT"
	}
}
