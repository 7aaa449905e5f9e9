package chaintxs

import (
	"bytes"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/pure/bech32"
	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
)

// The events that name signers.
const txEvent, messageEvent = "tx", "message"

// signers returns the addresses that signed the transaction. It prefers the node's acc_seq events,
// which hold for every kind of key. An early SDK emits none, nor does a transaction that fails before
// its signatures are checked: then it goes by the keys. An EVM transaction has no key, only a sender.
func (e *entry) signers() []string {
	if named := e.addressesIn(txEvent, "acc_seq"); len(named) > 0 {
		return named
	}
	if len(e.keys) > 0 {
		return e.keyOwners()
	}
	return slices.DeleteFunc(e.addressesIn(messageEvent, "sender"), func(address string) bool { return !strings.HasPrefix(address, "0x") })
}

// addressesIn returns the addresses that begin the values of an attribute, each once.
func (e *entry) addressesIn(eventType, attribute string) (found []string) {
	for i := range e.events {
		if e.events[i].Type != eventType {
			continue
		}
		for key, value := range e.events[i].Attrs() {
			if string(key) != attribute {
				continue
			}
			address, _, _ := bytes.Cut(bytes.ToLower(value), []byte("/"))
			if isAddress(address) && !slices.Contains(found, string(address)) {
				found = append(found, string(address))
			}
		}
	}
	return found
}

// keyOwners returns the addresses in the messages that belong to the transaction's public keys.
// A key alone does not tell the chain's prefix.
func (e *entry) keyOwners() (signers []string) {
	named := finder{}
	named.inMessages(e.messages)
	owners := map[cosmos.Address]string{}
	for _, address := range named.sorted() {
		prefix, data, _ := bech32.Decode([]byte(address))
		if account := cosmos.AddressFrom(data); account.Known() && owners[account] == "" {
			owners[account] = bech32.Encode(strings.TrimSuffix(prefix, "valoper"), data)
		}
	}
	for _, key := range e.keys {
		public, _ := readPair(protoscan.Of(key.value))
		if owner := owners[cosmos.AddressOfKey(string(key.typeURL), public)]; owner != "" {
			signers = append(signers, owner)
		}
	}
	return signers
}
