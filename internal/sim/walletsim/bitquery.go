package walletsim

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The arguments that are picked out of a GraphQL query, which is not parsed.
var (
	cubeName  = regexp.MustCompile(`rows: (\w+)\(`)
	isArg     = regexp.MustCompile(`is: "(\w+)"`)
	sinceArg  = regexp.MustCompile(`since: "([^"]+)"`)
	fromArg   = regexp.MustCompile(`ge: "(\d+)"`)
	toArg     = regexp.MustCompile(`le: "(\d+)"`)
	countArg  = regexp.MustCompile(`count: (\d+)`)
	offsetArg = regexp.MustCompile(`offset: (\d+)`)
)

func (w *World) serveBitquery(r *request) {
	if !w.unlocks(r, strings.TrimPrefix(r.http.Header.Get("Authorization"), "Bearer ")) {
		return
	}
	var body struct{ Query string }
	_ = json.Unmarshal(r.body, &body) // an unreadable query names no cube
	arg := func(pattern *regexp.Regexp) string {
		if m := pattern.FindStringSubmatch(body.Query); m != nil {
			return m[1]
		}
		return ""
	}
	number := func(pattern *regexp.Regexp) int64 {
		n, _ := strconv.ParseInt(arg(pattern), 10, 64)
		return n
	}
	row := func(t *tx) {
		r.item(`{"Block":{"Number":"%d","Time":%q},"Transaction":{"Hash":%q,"Index":"%d"},`, t.block, t.time.Format(time.RFC3339), t.hash, t.index)
	}
	r.WriteString(`{"data":{"EVM":{"rows":[`)
	o, _, isWallet := w.owner(arg(isArg))
	switch cube := arg(cubeName); {
	case cube == "Blocks":
		block := w.Head()
		if strings.Contains(body.Query, "ascending") {
			since, _ := time.Parse(time.RFC3339, arg(sinceArg)) // the zero time if there is none
			block = max(w.blockAt(since), w.cfg.FirstSlot)
		}
		if block <= w.Head() {
			r.printf(`{"Block":{"Number":"%d"}}`, block)
		}
	case cube == "Transactions" && isWallet:
		sent := only(w.txs(o, number(fromArg), number(toArg)), func(t *tx) bool { return t.sent })
		for t := range window(sent, number(offsetArg), number(countArg)) {
			row(t)
			r.printf(`"Fee":{"SenderFee":%q}}`, w.tokens[native].whole(t.fee()))
		}
	case cube == "Transfers" && isWallet:
		skipsFailed := strings.Contains(body.Query, "Success: true")
		txs := only(w.txs(o, number(fromArg), number(toArg)), func(t *tx) bool { return !skipsFailed || !t.failed() })
		for l := range window(legsOf(txs, func(l leg) bool { return l.way != wrapper }), number(offsetArg), number(countArg)) {
			row(l.tx)
			from, to := l.parties(l.in)
			token := &w.tokens[l.token]
			r.printf(`"Transfer":{"Amount":%q,"Sender":%q,"Receiver":%q,"Currency":{"SmartContract":%q,"Symbol":%q,"Decimals":%d,"Native":%t,"Fungible":%t}}}`,
				token.whole(l.amount), from, to, strings.Replace(token.address, "native", "0x", 1), token.symbol, token.decimals,
				l.token == native, l.token != nft)
		}
	default:
		r.Reset()
		r.WriteString(`{"data":null,"errors":[{"message":"Cannot query this field on type EVM"}]}`)
		return
	}
	r.WriteString("]}}}")
}
