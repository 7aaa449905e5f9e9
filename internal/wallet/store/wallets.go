package signals

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Filter picks wallets. Its zero value picks all.
type Filter struct {
	// Words must all be found, in any letter case, in the address, chain, label or state.
	Words string
	Chain wallet.Chain
	State State
}

// ParseFilter checks a filter as people type it. Any part may be empty.
func ParseFilter(words, chain, state string) (f Filter, err error) {
	f = Filter{Words: words, State: State(strings.ToLower(state))}
	switch {
	case len(words) > 200:
		return f, errors.New("the filter is longer than 200 characters")
	case !slices.Contains([]State{"", Queued, Syncing, Synced, Failed, Blacklisted}, f.State):
		return f, fmt.Errorf("state is %.40q: want queued, syncing, synced, failed or blacklisted", state)
	case chain != "":
		f.Chain, err = wallet.ParseChain(chain)
	}
	return f, err
}

const matchesFilter = `($2 = '' OR chain = $2) AND ($3 = '' OR state = $3)
	AND (cardinality($1::text[]) = 0 OR lower(wallet || ' ' || chain || ' ' || state) || ' ' || lower(label) LIKE ALL($1))`

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

func (f Filter) args(more ...any) []any {
	patterns := []string{}
	for word := range strings.FieldsSeq(strings.ToLower(text.Clean(f.Words))) {
		patterns = append(patterns, "%"+likeEscapes.Replace(word)+"%")
	}
	// Each filter gets a plan of its own, since the best one depends on which parts are empty.
	return append([]any{pgx.QueryExecModeCacheDescribe, patterns, f.Chain, f.State}, more...)
}

// wallets describes the rows that a query of the wallets table chooses.
func (r Reader) wallets(ctx context.Context, chosen string, args ...any) ([]Wallet, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT w.wallet, w.chain, label, state, reason, first_block, last_block, synced_at, reindex <> '',
			action_count, tx_count, g.*
		FROM (SELECT * FROM signals.wallets WHERE `+chosen+`) w
		LEFT JOIN LATERAL (SELECT * FROM signals.checkpoints WHERE wallet = w.wallet AND chain = w.chain OFFSET 0) c ON true,
		LATERAL (SELECT `+gainColumns+` FROM signals.performance WHERE wallet = w.wallet AND chain = w.chain) g
		ORDER BY 1, 2`, args...)
	wallets, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Wallet])
	for _, w := range wallets {
		if w.SyncedAt != nil {
			*w.SyncedAt = w.SyncedAt.UTC()
		}
	}
	return wallets, err
}

// Wallet returns one wallet, or [ErrUnknown].
func (r Reader) Wallet(ctx context.Context, key Key) (Wallet, error) {
	found, err := r.wallets(ctx, `wallet = $1 AND chain = $2`, key.Wallet, key.Chain)
	if err != nil {
		return Wallet{}, err
	}
	if len(found) == 0 {
		return Wallet{}, fmt.Errorf("%s is %w", key, ErrUnknown)
	}
	return found[0], nil
}

// Wallets lists wallets by address and chain.
func (r Reader) Wallets(ctx context.Context, f Filter, p Paging) (Page[Wallet], error) {
	at, err := parseCursor(p.Cursor)
	if err != nil {
		return Page[Wallet]{}, err
	}
	chain, address, _ := strings.Cut(at.tie, " ")
	items, err := r.wallets(ctx, matchesFilter+` AND (wallet, chain) > ($4, $5) ORDER BY wallet, chain LIMIT $6`,
		f.args(address, chain, p.Limit+1)...)
	if len(items) <= p.Limit {
		return Page[Wallet]{Items: items}, err
	}
	last := items[p.Limit-1]
	return Page[Wallet]{Items: items[:p.Limit], Next: place{tie: string(last.Chain) + " " + last.Wallet}.cursor()}, nil
}

// WalletsAt lists wallets from an offset, for a screen that scrolls, and counts all that match.
func (r Reader) WalletsAt(ctx context.Context, f Filter, offset, limit int) (wallets []Wallet, total int, err error) {
	err = r.db.QueryRow(ctx, `SELECT count(*) FROM signals.wallets WHERE `+matchesFilter, f.args()...).Scan(&total)
	if err != nil || offset >= total {
		return nil, total, err
	}
	wallets, err = r.wallets(ctx, `(wallet, chain) IN (SELECT wallet, chain FROM signals.wallets WHERE `+matchesFilter+
		` ORDER BY wallet, chain OFFSET $4 LIMIT $5)`, f.args(offset, limit)...)
	return wallets, total, err
}

// Count returns the number of wallets in each state.
func (r Reader) Count(ctx context.Context) (map[State]int64, error) {
	rows, _ := r.db.Query(ctx, `SELECT state, count(*) FROM signals.wallets GROUP BY state`)
	counts := map[State]int64{}
	var state State
	var n int64
	_, err := pgx.ForEachRow(rows, []any{&state, &n}, func() error { counts[state] = n; return nil })
	return counts, err
}

// Find returns the chains on which an address is tracked or has actions.
func (r Reader) Find(ctx context.Context, address string) ([]Key, error) {
	return CollectKeys(r.db.Query(ctx, `
		SELECT wallet, chain FROM signals.wallets WHERE wallet = $1
		UNION SELECT wallet, chain FROM signals.actions WHERE wallet = $1 ORDER BY 2`, address))
}
