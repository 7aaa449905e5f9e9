package walletsim

import (
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const maxLlamaURL = 9000

// priced returns the tokens that have a price, by address or by CoinGecko's id.
var priced = sync.OnceValue(func() map[string]*token {
	evm, solana := tokensOf(false, false), tokensOf(true, false)
	known := map[string]*token{"ethereum": &evm[native], "solana": &solana[native]}
	for _, t := range slices.Concat(evm[1:], solana[1:]) {
		if t.usd > 0 {
			known[t.address] = &t
		}
	}
	return known
})

func llamaToken(id string) *token {
	_, name, _ := strings.Cut(id, ":")
	return priced()[name]
}

// livePrice is a token's price, which in a lively world wavers by about a percent if the time is now.
func (w *World) livePrice(t *token, at int64) string {
	if !w.cfg.Lively || time.Now().Unix()-at > 5 {
		return t.priceText(at)
	}
	return strconv.FormatFloat(t.price(at)*(1+t.swing/25*math.Sin(float64(at)/11+t.usd)), 'f', 8, 64)
}

// serveDefiLlama answers with a sample close to each time, not at it.
func (w *World) serveDefiLlama(r *request) {
	r.WriteString(`{"coins":{`)
	var wanted map[string][]int64
	switch {
	case len(r.http.RequestURI) > maxLlamaURL:
		r.refuse(http.StatusRequestURITooLong, "")
		return
	case len(r.path) == 4 && r.path[1] == "historical":
		at, _ := strconv.ParseInt(r.path[2], 10, 64)
		for id := range strings.SplitSeq(r.path[3], ",") {
			if t := llamaToken(id); t != nil {
				r.item(`%q:{"symbol":%q,"decimals":%d,"price":%s,"timestamp":%d}`, id, t.symbol, t.decimals, w.livePrice(t, at), at+1)
			}
		}
	case r.route() == "/batchHistorical" && json.Unmarshal([]byte(r.query("coins")), &wanted) == nil:
		for id, times := range wanted {
			if t := llamaToken(id); t != nil {
				r.item(`%q:{"symbol":%q,"prices":[`, id, t.symbol)
				for _, at := range times {
					r.item(`{"timestamp":%d,"price":%s,"confidence":0.99}`, at+1, t.priceText(at))
				}
				r.WriteString("]}")
			}
		}
	default:
		r.refuse(http.StatusBadRequest, `{"message":"bad request"}`)
		return
	}
	r.WriteString("}}")
}

// serveCoinGecko serves hourly charts of up to 90 days.
func (w *World) serveCoinGecko(r *request) {
	const longest = 90 * 24 * priceStep
	from, to := r.number("from", 0), r.number("to", 0)
	if !strings.HasSuffix(r.route(), "/market_chart/range") || len(r.path) < 4 || to-from > longest {
		r.refuse(http.StatusBadRequest, `{"error":"bad request"}`)
		return
	}
	t := priced()[r.path[len(r.path)-3]]
	if t == nil {
		r.refuse(http.StatusNotFound, `{"error":"coin not found"}`)
		return
	}
	r.WriteString(`{"prices":[`)
	for at := (from + priceStep - 1) / priceStep * priceStep; at <= to; at += priceStep {
		r.item("[%d,%s]", at*1000, t.priceText(at))
	}
	r.WriteString("]}")
}
