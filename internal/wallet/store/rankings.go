package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// updateRankings replaces the rows of wallets, and of their former and present owners.
func updateRankings(ctx context.Context, tx pgx.Tx, keys []Key) error {
	var stablecoins []string
	met := map[wallet.Chain]bool{}
	for _, key := range keys {
		if met[key.Chain] {
			continue
		}
		met[key.Chain] = true
		for _, token := range key.Chain.Network().Stablecoins {
			stablecoins = append(stablecoins, string(key.Chain)+" "+token)
		}
	}
	var owners []string
	noteOwners := func(rows pgx.Rows) error {
		found, err := pgx.CollectRows(rows, pgx.RowTo[string])
		owners = append(owners, found...)
		return err
	}
	var batch pgx.Batch
	batch.Queue(`
		WITH gone AS (
			DELETE FROM signals.wallet_rankings WHERE ctid = ANY(ARRAY(
				SELECT r.ctid FROM `+givenWallets+`, LATERAL (SELECT ctid FROM signals.wallet_rankings WHERE wallet = c.wallet AND chain = c.chain OFFSET 0) r))
			RETURNING owner)
		SELECT DISTINCT owner FROM gone WHERE owner <> ''`, keyArrays(keys, nil)).Query(noteOwners)
	batch.Queue(`
		WITH stable AS (SELECT unnest(@stablecoins::text[]) UNION ALL SELECT chain || ' ' || token FROM signals.token_stablecoins),
		made AS (
			INSERT INTO signals.wallet_rankings (wallet, chain, owner, period, gain_usd, volume_usd, trades, wins, losses, unpriced_trades, expires_at)
			SELECT c.*, w.owner, r.* FROM `+givenWallets+`,
			LATERAL (SELECT owner FROM signals.wallets WHERE wallet = c.wallet AND chain = c.chain OFFSET 0) w,
			LATERAL (
				SELECT period, sum(gain), sum(volume), count(*),
					count(*) FILTER (WHERE known AND risked AND gain >= 0.01), count(*) FILTER (WHERE known AND risked AND gain <= -0.01),
					count(*) FILTER (WHERE NOT known), min(at) + length
				FROM (
					SELECT max(block_time) AS at, sum(realized_avg_usd) AS gain, sum(value_usd) AS volume,
						count(*) = count(realized_avg_usd + value_usd) AND max(uncovered) = 0 AS known,
						bool_or(chain || ' ' || token NOT IN (SELECT * FROM stable)) AS risked
					FROM (
						SELECT *, count(*) OVER (PARTITION BY block) > 1 AS shares_block
						FROM signals.token_lots WHERE wallet = c.wallet AND chain = c.chain AND nature = 'trade' AND NOT opened) l
					GROUP BY block, CASE WHEN shares_block THEN (SELECT tx_hash FROM signals.actions WHERE id = l.action_id) END) trades
				JOIN (VALUES ('7d', interval '168 hours'), ('30d', '720 hours'), ('all', NULL)) periods(period, length) ON length IS NULL OR at + length > now()
				GROUP BY period, length) r
			RETURNING owner)
		SELECT DISTINCT owner FROM made WHERE owner <> ''`, keyArrays(keys, args{"stablecoins": stablecoins})).Query(noteOwners)
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil || len(owners) == 0 {
		return err
	}
	if _, err := tx.Exec(ctx, `DELETE FROM signals.owner_rankings WHERE owner = ANY($1)`, owners); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO signals.owner_rankings (owner, period, gain_usd, volume_usd, trades, wins, losses, unpriced_trades)
		SELECT owner, period, sum(gain_usd), sum(volume_usd), sum(trades), sum(wins), sum(losses), sum(unpriced_trades)
		FROM signals.wallet_rankings WHERE owner = ANY($1) AND owner <> '' GROUP BY owner, period`, owners)
	return err
}

// Trading is what a wallet or an owner did in a period. Only trades count.
type Trading struct {
	Period string         `json:"period"`
	Gain   ledger.Decimal `json:"gain_usd"`
	Volume ledger.Decimal `json:"volume_usd"`
	Trades int64          `json:"trades"`
	Wins   int64          `json:"wins"`
	Losses int64          `json:"losses"`
	// WinRate is the wins' share of wins and losses, from 0 to 1.
	WinRate ledger.Decimal `json:"win_rate"`
	// Unpriced counts the trades that the gain or the volume leaves out, in whole or in part.
	Unpriced int64 `json:"unpriced_trades"`
}

// Ranked is a place in a ranking. That of an owner has no wallet, chain or label.
type Ranked struct {
	Rank   int64        `json:"rank"`
	Wallet string       `json:"wallet,omitempty"`
	Chain  wallet.Chain `json:"chain,omitempty"`
	Label  string       `json:"label,omitempty"`
	Owner  string       `json:"owner"`
	Trading
	// Partial is set if movements of the wallet, or of any of the owner's, are missing or may be.
	Partial bool `json:"partial"`
}

// Ranking says who is ranked, and by what.
type Ranking struct {
	Owners bool
	// Period is 7d, 30d or all; empty means 30d.
	Period    string
	MinTrades int64
	// Chain narrows a ranking of wallets.
	Chain wallet.Chain
}

// rankingOrders lead with the columns of an index, and the first is the measure.
var rankingOrders = map[string][]string{
	"gain": {"gain_usd"}, "volume": {"volume_usd"}, "trades": {"trades", "gain_usd"}, "win_rate": {"win_rate", "trades", "gain_usd"},
}

// Rankings lists those who traded in a period, by default the greatest gain first. One whose measure is unknown has no rank.
func (r Reader) Rankings(ctx context.Context, q Ranking, p Paging) (Page[Ranked], error) {
	period := cmp.Or(strings.ToLower(q.Period), "30d")
	if !slices.Contains([]string{"7d", "30d", "all"}, period) {
		return Page[Ranked]{}, fmt.Errorf("%w: period is %.20q: want 7d, 30d or all", ErrQuestion, q.Period)
	}
	order := cmp.Or(p.Order, Order{By: "gain", Descending: true})
	columns, err := choose(order, rankingOrders)
	if err != nil {
		return Page[Ranked]{}, err
	}
	from, who, ties := `signals.owner_rankings r WHERE true`, `'', '', '', owner`, `owner`
	partial := partialWallets
	if !q.Owners {
		from, ties = `signals.wallet_rankings r WHERE (@chain = '' OR chain = @chain)`, `wallet, chain`
		who = `wallet, chain, coalesce((SELECT label FROM signals.wallets WHERE wallet = r.wallet AND chain = r.chain), ''), owner`
		partial = `(SELECT r.wallet, r.chain) w WHERE ` + isPartial
	}
	sorted := strings.Join(columns, order.direction()+", ") + order.direction() + ", " + ties
	return pageByOffset(p, func(offset, limit int64) ([]Ranked, error) {
		rows, _ := r.db.Query(ctx, `
			SELECT `+who+`, period, gain_usd, volume_usd, trades, wins, losses, win_rate, unpriced_trades, EXISTS (SELECT FROM `+partial+`) FROM (
				SELECT * FROM `+from+` AND period = @period AND trades >= @least AND `+columns[0]+` IS NOT NULL
				ORDER BY `+sorted+` OFFSET @offset LIMIT @limit) r
			ORDER BY `+sorted, planAnew, args{"chain": q.Chain, "period": period, "least": q.MinTrades, "offset": offset, "limit": limit})
		return pgx.CollectRows(rows, func(row pgx.CollectableRow) (t Ranked, err error) {
			offset++
			t.Rank = offset
			err = row.Scan(&t.Wallet, &t.Chain, &t.Label, &t.Owner, &t.Period, &t.Gain, &t.Volume, &t.Trades, &t.Wins, &t.Losses, &t.WinRate, &t.Unpriced, &t.Partial)
			return t, err
		})
	})
}

// trading adds up the rankings' rows of some wallets, the shortest period first.
func (r Reader) trading(ctx context.Context, keys []Key) ([]Trading, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT period, sum(gain_usd), sum(volume_usd), sum(trades)::bigint, sum(wins)::bigint, sum(losses)::bigint,
			round(sum(wins) / nullif(sum(wins + losses), 0), 4), sum(unpriced_trades)::bigint
		FROM `+givenWallets+`, LATERAL (SELECT * FROM signals.wallet_rankings WHERE wallet = c.wallet AND chain = c.chain OFFSET 0) r
		GROUP BY period ORDER BY period <> '7d', period`, keyArrays(keys, nil))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Trading])
}
