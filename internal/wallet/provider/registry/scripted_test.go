package registry_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
)

const (
	me       = "0xa1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1"
	stranger = "0xeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee01"
	router   = "0x7171717171717171717171717171717171717171"
	token    = "0x2020202020202020202020202020202020202020"
	weth     = "0xc02aaa39b223fe8d0a0e5c4f27ead9083c756cc2"
)

// object is JSON as the scripted node writes it.
type object = map[string]any

// scriptedTx costs its sender a fee of 1.
type scriptedTx struct {
	from, to string
	value    int64
	input    string
	failed   bool
	logs     []scriptedLog
	calls    []scriptedCall

	block int64
	index int
}

type scriptedLog struct {
	contract string
	topics   []string
	amount   int64
}

type scriptedCall struct {
	kind, from, to string
	value          int64
	failed         bool
	calls          []scriptedCall
}

func word(address string) string { return "0x" + evm.Word(address) }

func transfer(contract, from, to string, amount int64) scriptedLog {
	return scriptedLog{contract, []string{evm.TransferTopic, word(from), word(to)}, amount}
}

func wrapperEvent(topic, holder string, amount int64) scriptedLog {
	return scriptedLog{weth, []string{topic, word(holder)}, amount}
}

func pays(from, to string, value int64) scriptedCall {
	return scriptedCall{kind: "call", from: from, to: to, value: value}
}

func (tx *scriptedTx) hash() string { return fmt.Sprintf("0x%056x%08x", tx.block, tx.index) }

func (tx *scriptedTx) root() scriptedCall {
	return scriptedCall{"call", tx.from, tx.to, tx.value, tx.failed, tx.calls}
}

// gain is the coin that a call and those below it gave an address.
func (c scriptedCall) gain(address string) (sum int64) {
	if c.failed {
		return 0
	}
	if c.kind != "delegatecall" && c.to == address {
		sum += c.value
	}
	if c.kind != "delegatecall" && c.from == address {
		sum -= c.value
	}
	for _, below := range c.calls {
		sum += below.gain(address)
	}
	return sum
}

// scriptedNode is an EVM node that serves hand-written blocks.
type scriptedNode struct {
	chain       wallet.Chain
	blocks      [][]*scriptedTx
	withdrawals map[int64]int64 // gwei that a block pays me
	traces      []string        // the tracing methods that it offers
	stateFrom   int64           // the oldest block whose state it has
	logsFrom    int64           // the oldest block whose logs it lists
	contract    bool            // whether I have code
	scanBlocks  int64
	// tamper may give another reply: a result, or an object with a code, which is an error.
	tamper func(method string, params []json.RawMessage) any

	mu    sync.Mutex
	asked map[string]int
}

const opening = 1000 // my coin in the first block

func (n *scriptedNode) mine(txs ...scriptedTx) {
	if n.blocks == nil {
		n.blocks = make([][]*scriptedTx, 1)
	}
	var block []*scriptedTx
	for i, tx := range txs {
		tx.block = int64(len(n.blocks))
		tx.index = i
		block = append(block, &tx)
	}
	n.blocks = append(n.blocks, block)
}

func (n *scriptedNode) skip(blocks int) {
	for range blocks {
		n.mine()
	}
}

func (n *scriptedNode) head() int64 { return int64(len(n.blocks) - 1) }

func (n *scriptedNode) txs(from, to int64) []*scriptedTx {
	return slices.Concat(n.blocks[from : to+1]...)
}

func (n *scriptedNode) open(t *testing.T) *provider.Router {
	n.asked = map[string]int{}
	if n.chain == "" {
		n.chain = wallet.Ethereum
	}
	server := httptest.NewServer(n)
	t.Cleanup(server.Close)
	return (&rig{t: t}).openSpecs(provider.Options{},
		provider.Spec{Type: "evm-rpc", URL: server.URL, Chains: []wallet.Chain{n.chain}, ScanBlocks: n.scanBlocks})
}

func (n *scriptedNode) query() provider.Query {
	return provider.Query{Chain: n.chain, Wallet: me, Range: span.Range{To: n.head()}}
}

// read returns my whole history, and its poorest quality.
func (n *scriptedNode) read(t *testing.T) (actions []wallet.Action, quality wallet.Quality) {
	t.Helper()
	quality = wallet.Exact
	opened := n.open(t)
	for _, page := range (&rig{t: t}).pages(opened, n.query()) {
		actions = append(actions, page.Actions...)
		quality = min(quality, page.Quality)
	}
	return actions, quality
}

func (n *scriptedNode) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Method string
		Params []json.RawMessage
	}
	_ = json.NewDecoder(r.Body).Decode(&call)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.asked[call.Method]++
	var answer any
	if n.tamper != nil {
		answer = n.tamper(call.Method, call.Params)
	}
	if answer == nil {
		answer = n.answer(call.Method, call.Params)
	}
	reply := object{"result": answer}
	if refusal, ok := answer.(object); ok && refusal["code"] != nil {
		reply = object{"error": refusal}
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (n *scriptedNode) answer(method string, params []json.RawMessage) any {
	var first, second string
	var filter struct {
		FromBlock, ToBlock, Data string
		FromAddress, ToAddress   []string
		Topics                   [][]string
	}
	params = append(params, nil, nil)
	_, _, _ = json.Unmarshal(params[0], &first), json.Unmarshal(params[1], &second), json.Unmarshal(params[0], &filter)
	number := func(hex string) int64 {
		block, _ := strconv.ParseInt(hex, 0, 64)
		return block
	}
	var tx *scriptedTx
	if len(first) == len(word(me)) {
		tx = n.blocks[number(first[:58])][number("0x"+first[58:])]
	}
	switch {
	case !strings.HasPrefix(method, "eth_") && !slices.Contains(n.traces, method):
		return object{"code": -32601, "message": "no such method"}
	case strings.HasPrefix(second, "0x") && number(second) < n.stateFrom:
		return object{"code": -32000, "message": "missing trie node"}
	}
	switch method {
	case "eth_chainId":
		return evm.Hex(int64(n.chain.ID()))
	case "eth_blockNumber":
		return evm.Hex(n.head())
	case "eth_getBlockByNumber":
		return n.block(number(first))
	case "eth_getTransactionByHash":
		return sent(tx)
	case "eth_getTransactionReceipt":
		return placed(tx, object{"status": map[bool]string{false: "0x1", true: "0x0"}[tx.failed], "gasUsed": "0x1", "effectiveGasPrice": "0x1", "logs": logsOf(nil, tx)})
	case "eth_getLogs":
		return logsOf(filter.Topics, n.txs(min(max(number(filter.FromBlock), n.logsFrom), number(filter.ToBlock)+1), number(filter.ToBlock))...)
	case "eth_getBalance":
		coin, _ := n.state(number(second))
		return evm.Hex(coin)
	case "eth_getTransactionCount":
		_, nonce := n.state(number(second))
		return evm.Hex(nonce)
	case "eth_getCode":
		return map[bool]string{false: "0x", true: "0x60"}[n.contract]
	case "eth_call":
		return map[string]string{"0x313ce567": fmt.Sprintf("0x%064x", 6), "0x95d89b41": fmt.Sprintf("0x%x%s", "TKN", strings.Repeat("0", 58))}[filter.Data]
	case "trace_transaction":
		return flatFrames(tx)
	case "trace_block":
		return flatFrames(n.blocks[number(first)]...)
	case "trace_filter":
		return slices.DeleteFunc(flatFrames(n.txs(number(filter.FromBlock), number(filter.ToBlock))...), func(frame object) bool {
			action := frame["action"].(object)
			return filter.FromAddress != nil && action["from"] != filter.FromAddress[0] || filter.ToAddress != nil && action["to"] != filter.ToAddress[0]
		})
	case "debug_traceTransaction":
		return callTree(tx.root())
	}
	trees := []object{}
	for _, tx := range n.blocks[number(first)] {
		trees = append(trees, object{"txHash": tx.hash(), "result": callTree(tx.root())})
	}
	return trees
}

func (n *scriptedNode) state(block int64) (coin, nonce int64) {
	coin = opening
	for _, tx := range n.txs(0, block) {
		coin += tx.root().gain(me)
		if tx.from == me {
			coin--
			nonce++
		}
	}
	for at, gwei := range n.withdrawals {
		if at <= block {
			coin += gwei * 1e9
		}
	}
	return coin, nonce
}

func blockHash(block int64) string { return fmt.Sprintf("0xb%063x", block+1) }

func (n *scriptedNode) block(number int64) object {
	txs := []object{}
	for _, tx := range n.blocks[number] {
		txs = append(txs, sent(tx))
	}
	return object{
		"number": evm.Hex(number), "hash": blockHash(number), "parentHash": blockHash(number - 1), "timestamp": evm.Hex(1_700_000_000 + number),
		"transactions": txs, "logsBloom": fmt.Sprintf("0x%0512x", len(logsOf(nil, n.blocks[number]...))),
		"withdrawals": []object{{"address": me, "amount": evm.Hex(n.withdrawals[number])}},
	}
}

func placed(tx *scriptedTx, o object) object {
	o["transactionHash"] = tx.hash()
	o["blockNumber"] = evm.Hex(tx.block)
	o["blockHash"] = blockHash(tx.block)
	o["transactionIndex"] = evm.Hex(int64(tx.index))
	return o
}

func sent(tx *scriptedTx) object {
	return object{"hash": tx.hash(), "from": tx.from, "to": tx.to, "value": evm.Hex(tx.value), "input": "0x" + tx.input}
}

func logsOf(filter [][]string, txs ...*scriptedTx) []object {
	logs := []object{}
	for _, tx := range txs {
		for _, log := range tx.logs {
			fits := len(filter) <= len(log.topics)
			for i, choices := range filter {
				fits = fits && (choices == nil || slices.Contains(choices, log.topics[i]))
			}
			if fits {
				logs = append(logs, placed(tx, object{"address": log.contract, "topics": log.topics, "data": fmt.Sprintf("0x%064x", log.amount)}))
			}
		}
	}
	return logs
}

func flatFrames(txs ...*scriptedTx) []object {
	frames := []object{}
	var flatten func(*scriptedTx, scriptedCall, []int)
	flatten = func(tx *scriptedTx, c scriptedCall, path []int) {
		frames = append(frames, placed(tx, object{
			"type": "call", "traceAddress": path, "error": map[bool]string{true: "Reverted"}[c.failed],
			"action": object{"callType": c.kind, "from": c.from, "to": c.to, "value": evm.Hex(c.value)},
		}))
		for i, below := range c.calls {
			flatten(tx, below, append(slices.Clone(path), i))
		}
	}
	for _, tx := range txs {
		flatten(tx, tx.root(), []int{})
	}
	return frames
}

func callTree(c scriptedCall) object {
	var calls []object
	for _, below := range c.calls {
		calls = append(calls, callTree(below))
	}
	return object{
		"type": strings.ToUpper(c.kind), "from": c.from, "to": c.to, "value": evm.Hex(c.value),
		"error": map[bool]string{true: "execution reverted"}[c.failed], "calls": calls,
	}
}
