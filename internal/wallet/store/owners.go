package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// MaxOwner is the most characters in an owner's name.
const MaxOwner = 200

// ParseOwner evens out the spaces in an owner's name. An empty one means none.
func ParseOwner(name string) (string, error) {
	if n := utf8.RuneCountInString(name); n > MaxOwner {
		return "", fmt.Errorf("the owner's name has %d characters: want at most %d", n, MaxOwner)
	}
	return text.Clean(strings.Join(strings.Fields(name), " ")), nil
}

// Owned lists an owner's wallets, on all chains.
func (r Reader) Owned(ctx context.Context, owner string) ([]Key, error) {
	return collectKeys(r.db.Query(ctx, `SELECT wallet, chain FROM signals.wallets WHERE owner = $1 AND owner <> '' ORDER BY 1, 2`, owner))
}

// SetOwner gives a wallet an owner, or none, or returns [ErrUnknown]. Its rows follow at its next rebuild.
func SetOwner(ctx context.Context, tx pgx.Tx, key Key, owner string) error {
	tag, err := tx.Exec(ctx, `UPDATE signals.wallets SET owner = @owner WHERE `+ofWallet, key.with(args{"owner": owner}))
	if err == nil && tag.RowsAffected() == 0 {
		return fmt.Errorf("%s is %w", key, ErrUnknown)
	}
	return err
}

func (e *Edit) ownersOf(addresses []string) []string {
	owners := make([]string, len(addresses))
	for i, address := range addresses {
		owners[i] = e.owners[address].booked
	}
	return owners
}

// regroup books wallets under the owners that they have been given, and returns what must be derived for that.
func (e *Edit) regroup(ctx context.Context, addresses []string) (starts, error) {
	wanted := map[string]string{}
	for _, address := range addresses {
		if o := e.owners[address]; o.booked != o.wanted {
			wanted[address] = o.wanted
		}
	}
	movers := slices.Sorted(maps.Keys(wanted))
	from, err := e.leave(ctx, movers)
	if err != nil {
		return nil, err
	}
	for _, address := range movers {
		e.owners[address] = ownership{booked: wanted[address], wanted: wanted[address]}
		err := e.of(address).exec(ctx, `UPDATE signals.wallets SET booked_owner = @owner WHERE `+ofWallet, args{"owner": wanted[address]})
		if err != nil {
			return nil, err
		}
	}
	maps.Copy(from, fromTheFirst(addresses))
	return from, e.addMentioning(ctx, from, addresses)
}
