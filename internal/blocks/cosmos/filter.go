package cosmos

import (
	"crypto/sha256"
	"slices"
)

// Filter says what to read of a block. The zero Filter reads only its header.
type Filter struct {
	Types    []string // of the events to keep
	AllTypes bool
	// BlockEvents asks for the events outside transactions too. Then every height costs a call,
	// and REST and gRPC endpoints cannot serve it.
	BlockEvents bool
	// TxHashes asks for every transaction's hash, even in a block with no wanted event.
	TxHashes bool
	// HashWrappers has a wrapped transaction hashed with its wrapper, as in the rows that the
	// first Basalt stored.
	HashWrappers bool
	// AllResults asks for every block's results, even where no event can be wanted.
	AllResults bool
	// TxDetails asks for each transaction's bytes, gas and error, and Messages for the node's own
	// decoding of it too, where that comes anyway.
	TxDetails, Messages bool
	// Consensus asks for each block's proposer and votes. Then every block is read whole.
	Consensus bool
}

// Join returns the filter that keeps all that either does.
func (f Filter) Join(other Filter) Filter {
	return Filter{
		Types:        slices.Concat(f.Types, other.Types),
		AllTypes:     f.AllTypes || other.AllTypes,
		BlockEvents:  f.BlockEvents || other.BlockEvents,
		TxHashes:     f.TxHashes || other.TxHashes,
		HashWrappers: f.HashWrappers || other.HashWrappers,
		AllResults:   f.AllResults || other.AllResults,
		TxDetails:    f.TxDetails || other.TxDetails,
		Messages:     f.Messages || other.Messages,
		Consensus:    f.Consensus || other.Consensus,
	}
}

// HashTx returns the hash of the transaction that a block holds as raw.
func (f *Filter) HashTx(raw []byte) Hash {
	if f.HashWrappers {
		return sha256.Sum256(raw)
	}
	return HashTx(raw)
}

// WantsResults reports whether the filter needs the results of a block with transactions.
func (f *Filter) WantsResults() bool { return f.WantsEvents() || f.TxDetails }

// NewResult returns a transaction's result to fill, with a Detail if the filter wants one.
func (f *Filter) NewResult() (result TxResult) {
	if f.TxDetails {
		result.Detail = &TxDetail{}
	}
	return result
}

// WantsEvents reports whether the filter can keep any event.
func (f *Filter) WantsEvents() bool { return f.AllTypes || len(f.Types) > 0 }

// Match returns an event's type as a string if it is wanted.
func (f *Filter) Match(eventType []byte) (string, bool) {
	if f.AllTypes {
		return string(eventType), true
	}
	for _, wanted := range f.Types {
		if wanted == string(eventType) {
			return wanted, true
		}
	}
	return "", false
}
