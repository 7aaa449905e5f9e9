package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
)

// junoWorkers replaces Juno's default of one worker and one connection, which leaves a core idle.
const junoWorkers = 4

// junoConfig has it store blocks, transactions and messages with their addresses, and no more.
func (l *lab) junoConfig() []byte {
	return fmt.Appendf(nil, `chain: {bech32_prefix: cosmos, modules: [messages]}
node:
  type: remote
  config:
    rpc: {client_name: juno, address: %q, max_connections: 20}
    api: {address: %q}
parsing: {workers: %d, start_height: %d, parse_old_blocks: true, listen_new_blocks: false, parse_genesis: false, average_block_time: 1s}
database: {url: %q, max_open_connections: %[3]d, max_idle_connections: %[3]d, partition_size: 1000000000, partition_batch: 1000}
logging: {level: error, format: text}
`, l.real.rpc, l.real.rest, junoWorkers, l.real.from, l.url)
}

// runJuno is timed until it has stored the heights up to one, since it has no end height.
func (l *lab) runJuno(ctx context.Context, to int64, want chainRows) (sample, error) {
	if err := l.makeJunoTables(ctx); err != nil {
		return sample{}, err
	}
	l.awaitIdleNode()
	before := l.usage()
	prog := program{path: filepath.Join(l.juno, "build", "juno"), args: []string{"start", "--home", "."}}
	p, err := l.startWith(ctx, prog, "config.yaml", l.junoConfig())
	if err != nil {
		return sample{}, err
	}
	err = l.inspect(ctx, func(conn *pgx.Conn) error {
		defer p.kill()
		return p.until("Juno's last row", 50*time.Millisecond, func() (stored bool, err error) {
			err = conn.QueryRow(ctx, junoHasStored, to, to-l.real.from+1, want.txs, want.messages).Scan(&stored)
			return stored, err
		})
	})
	if err != nil {
		p.kill()
		return sample{}, err
	}
	return sample{wall: p.wall, cpu: p.cpu(), peak: p.peak, around: l.usageSince(before), rows: want.txs}, nil
}

const junoHasStored = `SELECT (SELECT count(*) FROM block WHERE height <= $1) = $2
	AND (SELECT count(*) FROM transaction WHERE height <= $1) = $3
	AND (SELECT count(*) FROM message WHERE height <= $1) = $4`

// junoPartitions are made beforehand. Its workers otherwise race to make them, and the losers' transactions are never stored.
const junoPartitions = `;
	CREATE TABLE transaction_0 PARTITION OF transaction FOR VALUES IN (0);
	CREATE TABLE message_0 PARTITION OF message FOR VALUES IN (0)`

func (l *lab) makeJunoTables(ctx context.Context) error {
	schema, err := os.ReadFile(filepath.Join(l.juno, "database", "postgresql", "schema.sql"))
	if err := errors.Join(err, l.reset(ctx)); err != nil {
		return err
	}
	return l.inspect(ctx, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, string(schema)+junoPartitions)
		return err
	})
}
