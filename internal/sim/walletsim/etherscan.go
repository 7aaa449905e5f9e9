package walletsim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"
)

const (
	etherscanPage   = 1000 // the free plan's
	etherscanWindow = 10_000
)

func (r *request) notOK(result string) {
	r.Reset()
	r.printf(`{"status":"0","message":"NOTOK","result":%q}`, result)
}

func (w *World) serveEtherscan(r *request) {
	o, _, isWallet := w.owner(r.query("address"))
	switch action := r.query("action"); {
	case w.cfg.Key != "" && r.query("apikey") != w.cfg.Key:
		r.notOK("Invalid API Key")
	case r.number("chainid", 0) != w.chainID:
		r.notOK("Missing or unsupported chainid parameter (required for v2 api)")
	case r.query("module") == "proxy":
		w.etherscanProxy(r, action)
	case action == "getblocknobytime":
		at := time.Unix(r.number("timestamp", 0), 0)
		if block := w.blockAt(at); block <= w.Head() && !at.Before(w.Time(0)) {
			r.printf(`{"status":"1","message":"OK","result":"%d"}`, block)
		} else {
			r.notOK("Error! No closest block found")
		}
	case !isWallet && r.query("txhash") == "":
		r.notOK("Error! Invalid address format")
	case action == "balance":
		r.printf(`{"status":"1","message":"OK","result":"%d"}`, &w.holdings(o)[native])
	case r.number("page", 1)*r.number("offset", 1) > etherscanWindow:
		r.notOK("Result window is too large, PageNo x Offset size must be less than or equal to 10000")
	default:
		w.etherscanList(r, o, action)
	}
}

func (w *World) etherscanProxy(r *request, method string) {
	params := []string{quote(r.query("txhash") + r.query("address"))}
	switch method {
	case "eth_getBlockByNumber":
		params = []string{quote(r.query("tag")), strconv.FormatBool(r.query("boolean") == "true")}
	case "eth_call":
		params = []string{fmt.Sprintf(`{"to":%s,"data":%s}`, quote(r.query("to")), quote(r.query("data")))}
	}
	c := &call{request: r, ID: json.RawMessage("1"), Method: method}
	for _, p := range params {
		c.Params = append(c.Params, json.RawMessage(p))
	}
	w.answer(c)
}

func (w *World) etherscanList(r *request, o owner, action string) {
	txs := w.txs(o, r.number("startblock", 0), r.number("endblock", w.Head()))
	if hash := r.query("txhash"); hash != "" {
		txs = slices.Values(slices.DeleteFunc([]*tx{w.byHash(hash)}, func(t *tx) bool { return t == nil }))
	}
	size := min(r.number("offset", etherscanPage), cmp.Or(w.cfg.ExplorerPage, etherscanPage))
	skip := (r.number("page", 1) - 1) * size
	row := func(t *tx, from, to string) {
		r.item(`{"blockNumber":"%d","timeStamp":"%d","hash":"%s","from":"%s","to":"%s",`, t.block, t.time.Unix(), t.hash, from, to)
	}
	r.WriteString(`{"status":"1","message":"OK","result":[`)
	empty := r.Len()
	switch action {
	case "txlist":
		for t := range window(only(txs, func(t *tx) bool { return t.sent || t.step == fund }), skip, size) {
			from, to := w.ends(t)
			row(t, from, to)
			isError := 0
			if t.failed() {
				isError = 1
			}
			r.printf(`"value":"%d","transactionIndex":"%d","gasUsed":"%d","gasPrice":"%d","isError":"%d","txreceipt_status":"%d","contractAddress":"","input":"0x"}`,
				t.value(), t.index, t.gas, t.gasFee, isError, 1-isError)
		}
	case "txlistinternal":
		for l := range window(legsOf(txs, func(l leg) bool { return l.way == internal }), skip, size) {
			row(l.tx, l.other, l.owner.address)
			r.printf(`"value":"%d","contractAddress":"","type":"call","traceId":"0_1","isError":"0","errCode":""}`, l.amount)
		}
	case "tokentx":
		for l := range window(legsOf(txs, isERC20), skip, size) {
			from, to := l.parties(l.in)
			row(l.tx, from, to)
			token := &w.tokens[l.token]
			r.printf(`"value":"%d","contractAddress":"%s","tokenSymbol":"%s","tokenDecimal":"%d","transactionIndex":"%d","gasUsed":"%d","gasPrice":"%d"}`,
				l.amount, token.address, token.symbol, token.decimals, l.index, l.gas, l.gasFee)
		}
	case "txnbridge": // no wallet here uses a bridge
	default:
		r.notOK("Error! Missing Or invalid Action name")
		return
	}
	if r.Len() == empty {
		r.Reset()
		r.WriteString(`{"status":"0","message":"No transactions found","result":[`)
	}
	r.WriteString("]}")
}
