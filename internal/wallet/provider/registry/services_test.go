package registry_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mr-tron/base58"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
)

func TestAnExplorersShortPageIsNotTheEnd(t *testing.T) {
	t.Parallel()
	for _, rows := range []int64{1, 7, 100} {
		for _, blocks := range []int64{1, 3, 500} {
			r := newRig(t, walletsim.Config{Chain: "evm:1", TxPerWallet: 150, Span: blocks, ExplorerPage: rows})
			r.check(r.pages(r.open("etherscan"), r.query(0)))
		}
	}
}

func explorerRow(block int, fields string) string {
	return fmt.Sprintf(`{"hash":"0x%064x","blockNumber":"%d","timeStamp":"1700000000",%s}`, block, block, fields)
}

func listOf(rows ...string) string {
	return `{"status":"1","result":[` + strings.Join(rows, ",") + `]}`
}

func TestADelegateCallMovesNothing(t *testing.T) {
	const paid = `"from":"` + router + `","to":"` + me + `","value":"5",`
	page, err := explorerWith("txlistinternal", listOf(explorerRow(3, paid+`"type":"call"`), explorerRow(3, paid+`"type":"DELEGATECALL"`),
		explorerRow(3, paid+`"type":"call","callType":"delegatecall"`))).history(t, "etherscan", wallet.Ethereum, me, span.Range{To: 9})
	if got := describe(page.Actions); got != "native +5" || err != nil {
		t.Errorf("etherscan: %s: %v", got, err)
	}

	const internal = `{"from_address":"` + me + `","to_address":"%s","value":"5","internal_transaction":true}`
	history := fmt.Sprintf(`{"result":[{"hash":"0x%064x","block_number":"3","block_timestamp":"2024-01-01T00:00:00Z","from_address":%q,"to_address":%q,"value":"5",
		"internal_transactions":[{"type":"DELEGATECALL","from":%q,"to":%q,"value":"5"}],"native_transfers":[`+internal+`]}]}`, 1, stranger, me, me, router, router)
	page, err = canned{"dateToBlock": `{"block":100,"timestamp":1}`, "history": history}.history(t, "moralis", wallet.Ethereum, me, span.Range{To: 9})
	if got := describe(page.Actions); got != "native +5" || err != nil {
		t.Errorf("moralis: %s: %v", got, err)
	}
}

func TestBridgeDepositsCountOnce(t *testing.T) {
	const pol = "0x0000000000000000000000000000000000001010"
	deposit := func(block int, contract string) string {
		return explorerRow(block, fmt.Sprintf(`"from":%q,"address":%q,"amount":"%d","contractAddress":%q`, wallet.ZeroAddress, me, block, contract))
	}
	for chain, coin := range map[wallet.Chain]string{"evm:137": pol, "evm:100": ""} {
		explorer := explorerWith("txnbridge", listOf(deposit(50, coin), deposit(7, token), deposit(5, coin), deposit(3, coin)))
		maps.Copy(explorer, explorerWith("txlistinternal", listOf(explorerRow(3, `"from":"`+router+`","to":"`+me+`","value":"3"`))))
		page, err := explorer.history(t, "etherscan", chain, me, span.Range{To: 9})
		if got := describe(page.Actions); got != "native +3; native +5" || page.Quality != wallet.Exact || err != nil {
			t.Errorf("%s: %s: %v", chain, got, err)
		}
	}
	page, err := explorerWith("txnbridge", `{"status":"0","message":"Unknown action","result":null}`).history(t, "etherscan", "evm:100", me, span.Range{To: 9})
	if page.Quality != wallet.NoInternal || err != nil {
		t.Errorf("an explorer without the list is %s: %v", page.Quality, err)
	}
}

func TestMoralisIsNotExactWhereItLacksInternalTransfers(t *testing.T) {
	for chain, want := range map[wallet.Chain]wallet.Quality{"evm:100": wallet.NoInternal, "evm:25": wallet.NoInternal, "evm:747": wallet.NoInternal, "evm:56": wallet.Exact} {
		page, err := canned{"dateToBlock": `{"block":100,"timestamp":1}`, "history": `{"result":[]}`}.history(t, "moralis", chain, me, span.Range{To: 9})
		if page.Quality != want || err != nil {
			t.Errorf("on %s it is %s: %v", chain, page.Quality, err)
		}
	}
}

func TestMoralisIsAskedForSmallerPagesOnceOneTimesOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, walletsim.Config{Chain: "evm:1", TxPerWallet: 240, Span: 50})
	r.Inject(walletsim.Fault{Dialect: "moralis", Match: "limit=100", After: 1, Status: http.StatusGatewayTimeout})
	pages := r.pages(r.open("moralis"), r.query(0))
	r.check(pages)
	if len(pages) != 1 {
		t.Errorf("it took %d fetches", len(pages))
	}
}

func TestBitquerysShortHistoryIsNoEmptyOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, walletsim.Config{Chain: "evm:1", Span: 500, FirstSlot: 20_000_000 - 100})
	opened, q := r.open("bitquery"), r.query(0)
	_, historyErr := opened.History(t.Context(), q)
	_, blockErr := opened.BlockAt(t.Context(), r.chain, r.Time(r.FirstBlock()))
	for _, err := range []error{historyErr, blockErr} {
		if !errors.Is(err, provider.ErrInvalid) || !strings.Contains(err.Error(), "starts at block 19999900") {
			t.Errorf("the error is: %v", err)
		}
	}
	q.Range.From = r.Head() - 100
	r.check(r.pages(opened, q))
}

func TestSOLSentStraightToATokenAccountCounts(t *testing.T) {
	const payer, account = "54r6W445JsjDf5UGzmVtcczsPpgg3B3J16USuNcu1EY", "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v"
	signature := strings.Repeat("1", 64)
	node := solanaNode()
	node["TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"] = result(fmt.Sprintf(
		`{"value":[{"pubkey":%q,"account":{"lamports":1,"data":[%q,"base64"]}}]}`, account, strings.Repeat("A", 96)))
	node[`"getSignaturesForAddress","params":["`+account] = result(fmt.Sprintf(`[{"signature":%q,"slot":5}]`, signature))
	node["getTransaction"] = result(fmt.Sprintf(`{"slot":5,"blockTime":9,"meta":{"fee":5,"preBalances":[100,20],"postBalances":[25,90]},
		"transaction":{"signatures":[%q],"message":{"accountKeys":[%q,%q]}}}`, signature, payer, account))
	node["after-signature"] = "[]"
	node["/addresses/"] = fmt.Sprintf(`[{"signature":%q,"slot":5,"timestamp":9,"fee":5,"feePayer":%q,"accountData":[{"account":%q,"nativeBalanceChange":70}]}]`,
		signature, payer, account)
	for _, kind := range []string{"solana-rpc", "helius"} {
		page, err := node.history(t, kind, wallet.Solana, solanaWallet, span.Range{To: 9})
		if got := describe(page.Actions); got != "native +70" || err != nil || !slices.Contains(page.Accounts, account) {
			t.Errorf("%s: %s: %v", kind, got, err)
		}
	}

	// Helius finds token accounts by token balances, so it may not list this.
	node["/addresses/"] = "[]"
	query := provider.Query{Chain: wallet.Solana, Wallet: solanaWallet, Range: span.Range{To: 9}, Thorough: true}
	page, err := node.router(t, "helius", wallet.Solana).History(t.Context(), query)
	if got := describe(page.Actions); got != "native +70" || err != nil {
		t.Errorf("a thorough reading has %s: %v", got, err)
	}
}

func TestASolanaWalletPastTheLimitsOfANodeIsRefused(t *testing.T) {
	accounts := make([]string, 10_001)
	for i := range accounts {
		key := binary.BigEndian.AppendUint32(slices.Repeat([]byte{1}, 28), uint32(i))
		accounts[i] = fmt.Sprintf(`{"pubkey":%q,"account":{"lamports":1,"data":[%q,"base64"]}}`, base58.Encode(key), strings.Repeat("A", 96))
	}
	signatures := slices.Repeat([]string{fmt.Sprintf(`{"signature":%q,"slot":5}`, strings.Repeat("1", 64))}, 100_001)
	for want, reply := range map[string][2]string{
		"over 10000 token accounts": {"TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA", `{"value":[` + strings.Join(accounts, ",") + "]}"},
		"over 100000 transactions":  {"getSignaturesForAddress", "[" + strings.Join(signatures, ",") + "]"},
	} {
		node := solanaNode()
		node[reply[0]] = result(reply[1])
		if _, err := node.history(t, "solana-rpc", wallet.Solana, solanaWallet, span.Range{To: 9}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFailedTransactionsThatHeliusLeavesOutStillCostTheirFees(t *testing.T) {
	t.Parallel()
	r := newRig(t, walletsim.Config{Chain: "solana", TxPerWallet: 250, Span: 40})
	if len(r.Seen(r.wallet, walletsim.ToFailed)) == len(r.Truth(r.wallet)) {
		t.Fatal("no transaction fails")
	}
	for _, limit := range []int{0, 30} {
		r.check(r.pages(r.open("helius"), r.query(limit)))
	}
}
