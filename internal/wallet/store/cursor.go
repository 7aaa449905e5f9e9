package store

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

// ErrStale means that the wallet was removed, or its cursor moved, since the cursor was read.
var ErrStale = errors.New("the wallet changed during its sync")

// Cursor is how far a wallet has been read and what is still wanted of it.
type Cursor struct {
	// The two together change with every save, and with a removal and a new addition.
	addedAt time.Time
	version int64

	State         State
	Reason        string
	Actions, Txs  int64
	Unlimited     bool // free of the transaction limit
	TokenAccounts []string

	Started bool       // the wallet has a checkpoint
	Read    span.Range // the checkpoint's first and last block
	Refill  span.Range // blocks below the checkpoint that are yet to be read, or read again
	Since   *time.Time // a wish for older history, not yet turned into blocks
	// Recheck holds the blocks that a stand-in read while a provider of quality Better was away.
	Recheck span.Range
	Better  wallet.Quality

	// Hashes are those of the latest head and of some earlier ones, oldest first.
	Hashes []BlockHash

	// CheckDue is set while a comparison with the chain's balances is owed. Refetch holds the blocks
	// that are read once more because a balance differs. The rest is as in a [BalanceCheck].
	CheckDue     bool
	Refetch      span.Range
	CheckedAt    *time.Time
	CheckedBlock *int64
	CheckError   string

	Reindex      ReindexState
	ReindexSince *time.Time

	// Requests counts webhooks and resyncs, and Served those that a run has answered.
	Requests, Served int64
	// Announced is a block that a recent webhook spoke of, which providers may not have yet.
	Announced int64
}

// BlockHash is the hash that a block had when it was read.
type BlockHash struct {
	Block int64  `json:"block"`
	Hash  string `json:"hash"`
}

// columns points to the cursor's fields by the names that its two statements give them.
func (c *Cursor) columns() args {
	return args{
		"added_at": &c.addedAt, "version": &c.version, "state": &c.State, "reason": &c.Reason,
		"action_count": &c.Actions, "tx_count": &c.Txs, "unlimited": &c.Unlimited, "token_accounts": &c.TokenAccounts,
		"started": &c.Started, "first_block": &c.Read.From, "last_block": &c.Read.To,
		"refill_from": &c.Refill.From, "refill_to": &c.Refill.To, "since": &c.Since,
		"recheck_from": &c.Recheck.From, "recheck_to": &c.Recheck.To, "recheck_quality": (*int16)(&c.Better),
		"block_hashes": &c.Hashes, "refetch_from": &c.Refetch.From, "refetch_to": &c.Refetch.To,
		"check_due": &c.CheckDue, "checked_at": &c.CheckedAt, "checked_block": &c.CheckedBlock, "check_error": &c.CheckError,
		"reindex": &c.Reindex, "reindex_since": &c.ReindexSince,
		"requests": &c.Requests, "served": &c.Served, "announced": &c.Announced,
	}
}

// cursorColumns are those of a wallet w and its checkpoint.
const cursorColumns = `w.*, block_hashes, last_block IS NOT NULL AS started,
	coalesce(first_block, last_block + 1, 0) AS first_block, coalesce(last_block, -1) AS last_block,
	CASE WHEN announced_at > now() - interval '2 minutes' THEN announced_block ELSE 0 END AS announced`

// fieldsOf puts fields, given by name, in the order of a row's columns. pgx skips a column whose field is nil.
func fieldsOf(row pgx.CollectableRow, byName args) (fields []any) {
	for _, column := range row.FieldDescriptions() {
		fields = append(fields, byName[column.Name])
	}
	return fields
}

// Cursor reads a wallet's cursor, if it is tracked.
func (r Reader) Cursor(ctx context.Context, key Key) (c Cursor, found bool, err error) {
	rows, _ := r.db.Query(ctx, `SELECT `+cursorColumns+`
		FROM signals.wallets w LEFT JOIN signals.checkpoints USING (wallet, chain) WHERE `+ofWallet, key.with(nil))
	tag, err := pgx.ForEachRow(rows, fieldsOf(rows, c.columns()), func() error { return nil })
	return c, tag.RowsAffected() > 0, err
}

// saveCursor returns the count of requests, or no row if the cursor is stale.
const saveCursor = `
	WITH checkpoint AS (
		INSERT INTO signals.checkpoints (wallet, chain, first_block, last_block, block_hashes)
		SELECT @wallet, @chain, @first_block, @last_block, coalesce(@block_hashes::jsonb, '[]') WHERE @started
		ON CONFLICT (wallet, chain) DO UPDATE SET first_block = @first_block, last_block = @last_block, block_hashes = excluded.block_hashes)
	UPDATE signals.wallets SET version = version + 1, lane = NULL, state = @state, reason = @reason,
		synced_at = CASE WHEN @state = 'synced' THEN now() ELSE synced_at END,
		action_count = action_count + @more_actions, tx_count = tx_count + @more_txs,
		token_accounts = coalesce(@token_accounts, token_accounts), since = @since, reindex = @reindex, served = @served,
		refill_from = @refill_from, refill_to = @refill_to, refetch_from = @refetch_from, refetch_to = @refetch_to,
		check_due = @check_due, checked_at = @checked_at, checked_block = @checked_block, check_error = @check_error,
		recheck_from = @recheck_from, recheck_to = @recheck_to, recheck_quality = @recheck_quality
	WHERE ` + ofWallet + ` AND added_at = @added_at AND version = @version
	RETURNING requests`

// saved gives the arguments of saveCursor.
func (c *Cursor) saved(change Replaced) args {
	return join(c.columns(), args{"more_actions": change.Actions, "more_txs": change.Transactions, "block_hashes": c.Hashes})
}

// Save writes the cursor and the checkpoint, or returns [ErrStale]. From then until the commit, no
// request can be added: the returned count of them is final.
func (e *Edit) Save(ctx context.Context, c *Cursor, change Replaced) (requests int64, err error) {
	err = e.Tx.QueryRow(ctx, saveCursor, e.Key.with(c.saved(change))).Scan(&requests)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, ErrStale
	}
	c.version++
	return requests, err
}

// Want adds blocks to those that are to be refilled.
func (c *Cursor) Want(blocks span.Range) {
	if !blocks.Empty() {
		c.Refill = span.NewSet(c.Refill, blocks).Hull()
		c.Read.From = min(c.Read.From, blocks.From)
	}
}

// Forgo gives up the history before a block, if it is wanted and none of it has been read. That is
// the way out of asking for more than the providers have.
func (c *Cursor) Forgo(before int64) {
	if !c.Refill.Empty() && c.Refill.From == c.Read.From && c.Reindex != ReindexRunning {
		c.Refill.From = max(c.Refill.From, min(before, c.Refill.To+1))
		c.Read.From = c.Refill.From
	}
}

// Range is a run of blocks that has been read with one quality.
type Range struct {
	span.Range
	Quality wallet.Quality `json:"quality"`
}

// Ranges lists what has been read of a wallet, in order.
func (r Reader) Ranges(ctx context.Context, key Key) ([]Range, error) {
	rows, _ := r.db.Query(ctx, `SELECT from_block, to_block, quality FROM signals.wallet_ranges
		WHERE `+ofWallet+` ORDER BY from_block`, key.with(nil))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Range])
}

// qualities are the blocks that have been read with each quality.
type qualities map[wallet.Quality]span.Set

// around returns the blocks that were read better than with a quality, and those that were read worse.
func (q qualities) around(quality wallet.Quality) (better, poorer span.Set) {
	for other, blocks := range q {
		if other > quality {
			better = better.Union(blocks)
		} else if other < quality {
			poorer = poorer.Union(blocks)
		}
	}
	return better, poorer
}

// recordRange raises the reading's blocks to its quality, and returns the qualities as they were.
func (e *Edit) recordRange(ctx context.Context, reading Reading) (qualities, error) {
	old, err := Reader{e.Tx}.Ranges(ctx, e.Key)
	if err != nil {
		return nil, err
	}
	before := qualities{}
	for _, r := range old {
		before[r.Quality] = before[r.Quality].Add(r.Range)
	}
	better, _ := before.around(reading.Quality)
	sets := maps.Clone(before)
	taken := span.NewSet(reading.Blocks).Subtract(better)
	for quality, set := range sets {
		sets[quality] = set.Subtract(taken)
	}
	sets[reading.Quality] = sets[reading.Quality].Union(taken)

	ranges := []Range{}
	for quality, set := range sets {
		for _, r := range set {
			ranges = append(ranges, Range{r, quality})
		}
	}
	return before, e.exec(ctx, `
		WITH given AS (SELECT * FROM json_to_recordset(@ranges) g("from" bigint, "to" bigint, quality smallint)),
			gone AS (DELETE FROM signals.wallet_ranges WHERE `+ofWallet+` AND from_block NOT IN (SELECT "from" FROM given))
		INSERT INTO signals.wallet_ranges AS r SELECT @wallet, @chain, * FROM given
		ON CONFLICT (wallet, chain, from_block) DO UPDATE SET to_block = excluded.to_block, quality = excluded.quality
		WHERE (r.to_block, r.quality) <> (excluded.to_block, excluded.quality)`,
		args{"ranges": ranges})
}
