package config

import (
	"cmp"
	"reflect"
	"slices"
)

// Clone returns a copy whose endpoints may be changed. Its other lists are shared.
func (cfg *Config) Clone() *Config {
	clone := *cfg
	clone.Network.Endpoints = slices.Clone(cfg.Network.Endpoints)
	return &clone
}

// WithStartOf returns cfg with the settings that only a restart changes taken from running.
func (cfg *Config) WithStartOf(running *Config) *Config {
	next := cfg.Clone()
	next.Instance = running.Instance
	next.Network.ChainID = running.Network.ChainID
	next.Indexer.EndHeight = running.Indexer.EndHeight
	next.Database = running.Database
	next.DataDir = running.DataDir
	next.Web = running.Web
	next.GraphQL = running.GraphQL
	next.Log.Format = running.Log.Format
	next.Log.File = running.Log.File
	next.UI = running.UI
	return next
}

// SameEndpoint reports whether two entries stand for one node: they have one name or, without names, one address.
func SameEndpoint(a, b Endpoint) bool {
	return a.Name == b.Name && (a.Name != "" || SameAddress(a, b))
}

// SameAddress reports whether two entries are reached in the same way.
func SameAddress(a, b Endpoint) bool { return a.Kind == b.Kind && a.URL == b.URL && a.Path == b.Path }

// counterpart returns the index in to of the entry that stands for from[i], or -1.
// Entries that cannot be told apart are paired in their order.
func counterpart(from []Endpoint, i int, to []Endpoint) int {
	earlier := 0
	for _, e := range from[:i] {
		if SameEndpoint(e, from[i]) {
			earlier++
		}
	}
	for j, e := range to {
		if !SameEndpoint(e, from[i]) {
			continue
		}
		if earlier == 0 {
			return j
		}
		earlier--
	}
	return -1
}

// Tuning is what an operator has changed in a running process: the workers, the batch size, each
// endpoint's max_in_flight and disabled, and endpoints added at the end of the list.
type Tuning struct {
	Filed   *Config // as the file had it
	Running *Config
}

// Added returns the endpoints that the file lacks.
func (t Tuning) Added() []Endpoint {
	return t.Running.Network.Endpoints[len(t.Filed.Network.Endpoints):]
}

// IsZero reports whether nothing was changed.
func (t Tuning) IsZero() bool {
	return t.Filed.Indexer.FetchWorkers == t.Running.Indexer.FetchWorkers && t.Filed.Indexer.FetchBatchSize == t.Running.Indexer.FetchBatchSize &&
		reflect.DeepEqual(t.Filed.Network.Endpoints, t.Running.Network.Endpoints)
}

// Over returns file with the tuning kept, except where the file has changed the same setting.
func (t Tuning) Over(file *Config) *Config { return t.merge(file, false) }

func (t Tuning) merge(file *Config, overrule bool) *Config {
	next := file.Clone()
	carry(&next.Indexer.FetchWorkers, t.Filed.Indexer.FetchWorkers, t.Running.Indexer.FetchWorkers, overrule)
	carry(&next.Indexer.FetchBatchSize, t.Filed.Indexer.FetchBatchSize, t.Running.Indexer.FetchBatchSize, overrule)
	filed := t.Filed.Network.Endpoints
	for i, running := range t.Running.Network.Endpoints {
		var before Endpoint
		j := file.Network.clash(running)
		if i < len(filed) {
			before = filed[i]
			j = counterpart(filed, i, file.Network.Endpoints)
		} else if j < 0 {
			next.Network.Endpoints = append(next.Network.Endpoints, running)
			continue
		}
		if j >= 0 {
			carry(&next.Network.Endpoints[j].MaxInFlight, before.MaxInFlight, running.MaxInFlight, overrule)
			carry(&next.Network.Endpoints[j].Disabled, before.Disabled, running.Disabled, overrule)
		}
	}
	return next
}

func carry[T comparable](inFile *T, filed, running T, overrule bool) {
	if running != filed && (overrule || *inFile == filed) {
		*inFile = running
	}
}

// filedAs returns t.Filed, plus each change of the tuning that file now has too.
func (t Tuning) filedAs(file *Config) *Config {
	filed := t.Filed.Clone()
	adopt(&filed.Indexer.FetchWorkers, file.Indexer.FetchWorkers, t.Running.Indexer.FetchWorkers)
	adopt(&filed.Indexer.FetchBatchSize, file.Indexer.FetchBatchSize, t.Running.Indexer.FetchBatchSize)
	if !slices.ContainsFunc(t.Added(), func(e Endpoint) bool { return file.Network.clash(e) < 0 }) {
		filed.Network.Endpoints = append(filed.Network.Endpoints, t.Added()...)
	}
	for i := range filed.Network.Endpoints {
		if j := counterpart(filed.Network.Endpoints, i, file.Network.Endpoints); j >= 0 {
			inFile, running := file.Network.Endpoints[j], t.Running.Network.Endpoints[i]
			adopt(&filed.Network.Endpoints[i].MaxInFlight, inFile.MaxInFlight, running.MaxInFlight)
			adopt(&filed.Network.Endpoints[i].Disabled, inFile.Disabled, running.Disabled)
		}
	}
	return filed
}

func adopt[T comparable](filed *T, inFile, running T) {
	if inFile == running {
		*filed = running
	}
}

// clash returns the index of an endpoint with e's name or address, or -1.
func (n *Network) clash(e Endpoint) int {
	return slices.IndexFunc(n.Endpoints, func(other Endpoint) bool { return SameEndpoint(e, other) || SameAddress(e, other) })
}

// WithEndpoint returns cfg with one more endpoint at the end, validated. The error is an *Error.
func (cfg *Config) WithEndpoint(e Endpoint) (*Config, error) {
	next := cfg.Clone()
	next.Network.Endpoints = append(next.Network.Endpoints, e)
	c := newChecker()
	next.Network.validate(c)
	e = next.Network.Endpoints[len(cfg.Network.Endpoints)]
	if i := cfg.Network.clash(e); i >= 0 && len(c.problems) == 0 {
		c.fail("", "that node is in the list already, as %s", cmp.Or(cfg.Network.Endpoints[i].Name, "an endpoint without a name"))
	}
	return next, c.err()
}
