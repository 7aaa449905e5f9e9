package fromproto

import (
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/bech32"
)

// Address reads a consensus address, which the SDK's own messages give in Bech32.
func (d *Decoder) Address() cosmos.Address {
	spelled := d.Bytes()
	if len(spelled) > len(cosmos.Address{}) {
		_, spelled, _ = bech32.Decode(spelled)
	}
	return cosmos.AddressFrom(spelled)
}

// votes reads a Commit.
func (d *Decoder) votes() (votes []cosmos.Vote) {
	const signature, flag, address = 4, 1, 2
	d.Within(signature, func() {
		var vote cosmos.Vote
		for field := range d.Fields() {
			switch field {
			case flag:
				vote.Signed = d.Int() > cosmos.FlagAbsent
			case address:
				vote.Address = d.Address()
			}
		}
		d.keep(source.VoteBytes)
		votes = append(votes, vote)
		d.Fail(source.CheckValidators(len(votes)))
	})
	return votes
}

// ValidatorsInfo reads a state store's note about the validators of a height. It has their set
// only now and then, and otherwise names the height at which that last changed.
func (d *Decoder) ValidatorsInfo() (set []cosmos.Address, changedAt int64) {
	const setField, changed, validator, address = 1, 2, 1, 1
	for field := range d.Fields() {
		switch field {
		case setField:
			d.Within(validator, func() {
				d.Within(address, func() { set = append(set, d.Address()) })
			})
		case changed:
			changedAt = d.height()
		}
	}
	return set, changedAt
}

// NewResult returns a transaction's result to fill, with a Detail if the filter wants one.
func (d *Decoder) NewResult() cosmos.TxResult { return d.batch.Filter.NewResult() }

// Codespace reads a result's codespace, if the filter wants details.
func (d *Decoder) Codespace(result *cosmos.TxResult) {
	if result.Detail != nil {
		result.Detail.Codespace = cosmos.LogText(d.Bytes())
	}
}

// Log reads the log of a result whose code has been read. It keeps only a failure's.
func (d *Decoder) Log(result *cosmos.TxResult) {
	if result.Detail != nil && result.Code != 0 {
		result.Detail.Log = cosmos.LogText(d.Bytes())
		d.keep(len(result.Detail.Log))
	}
}
