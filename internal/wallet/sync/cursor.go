package sync

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

// errStale means that the wallet was removed, or its cursor moved, since a run read it.
var errStale = errors.New("the wallet changed during its sync")

// reindexState is a wallet's place in a reindex.
type reindexState string

const (
	notReindexing  reindexState = ""
	reindexWaiting reindexState = "waiting"
	reindexRunning reindexState = "running"
	// reindexRetrying is for a wallet that failed in its turn and is left to its own job.
	reindexRetrying reindexState = "retrying"
)

// cursor is how far a wallet has been read and what is still wanted of it.
type cursor struct {
	// The two together change with every save, and with a removal and a new addition.
	addedAt time.Time
	version int64

	state        signals.State
	reason       string
	actions, txs int64
	unlimited    bool
	accounts     []string

	started bool       // there is a checkpoint
	read    span.Range // the checkpoint's first and last block
	refill  span.Range // blocks below the checkpoint that are yet to be read, or read again
	since   *time.Time
	// recheck holds the blocks that a stand-in read while a provider of the better quality was away.
	recheck span.Range
	better  wallet.Quality

	reindex      reindexState
	reindexSince *time.Time

	requests, served int64
	// announced is a block that a recent webhook spoke of, which providers may not have yet.
	announced int64
}

func (s *Syncer) loadCursor(ctx context.Context, key signals.Key) (c cursor, found bool, err error) {
	err = s.store.Pool.QueryRow(ctx, `
		SELECT added_at, version, state, action_count, tx_count, unlimited, token_accounts,
			last_block IS NOT NULL, coalesce(first_block, last_block + 1, 0), coalesce(last_block, -1),
			refill_from, refill_to, recheck_from, recheck_to, recheck_quality, since, reindex, reindex_since, requests, served,
			CASE WHEN announced_at > now() - interval '2 minutes' THEN announced_block ELSE 0 END
		FROM signals.wallets LEFT JOIN signals.checkpoints USING (wallet, chain) WHERE wallet = $1 AND chain = $2`,
		key.Wallet, key.Chain).Scan(
		&c.addedAt, &c.version, &c.state, &c.actions, &c.txs, &c.unlimited, &c.accounts,
		&c.started, &c.read.From, &c.read.To,
		&c.refill.From, &c.refill.To, &c.recheck.From, &c.recheck.To, &c.better,
		&c.since, &c.reindex, &c.reindexSince, &c.requests, &c.served, &c.announced)
	if errors.Is(err, pgx.ErrNoRows) {
		return c, false, nil
	}
	return c, err == nil, err
}

// save writes the cursor and the checkpoint, unless another has since it was read. From then until
// the commit, no request can be added: the returned count of them is final.
func (c *cursor) save(ctx context.Context, e *signals.Edit, change signals.Replaced) (requests int64, err error) {
	err = e.Tx.QueryRow(ctx, `
		WITH checkpoint AS (
			INSERT INTO signals.checkpoints (wallet, chain, first_block, last_block) SELECT $1, $2, $3, $4 WHERE $5
			ON CONFLICT (wallet, chain) DO UPDATE SET first_block = $3, last_block = $4)
		UPDATE signals.wallets SET version = version + 1, state = $8, reason = $9,
			synced_at = CASE WHEN $8 = 'synced' THEN now() ELSE synced_at END,
			action_count = action_count + $10, tx_count = tx_count + $11, token_accounts = coalesce($12, token_accounts),
			refill_from = $13, refill_to = $14, since = $15, reindex = $16, served = $17,
			recheck_from = $18, recheck_to = $19, recheck_quality = $20
		WHERE wallet = $1 AND chain = $2 AND added_at = $6 AND version = $7
		RETURNING requests`,
		e.Key.Wallet, e.Key.Chain, c.read.From, c.read.To, c.started, c.addedAt, c.version, c.state, c.reason,
		change.Actions, change.Transactions, c.accounts, c.refill.From, c.refill.To, c.since, c.reindex, c.served,
		c.recheck.From, c.recheck.To, int16(c.better),
	).Scan(&requests)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, errStale
	}
	c.version++
	return requests, err
}

// want adds blocks to those that are to be refilled.
func (c *cursor) want(blocks span.Range) {
	if !blocks.Empty() {
		c.refill = span.NewSet(c.refill, blocks).Hull()
		c.read.From = min(c.read.From, blocks.From)
	}
}

// forgo gives up the history before a block, if it is wanted and none of it has been read. That is
// the way out of asking for more than the providers have.
func (c *cursor) forgo(before int64) {
	if !c.refill.Empty() && c.refill.From == c.read.From && c.reindex != reindexRunning {
		c.refill.From = max(c.refill.From, min(before, c.refill.To+1))
		c.read.From = c.refill.From
	}
}
