package registry_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
)

const noState = math.MaxInt64

var traceMethods = []string{"trace_filter", "trace_block", "debug_traceBlockByNumber", "trace_transaction", "debug_traceTransaction"}

var (
	sale = scriptedTx{
		from: me, to: router, calls: []scriptedCall{pays(weth, router, 30), pays(router, me, 30)},
		logs: []scriptedLog{transfer(token, me, stranger, 6), transfer(weth, stranger, router, 30), wrapperEvent(evm.WithdrawalTopic, router, 30)},
	}
	refunded = scriptedTx{
		from: me, to: router, value: 50, input: "fb3bdb41", calls: []scriptedCall{pays(router, weth, 43), pays(router, me, 7)},
		logs: []scriptedLog{wrapperEvent(evm.DepositTopic, router, 43), transfer(token, stranger, me, 9)},
	}
	saleForAnother = scriptedTx{from: me, to: router, logs: sale.logs, calls: []scriptedCall{pays(router, stranger, 30)}}
	routerKeepsFee = scriptedTx{from: me, to: router, value: 50, input: "12345678", logs: refunded.logs}
	paidByContract = scriptedTx{from: stranger, to: router, input: "12345678" + evm.Word(me), calls: []scriptedCall{pays(router, me, 11)}}
	undone         = scriptedTx{from: me, to: router, value: 5, calls: []scriptedCall{
		{kind: "call", from: router, to: token, failed: true, calls: []scriptedCall{pays(token, me, 3)}},
		{kind: "delegatecall", from: router, to: me, value: 5},
	}}
	plainReceipt = scriptedTx{from: stranger, to: me, value: 100}
	failure      = scriptedTx{from: me, to: router, value: 8, failed: true}
	unrelated    = scriptedTx{from: stranger, to: token, input: "12345678", logs: []scriptedLog{transfer(token, stranger, router, 1)}}

	everyKind = []scriptedTx{sale, refunded, saleForAnother, routerKeepsFee, paidByContract, undone, plainReceipt, failure, unrelated}
)

// coinByTx sums the coin that actions move, fees included.
func coinByTx(actions []wallet.Action) map[string]int64 {
	sums := map[string]int64{}
	for _, a := range actions {
		if a.Token == wallet.Native {
			sums[a.TxHash] += a.Amount.Int64()
		}
	}
	maps.DeleteFunc(sums, func(_ string, sum int64) bool { return sum == 0 })
	return sums
}

func (n *scriptedNode) trueCoinByTx(from, to int64) map[string]int64 {
	sums := map[string]int64{}
	for _, tx := range n.txs(from, to) {
		sums[tx.hash()] = tx.root().gain(me)
		if tx.from == me {
			sums[tx.hash()]--
		}
	}
	maps.DeleteFunc(sums, func(_ string, sum int64) bool { return sum == 0 })
	return sums
}

func withEveryKind(n *scriptedNode) *scriptedNode {
	for _, tx := range everyKind {
		n.skip(20)
		n.mine(tx, unrelated)
	}
	return n
}

func (n *scriptedNode) check(t *testing.T, want wallet.Quality) {
	t.Helper()
	actions, quality := n.read(t)
	if got, truth := coinByTx(actions), n.trueCoinByTx(0, n.head()); !maps.Equal(got, truth) || quality != want {
		t.Errorf("the coin is %s, want %s:\n%v, want\n%v", quality, want, got, truth)
	}
}

func TestAnyOneWayToTraceBlocksIsExactWithoutState(t *testing.T) {
	for _, method := range traceMethods[:3] {
		t.Run(method, func(t *testing.T) {
			withEveryKind(&scriptedNode{traces: []string{method}, stateFrom: noState}).check(t, wallet.Exact)
		})
	}
}

func TestAnyOneWayToTraceIsExactBelowTheScan(t *testing.T) {
	for _, method := range traceMethods {
		t.Run(method, func(t *testing.T) {
			withEveryKind(&scriptedNode{traces: []string{method}, scanBlocks: 1}).check(t, wallet.Exact)
		})
	}
}

func TestPastBalancesAndNoncesFindAllOfTheCoin(t *testing.T) {
	for _, scanBlocks := range []int64{1, 1000} {
		// Only its input says which transaction the contract's payment was in.
		withEveryKind(&scriptedNode{scanBlocks: scanBlocks}).check(t, wallet.Approximate)
	}
	n := &scriptedNode{scanBlocks: 1, withdrawals: map[int64]int64{1: 2, 3: 5}}
	n.mine(saleForAnother)
	n.mine(sale, refunded)
	n.mine(unrelated)
	n.check(t, wallet.Exact)
}

func TestTracesThatListNothingAreCaughtByTheBalances(t *testing.T) {
	n := withEveryKind(&scriptedNode{traces: traceMethods, tamper: func(method string, _ []json.RawMessage) any {
		return map[string]any{"trace_filter": []object{}}[method]
	}})
	n.check(t, wallet.Exact)
}

func TestAContractWalletsPaymentsDoNotHideEachOther(t *testing.T) {
	n := &scriptedNode{contract: true}
	n.mine(scriptedTx{from: stranger, to: me, calls: []scriptedCall{pays(me, router, 30)}, logs: []scriptedLog{transfer(token, router, me, 6)}})
	n.mine(scriptedTx{from: stranger, to: me, calls: []scriptedCall{pays(router, me, 30)}, logs: []scriptedLog{transfer(token, me, router, 6)}})
	n.check(t, wallet.Approximate)
	n.traces = []string{"debug_traceBlockByNumber"}
	n.check(t, wallet.Exact)
}

func TestWithNeitherTracesNorStateARoutersEventsShowItsPayout(t *testing.T) {
	// A taxed token sells its takings through the router while it is being traded for another.
	inPassing := scriptedTx{from: me, to: router, logs: append(sale.logs[:3:3], transfer(router, stranger, me, 2))}
	n := &scriptedNode{stateFrom: noState}
	n.mine(sale, refunded, routerKeepsFee, inPassing)
	n.check(t, wallet.NoInternal)
}

func TestAPrunedNodeIsExactForAllTheBlocksWhoseStateItHas(t *testing.T) {
	n := withEveryKind(&scriptedNode{stateFrom: 130})
	opened := n.open(t)
	pages := (&rig{t: t}).pages(opened, n.query())
	if last := pages[len(pages)-1]; len(pages) != 2 || pages[0].Quality != wallet.NoInternal || last.Quality != wallet.Exact || last.Covered.From != 131 {
		t.Errorf("%d pages, the last %s from block %d", len(pages), last.Quality, last.Covered.From)
	}
}

func TestWhateverANodeOffersAnExactPageIsTrue(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n := &scriptedNode{
			traces:     rapid.SliceOfNDistinct(rapid.SampledFrom(traceMethods), 0, 2, rapid.ID).Draw(r, "traces"),
			stateFrom:  rapid.SampledFrom([]int64{0, 0, 3, noState}).Draw(r, "stateFrom"),
			scanBlocks: rapid.Int64Range(1, 8).Draw(r, "scanBlocks"),
			contract:   rapid.Bool().Draw(r, "contract"),
		}
		for range rapid.IntRange(1, 6).Draw(r, "blocks") {
			n.mine(rapid.SliceOfN(rapid.SampledFrom(everyKind), 0, 2).Draw(r, "txs")...)
		}
		opened := n.open(t)
		for _, page := range (&rig{t: t}).pages(opened, n.query()) {
			got, want := coinByTx(page.Actions), n.trueCoinByTx(page.Covered.From, page.Covered.To)
			var missing int64
			for _, coin := range got {
				missing -= coin
			}
			for _, coin := range want {
				missing += coin
			}
			if page.Quality == wallet.Exact && !maps.Equal(got, want) || page.Quality == wallet.Approximate && missing != 0 {
				r.Fatalf("blocks %s are %s with\n%v, want\n%v", page.Covered, page.Quality, got, want)
			}
		}
	})
}

func TestAMethodThatANodeLacksIsNotAskedForAgain(t *testing.T) {
	for said, atMost := range map[string]int{"the method trace_x is not available on your plan": 1, "no": 2*3 + 2*8} {
		n := withEveryKind(&scriptedNode{stateFrom: noState})
		n.tamper = func(method string, _ []json.RawMessage) any {
			if strings.HasPrefix(method, "eth_") {
				return nil
			}
			return object{"code": -32000, "message": said}
		}
		opened := n.open(t)
		(&rig{t: t}).pages(opened, n.query())
		before := maps.Clone(n.asked)
		for range atMost + 1 { // so many that one request in each would pass the bound
			(&rig{t: t}).pages(opened, n.query())
		}
		for _, method := range append(traceMethods, "eth_getBalance") {
			// A trace that is refused without a reason is tried at three depths. Blocks are traced at once, so the last may come in any read.
			mayBeAskedAgain := said == "no" && method != "eth_getBalance"
			if n.asked[method] != before[method] && !mayBeAskedAgain || method != "eth_getBalance" && n.asked[method] > atMost {
				t.Errorf("told %q, it asked for %s %d times, and then %d in all", said, method, before[method], n.asked[method])
			}
		}
		if state, _, _ := opened.Fleet().Endpoints()[0].State(); state != fleet.Healthy {
			t.Errorf("the node is %s", state)
		}
	}
}

func TestDroppedLogsAreNoEmptyHistory(t *testing.T) {
	for _, c := range []struct {
		traces     []string
		scanBlocks int64
		class      fleet.Class
	}{{nil, 10, fleet.Pruned}, {traceMethods, 10, fleet.Pruned}, {nil, 1000, fleet.BadReply}} {
		n := &scriptedNode{logsFrom: 100, traces: c.traces, scanBlocks: c.scanBlocks}
		deposit := scriptedTx{from: stranger, to: token, logs: []scriptedLog{transfer(token, stranger, me, 5)}}
		n.skip(37)
		n.mine(deposit)
		n.skip(100)
		n.mine(deposit)
		page, err := n.open(t).History(t.Context(), n.query())
		if fleet.ClassOf(err) != c.class || !strings.Contains(fmt.Sprint(err), "block 38") {
			t.Errorf("blocks %s have %d actions: %v", page.Covered, len(page.Actions), err)
		}
	}
}

func TestANodeThatWantsAContractIsNotAskedForFewerBlocks(t *testing.T) {
	n := withEveryKind(&scriptedNode{tamper: func(method string, _ []json.RawMessage) any {
		return map[string]any{"eth_getLogs": object{"code": -32701, "message": "Please specify an address in your request"}}[method]
	}})
	_, err := n.open(t).History(t.Context(), n.query())
	if !errors.Is(err, provider.ErrInvalid) || !strings.Contains(err.Error(), "add another provider") || n.asked["eth_getLogs"] != 1 {
		t.Errorf("after %d requests: %v", n.asked["eth_getLogs"], err)
	}
}

func TestAnEmptyAnswerLeavesNoTokenWithoutDecimals(t *testing.T) {
	empties := 1
	n := &scriptedNode{tamper: func(method string, _ []json.RawMessage) any {
		if method != "eth_call" || empties == 0 {
			return nil
		}
		empties--
		return "0x"
	}}
	n.mine(scriptedTx{from: stranger, to: token, logs: []scriptedLog{transfer(token, stranger, me, 5)}})
	if actions, _ := n.read(t); actions[0].Decimals != 6 || actions[0].Symbol != "TKN" {
		t.Errorf("after one empty answer: %+v", actions[0])
	}
	empties = 6
	opened := n.open(t)
	for _, want := range []int{0, 6} {
		if a := (&rig{t: t}).pages(opened, n.query())[0].Actions[0]; a.Decimals != want || a.Unscaled() != (want == 0) {
			t.Errorf("want %d decimals: %+v", want, a)
		}
	}
}

func TestZKSyncsCoinCountsOnceAndItsFeeIsNoMove(t *testing.T) {
	const coin, bootloader = "0x000000000000000000000000000000000000800a", "0x0000000000000000000000000000000000008001"
	n := &scriptedNode{chain: "evm:324", traces: traceMethods}
	n.mine(scriptedTx{from: stranger, to: me, value: 10, logs: []scriptedLog{transfer(coin, stranger, me, 10)}})
	n.mine(scriptedTx{from: me, to: router, value: 6, calls: []scriptedCall{pays(router, me, 2)}, logs: []scriptedLog{
		transfer(coin, me, bootloader, 4), transfer(coin, me, router, 6), transfer(coin, router, me, 2), transfer(coin, bootloader, me, 3),
	}})
	if actions, quality := n.read(t); describe(actions) != "fee -1; native +10; native -4" || quality != wallet.Exact {
		t.Errorf("%s: %s", quality, describe(actions))
	}
}
