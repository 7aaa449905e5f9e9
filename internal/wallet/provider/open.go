package provider

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// MaxScanBlocks is the most that [Spec.ScanBlocks] may be.
const MaxScanBlocks = 50_000

// New returns a router over the given providers. It makes no request.
func New(types []Type, specs []Spec, opts Options) (*Router, error) {
	specs = slices.Clone(specs)
	kinds, endpoints := make([]Type, len(specs)), make([]fleet.Spec, len(specs))
	for i := range specs {
		spec := &specs[i]
		var err error
		kinds[i], err = spec.resolve(types)
		if err != nil {
			return nil, fmt.Errorf("provider %d (%.40s): %w", i+1, spec.Type, err)
		}
		endpoints[i] = fleet.Spec{
			Name: spec.Name, Kind: spec.Type, URL: spec.URL, Headers: spec.Headers,
			Secrets: []string{spec.APIKey}, RateLimit: spec.RateLimit,
		}
	}
	all, err := wire.NewFleet(endpoints, opts.Timeout, opts.Retries, opts.Log)
	if err != nil {
		return nil, fmt.Errorf("providers: %w", err)
	}
	r := &Router{fleet: all, routes: map[wallet.Chain]*route{}}
	for i, endpoint := range all.Endpoints() {
		for _, chain := range specs[i].Chains {
			if r.routes[chain] == nil {
				r.routes[chain] = &route{fleet: all, network: opts.Networks.Of(chain)}
			}
			route := r.routes[chain]
			source := kinds[i].Connect(Conn{Client: wire.Client{Endpoint: endpoint}, Spec: specs[i], Network: route.network})
			route.members = append(route.members, &member{Source: source, endpoint: endpoint})
		}
	}
	for _, chain := range r.Chains() {
		if err := r.routes[chain].pairFinders(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// resolve finds the spec's type, fills in its defaults and checks the result.
func (s *Spec) resolve(types []Type) (Type, error) {
	i := slices.IndexFunc(types, func(t Type) bool { return t.Name == s.Type })
	if i < 0 {
		return Type{}, fmt.Errorf("unknown type: use one of %s", strings.Join(Names(types), ", "))
	}
	kind := types[i]
	if len(s.Chains) == 0 {
		s.Chains = []wallet.Chain{wallet.Ethereum}
		if !kind.Serves(wallet.Ethereum) {
			s.Chains[0] = wallet.Solana
		}
	}
	s.Chains = slices.Compact(slices.Sorted(slices.Values(s.Chains)))
	for _, chain := range s.Chains {
		if !kind.Serves(chain) {
			return kind, fmt.Errorf("it does not serve %s: take that chain out of its chains", chain)
		}
	}
	switch plain := kind.URL == ""; {
	case plain && s.URL == "":
		return kind, errors.New("url is missing: give the node's address")
	case plain && len(s.Chains) > 1:
		return kind, errors.New("a node serves one chain: add a provider for each")
	case plain && s.APIKey != "":
		return kind, errors.New("a node takes no api_key: put the key in its url or headers")
	case s.ScanBlocks < 0 || s.ScanBlocks > MaxScanBlocks:
		return kind, fmt.Errorf("scan_blocks is %d: it may be up to %d", s.ScanBlocks, MaxScanBlocks)
	case s.URL == "" && s.APIKey == "":
		return kind, errors.New("api_key is missing")
	case s.URL == "":
		s.URL, s.RateLimit = kind.URL, cmp.Or(s.RateLimit, kind.RateLimit)
	}
	if kind.URL != "" {
		s.Name = cmp.Or(s.Name, kind.Name)
	}
	return kind, nil
}

// Names returns the names of the types.
func Names(types []Type) []string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Name
	}
	return names
}
