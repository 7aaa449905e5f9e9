package walletsim

import (
	"net/http"
	"strings"
)

const (
	mobulaPage = 100
	nativeMark = "0xeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee"
)

func (w *World) serveMobula(r *request) {
	if !w.unlocks(r, r.http.Header.Get("Authorization")) {
		return
	}
	switch o, ok := w.walletAt(r, r.query("wallet")); {
	case !ok:
	case r.route() == "/2/wallet/activity":
		w.mobulaActivity(r, o)
	case r.route() == "/1/wallet/portfolio":
		r.WriteString(`{"data":{"assets":[`)
		held := w.holdings(o)
		for i, t := range w.tokens {
			r.item(`{"asset":{"symbol":%q},"contracts_balances":[{"address":%q,"chainId":%q,"balance":%g,"balanceRaw":"%d","decimals":%d}]}`,
				t.symbol, w.mobulaContract(i), w.cfg.Chain, t.float(&held[i]), &held[i], t.decimals)
		}
		r.WriteString("]}}")
	default:
		r.refuse(http.StatusNotFound, `{"message":"Route not found"}`)
	}
}

func (w *World) mobulaContract(token int) string {
	return strings.Replace(w.tokens[token].address, "native", nativeMark, 1)
}

// mobulaActivity leaves out failed transactions, which moved nothing.
func (w *World) mobulaActivity(r *request, o owner) {
	txs := w.between(o, (r.number("from", 0)+999)/1000, r.number("to", 1<<45)/1000, r.query("order") != "asc")
	txs = only(txs, func(t *tx) bool { return !t.failed() && (t.step != junk || r.query("filterSpam") == "false") })
	r.WriteString(`{"backfillStatus":"processed","data":[`)
	for t := range window(txs, r.number("offset", 0), min(r.number("limit", mobulaPage), mobulaPage)) {
		r.item(`{"chainId":%q,"txHash":%q,"txDateMs":%d,"txBlockNumber":%d,"txIndex":%d,"txRawFeesNative":"%d","actions":[`,
			w.cfg.Chain, t.hash, t.time.UnixMilli(), t.block, t.index, t.fee())
		legs := t.legs
		if t.step == buy || t.step == swapIn || t.step == sell || t.step == swapOut {
			spent, _ := legs[0].amount.Float64()
			received, _ := legs[1].amount.Float64()
			r.item(`{"model":"swap","swapAssetOut":{"contract":%q},"swapRawAmountOut":%g,"swapAssetIn":{"contract":%q},"swapRawAmountIn":%g}`,
				w.mobulaContract(legs[0].token), spent, w.mobulaContract(legs[1].token), received)
			legs = legs[2:]
		}
		for _, l := range legs {
			kind, direction := "TOKEN", "OUT"
			if l.token == native {
				kind = "NATIVE"
			}
			if l.in {
				direction = "IN"
			}
			if from, to := t.parties(l.in); l.token != nft && l.way != wrapper {
				r.item(`{"model":"transfer","transferType":"%s_%s","transferRawAmount":"%d","transferFromAddress":%q,"transferToAddress":%q,"transferAsset":{"contract":%q}}`,
					kind, direction, l.amount, from, to, w.mobulaContract(l.token))
			}
		}
		r.WriteString("]}")
	}
	r.WriteString("]}")
}
