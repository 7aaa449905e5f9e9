package sim

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/http"
	"strconv"
	"strings"
)

const (
	rewardsRoute = "/lavanet/lava/subscription/estimated_provider_rewards/"
	atomTrace    = "27394FB092D2ECCD56123C74F36E4C1F926001CEADA9CA97EA622B25F41E5EB2"
)

// lcdState answers the queries of the snapshotters, at the height that the request pins.
func (v view) lcdState(r *http.Request) answer {
	height := cmp.Or(wholeNumber(r.Header.Get("X-Cosmos-Block-Height")), v.latest)
	chain, simulated := v.Ledger.(*Chain)
	var body string
	if simulated {
		body = chain.state(r.URL.Path, height)
	}
	switch {
	case body == "":
		return lcdError(http.StatusNotImplemented, 12, "Not Implemented")
	case height > v.latest:
		return lcdError(http.StatusInternalServerError, 2,
			"codespace sdk code 26: invalid height: cannot query with height in the future; please provide a valid height")
	case height < v.earliest:
		return lcdError(http.StatusInternalServerError, 2, fmt.Sprintf("codespace sdk code 18: invalid request: failed to load state at "+
			"height %d; version mismatch on immutable IAVL tree; version does not exist. Version has either been pruned, or is for a "+
			"future block height (latest height: %d)", height, v.latest))
	}
	a := lcdAnswer(literal(body))
	a.header = http.Header{"Grpc-Metadata-X-Cosmos-Block-Height": {strconv.FormatInt(height, 10)}}
	return a
}

// state is the reply of a route at a height, or "" for an unknown route.
func (c *Chain) state(path string, height int64) string {
	switch path {
	case "/cosmos/bank/v1beta1/supply":
		return fmt.Sprintf(`{"supply":[{"denom":"ulava","amount":"%d"}],"pagination":{"next_key":null,"total":"1"}}`, 1e15-height*1000)
	case "/cosmos/staking/v1beta1/validators":
		return c.staked()
	case "/ibc/apps/transfer/v1/denom_traces/" + atomTrace:
		return `{"denom_trace":{"path":"transfer/channel-0","base_denom":"uatom"}}`
	case "/lavanet/lava/epochstorage/provider_metadata/":
		return `{"MetaData":[` + joinJSON(c.cast.providers, func(p provider) string {
			return fmt.Sprintf(`{"provider":%q,"vault":%[1]q,"chains":[%s],"description":{"moniker":%q}}`, p.address, joinJSON(p.specs, strconv.Quote), p.moniker())
		}) + `]}`
	}
	for i, p := range c.cast.providers {
		if path == rewardsRoute+p.address+"/" {
			return p.rewards(newDice(c.noise(height, saltApp), uint64(i)), height)
		}
	}
	return ""
}

func (p provider) moniker() string {
	first := strings.Fields("Amber Cinder Flint Granite Jasper Magma Onyx Quartz Slate Zircon Mantle")
	second := strings.Fields("Nodes Relay Labs Works Infra Stake RPC")
	n := int(crc32.ChecksumIEEE([]byte(p.address)) >> 1)
	return first[n%len(first)] + " " + second[n%len(second)]
}

func (p provider) rewards(d dice, height int64) string {
	coin := func(denom string, amount int) string {
		return fmt.Sprintf(`{"denom":%q,"amount":"%d.000000000000000000"}`, denom, amount)
	}
	boost, subscription, pools := d.IntN(1e8), d.IntN(1e9), d.IntN(1e7)
	return fmt.Sprintf(`{"info":[{"source":"Boost: %[1]s","amount":[%[2]s]},{"source":"Pools: %[1]s","amount":[%[3]s]},`+
		`{"source":"Subscription: %[1]s","amount":[%[4]s]}],"total":[%[3]s,%[5]s],"recommended_block":"%[6]d"}`,
		p.specs[0], coin("ulava", boost), coin("ibc/"+atomTrace, pools), coin("ulava", subscription), coin("ulava", boost+subscription), height-1)
}

// CoinGecko answers /coins/{id}/history with a price fixed by the coin and the date.
func CoinGecko() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /coins/{id}/history", func(w http.ResponseWriter, r *http.Request) {
		id := strings.ToLower(r.PathValue("id"))
		base := 0.02 + float64(crc32.ChecksumIEEE([]byte(id))%500)/100
		swing := 0.7 + float64(crc32.ChecksumIEEE([]byte(id+r.URL.Query().Get("date")))%60)/100
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"id":%q,"market_data":{"current_price":{"usd":%.6f}}}`, id, base*swing)
	})
	return mux
}
