package walletsim

import (
	"fmt"
	"slices"
	"strings"
)

const (
	transferTopic   = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"
	depositTopic    = "0xe1fffcc4923d04b559f4d29a8bfc6cda04eb5b0d3c460751c2402c5c5cc9109c"
	withdrawalTopic = "0x7fcf532c15f0a6db0bd6d0e038bea71d30d808c7d98cb3bf7268a95bf5081b65"
)

var evmMethods = map[string]func(*World, *call){
	"eth_chainId":               func(w *World, c *call) { c.printf(`"%#x"`, w.chainID) },
	"eth_blockNumber":           func(w *World, c *call) { c.printf(`"%#x"`, w.Head()) },
	"eth_getBlockByNumber":      (*World).getBlock,
	"eth_getTransactionByHash":  withTx((*World).writeTransaction),
	"eth_getTransactionReceipt": withTx((*World).writeReceipt),
	"trace_transaction":         withTraces(withTx((*World).traceTransaction)),
	"trace_filter":              withTraces((*World).traceFilter),
	"eth_getCode":               func(_ *World, c *call) { c.WriteString(`"0x"`) },
	"eth_getLogs":               (*World).getLogs,
	"eth_call":                  withState((*World).ethCall),
	"eth_getBalance":            withState(withOwner(func(w *World, c *call, o owner) { c.printf(`"%#x"`, &w.holdingsAt(o, w.stateOf(c))[native]) })),
	"eth_getTransactionCount":   withState(withOwner(func(w *World, c *call, o owner) { c.printf(`"%#x"`, w.nonce(o, w.stateOf(c))) })),
}

func withTx(write func(*World, *request, *tx)) func(*World, *call) {
	return func(w *World, c *call) {
		if t := w.byHash(param[string](c, 0)); t != nil {
			write(w, c.request, t)
		} else {
			c.WriteString("null")
		}
	}
}

func withOwner(write func(*World, *call, owner)) func(*World, *call) {
	return func(w *World, c *call) {
		if o, _, ok := w.owner(param[string](c, 0)); ok {
			write(w, c, o)
		} else {
			c.fail(-32602, "invalid address")
		}
	}
}

// stateOf returns the block whose state a call asks for.
func (w *World) stateOf(c *call) int64 {
	if tag := param[string](c, 1); strings.HasPrefix(tag, "0x") {
		return parseHex(tag)
	}
	return w.Head()
}

// withState refuses a call for a state that the node does not have.
func withState(method func(*World, *call)) func(*World, *call) {
	return func(w *World, c *call) {
		switch depth := w.Head() - w.stateOf(c); {
		case depth < 0:
			c.fail(-32000, "header not found")
		case w.cfg.StateBlocks > 0 && depth >= w.cfg.StateBlocks:
			c.fail(-32000, "missing trie node")
		default:
			method(w, c)
		}
	}
}

func (w *World) nonce(o owner, block int64) (sent int) {
	for n := range w.firstAt(o, block+1) {
		if _, dropped := w.forkOf(n, w.blockOf(o, n)); isSent(n) && !dropped {
			sent++
		}
	}
	return sent
}

func (w *World) blockHash(block int64) string {
	fork, _ := w.fork(block)
	return w.encode(noise(32, uint64(block), uint64(fork)))
}

// ends returns a transaction's sender and recipient. A stranger's token
// transfer is sent to the token, so it does not name the wallet.
func (w *World) ends(t *tx) (from, to string) {
	if !t.sent && t.step != fund {
		return t.other, w.tokens[t.legs[0].token].address
	}
	return t.parties(!t.sent)
}

func (w *World) getBlock(c *call) {
	block := parseHex(param[string](c, 0))
	if block > w.Head() {
		c.WriteString("null")
		return
	}
	c.printf(`{"number":"%#x","hash":%q,"parentHash":%q,"timestamp":"%#x","transactions":[`,
		block, w.blockHash(block), w.blockHash(block-1), w.Time(block).Unix())
	for i := 0; i < w.cfg.Wallets && param[bool](c, 1); i++ {
		o, _, _ := w.owner(w.Address(i))
		for t := range w.txs(o, block, block) {
			c.comma()
			w.writeTransaction(c.request, t)
		}
	}
	c.WriteString("]}")
}

func (w *World) place(t *tx) string {
	return fmt.Sprintf(`"blockNumber":"%#x","blockHash":%q,"transactionIndex":"%#x"`, t.block, w.blockHash(t.block), t.index)
}

func (w *World) writeTransaction(r *request, t *tx) {
	from, to := w.ends(t)
	r.printf(`{"hash":%q,%s,"from":%q,"to":%q,"value":"%#x","gasPrice":"%#x","input":"0x"}`, t.hash, w.place(t), from, to, t.value(), t.gasFee)
}

func (w *World) writeReceipt(r *request, t *tx) {
	status := 1
	if t.failed() {
		status = 0
	}
	r.printf(`{"transactionHash":%q,%s,"status":"%#x","gasUsed":"%#x","effectiveGasPrice":"%#x","contractAddress":null,`,
		t.hash, w.place(t), status, t.gas, t.gasFee)
	if w.rollup() {
		r.printf(`"l1Fee":"%#x",`, t.l1Fee)
	}
	r.WriteString(`"logs":[`)
	w.writeLogs(r, t, nil)
	r.WriteString("]}")
}

func topicOf(address string) string { return "0x" + strings.Repeat("0", 24) + address[2:] }

// writeLogs writes the transaction's logs that match a filter's topics.
func (w *World) writeLogs(r *request, t *tx, filter [][]string) {
	for i, l := range t.legs {
		from, to := t.parties(l.in)
		topics, data := []string{transferTopic, topicOf(from), topicOf(to)}, fmt.Sprintf("0x%064x", l.amount)
		switch {
		case l.token == native:
			continue
		case l.token == nft:
			topics, data = append(topics, data), "0x"
		case l.way == wrapper && l.in:
			topics = []string{depositTopic, topicOf(to)}
		case l.way == wrapper:
			topics = []string{withdrawalTopic, topicOf(from)}
		}
		matches := len(filter) <= len(topics)
		for j, choices := range filter {
			matches = matches && (choices == nil || slices.Contains(choices, topics[j]))
		}
		if matches {
			r.item(`{"address":%q,"topics":["%s"],"data":%q,%s,"transactionHash":%q,"logIndex":"%#x","removed":false}`,
				w.tokens[l.token].address, strings.Join(topics, `","`), data, w.place(t), t.hash, i)
		}
	}
}

// getLogs serves filters that name one wallet in their last topic.
func (w *World) getLogs(c *call) {
	filter := param[struct {
		FromBlock, ToBlock string
		Topics             [][]string
	}](c, 0)
	from, to := parseHex(filter.FromBlock), parseHex(filter.ToBlock)
	var party string
	if n := len(filter.Topics); n > 1 && len(filter.Topics[n-1]) == 1 {
		party = strings.Replace(filter.Topics[n-1][0], strings.Repeat("0", 24), "", 1)
	}
	switch o, _, ok := w.owner(party); {
	case !ok || from > to:
		c.fail(-32602, "invalid block range params")
	case to > w.Head():
		c.fail(-32602, "block range extends beyond current head block")
	case w.cfg.LogRange > 0 && to-from >= w.cfg.LogRange:
		c.fail(-32000, fmt.Sprintf("eth_getLogs is limited to a %d blocks range", w.cfg.LogRange))
	default:
		c.WriteByte('[')
		for t := range w.txs(o, from, to) {
			w.writeLogs(c.request, t, filter.Topics)
		}
		c.WriteByte(']')
	}
}

func (w *World) ethCall(c *call) {
	message := param[struct{ To, Data string }](c, 0)
	i := slices.IndexFunc(w.tokens, func(t token) bool { return t.address == message.To })
	holder, isBalance := strings.CutPrefix(message.Data, "0x70a08231"+strings.Repeat("0", 24))
	switch o, _, _ := w.owner(holder); {
	case i < 0:
		c.WriteString(`"0x"`)
	case message.Data == "0x313ce567" && i != nft:
		c.printf(`"0x%064x"`, w.tokens[i].decimals)
	case message.Data == "0x95d89b41":
		symbol := w.tokens[i].symbol
		c.printf(`"0x%064x%064x%x%s"`, 32, len(symbol), symbol, strings.Repeat("00", 32-len(symbol)))
	case isBalance && o.raw != nil:
		c.printf(`"0x%064x"`, &w.holdingsAt(o, w.stateOf(c))[i])
	default:
		c.fail(3, "execution reverted")
	}
}
