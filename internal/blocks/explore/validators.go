package explore

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// uptimeBlocks is how many of the newest heights Uptime covers.
const uptimeBlocks = 200

// Uptime implements monitor.Explorer. It is empty without chain_blocks.
func (e *Explorer) Uptime(ctx context.Context) (monitor.Uptime, error) {
	return read(ctx, e, func(r reading) (uptime monitor.Uptime, err error) {
		if !r.has(chainBlocks) {
			return uptime, nil
		}
		last, err := pgx.CollectOneRow(r.query(ctx, "SELECT coalesce(max(block_height), 0) FROM chain_blocks"), pgx.RowTo[int64])
		if last < 1 {
			return uptime, err
		}
		uptime.Heights = span.Range{From: 1, To: last}.Tail(uptimeBlocks)
		uptime.Validators, err = r.votes(ctx, uptime.Heights)
		slices.SortStableFunc(uptime.Validators, func(a, b monitor.Validator) int {
			return cmp.Compare(strings.Count(b.Marks, string(monitor.MarkMissed)), strings.Count(a.Marks, string(monitor.MarkMissed)))
		})
		return uptime, err
	})
}

func (r reading) votes(ctx context.Context, heights span.Range) ([]monitor.Validator, error) {
	return pgx.CollectRows(r.query(ctx, `
		SELECT validator, coalesce(left(moniker, $3), ''), coalesce(operator, ''), places, signed
		FROM (SELECT validator, array_agg(block_height - $1) AS places, array_agg(signed) AS signed
		      FROM chain_signatures WHERE block_height BETWEEN $1 AND $2 GROUP BY 1) AS votes
		LEFT JOIN chain_validators ON address = decode(validator, 'hex') ORDER BY lower(moniker), validator`, heights.From, heights.To, cellLength),
		func(row pgx.CollectableRow) (v monitor.Validator, err error) {
			var places []int64
			var signed []bool
			err = row.Scan(&v.Address, &v.Moniker, &v.Operator, &places, &signed)
			marks := bytes.Repeat([]byte{monitor.MarkUnknown}, int(heights.Len()))
			for i := range signed {
				marks[places[i]] = monitor.MarkMissed
				if signed[i] {
					marks[places[i]] = monitor.MarkSigned
				}
			}
			v.Marks = string(marks)
			return v, err
		})
}

// ValidatorDays implements monitor.Explorer.
func (e *Explorer) ValidatorDays(ctx context.Context, address string) ([]monitor.ValidatorDay, error) {
	return read(ctx, e, func(r reading) ([]monitor.ValidatorDay, error) {
		if !r.has(chainBlocks) {
			return nil, nil
		}
		// The view would unpack every validator's votes.
		return pgx.CollectRows(r.query(ctx, `
			WITH places AS MATERIALIZED (
				SELECT id, array_position(string_to_array(members, ' '), $1) - 1 AS place FROM chain_validator_sets WHERE strpos(members, $1) > 0)
			SELECT to_char((timestamp AT TIME ZONE 'UTC')::date, 'YYYY-MM-DD'), sum(get_bit(signed, place)), sum(1 - get_bit(signed, place))
			FROM chain_blocks JOIN places ON id = validator_set_id AND place IS NOT NULL
			WHERE (timestamp AT TIME ZONE 'UTC')::date > (SELECT max((timestamp AT TIME ZONE 'UTC')::date) - 30 FROM chain_blocks)
			GROUP BY (timestamp AT TIME ZONE 'UTC')::date ORDER BY 1`, address), pgx.RowToStructByPos[monitor.ValidatorDay])
	})
}
