package walletsim

import (
	"net/http"
	"strings"
)

const debankPage = 20

func (w *World) serveDeBank(r *request) {
	if !w.unlocks(r, r.http.Header.Get("Accesskey")) {
		return
	}
	// The native coin's id is the chain's.
	id := func(token int) string {
		return strings.Replace(w.tokens[token].address, "native", r.query("chain_id"), 1)
	}
	switch o, ok := w.walletAt(r, r.query("id")); {
	case !ok:
	case r.route() == "/user/history_list":
		r.WriteString(`{"history_list":[`)
		for t := range window(w.between(o, 0, r.number("start_time", 1<<35)-1, true), 0, min(r.number("page_count", debankPage), debankPage)) {
			r.item(`{"id":%q,"idx":0,"time_at":%d.0,"is_scam":%t`, t.hash, t.time.Unix(), t.step == junk)
			for i, side := range []string{"sends", "receives"} {
				r.item(`%q:[`, side)
				for _, l := range t.legs {
					if l.in == (i == 1) && !t.failed() {
						r.item(`{"token_id":%q,"amount":%g}`, id(l.token), w.tokens[l.token].float(l.amount))
					}
				}
				r.WriteByte(']')
			}
			r.WriteByte('}')
		}
		r.WriteString("]}")
	case r.route() == "/user/token_list":
		r.WriteByte('[')
		held := w.holdings(o)
		for i, t := range w.tokens {
			rough, _ := held[i].Float64()
			r.item(`{"id":%q,"symbol":%q,"decimals":%d,"amount":%g,"raw_amount":%g,"raw_amount_hex_str":"%#x","is_scam":%t}`,
				id(i), t.symbol, t.decimals, t.float(&held[i]), rough, &held[i], i == spam)
		}
		r.WriteByte(']')
	default:
		r.refuse(http.StatusNotFound, `{"message":"not found"}`)
	}
}
