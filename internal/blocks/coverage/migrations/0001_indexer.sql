-- The indexer's state and dictionaries. A database that lava-indexer wrote has most of this
-- already, so every statement allows for it.

-- +goose Up
CREATE TABLE IF NOT EXISTS indexer_ranges (
    handler     text        NOT NULL,
    from_height bigint      NOT NULL,
    to_height   bigint      NOT NULL,
    updated_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (handler, from_height),
    CHECK (to_height >= from_height)
);
CREATE INDEX IF NOT EXISTS idx_indexer_ranges_handler_to ON indexer_ranges (handler, to_height);

CREATE TABLE IF NOT EXISTS indexer_runs (
    id             bigserial   PRIMARY KEY,
    started_at     timestamptz NOT NULL DEFAULT now(),
    last_heartbeat timestamptz NOT NULL DEFAULT now(),
    ended_at       timestamptz,
    blocks_indexed bigint      NOT NULL DEFAULT 0,
    rows_written   bigint      NOT NULL DEFAULT 0,
    end_reason     text
);
CREATE INDEX IF NOT EXISTS idx_indexer_runs_started ON indexer_runs (started_at DESC);

CREATE TABLE IF NOT EXISTS indexer_failures (
    handler       text        NOT NULL,
    height        bigint      NOT NULL,
    reason        text        NOT NULL,
    retries       integer     NOT NULL DEFAULT 0,
    first_seen_at timestamptz NOT NULL DEFAULT now(),
    last_seen_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (handler, height)
);
ALTER TABLE indexer_failures
    ADD COLUMN IF NOT EXISTS permanent boolean NOT NULL DEFAULT false,
    ADD COLUMN IF NOT EXISTS max_retries_reached_at timestamptz,
    ADD COLUMN class text NOT NULL DEFAULT 'inherited',
    ADD COLUMN replies jsonb NOT NULL DEFAULT '[]',
    ADD COLUMN queued boolean NOT NULL DEFAULT false,
    ADD COLUMN dismissed_at timestamptz;
CREATE INDEX IF NOT EXISTS idx_indexer_failures_handler_permanent ON indexer_failures (handler, permanent);

-- lava-indexer blamed heights for its nodes' faults, and refetched them whatever permanent
-- said. Each gets another try; one that no node holds then becomes a plain hole.
UPDATE indexer_failures SET permanent = false, queued = true;

CREATE TABLE indexer_anomalies (
    block_height bigint      NOT NULL,
    tx_hash      bytea       NOT NULL,
    event_idx    integer     NOT NULL,
    record_idx   smallint    NOT NULL,
    timestamp    timestamptz NOT NULL,
    handler      text        NOT NULL,
    field        text        NOT NULL,
    reason       text        NOT NULL,
    value        text        NOT NULL
);
CREATE INDEX idx_indexer_anomalies_height ON indexer_anomalies (block_height, handler);
ALTER TABLE indexer_anomalies REPLICA IDENTITY FULL;

CREATE TABLE indexer_chain (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    chain_id text    NOT NULL
);
COMMENT ON TABLE indexer_chain IS '@omit';

CREATE TABLE IF NOT EXISTS providers (
    id   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    addr text NOT NULL UNIQUE
);
CREATE TABLE IF NOT EXISTS chains (
    id   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE
);
