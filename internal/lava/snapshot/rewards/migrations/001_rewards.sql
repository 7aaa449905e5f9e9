-- +goose Up

CREATE TABLE IF NOT EXISTS provider_rewards_snapshots (
    block_height   bigint PRIMARY KEY,
    snapshot_date  date NOT NULL,
    block_time     timestamptz NOT NULL,
    snapshot_at    timestamptz NOT NULL DEFAULT now(),
    provider_count integer NOT NULL,
    status         text NOT NULL DEFAULT 'ok',
    error          text
);
CREATE UNIQUE INDEX IF NOT EXISTS uniq_provider_rewards_snapshots_date ON provider_rewards_snapshots (snapshot_date);
-- lava-indexer calls a date ok with providers missing, so its dates are taken again.
ALTER TABLE provider_rewards_snapshots ADD COLUMN complete boolean NOT NULL DEFAULT false;

CREATE TABLE IF NOT EXISTS provider_rewards (
    block_height bigint NOT NULL REFERENCES provider_rewards_snapshots (block_height) ON DELETE CASCADE,
    provider_id  integer NOT NULL REFERENCES providers (id),
    spec_id      integer NOT NULL REFERENCES chains (id),
    source_kind  smallint NOT NULL,
    denom_id     integer NOT NULL REFERENCES denoms (id),
    source_denom text NOT NULL,
    amount       numeric(40, 0) NOT NULL,
    PRIMARY KEY (block_height, provider_id, spec_id, source_kind, denom_id, source_denom)
);
CREATE INDEX IF NOT EXISTS idx_provider_rewards_provider_block ON provider_rewards (provider_id, block_height);
