package walletsim

import (
	"net/http"
	"time"
)

const moralisPage = 100

func (w *World) serveMoralis(r *request) {
	switch {
	case !w.unlocks(r, r.http.Header.Get("X-Api-Key")):
	case r.number("chain", 1) != w.chainID:
		r.refuse(http.StatusBadRequest, `{"message":"chain must be a valid enum value"}`)
	case r.route() == "/dateToBlock":
		date, _ := time.Parse(time.RFC3339, r.query("date"))
		block := w.blockAt(date)
		// "Now" is the head, even if a test has moved that into the future.
		if block > w.Head() || time.Since(date) < 5*time.Second {
			block = w.Head()
		} else if block > 0 && w.Time(block).Sub(date) > date.Sub(w.Time(block-1)) {
			block--
		}
		r.printf(`{"block":%d,"timestamp":%d,"hash":%q}`, block, w.Time(block).Unix(), w.blockHash(block))
	case len(r.path) == 3 && r.path[0] == "wallets":
		if o, ok := w.walletAt(r, r.path[1]); ok {
			w.moralisWallet(r, o)
		}
	default:
		r.refuse(http.StatusNotFound, `{"message":"Cannot GET this path"}`)
	}
}

func (w *World) moralisWallet(r *request, o owner) {
	switch r.path[2] {
	case "stats":
		r.printf(`{"transactions":{"total":"%d"}}`, w.nonce(o, w.Head()))
	case "tokens":
		r.WriteString(`{"cursor":null,"result":[`)
		held := w.holdings(o)
		for i, t := range w.tokens {
			if i == native {
				t.address = nativeMark
			}
			r.item(`{"token_address":%q,"symbol":%q,"decimals":%d,"balance":"%d","possible_spam":%t,"native_token":%t}`,
				t.address, t.symbol, t.decimals, &held[i], i == spam, i == native)
		}
		r.WriteString("]}")
	default:
		w.moralisHistory(r, o)
	}
}

// moralisHistory uses a transaction's number as the cursor.
func (w *World) moralisHistory(r *request, o owner) {
	first, end, step := w.firstAt(o, r.number("from_block", 0)), w.firstAt(o, r.number("to_block", w.Head())+1), 1
	if r.query("order") != "ASC" {
		first, end, step = end-1, first-1, -1
	}
	room := min(r.number("limit", moralisPage), moralisPage)
	r.WriteString(`{"result":[`)
	for t := range w.numbered(o, int(r.number("cursor", int64(first))), end, step) {
		if room--; room < 0 {
			r.printf(`],"cursor":"%d"}`, t.n)
			return
		}
		w.moralisTx(r, t)
	}
	r.WriteString(`],"cursor":null}`)
}

func (w *World) moralisTx(r *request, t *tx) {
	from, to := w.ends(t)
	status := 1
	if t.failed() {
		status = 0
	}
	r.item(`{"hash":"%s","block_number":"%d","block_timestamp":"%s","transaction_index":"%d","from_address":"%s","to_address":"%s","value":"%d",`+
		`"receipt_status":"%d","receipt_gas_used":"%d","gas_price":"%d","transaction_fee":"0.%018d","erc20_transfers":[`,
		t.hash, t.block, t.time.Format("2006-01-02T15:04:05.000Z"), t.index, from, to, t.value(), status, t.gas, t.gasFee, t.fee())
	for _, l := range t.legs {
		if from, to := t.parties(l.in); isERC20(l) {
			token := &w.tokens[l.token]
			r.item(`{"address":"%s","from_address":"%s","to_address":"%s","value":"%d","token_decimals":"%d","token_symbol":"%s","possible_spam":%t}`,
				token.address, from, to, l.amount, token.decimals, token.symbol, l.token == spam)
		}
	}
	r.WriteString(`],"native_transfers":[`)
	for _, l := range t.legs {
		if from, to := t.parties(l.in); l.token == native {
			// The service sometimes calls a transaction's own value internal.
			r.item(`{"from_address":"%s","to_address":"%s","value":"%d","internal_transaction":%t}`,
				from, to, l.amount, l.way == internal || t.n%5 == 0)
		}
	}
	r.WriteString("]}")
}
