package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/sim"
)

// The made-up chain has five transactions a block. Each names the fee collector, and one of
// 100,000 accounts.
const (
	madeUpTxs = `INSERT INTO app.chain_transactions SELECT n / 5 + 10, now(), n % 5, sha256(int8send(n)), 0, NULL, NULL, '', '{"ulava":"18"}', 900000, 242933,
		array[pg_temp.account(n)], 1 FROM generate_series($1::bigint, $2) n`
	madeUpAddresses = `INSERT INTO app.chain_addresses SELECT n / 5 + 10, now(), n % 5, sha256(int8send(n)), address
		FROM generate_series($1::bigint, $2) n, LATERAL (VALUES ('collector'), (pg_temp.account(n))) named (address)`
	madeUpAccount = `CREATE FUNCTION pg_temp.account(n bigint) RETURNS text IMMUTABLE
		RETURN 'lava@1' || left(encode(sha256(int8send(n * 7919 % 100000)), 'hex'), 38)`

	byHash    = `SELECT count(*) FROM (SELECT * FROM app.chain_transactions WHERE tx_hash = sha256(int8send($1))) found`
	byAddress = `SELECT count(memo) FROM (SELECT memo FROM app.chain_addresses a JOIN app.chain_transactions t USING (block_height, tx_index)
		WHERE address = %s ORDER BY block_height DESC, tx_index DESC LIMIT 50) page`
)

// lookups times a hash and a page of an address among transactions that are made up in SQL, and
// how fast the last of those go in, with every index in place.
func lookups(ctx context.Context, l *lab, txs int64) error {
	const steps, tries = 20, 500
	c := newCourse(sim.Light, 1, sim.NodeOptions{})
	defer c.node.Close()
	prog := l.ours()
	prog.env = append(prog.env, "BASALT_CHAIN_TABLES=transactions")
	if err := l.reset(ctx); err != nil {
		return err
	}
	if _, err := l.runToEnd(ctx, prog, c.job(1, 1)); err != nil {
		return err
	}
	return l.inspect(ctx, func(conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, madeUpAccount); err != nil {
			return err
		}
		step := max(1, txs/steps)
		for from := int64(0); from < txs; from += step {
			before := l.usage()
			for _, insert := range []string{madeUpTxs, madeUpAddresses} {
				if _, err := conn.Exec(ctx, insert, from, from+step-1); err != nil {
					return err
				}
			}
			fmt.Printf("  up to %d transactions: %.0f a second of PostgreSQL's processor time\n", from+step, float64(step)/l.usageSince(before).postgres.Seconds())
		}
		if _, err := conn.Exec(ctx, "ANALYZE"); err != nil {
			return err
		}
		lines := []string{"\tmedian\tp99\tPostgreSQL CPU"}
		for _, lookup := range [][2]string{
			{"a hash", byHash},
			{"50 of an account", fmt.Sprintf(byAddress, "pg_temp.account($1)")},
			{"50 of the fee collector", fmt.Sprintf(byAddress, "'collector' AND a.block_height <= $1::bigint / 5 + 10")},
		} {
			var times []time.Duration
			before := l.usage()
			for range tries {
				var found int
				began := time.Now()
				if err := conn.QueryRow(ctx, lookup[1], rand.Int64N(txs)).Scan(&found); err != nil {
					return err
				}
				if found == 0 {
					return fmt.Errorf("%s was not found", lookup[0])
				}
				times = append(times, time.Since(began))
			}
			lines = append(lines, lookup[0]+"\t"+millis(percentile(times, 50))+"\t"+millis(percentile(times, 99))+"\t"+millis(l.usageSince(before).postgres/tries))
		}
		table(lines...)
		return nil
	})
}
