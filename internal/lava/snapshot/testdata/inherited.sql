-- The snapshot tables in lava-indexer's shape, with each kind of row that it can leave. $date is the slot's.
CREATE TABLE denoms (id int GENERATED ALWAYS AS IDENTITY (START 40) PRIMARY KEY, denom text NOT NULL UNIQUE);
CREATE TABLE denom_metadata (
    denom_id int PRIMARY KEY REFERENCES denoms, base_denom text NOT NULL, factor numeric(40, 0) NOT NULL DEFAULT 1000000, coingecko_id text,
    suppress bool NOT NULL DEFAULT false, first_seen_at timestamptz NOT NULL DEFAULT now(), last_seen_at timestamptz NOT NULL DEFAULT now());
CREATE TABLE provider_rewards_snapshots (
    block_height bigint PRIMARY KEY, snapshot_date date NOT NULL, block_time timestamptz NOT NULL, snapshot_at timestamptz NOT NULL DEFAULT now(),
    provider_count int NOT NULL, status text NOT NULL DEFAULT 'ok', error text);
CREATE UNIQUE INDEX uniq_provider_rewards_snapshots_date ON provider_rewards_snapshots (snapshot_date);
CREATE TABLE provider_rewards (
    block_height bigint REFERENCES provider_rewards_snapshots ON DELETE CASCADE, provider_id int REFERENCES providers, spec_id int REFERENCES chains,
    source_kind smallint, denom_id int REFERENCES denoms, source_denom text, amount numeric(40, 0) NOT NULL,
    PRIMARY KEY (block_height, provider_id, spec_id, source_kind, denom_id, source_denom));
CREATE TABLE denom_price_snapshots (
    snapshot_date date PRIMARY KEY, block_time timestamptz NOT NULL, snapshot_at timestamptz NOT NULL DEFAULT now(),
    denom_count int NOT NULL, status text NOT NULL DEFAULT 'ok', error text);
CREATE TABLE denom_prices (
    snapshot_date date REFERENCES denom_price_snapshots ON DELETE CASCADE, denom_id int REFERENCES denoms,
    price_usd numeric(40, 18) NOT NULL, coingecko_id text, PRIMARY KEY (snapshot_date, denom_id));
CREATE TABLE supply_snapshots (
    snapshot_date date PRIMARY KEY, block_height bigint NOT NULL, block_time timestamptz NOT NULL, snapshot_at timestamptz NOT NULL DEFAULT now(),
    total_supply numeric(40, 0) NOT NULL, status text NOT NULL DEFAULT 'ok', error text);

INSERT INTO providers (addr) VALUES ('lava@1retired');
INSERT INTO chains (name) VALUES ('ETH1');
INSERT INTO denoms (denom) VALUES ('ulava'), ('uatom'), ('usnt');
INSERT INTO denom_metadata VALUES (40, 'LAVA', 1000000, 'lava-network'), (41, 'atom', 1000000, 'cosmos');
INSERT INTO provider_rewards_snapshots VALUES (154, '$date', now(), now(), 1);
INSERT INTO provider_rewards VALUES (154, 1, 1, 0, 40, 'ulava', 3000000), (154, 1, 1, 0, 41, 'uatom', 1);
INSERT INTO denom_price_snapshots VALUES ('$date', now(), now(), 2);
INSERT INTO denom_prices VALUES ('$date', 40, 2, 'lava-network'), ('$date', 41, 0, 'cosmos');
INSERT INTO supply_snapshots VALUES ('$date', 154, now(), now(), 0, 'failed', 'http 502');

CREATE MATERIALIZED VIEW priced_rewards AS
SELECT snapshot_date, block_height, block_time, addr AS provider, name AS spec, source_kind, source_denom, denom AS resolved_denom,
       base_denom AS display_denom, amount AS raw_amount, amount / factor AS display_amount, price_usd, amount / factor * price_usd AS value_usd
FROM provider_rewards JOIN provider_rewards_snapshots USING (block_height)
LEFT JOIN denom_metadata USING (denom_id) LEFT JOIN denom_prices USING (snapshot_date, denom_id)
JOIN providers ON providers.id = provider_id JOIN chains ON chains.id = spec_id JOIN denoms ON denoms.id = denom_id
WHERE status = 'ok' AND suppress IS NOT TRUE;
CREATE UNIQUE INDEX uniq_priced_rewards ON priced_rewards (block_height, provider, spec, source_kind, source_denom);

-- A user's own.
CREATE VIEW earnings AS SELECT display_denom, count(*), trim_scale(sum(value_usd)) AS usd FROM priced_rewards GROUP BY 1 ORDER BY 2 DESC, 3;
