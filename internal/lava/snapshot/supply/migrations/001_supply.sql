-- +goose Up

CREATE TABLE IF NOT EXISTS supply_snapshots (
    snapshot_date date PRIMARY KEY,
    block_height  bigint NOT NULL,
    block_time    timestamptz NOT NULL,
    snapshot_at   timestamptz NOT NULL DEFAULT now(),
    total_supply  numeric(40, 0),
    status        text NOT NULL DEFAULT 'ok',
    error         text
);
CREATE INDEX IF NOT EXISTS idx_supply_snapshots_block_height ON supply_snapshots (block_height);

-- lava-indexer stores a supply of 0 for a failed date.
ALTER TABLE supply_snapshots ALTER total_supply DROP NOT NULL;
UPDATE supply_snapshots SET total_supply = NULL WHERE status = 'failed' AND total_supply = 0;
