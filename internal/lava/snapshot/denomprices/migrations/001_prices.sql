-- +goose Up

CREATE TABLE IF NOT EXISTS denom_price_snapshots (
    snapshot_date date PRIMARY KEY,
    block_time    timestamptz NOT NULL,
    snapshot_at   timestamptz NOT NULL DEFAULT now(),
    denom_count   integer NOT NULL,
    status        text NOT NULL DEFAULT 'ok',
    error         text
);

CREATE TABLE IF NOT EXISTS denom_prices (
    snapshot_date date NOT NULL REFERENCES denom_price_snapshots (snapshot_date) ON DELETE CASCADE,
    denom_id      integer NOT NULL REFERENCES denoms (id),
    price_usd     numeric(40, 18),
    coingecko_id  text,
    PRIMARY KEY (snapshot_date, denom_id)
);
CREATE INDEX IF NOT EXISTS idx_denom_prices_denom_date ON denom_prices (denom_id, snapshot_date);

-- lava-indexer stores 0 for a price that is not known.
ALTER TABLE denom_prices ALTER price_usd DROP NOT NULL;
UPDATE denom_prices SET price_usd = NULL WHERE price_usd = 0;

-- One that lava-indexer made is kept as it is, and with it the views that depend on it.
CREATE MATERIALIZED VIEW IF NOT EXISTS priced_rewards AS
SELECT s.snapshot_date, s.block_height, s.block_time,
       p.addr AS provider, c.name AS spec, r.source_kind, r.source_denom,
       d.denom AS resolved_denom, m.base_denom AS display_denom,
       r.amount AS raw_amount,
       r.amount / nullif(m.factor, 0) AS display_amount,
       dp.price_usd,
       r.amount / nullif(m.factor, 0) * dp.price_usd AS value_usd
FROM provider_rewards r
JOIN provider_rewards_snapshots s USING (block_height)
JOIN providers p ON p.id = r.provider_id
JOIN chains c ON c.id = r.spec_id
JOIN denoms d ON d.id = r.denom_id
LEFT JOIN denom_metadata m ON m.denom_id = r.denom_id
LEFT JOIN denom_prices dp ON dp.snapshot_date = s.snapshot_date AND dp.denom_id = r.denom_id
WHERE s.status = 'ok' AND m.suppress IS NOT TRUE;

CREATE UNIQUE INDEX IF NOT EXISTS uniq_priced_rewards ON priced_rewards (block_height, provider, spec, source_kind, source_denom);
REFRESH MATERIALIZED VIEW priced_rewards;
