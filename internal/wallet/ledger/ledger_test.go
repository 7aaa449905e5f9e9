package ledger_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// history reads lines of "block tx token amount usd", where the token "fee" is a fee in the native
// coin, which has 4 decimals, "?" is an unknown value, and a token that starts with "usd" is a
// stablecoin. Actions are named a1, a2 and so on.
func history(t *testing.T, lines string) (entries []ledger.Entry) {
	t.Helper()
	for i, line := range strings.Split(lines, ";") {
		e := ledger.Entry{Action: wallet.Action{ID: fmt.Sprint("a", i+1), Kind: wallet.Move, Amount: new(big.Int), Decimals: 4}}
		var usd string
		if _, err := fmt.Sscan(line, &e.Block, &e.TxIndex, &e.Token, e.Amount, &usd); err != nil {
			t.Fatal(err)
		}
		e.TxHash = fmt.Sprint("tx", e.TxIndex)
		if e.TxIndex == wallet.NoIndex {
			e.TxHash = e.ID
		}
		if e.Token == "fee" {
			e.Token, e.Kind = wallet.Native, wallet.Fee
		}
		e.Stablecoin = strings.HasPrefix(e.Token, "usd")
		e.USD, _ = ledger.ParseDecimal(usd)
		entries = append(entries, e)
	}
	return entries
}

func show(d ledger.Decimal) string {
	if !d.Known() {
		return "?"
	}
	return strings.TrimSuffix(d.Round(2), ".00")
}

func signals(r ledger.Result) string {
	var out []string
	for _, s := range r.Signals {
		var ids []string
		for _, e := range s.Entries {
			ids = append(ids, e.ID)
		}
		out = append(out, fmt.Sprint(s.Type, ids))
	}
	return strings.Join(out, " ")
}

func fifo(r ledger.Result) string {
	var out []string
	for _, b := range r.Bookings {
		if b.Inflow() {
			continue
		}
		line := show(b.Realized)
		for _, lot := range b.Lots {
			line += fmt.Sprintf(" %s:%s@%s", lot.ActionID, lot.Amount, show(lot.Cost))
		}
		if b.Uncovered != nil {
			line += " uncovered " + b.Uncovered.String()
		}
		out = append(out, line)
	}
	return strings.Join(out, "; ")
}

func average(r ledger.Result) string {
	var out []string
	for _, p := range r.Performance {
		line := fmt.Sprintf("%d %s %s %s%%", p.Block, p.Token, show(p.Realized), show(p.Percent))
		if p.Oversold {
			line += " oversold"
		}
		out = append(out, line)
	}
	return strings.Join(out, "; ")
}

func TestSignals(t *testing.T) {
	for name, c := range map[string]struct{ history, want string }{
		"in and out":               {"1 0 A 5 ?; 2 0 A -5 ?; 2 0 fee -1 ?", "BUY[a1] SELL[a2]"},
		"a fee alone":              {"1 0 fee -1 ?", ""},
		"a fee is not a leg":       {"1 0 A 5 ?; 1 0 fee -1 ?", "BUY[a1]"},
		"swap":                     {"1 0 A -5 ?; 1 0 B 7 ?; 1 0 fee -1 ?", "SWAP[a2 a1]"},
		"swap over transactions":   {"1 0 A -5 ?; 1 3 B 7 ?; 1 4 C 1 ?", "SWAP[a1 a2 a3]"},
		"different blocks":         {"1 0 A -5 ?; 2 0 B 7 ?", "SELL[a1] BUY[a2]"},
		"the same token":           {"1 0 A 5 ?; 1 1 A -5 ?", "BUY[a1] SELL[a2]"},
		"two buys":                 {"1 0 A 5 ?; 1 0 B 5 ?", "BUY[a1] BUY[a2]"},
		"a tip":                    {"1 0 A -5 ?; 1 0 B 7 ?; 1 0 native -100 ?", "SWAP[a2 a1]"},
		"too large for a tip":      {"1 0 A -5 ?; 1 0 B 7 ?; 1 0 native -101 ?", "SWAP[a2 a1 a3]"},
		"a small purchase, no tip": {"1 0 B 7 ?; 1 0 native -1 ?", "SWAP[a1 a2]"},
		"nothing moved":            {"1 0 A 0 ?", ""},
	} {
		if got := signals(ledger.Book{}.Apply(history(t, c.history))); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestGains(t *testing.T) {
	for name, c := range map[string]struct{ history, fifo, average string }{
		"two lots": {
			"1 0 A 10 100; 2 0 A 10 300; 3 0 A -15 600; 4 0 A -5 100",
			"350 a1:10@100 a2:5@150; -50 a2:5@150", "3 A 300 100%; 4 A 0 0%",
		},
		"two sales in a block": {
			"1 0 A 10 100; 2 0 A -2 40; 2 1 A -3 20", "20 a1:2@20; -10 a1:3@30", "2 A 10 20%",
		},
		"oversold by 2 %": {"1 0 A 100 100; 2 0 A -102 204", "104 a1:100@100", "2 A 104 104%"},
		"oversold by more": {
			"1 0 A 100 100; 2 0 A -103 206; 3 0 A 1 5; 4 0 A -1 6",
			"100 a1:100@100 uncovered 3; 1 a3:1@5", "2 A 100 100% oversold; 4 A 1 20%",
		},
		"nothing held":  {"1 0 A -5 50", "0 uncovered 5", "1 A 0 ?% oversold"},
		"unpriced sale": {"1 0 A 10 100; 2 0 A -5 ?; 3 0 A -5 70", "? a1:5@50; 20 a1:5@50", "2 A ? ?%; 3 A 20 40%"},
		"unpriced lot": {
			"1 0 A 5 50; 2 0 A 5 ?; 3 0 A -5 60; 4 0 A -5 60; 5 0 A 1 1; 6 0 A -1 3",
			"10 a1:5@50; ? a2:5@?; 2 a5:1@1", "3 A ? ?%; 4 A ? ?%; 6 A 2 200%",
		},
		"a free lot": {"1 0 A 5 0; 2 0 A -5 9", "9 a1:5@0", "2 A 9 ?%"},
		"a fee spends the coin": {
			"1 0 native 100 200; 2 0 fee -1 3", "1 a1:1@2", "2 native 1 50%",
		},
		"a fee with nothing held": {"1 0 fee -1 3", "0 uncovered 1", ""},
		"no positions":            {"1 -1 A -5 60; 1 -1 A 5 50", "10 a2:5@50", "1 A 10 20%"},
		"known positions":         {"1 0 A -5 60; 1 1 A 5 50", "0 uncovered 5", "1 A 0 ?% oversold"},
	} {
		result := ledger.Book{}.Apply(history(t, c.history))
		if got := fifo(result); got != c.fifo {
			t.Errorf("%s by FIFO: %s, want %s", name, got, c.fifo)
		}
		if got := average(result); got != c.average {
			t.Errorf("%s by average cost: %s, want %s", name, got, c.average)
		}
	}
}

func TestDecimalText(t *testing.T) {
	for in, want := range map[string]string{
		"0": "0", "100": "100", "-0.50": "-0.5", "0.0000000000000000005": "0.000000000000000001",
		"-0.0000000000000000005": "-0.000000000000000001", "0.0000000000000000004": "0",
		"": "", "1e3": "", "NaN": "", "1.2.3": "", ".-5": "",
	} {
		if got, err := ledger.ParseDecimal(in); got.String() != want || (err == nil) != (want != "") {
			t.Errorf("ParseDecimal(%q) = %q, %v; want %q", in, got, err, want)
		}
	}
}

func FuzzParseDecimal(f *testing.F) {
	f.Add("-12.034")
	f.Fuzz(func(t *testing.T, s string) {
		d, err := ledger.ParseDecimal(s)
		if err != nil {
			return
		}
		if again, err := ledger.ParseDecimal(d.String()); err != nil || !again.Equal(d) {
			t.Fatalf("%q was written as %q and read back as %q, %v", s, d, again, err)
		}
	})
}
