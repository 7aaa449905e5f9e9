package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Addition is a wallet to be tracked.
type Addition struct {
	Key
	Label string `json:"label"`
	Owner string `json:"owner,omitempty"`
	// EveryChain is set if the key's chain stands for all the served ones of its kind.
	EveryChain bool `json:"every_chain,omitempty"`
	// Since is how far back its history is wanted; zero means the first window.
	Since time.Time `json:"since,omitzero"`
}

// Added is what [Add] did.
type Added struct {
	// New wallets were not tracked before, and Due ones have history to fetch.
	New, Due []Key
	// Regrouped wallets have another owner, or join one who had wallets on the chain, and must be rebuilt.
	Regrouped []Key
}

// Add inserts or updates wallets. An empty label or owner leaves the one that a wallet has.
// With inLanes, new wallets wait in lanes, those of one owner together, and are not Due.
func Add(ctx context.Context, tx pgx.Tx, additions []Addition, inLanes bool) (added Added, err error) {
	rows, _ := tx.Query(ctx, `
		INSERT INTO signals.wallets AS w (wallet, chain, label, since, owner, booked_owner, lane, rederiving)
		SELECT *, owner, CASE WHEN $2 THEN hashtext(coalesce(nullif(owner, ''), wallet)) & ($3::int - 1) END, owner <> '' AND EXISTS (
			SELECT FROM signals.wallets o WHERE o.booked_owner = given.owner AND o.booked_owner <> '' AND o.chain = given.chain OFFSET 0)
		FROM (
			SELECT wallet, chain, coalesce((array_agg(label ORDER BY ordinality) FILTER (WHERE label <> ''))[1], ''), min(since),
				coalesce((array_agg(owner ORDER BY ordinality) FILTER (WHERE owner <> ''))[1], '') AS owner
			FROM ROWS FROM (json_to_recordset($1) AS (wallet text, chain text, label text, since timestamptz, owner text)) WITH ORDINALITY
			GROUP BY 1, 2) given
		ORDER BY wallet COLLATE "C", chain COLLATE "C"
		ON CONFLICT (wallet, chain) DO UPDATE SET label = coalesce(nullif(excluded.label, ''), w.label),
			owner = coalesce(nullif(excluded.owner, ''), w.owner),
			since = coalesce(excluded.since, w.since), version = w.version + (excluded.since IS NOT NULL)::int
		RETURNING wallet, chain, xmax = 0, since IS NOT NULL, xmax = 0 AND rederiving OR owner <> booked_owner`, additions, inLanes, Lanes)
	var key Key
	var isNew, wantsHistory, regrouped bool
	_, err = pgx.ForEachRow(rows, []any{&key.Wallet, &key.Chain, &isNew, &wantsHistory, &regrouped}, func() error {
		if isNew {
			added.New = append(added.New, key)
		}
		if isNew && !inLanes || !isNew && wantsHistory {
			added.Due = append(added.Due, key)
		}
		if regrouped {
			added.Regrouped = append(added.Regrouped, key)
		}
		return nil
	})
	return added, err
}

// Request counts a request for each of the addresses that is tracked and not blacklisted, and returns those.
func Request(ctx context.Context, tx pgx.Tx, chain wallet.Chain, addresses []string, announced int64) ([]Key, error) {
	return collectKeys(tx.Query(ctx, `
		UPDATE signals.wallets SET requests = requests + 1, announced_at = now(),
			announced_block = greatest(@announced, CASE WHEN requests > served THEN announced_block END)
		WHERE chain = @chain AND wallet IN (
			SELECT wallet FROM signals.wallets WHERE chain = @chain AND wallet = ANY(@addresses) AND state <> 'blacklisted'
			ORDER BY wallet FOR UPDATE)
		RETURNING wallet, chain`, planAnew, args{"chain": chain, "addresses": addresses, "announced": announced}))
}

// Blacklist sets the wallet's state, or returns [ErrUnknown].
func (e *Edit) Blacklist(ctx context.Context, reason string) error {
	return e.setStatus(ctx, `state = 'blacklisted', reason = @reason, reindex = ''`, args{"reason": reason})
}

// Unblacklist queues the wallet again and frees it from the transaction limit, or returns [ErrUnknown].
func (e *Edit) Unblacklist(ctx context.Context) error {
	return e.setStatus(ctx, `state = CASE state WHEN 'blacklisted' THEN 'queued' ELSE state END, reason = '', unlimited = true`, nil)
}

func (e *Edit) setStatus(ctx context.Context, assignments string, values args) error {
	if err := e.exec(ctx, `UPDATE signals.wallets SET version = version + 1, `+assignments+` WHERE `+ofWallet, values); err != nil {
		return err
	}
	status, err := Reader{e.Tx}.Wallet(ctx, e.Key)
	if err != nil {
		return err
	}
	return e.publish(ctx, Event{Status: &status})
}

// NoteFailure shows a reason beside the wallet. A final one makes it [Failed], and the feed hears of that.
func (e *Edit) NoteFailure(ctx context.Context, reason string, final bool) error {
	tag, err := e.Tx.Exec(ctx, `
		UPDATE signals.wallets SET reason = @reason, state = CASE WHEN @final THEN 'failed' ELSE state END
		WHERE `+ofWallet+` AND state <> 'blacklisted' AND (reason <> @reason OR @final AND state <> 'failed')`,
		e.Key.with(args{"reason": reason, "final": final}))
	if err != nil || !final || tag.RowsAffected() == 0 {
		return err
	}
	return e.PublishStatus(ctx)
}

// Tracks reports whether a chain has any wallet.
func (r Reader) Tracks(ctx context.Context, chain wallet.Chain) (bool, error) {
	return exists(ctx, r.db, `signals.wallets WHERE chain = @chain`, args{"chain": chain})
}

// Due lists the wallets that follow a key on its chain and have unfinished work, or a checkpoint below
// a block. Those in lanes are left out.
func Due(ctx context.Context, tx pgx.Tx, after Key, below int64, limit int) ([]Key, error) {
	return collectKeys(tx.Query(ctx, `
		SELECT wallet, chain FROM signals.wallets w
		WHERE chain = @chain AND wallet > @wallet AND state <> 'blacklisted' AND lane IS NULL AND (
			state <> 'synced' OR since IS NOT NULL OR requests > served OR reindex = 'retrying'
			OR recheck_from <= recheck_to OR check_due OR coalesce(
				(SELECT last_block < @below FROM signals.checkpoints WHERE wallet = w.wallet AND chain = w.chain), true))
		ORDER BY wallet LIMIT @limit`, planAnew, after.with(args{"below": below, "limit": limit})))
}

// NextToPoll lists the wallets of a chain that follow the last one polled, wrapping around, and moves past them.
func NextToPoll(ctx context.Context, tx pgx.Tx, chain wallet.Chain, limit int) ([]Key, error) {
	return collectKeys(tx.Query(ctx, `
		WITH next AS (
			SELECT wallet, chain, wallet <= coalesce((SELECT last_wallet FROM signals.wallet_polls WHERE chain = @chain), '') AS wrapped
			FROM signals.wallets WHERE chain = @chain AND state <> 'blacklisted' ORDER BY wrapped, wallet LIMIT @limit
		), moved AS (
			INSERT INTO signals.wallet_polls SELECT chain, wallet FROM next ORDER BY wrapped DESC, wallet DESC LIMIT 1
			ON CONFLICT (chain) DO UPDATE SET last_wallet = excluded.last_wallet)
		SELECT wallet, chain FROM next`, args{"chain": chain, "limit": limit}))
}

// Remove stops tracking the wallet and deletes all its rows, or returns [ErrUnknown].
func (e *Edit) Remove(ctx context.Context) error {
	from, err := e.leave(ctx, []string{e.Key.Wallet})
	if err != nil {
		return err
	}
	var removed int64
	for _, table := range []string{"wallets", "checkpoints", "wallet_ranges", "actions", "opening_lots", "wallet_balances", "wallet_corrections"} {
		tag, err := e.Tx.Exec(ctx, `DELETE FROM signals.`+table+` WHERE `+ofWallet, e.Key.with(nil))
		if err != nil {
			return err
		}
		removed += tag.RowsAffected()
	}
	if removed == 0 {
		return fmt.Errorf("%s is %w", e.Key, ErrUnknown)
	}
	if err := e.deriveAll(ctx, from); err != nil {
		return err
	}
	return e.publish(ctx, Event{Status: &Wallet{Key: e.Key, State: Removed}})
}
