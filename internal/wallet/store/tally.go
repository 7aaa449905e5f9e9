package store

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Tally is a token's stored history in sum, and its last comparison with the chain.
type Tally struct {
	wallet.Asset
	// Net is the sum of its actions, and Opening what was held before them.
	Net, Opening *big.Int
	// Lowest is the least that Net has been. It is set only for a token that nothing vouches for:
	// it has no price, and the wallet had no visible part in any of its transactions.
	Lowest *big.Int
	// Incidental is set for a token without a price that has moved one way only and, wherever the wallet had
	// a part, beside another token that the transaction may have been about.
	Incidental bool
	// Excluded is set for spam, unless that is only because a comparison found it forged.
	Excluded bool
	// LacksDecimals is set if some of its actions have none.
	LacksDecimals bool
	Comparison
}

// Comparison is a row of wallet_balances.
type Comparison struct {
	// Block is where Ledger and Chain were taken, or -1. Chain is nil if the token gave no balance.
	Block  int64    `json:"block"`
	Ledger *big.Int `json:"ledger_amount"`
	Chain  *big.Int `json:"chain_amount"`
	// Agreed is the last block at which they were equal, or -1.
	Agreed int64 `json:"agreed_block"`
	// Refetching is set from the discovery of a difference until the comparison after its refetch.
	Refetching bool `json:"refetching"`
	Forged     bool `json:"forged"`
	// Opened is the first block of the history for which Opening is settled, if there is any.
	Opened *int64 `json:"opened_block"`
	// Inferred is the block from whose balance Opening was worked back, if it was.
	Inferred *int64 `json:"inferred_block"`
}

// NewTally returns the tally of an asset that has no history and has not been compared.
func NewTally(asset wallet.Asset) *Tally {
	return &Tally{Asset: asset, Net: new(big.Int), Opening: new(big.Int), Comparison: Comparison{Block: -1, Agreed: -1, Ledger: new(big.Int)}}
}

// Held is what the wallet holds by its stored history.
func (t *Tally) Held() *big.Int { return new(big.Int).Add(t.Opening, t.Net) }

// Gap is the chain's balance less the ledger's, or zero if the chain gave none.
func (c *Comparison) Gap() *big.Int {
	if c.Chain == nil {
		return new(big.Int)
	}
	return new(big.Int).Sub(c.Chain, c.Ledger)
}

// Tallies are those of one wallet, by token. The coin always has one.
type Tallies struct {
	Tokens map[string]*Tally
	// First is the block at which the history begins.
	First int64
}

// Tallies sums a wallet's history up to its cursor's checkpoint.
func (r Reader) Tallies(ctx context.Context, key Key, c *Cursor) (Tallies, error) {
	all := Tallies{Tokens: map[string]*Tally{wallet.Native: NewTally(key.Chain.Network().Coin())}, First: c.Read.From}
	rows, _ := r.db.Query(ctx, `
		SELECT token, coalesce(a.symbol, b.symbol), coalesce(a.decimals, b.decimals), coalesce(net, 0)::text, coalesce(o.amount, 0)::text,
			coalesce(r.spam, a.spam AND forged IS NOT TRUE, false), coalesce(r.spam IS NULL AND NOT priced, false),
			coalesce(lacks_decimals AND token <> 'native', false),
			coalesce(a.first_block, @last), CASE WHEN b.token IS NOT NULL THEN to_json(b) END
		FROM (
			SELECT token, max(symbol) AS symbol, max(decimals) AS decimals, sum(amount) AS net, bool_or(spam) AS spam,
				count(usd_value) > 0 AS priced, min(decimals) = 0 AS lacks_decimals, min(block) AS first_block
			FROM signals.actions WHERE `+ofWallet+` AND block <= @last GROUP BY token) a
		FULL JOIN (SELECT * FROM signals.wallet_balances WHERE `+ofWallet+`) b USING (token)
		LEFT JOIN (SELECT token, amount FROM signals.opening_lots WHERE `+ofWallet+`) o USING (token)
		LEFT JOIN (
			SELECT DISTINCT ON (token) token, spam FROM (
				SELECT token, spam, 0 AS id FROM signals.token_rules WHERE chain = @chain
				UNION ALL
				SELECT target, spam, id FROM signals.wallet_corrections WHERE `+ofWallet+` AND kind = 'spam' AND undone_at IS NULL
			) verdicts ORDER BY token, id DESC) r USING (token)`,
		key.with(args{"last": c.Read.To}))
	var unpriced []string
	_, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (*Tally, error) {
		t := NewTally(wallet.Asset{})
		var isUnpriced bool
		var first int64
		var compared *Comparison
		err := row.Scan(&t.Token, &t.Symbol, &t.Decimals, units{&t.Net}, units{&t.Opening}, &t.Excluded, &isUnpriced,
			&t.LacksDecimals, &first, &compared)
		if compared != nil {
			t.Comparison = *compared
		}
		if isUnpriced && !t.Excluded {
			unpriced = append(unpriced, t.Token)
		}
		all.Tokens[t.Token] = t
		all.First = min(all.First, first)
		return t, err
	})
	if err != nil || len(unpriced) == 0 || !key.Chain.IsEVM() { // On Solana, amounts come from the chain's own balances.
		return all, err
	}
	return all, r.findUnvouched(ctx, key, c.Read.To, unpriced, all.Tokens)
}

// findUnvouched sets Lowest or Incidental for those of some unpriced tokens that call for it. A wallet had
// a part in a transaction if it paid the fee, or parted with anything of value, or got more than
// the dust that forgers send.
func (r Reader) findUnvouched(ctx context.Context, key Key, last int64, tokens []string, tallies map[string]*Tally) error {
	genuine, err := r.Stablecoins(ctx, key.Chain)
	if err != nil {
		return err
	}
	tokens = slices.DeleteFunc(tokens, func(token string) bool { return token == wallet.Native || slices.Contains(genuine, token) })
	rows, _ := r.db.Query(ctx, `
		SELECT token, CASE count(*) FILTER (WHERE took_part) WHEN 0 THEN min(running) END::text FROM (
			SELECT token, amount, sum(amount) OVER (PARTITION BY token ORDER BY block) AS running, tx.*
			FROM signals.actions a, LATERAL (
				SELECT coalesce(bool_or(amount < 0 AND (token = 'native' OR usd_value IS NOT NULL) OR usd_value >= 10), false) AS took_part,
					bool_or(kind = 'move' AND token <> a.token AND sign(amount) = sign(a.amount) AND coalesce(usd_value >= 10, true)) AS beside
				FROM signals.actions WHERE `+ofWallet+` AND block = a.block AND tx_hash = a.tx_hash) tx
			WHERE `+ofWallet+` AND block <= @last AND token = ANY(@tokens)) moves
		GROUP BY token HAVING NOT bool_or(took_part) OR bool_and(beside OR NOT took_part) AND sign(min(amount)) = sign(max(amount))`,
		key.with(args{"last": last, "tokens": tokens}))
	var token string
	var lowest *string
	_, err = pgx.ForEachRow(rows, []any{&token, &lowest}, func() error {
		t := tallies[token]
		t.Incidental = lowest == nil
		if t.Incidental {
			return nil
		}
		return units{&t.Lowest}.Scan(*lowest)
	})
	return err
}

var errPreviewed = errors.New("a preview is rolled back")

// Preview returns the tallies that a reading would leave, and stores nothing.
func (s *Store) Preview(ctx context.Context, key Key, c *Cursor, reading Reading) (tallies Tallies, err error) {
	err = s.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error {
		// It derives nothing, so the owner's other wallets need not wait.
		if _, err := tx.Exec(ctx, lockWallets, key.with(args{"wallets": []string{key.Wallet}})); err != nil {
			return err
		}
		e := &Edit{Tx: tx, Key: key, editing: &editing{}}
		if _, err := e.write(ctx, reading); err != nil {
			return err
		}
		tallies, err = (Reader{tx}).Tallies(ctx, key, c)
		if err != nil {
			return err
		}
		return errPreviewed
	})
	if errors.Is(err, errPreviewed) {
		return tallies, nil
	}
	return tallies, err
}
