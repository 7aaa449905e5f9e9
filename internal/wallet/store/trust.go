package store

import (
	"fmt"
	"math/big"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// Trust says how far a wallet's totals can be relied on.
type Trust struct {
	// Quality names the poorest with which any of its blocks was read. It is empty if none was.
	Quality string `json:"quality"`
	// Partial is set if the source could not see every movement, or a balance differs.
	Partial bool `json:"partial"`
	// OpeningLots counts the tokens that were held before the history begins, at an unknown cost.
	OpeningLots int64 `json:"opening_lots"`
	// Rederiving is set while the totals wait for a rebuild: after an upgrade or a change of owner, or during its owner's import.
	Rederiving bool         `json:"rederiving"`
	Check      BalanceCheck `json:"balance_check"`
}

// Verdict is the outcome of a [BalanceCheck].
type Verdict string

// The verdicts.
const (
	Unchecked Verdict = "unchecked"
	Agrees    Verdict = "agrees"
	Differs   Verdict = "differs"
)

// BalanceCheck is how the history compares with the chain's balances.
type BalanceCheck struct {
	Verdict Verdict `json:"verdict"`
	// Block is where they were last compared, and At when that was last tried.
	Block *int64     `json:"block"`
	At    *time.Time `json:"checked_at"`
	// Error is why that try failed, if it did.
	Error string `json:"error"`
	// Inferred counts the opening lots that were worked back from the balance, and so had to agree with it.
	Inferred int64 `json:"inferred"`
	// Differing counts the tokens that differ, and Differences lists the first 20, the coin first.
	Differing   int64        `json:"differing"`
	Differences []Difference `json:"differences"`
}

// Difference is a token of which the history and the chain hold different quantities, in whole tokens.
type Difference struct {
	Token  string `json:"token"`
	Symbol string `json:"symbol"`
	Block  int64  `json:"block"`
	Ledger string `json:"ledger"`
	Chain  string `json:"chain"`
	// Difference is the chain's quantity less the ledger's.
	Difference string `json:"difference"`
}

// trustColumns and trustJoins read a [trustRow] for the wallet w.
const (
	trustColumns = `q.*, o.*, rederiving OR owner <> booked_owner, checked_block, checked_at, check_error, d.*, m.*`
	trustJoins   = `
		LATERAL (SELECT coalesce(min(quality), 0) FROM signals.wallet_ranges WHERE wallet = w.wallet AND chain = w.chain) q,
		LATERAL (SELECT count(*) FILTER (WHERE NOT ` + isCosted + `), count(*) FILTER (WHERE inferred) AS inferred FROM signals.opening_lots a
			WHERE wallet = w.wallet AND chain = w.chain AND NOT ` + isDenied + `) o,
		LATERAL (SELECT count(*), to_json((array_agg(a ORDER BY token <> 'native', token))[:20]) FROM signals.wallet_balances a
			WHERE wallet = w.wallet AND chain = w.chain AND ` + differs + `) d,
		LATERAL (SELECT count(*) FROM signals.wallet_balances a
			WHERE wallet = w.wallet AND chain = w.chain AND chain_amount IS NULL AND ledger_amount <> 0 AND NOT forged AND NOT ` + isDenied + `) m`
	isCosted = `EXISTS (SELECT FROM signals.wallet_corrections c
		WHERE (c.wallet, c.chain, c.target) = (a.wallet, a.chain, a.token) AND c.kind = 'cost' AND c.undone_at IS NULL)`
	isDenied = `coalesce(` + spamVerdict + `, false)`
	differs  = `chain_amount <> ledger_amount AND NOT forged AND NOT ` + isDenied
)

// isPartial is SQL for [Trust.Partial] of the wallet w.
var isPartial = fmt.Sprintf(`(
	EXISTS (SELECT FROM signals.wallet_ranges WHERE wallet = w.wallet AND chain = w.chain AND quality < %d) OR
	EXISTS (SELECT FROM signals.wallet_balances a WHERE wallet = w.wallet AND chain = w.chain AND %s))`, wallet.Approximate, differs)

// partialWallets is SQL for the partial wallets of the owner r.
var partialWallets = `signals.wallets w WHERE w.owner = r.owner AND w.owner <> '' AND ` + isPartial

type trustRow struct {
	Trust
	quality   int16
	differing []finding
	// mute counts the tokens that are held by the ledger and gave no balance.
	mute int64
}

func (r *trustRow) fields() []any {
	return []any{
		&r.quality, &r.OpeningLots, &r.Check.Inferred, &r.Rederiving,
		&r.Check.Block, &r.Check.At, &r.Check.Error, &r.Check.Differing, &r.differing, &r.mute,
	}
}

func (r *trustRow) trust() Trust {
	t := r.Trust
	if quality := wallet.Quality(r.quality); quality != 0 {
		t.Quality = quality.String()
		t.Partial = quality < wallet.Approximate
	}
	t.Check.At = utc(t.Check.At)
	t.Check.Differences = []Difference{}
	for _, f := range r.differing {
		whole := func(amount *big.Int) string { return ledger.Whole(amount, f.Decimals) }
		t.Check.Differences = append(t.Check.Differences, Difference{
			Token: f.Token, Symbol: f.Symbol, Block: max(f.Block, 0), Ledger: whole(f.Ledger), Chain: whole(f.Chain), Difference: whole(f.Gap()),
		})
	}
	if r.mute > 0 && t.Check.Error == "" {
		t.Check.Error = fmt.Sprintf("%d of its tokens gave no balance", r.mute)
	}
	switch {
	case t.Check.Differing > 0:
		t.Check.Verdict = Differs
		t.Partial = true
	case t.Check.Block == nil || t.Check.Error != "":
		t.Check.Verdict = Unchecked
	default:
		t.Check.Verdict = Agrees
	}
	return t
}

func utc(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}

// Doubts lists, in a few words each, what a reader of the wallet's total should know. The gravest is first.
func (w *Wallet) Doubts() (doubts []string) {
	count := func(n int64, one, many string) {
		if n == 1 {
			doubts = append(doubts, "1 "+one)
		} else if n > 1 {
			doubts = append(doubts, fmt.Sprint(n, " ", many))
		}
	}
	if w.Rederiving {
		doubts = append(doubts, "being derived again")
	}
	count(w.Check.Differing, "balance differs", "balances differ")
	if w.Quality != "" && w.Quality != wallet.Exact.String() {
		doubts = append(doubts, w.Quality+" history")
	}
	count(w.Unpriced, "unpriced sale", "unpriced sales")
	count(w.Oversold, "oversold", "oversold")
	count(w.OpeningLots, "opening lot", "opening lots")
	if w.Quality != "" && w.Check.Verdict == Unchecked {
		doubts = append(doubts, "balances unchecked")
	}
	return doubts
}
