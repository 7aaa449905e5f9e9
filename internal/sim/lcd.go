package sim

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

const maxPageSize = 100

func planLCD(r *http.Request) plan {
	route := func(method string, height int64, answer func(view) answer) plan {
		return plan{Request{[]Call{{method, height, height}}}, answer}
	}
	path, query := r.URL.Path, r.URL.Query()
	if name, ok := strings.CutPrefix(path, "/cosmos/base/tendermint/v1beta1/blocks/"); ok {
		height := wholeNumber(name) // 0 for "latest"
		return route("lcd_block", height, func(v view) answer { return v.lcdBlock(cmp.Or(height, v.latest)) })
	}
	if name, ok := strings.CutPrefix(path, "/cosmos/base/tendermint/v1beta1/validatorsets/"); ok {
		page := int(max(0, wholeNumber(query.Get("pagination.offset"))))/maxPageSize + 1
		return route("lcd_validators", wholeNumber(name), func(v view) answer { return v.lcdValidatorSet(wholeNumber(name), page) })
	}
	switch path {
	case "/cosmos/base/tendermint/v1beta1/node_info":
		return route("lcd_node_info", 0, view.lcdNodeInfo)
	case "/cosmos/tx/v1beta1/txs":
		height := filterHeight(cmp.Or(query.Get("events"), query.Get("query")))
		return route("lcd_txs", height, func(v view) answer { return v.lcdSearch(query) })
	}
	return route("lcd_state", 0, func(v view) answer { return v.lcdState(r) })
}

// wholeNumber is 0 for anything else.
func wholeNumber(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func filterHeight(filter string) int64 { return wholeNumber(strings.TrimPrefix(filter, "tx.height=")) }

func lcdAnswer(body func(wire)) answer { return answer{status: http.StatusOK, body: body} }

func lcdError(status, code int, message string) answer {
	return answer{status: status, body: literal(fmt.Sprintf(`{"code":%d,"message":%q,"details":[]}`, code, message))}
}

func (v view) lcdNodeInfo() answer {
	return lcdAnswer(func(w wire) {
		v.writeNodeInfo(w.text(`{"default_node_info":`), "default_node_id")
		w.text(`,"application_version":{"name":"lava","app_name":"lavad","version":"","build_deps":[],"cosmos_sdk_version":"`,
			v.opts.Dialect.sdkVersion(), `"}}`)
	})
}

func (v view) lcdBlock(height int64) answer {
	if height > v.latest {
		return lcdError(http.StatusBadRequest, 3, "requested block height is bigger then the chain length")
	}
	if reason := v.refusal(height); reason != "" {
		return lcdError(http.StatusInternalServerError, 2, reason)
	}
	if v.has(NullBlock, height) {
		return lcdAnswer(literal(`{"block_id":null,"block":null,"sdk_block":null}`))
	}
	return lcdAnswer(func(w wire) { v.writeLCDBlock(w, v.swapped(OtherBlock, height), v.opts.Dialect) })
}

func (v view) lcdValidatorSet(height int64, page int) answer {
	if v.decodable() == nil {
		return lcdError(http.StatusNotImplemented, 12, "Not Implemented")
	}
	if reason := v.refusal(height); reason != "" {
		return lcdError(http.StatusInternalServerError, 2, reason)
	}
	return lcdAnswer(v.decodable().validatorSet(height, page, lcdSpelling))
}

// lcdSearch is the tx search by height. Heights that are not indexed yet look like empty blocks.
func (v view) lcdSearch(query url.Values) answer {
	filter, missing := "events", "must declare at least one event to search"
	if v.opts.Dialect.finalizes() {
		filter, missing = "query", "query cannot be empty"
	}
	if !query.Has(filter) {
		return lcdError(http.StatusBadRequest, 3, missing)
	}
	height := filterHeight(query.Get(filter))
	served, total := v.swapped(OtherHeight, height), 0
	if v.First() <= height && height <= min(v.latest, v.executed) && !v.has(MissingResults, height) && !v.has(NullReply, height) {
		total = v.shownTxs(height, served)
	}
	if v.has(NotPersisting, height) {
		return lcdError(http.StatusInternalServerError, 2, "transaction indexing is disabled")
	}
	if height < v.earliest && total > 0 {
		return lcdError(http.StatusInternalServerError, 13, "runtime error: invalid memory address or nil pointer dereference")
	}

	page, size := paging(query, v.opts.Dialect)
	if pages := max(1, (total+size-1)/size); page > pages {
		return lcdError(http.StatusInternalServerError, 2, fmt.Sprintf("page should be within [1, %d] range, given %d", pages, page))
	}
	first := (page - 1) * size
	count := min(size, total-first)
	return lcdAnswer(func(w wire) {
		w.text(`{"txs":[`)
		for i := range count {
			v.writeTx(w.comma(i), served, first+i)
		}
		w.text(`],"tx_responses":[`)
		for i := range count {
			v.writeTxResponse(w.comma(i), served, first+i, v.opts.Dialect)
		}
		if v.opts.Dialect == Comet34 {
			w.text(`],"pagination":{"next_key":null,"total":"`).number(int64(total)).text(`"}}`)
		} else {
			w.text(`],"pagination":null,"total":"`).number(int64(total)).text(`"}`)
		}
	})
}

// paging reads the one style that the SDK version knows and ignores the other.
func paging(query url.Values, d Dialect) (page, size int) {
	number := func(name string) int { return max(0, int(wholeNumber(query.Get(name)))) }
	if d == Comet34 {
		size = cmp.Or(number("pagination.limit"), maxPageSize)
		return number("pagination.offset")/size + 1, min(size, maxPageSize)
	}
	return cmp.Or(number("page"), 1), min(cmp.Or(number("limit"), maxPageSize), maxPageSize)
}
