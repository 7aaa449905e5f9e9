// Package store owns the signals schema: it stores wallets and their actions, keeps the derived
// tables equal to what the ledger makes of those, and reads them back. It calls no provider.
package store

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrUnknown means that a wallet is not tracked.
var ErrUnknown = errors.New("not a tracked wallet")

// Key names a wallet on one chain, both in canonical form.
type Key struct {
	Wallet string       `json:"wallet"`
	Chain  wallet.Chain `json:"chain"`
}

// ParseKey checks and normalises a wallet as people type it. An empty chain is guessed.
func ParseKey(address, chain string) (key Key, err error) {
	key.Chain = wallet.GuessChain(address)
	if chain != "" {
		key.Chain, err = wallet.ParseChain(chain)
		if err != nil {
			return Key{}, err
		}
	}
	key.Wallet, err = key.Chain.Address(address)
	return key, err
}

func (k Key) String() string { return k.Wallet + " on " + string(k.Chain) }

// Compare orders keys as the wallets table does.
func (k Key) Compare(o Key) int {
	return cmp.Or(cmp.Compare(k.Wallet, o.Wallet), cmp.Compare(k.Chain, o.Chain))
}

// args are a statement's named arguments.
type args = pgx.NamedArgs

const (
	// ofWallet picks the rows of the wallet whose arguments [Key.with] adds.
	ofWallet = `wallet = @wallet AND chain = @chain`
	// planAnew is for statements whose best plan depends on their arguments.
	planAnew = pgx.QueryExecModeCacheDescribe
)

// with returns the wallet and chain as arguments, together with others.
func (k Key) with(others args) args { return join(args{"wallet": k.Wallet, "chain": k.Chain}, others) }

func join(all, others args) args {
	maps.Copy(all, others)
	return all
}

func collectKeys(rows pgx.Rows, _ error) ([]Key, error) {
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Key])
}

func exists(ctx context.Context, db pg.Querier, from string, values args) (found bool, err error) {
	err = db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+from+`)`, values).Scan(&found)
	return found, err
}

// Store is the schema in one database. Its reads are those of [Reader].
type Store struct {
	Reader
	*pg.DB
	feed Feed
}

// Open migrates the schema. The feed, which may be nil, is told of every change.
func Open(ctx context.Context, db *pg.DB, feed Feed) (*Store, error) {
	taken, err := exists(ctx, db.Pool, `pg_tables WHERE (schemaname, tablename) = ('signals', 'wallets')
		AND NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = @own AND tablename = 'basalt_wallets_versions')`, args{"own": db.Schema})
	if err != nil {
		return nil, err
	}
	if taken {
		return nil, &config.Error{Problems: []string{"a database has one signals schema, and this one's belongs to another instance or database.schema; " +
			"track these wallets there, or use another data_dir or database"}}
	}
	if err := db.Migrate(ctx, "wallets", migrations); err != nil {
		return nil, fmt.Errorf("%w (a database has one signals schema: every process that uses it needs the same database.schema)", err)
	}
	return &Store{Reader: Reader{db.Pool}, DB: db, feed: feed}, nil
}

// Exists reports whether [Open] has ever been called on this database.
func Exists(ctx context.Context, db *pg.DB) (bool, error) {
	return pg.HasTable(ctx, db.Pool, "basalt_wallets_versions")
}
