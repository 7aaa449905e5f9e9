package fromjson

import (
	"encoding/base64"
	"encoding/hex"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/bech32"
)

// address reads a consensus address in hex, Bech32 or base64. Anything else is one that is not known.
func (d *Decoder) address() cosmos.Address {
	spelled := d.String()
	decode := base64.StdEncoding.AppendDecode
	if len(spelled) == hex.EncodedLen(len(cosmos.Address{})) {
		decode = hex.AppendDecode
	}
	var err error
	d.value, err = decode(d.value[:0], spelled)
	if address := cosmos.AddressFrom(d.value); err == nil && address.Known() {
		return address
	}
	_, data, _ := bech32.Decode(spelled)
	return cosmos.AddressFrom(data)
}

// consensusField reads a header's proposer or its validators' hash into consensus, unless that is nil.
func (d *Decoder) consensusField(field string, consensus *cosmos.Consensus) {
	switch {
	case consensus == nil:
		d.Skip()
	case field == "proposer_address":
		consensus.Proposer = d.address()
	default:
		consensus.ValidatorHash = d.Hash()
	}
}

// votes reads a Commit.
func (d *Decoder) votes() (votes []cosmos.Vote) {
	d.Within("signatures", func() {
		for range d.Items() {
			d.keep(source.VoteBytes)
			votes = append(votes, d.vote())
			d.Check(source.CheckValidators(len(votes)))
		}
	})
	return votes
}

func (d *Decoder) vote() (vote cosmos.Vote) {
	for field := range d.Fields() {
		switch string(field) {
		case "block_id_flag":
			vote.Signed = d.isSigned()
		case "validator_address":
			vote.Address = d.address()
		default:
			d.Skip()
		}
	}
	return vote
}

// isSigned reads a BlockIDFlag, which RPC gives as a number and REST by name.
func (d *Decoder) isSigned() bool {
	if d.Peek() != '"' {
		return d.Int() > cosmos.FlagAbsent
	}
	flag := string(d.String())
	return flag != "BLOCK_ID_FLAG_ABSENT" && flag != "BLOCK_ID_FLAG_UNKNOWN"
}

// ValidatorSet reads a page of the validators of a height, from RPC or REST.
func (d *Decoder) ValidatorSet(height int64) (set []cosmos.Address) {
	var answered int64
	for field := range d.Fields() {
		switch string(field) {
		case "block_height":
			answered = d.Int()
		case "validators":
			for range d.Items() {
				d.Within("address", func() { set = append(set, d.address()) })
				d.Check(source.CheckValidators(len(set)))
			}
		default:
			d.Skip()
		}
	}
	if answered != height {
		d.Failf("asked for the validators of height %d and got those of %d", height, answered)
	}
	return set
}

// Detail reads a field of a transaction's result that only a filter with TxDetails wants, into
// result. The log of one that is known to have succeeded is long, and is passed over.
func (d *Decoder) Detail(field string, result *cosmos.TxResult, hasCode bool) {
	switch {
	case result.Detail == nil || hasCode && result.Code == 0:
		d.Skip()
	case field == "codespace":
		result.Detail.Codespace = cosmos.LogText(d.String())
	default:
		result.Detail.Log = cosmos.LogText(d.String())
		d.keep(len(result.Detail.Log))
	}
}

// NewResult returns a transaction's result to fill, with a Detail if the filter wants one.
func (d *Decoder) NewResult() cosmos.TxResult { return d.filter.NewResult() }

// Messages reads a transaction as the LCD decodes it, and returns the JSON of its messages.
func (d *Decoder) Messages() (messages [][]byte) {
	if !d.filter.Messages {
		d.Skip()
		return nil
	}
	d.Within("body", func() {
		d.Within("messages", func() {
			for range d.Items() {
				message := d.Raw()
				d.keep(len(message))
				messages = append(messages, message)
			}
		})
	})
	return messages
}
