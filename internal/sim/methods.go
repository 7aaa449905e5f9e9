package sim

import (
	"bytes"
	"cmp"
	"fmt"
)

var errNoMethod = &rpcError{Code: -32601, Message: "Method not found"}

// call runs one RPC method. It returns a writer of the result, or the error.
func (v view) call(c rpcCall) (func(wire), *rpcError) {
	var atHeight func(int64) (func(wire), *rpcError)
	switch {
	case c.invalid != nil:
		return nil, c.invalid
	case c.Method == "status":
		return v.status, nil
	case c.Method == "genesis":
		return v.genesis, nil
	case c.Method == "blockchain" && !v.opts.NoBlockchain:
		return v.blockchain(c.From, c.To)
	case c.Method == "abci_query":
		return v.abciQuery(c.path), nil
	case c.Method == "validators" && v.decodable() != nil:
		atHeight = func(height int64) (func(wire), *rpcError) {
			return v.decodable().validatorSet(height, max(1, c.page), rpcSpelling), nil
		}
	case c.Method == "block":
		atHeight = v.block
	case c.Method == "block_results":
		atHeight = v.blockResults
	case c.Method == "header" && v.opts.Dialect != Comet34:
		atHeight = v.header
	default:
		return nil, errNoMethod
	}
	height := cmp.Or(c.From, v.latest)
	if reason := v.refusal(height); reason != "" {
		return nil, internalError(reason)
	}
	return atHeight(height)
}

func literal(json string) func(wire) { return func(w wire) { w.text(json) } }

func (v view) writeNodeInfo(w wire, idKey string) {
	w.text(`{"protocol_version":{"p2p":"8","block":"11","app":"0"},"`, idKey, `":"`).hash(emptyHash[:20], rpcSpelling)
	w.text(`","listen_addr":"tcp://127.0.0.1:26656","network":"`, v.ID(), `","version":"`, v.opts.Dialect.String(),
		`","channels":"402021222330386061","moniker":"simulated","other":{"tx_index":"on","rpc_address":"tcp://127.0.0.1:26657"}}`)
}

func (v view) status(w wire) {
	earliest, latest := v.earliest, v.latest
	if v.has(FalseTip, 0) {
		latest += 1000
	}
	if v.has(FalseHorizon, 0) {
		earliest = v.First()
	}
	end := func(name string, height int64) {
		v.writeBlockHash(w.text(`"`, name, `_block_hash":"`), height)
		w.text(`","`, name, `_app_hash":"`).hash(emptyHash[:], rpcSpelling)
		w.text(`","`, name, `_block_height":"`).number(height).text(`","`, name, `_block_time":"`).time(v.TimeOf(height)).text(`",`)
	}
	v.writeNodeInfo(w.text(`{"node_info":`), "id")
	w.text(`,"sync_info":{`)
	end("latest", latest)
	end("earliest", earliest)
	w.text(`"catching_up":false},"validator_info":{"address":"`).hash(emptyHash[:20], rpcSpelling)
	w.text(`","pub_key":{"type":"tendermint/PubKeyEd25519","value":"`).hash(emptyHash[:], lcdSpelling).text(`"},"voting_power":"0"}}`)
}

func (v view) genesis(w wire) {
	w.text(`{"genesis":{"genesis_time":"`).time(v.TimeOf(v.First())).text(`","chain_id":"`, v.ID(), `","initial_height":"`).number(v.First())
	w.text(`","consensus_params":`, consensusParams, `,"app_hash":"","app_state":{}}}`)
}

// blockchain gives at most 20 metas, newest first, and silently drops the low end of a wider range.
func (v view) blockchain(from, to int64) (func(wire), *rpcError) {
	if from < 0 || to < 0 {
		return nil, internalError("heights must be non-negative")
	}
	to = min(cmp.Or(to, v.latest), v.latest)
	from = max(from, v.earliest, to-19)
	if from > to {
		return nil, internalError(fmt.Sprintf("min height %d can't be greater than max height %d", from, to))
	}
	return func(w wire) {
		w.text(`{"last_height":"`).number(v.latest).text(`","block_metas":[`)
		for height := to; height >= from; height-- {
			w.comma(int(to - height))
			if v.has(NullBlock, height) {
				w.text("null")
			} else {
				v.writeMeta(w, height)
			}
		}
		w.text("]}")
	}, nil
}

func (v view) header(height int64) (func(wire), *rpcError) {
	if v.has(NullBlock, height) {
		return literal(`{"header":null}`), nil
	}
	return func(w wire) {
		v.writeHeader(w.text(`{"header":`), v.swapped(OtherBlock, height))
		w.text("}")
	}, nil
}

func (v view) block(height int64) (func(wire), *rpcError) {
	if v.has(NullBlock, height) {
		return literal(`{"block_id":{"hash":"","parts":{"total":0,"hash":""}},"block":null}`), nil
	}
	return func(w wire) { v.writeBlock(w, v.swapped(OtherBlock, height)) }, nil
}

func (v view) blockResults(height int64) (func(wire), *rpcError) {
	switch {
	case v.has(NotPersisting, height) && v.opts.Dialect.finalizes():
		return nil, internalError("node is not persisting finalize block responses")
	case v.has(NotPersisting, height):
		return nil, internalError("node is not persisting abci responses")
	case v.has(MissingResults, height) || height > v.executed:
		return nil, internalError(fmt.Sprintf("could not find results for height #%d", height))
	case v.has(NullReply, height):
		return literal("null"), nil
	}
	served := v.swapped(OtherHeight, height)
	results := v.resultsAt(served, v.opts.Dialect)
	txs := results.txs[:v.shownTxs(height, served)]
	if v.has(WrongResults, height) && len(txs) > 0 {
		failed := []byte(`{"code":11,"data":null,"log":"out of gas","gas_wanted":"900000","gas_used":"900001","events":[]}`)
		txs = append([][]byte{failed}, txs[1:]...)
	}
	return func(w wire) {
		w.text(`{"height":"`).number(served).text(`","txs_results":`)
		if len(txs) == 0 {
			w.text("null")
		} else {
			w.text("[")
			for i, tx := range txs {
				if v.has(LostEvents, height) {
					tx = bytes.ReplaceAll(tx, []byte(`"lava_relay_payment"`), []byte(`"message"`))
				}
				w.comma(i).raw(tx)
			}
			w.text("]")
		}
		w.raw(results.rest)
	}, nil
}
