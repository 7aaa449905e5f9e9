package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// ReindexState is a wallet's place in the line of those that are to be fetched again.
type ReindexState string

// The places. A wallet that failed in its turn is retrying: it is left to its own job.
const (
	NotReindexing   ReindexState = ""
	ReindexWaiting  ReindexState = "waiting"
	ReindexRunning  ReindexState = "running"
	ReindexRetrying ReindexState = "retrying"
)

// inLine repeats the condition of the partial index, so that the planner uses it.
const inLine = `reindex <> '' AND reindex IN ('running', 'waiting')`

// LineUp puts wallets in line: the given ones or, if keys is nil, all on the chains. If the same
// request is still under way it changes nothing, and reports that as resumed.
func LineUp(ctx context.Context, tx pgx.Tx, keys []Key, chains []wallet.Chain, since time.Time) (resumed bool, err error) {
	if err := lockLine(ctx, tx); err != nil {
		return false, err
	}
	request := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, keys, chains, since.Unix())))
	err = tx.QueryRow(ctx, `
		WITH earlier AS (
			SELECT EXISTS (SELECT FROM signals.wallets WHERE `+inLine+` AND reindex_request = @request) AS pending
		), lined_up AS (
			UPDATE signals.wallets SET reindex = 'waiting', reindex_since = @since, reindex_request = @request, version = version + 1
			WHERE ((wallet, chain) IN (SELECT * FROM json_to_recordset(@keys) k(wallet text, chain text)) OR @all AND chain = ANY(@chains))
				AND state <> 'blacklisted' AND NOT (SELECT pending FROM earlier))
		SELECT pending FROM earlier`,
		args{"keys": keys, "all": len(keys) == 0, "chains": chains, "since": zeronull.Timestamptz(since), "request": request}).Scan(&resumed)
	return resumed, err
}

func lockLine(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('basalt wallet reindex', 0))`)
	return err
}

// AnyInLine reports whether a wallet is in line. None joins it until tx ends.
func AnyInLine(ctx context.Context, tx pgx.Tx) (bool, error) {
	if err := lockLine(ctx, tx); err != nil {
		return false, err
	}
	return exists(ctx, tx, `signals.wallets WHERE `+inLine, nil)
}

// LeaveLine makes the wallet a retrying one. One that was blacklisted by SQL while in line just leaves.
func (e *Edit) LeaveLine(ctx context.Context) error {
	return e.exec(ctx, `
		UPDATE signals.wallets SET reindex = CASE state WHEN 'blacklisted' THEN '' ELSE 'retrying' END, version = version + 1
		WHERE `+ofWallet+` AND `+inLine, nil)
}

// ReindexProgress is the state of the line.
type ReindexProgress struct {
	// Left counts the wallets in line, the current one included.
	Left int64 `json:"left"`
	// Retrying counts those that failed in their turn and are left to ordinary jobs.
	Retrying int64 `json:"retrying"`
	// Current is the wallet whose turn it is, with its latest fault, if any.
	Current Key    `json:"current,omitzero"`
	Reason  string `json:"reason,omitempty"`
}

const onChains = `(@chains::text[] IS NULL OR chain = ANY(@chains))`

// NextInLine gives only the current wallet of the chains, which is the zero Key if there is none.
func (r Reader) NextInLine(ctx context.Context, chains []wallet.Chain) (p ReindexProgress, err error) {
	rows, _ := r.db.Query(ctx, `SELECT wallet, chain, reason FROM signals.wallets WHERE `+inLine+` AND `+onChains+`
		ORDER BY reindex, wallet, chain LIMIT 1`, args{"chains": chains})
	_, err = pgx.ForEachRow(rows, []any{&p.Current.Wallet, &p.Current.Chain, &p.Reason}, func() error { return nil })
	return p, err
}

// ReindexProgress reports on the line, for the given chains or, if they are nil, for all.
func (r Reader) ReindexProgress(ctx context.Context, chains []wallet.Chain) (ReindexProgress, error) {
	p, err := r.NextInLine(ctx, chains)
	if err != nil {
		return p, err
	}
	err = r.db.QueryRow(ctx, `SELECT count(*) FILTER (WHERE `+inLine+`), count(*) FILTER (WHERE reindex = 'retrying')
		FROM signals.wallets WHERE reindex <> '' AND `+onChains, args{"chains": chains}).Scan(&p.Left, &p.Retrying)
	return p, err
}
