package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Filter picks wallets. Its zero value picks all.
type Filter struct {
	// Words must all be found, in any letter case, in the address, chain, label, owner or state.
	Words string
	Chain wallet.Chain
	State State
	// Owner is a whole name.
	Owner string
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

const matchesFilter = `(@chain = '' OR chain = @chain) AND (@state = '' OR state = @state) AND (@owner = '' OR owner = @owner)
	AND (cardinality(@words::text[]) = 0 OR lower(wallet || ' ' || chain || ' ' || coalesce(@names::jsonb ->> chain, '') || ' ' || state) || ' ' || lower(label || ' ' || owner COLLATE "default") LIKE ALL(@words))`

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

func (f Filter) with(others args) args {
	patterns := []string{}
	for word := range strings.FieldsSeq(strings.ToLower(text.Clean(f.Words))) {
		patterns = append(patterns, "%"+likeEscapes.Replace(word)+"%")
	}
	names := map[wallet.Chain]string{}
	for _, n := range wallet.BuiltIn() {
		names[n.Chain] = n.Name
	}
	return join(args{"words": patterns, "names": names, "chain": f.Chain, "state": f.State, "owner": f.Owner}, others)
}

// wallets describes the rows that a query of the wallets table chooses.
func (r Reader) wallets(ctx context.Context, chosen string, arguments ...any) ([]Wallet, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT w.wallet, w.chain, label, owner, state, reason, first_block, last_block, synced_at, reindex <> '',
			action_count, tx_count, g.*, `+trustColumns+`
		FROM (SELECT * FROM signals.wallets WHERE `+chosen+`) w
		LEFT JOIN LATERAL (SELECT * FROM signals.checkpoints WHERE wallet = w.wallet AND chain = w.chain OFFSET 0) c ON true,
		LATERAL (SELECT `+gainColumns+` FROM signals.performance WHERE wallet = w.wallet AND chain = w.chain) g, `+trustJoins+`
		ORDER BY 1, 2`, arguments...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (w Wallet, err error) {
		var trust trustRow
		err = row.Scan(append([]any{
			&w.Wallet, &w.Chain, &w.Label, &w.Owner, &w.State, &w.Reason, &w.FirstBlock, &w.LastBlock, &w.SyncedAt, &w.Reindexing,
			&w.Actions, &w.Transactions, &w.Realized, &w.Unpriced, &w.Oversold,
		}, trust.fields()...)...)
		w.SyncedAt = utc(w.SyncedAt)
		w.Trust = trust.trust()
		return w, err
	})
}

// Wallet returns one wallet, or [ErrUnknown].
func (r Reader) Wallet(ctx context.Context, key Key) (Wallet, error) {
	found, err := r.wallets(ctx, ofWallet, key.with(nil))
	if err != nil {
		return Wallet{}, err
	}
	if len(found) == 0 {
		return Wallet{}, fmt.Errorf("%s is %w", key, ErrUnknown)
	}
	return found[0], nil
}

// Wallets lists wallets by address and chain, unless another order is asked for.
func (r Reader) Wallets(ctx context.Context, f Filter, p Paging) (Page[Wallet], error) {
	if p.Order != (Order{}) {
		return pageByOffset(p, func(offset, limit int64) ([]Wallet, error) { return r.WalletsIn(ctx, f, p.Order, offset, limit) })
	}
	at, err := parseCursor(p.Cursor)
	if err != nil {
		return Page[Wallet]{}, err
	}
	chain, address, _ := strings.Cut(at.tie, " ")
	items, err := r.wallets(ctx, matchesFilter+` AND (wallet, chain) > (@after_wallet, @after_chain) ORDER BY wallet, chain LIMIT @limit`,
		planAnew, f.with(args{"after_wallet": address, "after_chain": chain, "limit": p.Limit + 1}))
	if len(items) <= p.Limit {
		return Page[Wallet]{Items: items}, err
	}
	last := items[p.Limit-1]
	return Page[Wallet]{Items: items[:p.Limit], Next: place{tie: string(last.Chain) + " " + last.Wallet}.cursor()}, nil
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
	return collectKeys(r.db.Query(ctx, `
		SELECT wallet, chain FROM signals.wallets WHERE wallet = $1
		UNION SELECT wallet, chain FROM signals.actions WHERE wallet = $1 ORDER BY 2`, address))
}
