package chaintxs

import (
	"bytes"

	"github.com/basalt-indexer/basalt/internal/blocks/codec"
	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
)

// envelope is the part of a transaction that has been the same on every chain since SDK 0.40.
// A block's entry that is no transaction gets an envelope without messages.
type envelope struct {
	messages []packed
	memo     []byte
	fee      []coin
	keys     []packed // the public keys of the signers that give one
}

// packed is an Any.
type packed struct{ typeURL, value []byte }

type coin struct{ denom, amount []byte }

// openEnvelope reads a TxRaw.
func openEnvelope(raw []byte) (e envelope) {
	const body, authInfo = 1, 2
	tx := protoscan.Of(raw)
	for field := range tx.Fields() {
		switch field {
		case body:
			e.readBody(tx)
		case authInfo:
			e.readAuthInfo(tx)
		}
	}
	for _, message := range e.messages {
		if !isTypeURL(message.typeURL) {
			return envelope{}
		}
	}
	if tx.Err() != nil || len(e.messages) == 0 {
		return envelope{}
	}
	return e
}

func isTypeURL(url []byte) bool {
	unprintable := func(r rune) bool { return r <= ' ' || r > '~' }
	return len(url) <= codec.MaxName && bytes.Contains(url, []byte("/")) && !bytes.ContainsFunc(url, unprintable)
}

func (e *envelope) readBody(body *protoscan.Scanner) {
	const message, memo = 1, 2
	for field := range body.Fields() {
		switch field {
		case message:
			typeURL, value := readPair(body)
			e.messages = append(e.messages, packed{typeURL, value})
		case memo:
			e.memo = body.Bytes()
		}
	}
}

func (e *envelope) readAuthInfo(info *protoscan.Scanner) {
	const signer, fee, signerKey, feeAmount = 1, 2, 1, 1
	for field := range info.Fields() {
		switch field {
		case signer:
			info.Within(signerKey, func() {
				typeURL, value := readPair(info)
				e.keys = append(e.keys, packed{typeURL, value})
			})
		case fee:
			info.Within(feeAmount, func() {
				denom, amount := readPair(info)
				e.fee = append(e.fee, coin{denom, amount})
			})
		}
	}
}

// readPair reads a message whose fields 1 and 2 are bytes, as those of an Any and a Coin are.
// Neither is nil.
func readPair(message *protoscan.Scanner) (first, second []byte) {
	first, second = []byte{}, []byte{}
	for field := range message.Fields() {
		switch field {
		case 1:
			first = message.Bytes()
		case 2:
			second = message.Bytes()
		}
	}
	return first, second
}
