package chaintxs

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/codec"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/bech32"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

// origin is where a definition came from. A node's replaces any, and a file's only a file's,
// since a file that stays in the config grows old.
type origin string

const (
	fromNode origin = "node"
	fromFile origin = "file"
)

// readSets returns the types of some descriptor sets. Of two with one name, the later counts.
func readSets(paths []string) (codec.Definitions, error) {
	all := codec.Definitions{}
	for _, path := range paths {
		encoded, err := readSet(path)
		if err != nil {
			return nil, hopeless.Errorf("chain_messages.descriptor_sets: %w", err)
		}
		if err := all.AddSet(encoded); err != nil {
			return nil, hopeless.Errorf("chain_messages.descriptor_sets: %s is no descriptor set (%w); make one with buf build -o FILE.binpb, "+
				"or with protoc --include_imports -o FILE", path, err)
		}
	}
	return all, nil
}

// readSet returns a file's bytes, unpacked if they are gzip's.
func readSet(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, source.MaxDescriptorBytes+1))
	if packed, notGzip := gzip.NewReader(bytes.NewReader(content)); notGzip == nil {
		content, err = io.ReadAll(io.LimitReader(packed, source.MaxDescriptorBytes+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", path, err)
	case len(content) > source.MaxDescriptorBytes:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, source.MaxDescriptorBytes>>20)
	}
	return content, nil
}

// saveTypes stores definitions, and returns how many were new or changed.
func saveTypes(ctx context.Context, db *pg.DB, definitions codec.Definitions, from origin) (changed int64, err error) {
	names := slices.Sorted(maps.Keys(definitions)) // the same order in every process, so that they cannot deadlock
	encoded := make([][]byte, len(names))
	for i, name := range names {
		encoded[i] = definitions[name]
	}
	err = db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `INSERT INTO chain_types AS old (name, definition, origin) SELECT *, $3 FROM unnest($1::text[], $2::bytea[])
			ON CONFLICT (name) DO UPDATE SET definition = excluded.definition, origin = excluded.origin, learned_at = now()
			WHERE (old.definition, old.origin) <> (excluded.definition, excluded.origin) AND (old.origin = $3 OR $3 = $4)`, names, encoded, from, fromNode)
		if err != nil {
			return err
		}
		changed = tag.RowsAffected()
		var total int
		if err := tx.QueryRow(ctx, "SELECT count(*) FROM chain_types").Scan(&total); err != nil || total <= codec.MaxTypes {
			return err
		}
		return hopeless.Errorf("chain_types would hold more than %d types; delete those that no message needs", codec.MaxTypes)
	})
	return changed, err
}

func loadTypes(ctx context.Context, db *pg.DB) (*codec.Types, error) {
	var (
		name    string
		encoded []byte
	)
	all := codec.Definitions{}
	rows, _ := db.Pool.Query(ctx, "SELECT name, definition FROM chain_types")
	_, err := pgx.ForEachRow(rows, []any{&name, &encoded}, func() error {
		all[name] = encoded
		return nil
	})
	if err != nil {
		return nil, err
	}
	prefix, err := storedPrefix(ctx, db)
	return codec.NewTypes(all, prefix), err
}

// storedPrefix returns the Bech32 prefix of the newest signer's address, or "" while none is stored.
func storedPrefix(ctx context.Context, db *pg.DB) (string, error) {
	var signer []byte
	err := db.Pool.QueryRow(ctx, `SELECT (SELECT signers[1] FROM (SELECT signers FROM chain_transactions ORDER BY block_height DESC LIMIT 1000) newest
		WHERE signers[1] NOT LIKE '0x%' LIMIT 1)`).Scan(&signer)
	prefix, _, _ := bech32.Decode(signer)
	return prefix, err
}
