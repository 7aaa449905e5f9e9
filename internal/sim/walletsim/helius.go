package walletsim

import "net/http"

// heliusPage is less than the 100 that may be asked for: a short page need not be the last.
const heliusPage = 97

func (w *World) serveHelius(r *request) {
	switch {
	case !w.unlocks(r, r.query("api-key")):
	case len(r.path) == 0:
		w.serveRPC(r)
	case len(r.path) == 4 && r.path[1] == "addresses":
		r.WriteByte('[')
		if o, _, ok := w.owner(r.path[2]); ok {
			w.heliusHistory(r, o)
		}
		r.WriteByte(']')
	default:
		r.refuse(http.StatusNotFound, `{"error":"not found"}`)
	}
}

func (w *World) heliusHistory(r *request, o owner) {
	first, end := w.firstAt(o, r.number("gte-slot", 0)), w.firstAt(o, r.number("lte-slot", w.Head())+1)
	if after := w.byHash(r.query("after-signature")); after != nil {
		first = max(first, after.n+1)
	}
	txs := w.numbered(o, first, end, 1)
	if r.query("sort-order") != "asc" {
		txs = w.numbered(o, end-1, first-1, -1)
	}
	txs = only(txs, func(t *tx) bool { return t.step != deposit || r.query("token-accounts") != "" })
	// The docs do not promise failed transactions.
	txs = only(txs, func(t *tx) bool { return t.errorText() == "null" })
	for t := range window(txs, 0, min(r.number("limit", heliusPage), heliusPage)) {
		accounts := w.accounts(t)
		r.item(`{"signature":%q,"slot":%d,"timestamp":%d,"fee":%d,"feePayer":%q,"transactionError":%s,"accountData":[`,
			t.hash, t.block, t.time.Unix(), t.fee(), accounts[0].key, t.errorText())
		for _, a := range accounts {
			r.item(`{"account":%q,"nativeBalanceChange":%d,"tokenBalanceChanges":[`, a.key, a.after-a.before)
			if token := &w.tokens[a.token]; a.token != native {
				r.printf(`{"userAccount":%q,"tokenAccount":%q,"mint":%q,"rawTokenAmount":{"tokenAmount":"%d","decimals":%d}}`,
					o.address, a.key, token.address, a.change, token.decimals)
			}
			r.WriteString("]}")
		}
		r.WriteString("]}")
	}
}
