package store

import (
	"math/big"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

func TestCopiedNumbersKeepEveryDigit(t *testing.T) {
	t.Parallel()
	conn, err := pgx.Connect(t.Context(), pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	numbers := []*big.Int{new(big.Int)}
	for bits := range uint(257) {
		power := new(big.Int).Lsh(big.NewInt(1), bits)
		numbers = append(numbers, power, new(big.Int).Sub(big.NewInt(1), power))
	}
	for seed := range 1000 {
		n, _ := new(big.Int).SetString(rapid.StringMatching(`-?[0-9]{1,39}`).Example(seed)+strings.Repeat("0", seed%39), 10)
		numbers = append(numbers, n)
	}
	var right int
	err = pgx.BeginFunc(t.Context(), conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(t.Context(), `CREATE TABLE numbers (digits text, units numeric, dollars numeric)`); err != nil {
			return err
		}
		err := copyRows(t.Context(), tx, `numbers (digits, units, dollars)`, func(r *rows) {
			for _, n := range numbers {
				r.text(n.String()).units(n).decimal(ledger.NewDecimal(n, -ledger.Places)).end()
			}
		})
		if err != nil {
			return err
		}
		return tx.QueryRow(t.Context(), `SELECT count(*) FROM numbers
			WHERE units::text = digits AND dollars::text = trim_scale(digits::numeric * 1e-18)::text`).Scan(&right)
	})
	if err != nil || right != len(numbers) {
		t.Fatalf("%d of %d numbers arrived as they were, %v", right, len(numbers), err)
	}
}
