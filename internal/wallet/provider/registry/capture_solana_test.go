package registry_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"testing"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

const solanaWallet = "9JGuVmjXTeMea6VY6fpsu8783YeJME8bewyy9qv9UBxh"

func solanaNode() canned {
	return canned{
		"getGenesisHash": result(`"5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d"`), "getSlot": result("500000000"),
		"getFirstAvailableBlock": result("0"), "getTokenAccountsByOwner": result(`{"value":[]}`), "getSignaturesForAddress": result("[]"),
	}
}

// Wrapped SOL is folded into these movements.
func TestSolanaCapturesGiveTheirNetMovementsAndFees(t *testing.T) {
	for name, want := range map[string]string{
		"jupiter_route_v2":                     "EPjF..Dt1v +171305536; KMNo..o9sS -1984309890; fee -34378",
		"jupiter_swap_token_to_token":          "9BB6..pump +812420478; EPjF..Dt1v -500000000; fee -5000; native -21000",
		"jupiter_swap_with_temp_token_account": "EqtN..jS72 -106347883; fee -6000; native +29137025",
		"jupiter_shared_accounts_route":        "9BB6..pump +73976227; fee -5003; native -117958294",
		"spl_token_transfer":                   "EPjF..Dt1v -29697870; fee -15000",
		"native_transfer":                      "fee -5000; native -718759267",
		"jupiter_arbitrage_swap":               "DezX..B263 +7388395; fee -5000; native -3166",
		"jupiter_rfq_swap":                     "7vfC..voxs +287442; fee -10195; native -52708178",
		"token2022_transfer":                   "7atg..cFv1 -384000000; fee -79986",
	} {
		node := solanaNode()
		node["getTransaction"] = capture(t, "solana-rpc/"+name)
		tx := resultOf[struct {
			Slot        int64
			Transaction struct {
				Signatures []string
				Message    struct{ AccountKeys []string }
			}
		}](t, node["getTransaction"])
		node["getSignaturesForAddress"] = result(fmt.Sprintf(`[{"signature":%q,"slot":%d}]`, tx.Transaction.Signatures[0], tx.Slot))
		page, err := node.history(t, "solana-rpc", wallet.Solana, tx.Transaction.Message.AccountKeys[0], span.At(tx.Slot))
		if got := describe(page.Actions); err != nil || got != want {
			t.Errorf("%s: %s: %v", name, got, err)
		}
	}
}

func TestSolanaCapturedLists(t *testing.T) {
	for name, want := range map[string]int64{"signatures_1": 3, "signatures_2": 2} {
		node := solanaNode()
		node["getSignaturesForAddress"] = capture(t, "solana-rpc/"+name)
		if n, err := node.router(t, "solana-rpc", wallet.Solana).Count(t.Context(), wallet.Solana, solanaWallet, 100); n != want || err != nil {
			t.Errorf("%s: counted %d: %v", name, n, err)
		}
	}
	node := solanaNode()
	node["TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"] = capture(t, "solana-rpc/token_accounts")
	node["getBalance"] = result(`{"value":1}`)
	node["getMultipleAccounts"] = result(`{"value":[{"data":["Bg==","base64"]},{"data":["Bg==","base64"]},{"data":["Bg==","base64"]}]}`)
	balances, err := node.router(t, "solana-rpc", wallet.Solana).Balances(t.Context(), wallet.Solana, solanaWallet, nil)
	var got []string
	for _, b := range balances {
		got = append(got, fmt.Sprint(b.Amount, "/", b.Decimals))
	}
	if fmt.Sprint(got) != fmt.Sprintf("[%d/9 403130203/6 974674/6 1095/6]", 1+3*2039280) || err != nil {
		t.Errorf("the balances are %v: %v", got, err)
	}
}

// The excerpt lacks slots, times and fees, which are filled in.
func TestHeliusCapturedBalanceChanges(t *testing.T) {
	var txs []struct {
		Signature   string          `json:"signature"`
		AccountData json.RawMessage `json:"accountData"`
		Slot        int             `json:"slot"`
		Timestamp   int             `json:"timestamp"`
		Fee         int             `json:"fee"`
		FeePayer    string          `json:"feePayer"`
	}
	if err := json.Unmarshal([]byte(capture(t, "helius/account_data_excerpt")), &txs); err != nil {
		t.Fatal(err)
	}
	for i := range txs {
		txs[i].Slot, txs[i].Timestamp, txs[i].Fee, txs[i].FeePayer = 100+i, 1_700_000_000+i, 5000, solanaWallet
	}
	reply, _ := json.Marshal(txs)
	node := solanaNode()
	node["/addresses/"], node["after-signature"] = string(reply), "[]"
	page, err := node.history(t, "helius", wallet.Solana, solanaWallet, span.Range{To: 200})
	var changes []wallet.Balance
	for _, a := range page.Actions {
		changes = append(changes, wallet.Balance{Asset: wallet.Asset{Token: a.Token}, Amount: new(big.Int).Set(a.Amount)})
	}
	const want = "3pA6..bSnz -1467655047800; 8sv4..pump +708365894528; GkCf..JtCH -3706910116; native -2037655893"
	if got := describeNet(wallet.Solana.Network().Fold(changes)); got != want || err != nil {
		t.Errorf("%s: %v", got, err)
	}
}
