-- +goose Up

CREATE TABLE IF NOT EXISTS denoms (
    id    integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    denom text NOT NULL UNIQUE
);

CREATE TABLE IF NOT EXISTS denom_metadata (
    denom_id      integer PRIMARY KEY REFERENCES denoms (id),
    base_denom    text,
    factor        numeric(40, 0) DEFAULT 1000000,
    coingecko_id  text,
    suppress      boolean NOT NULL DEFAULT false,
    first_seen_at timestamptz NOT NULL DEFAULT now(),
    last_seen_at  timestamptz NOT NULL DEFAULT now()
);
-- Every denom has a row for the operator to edit. A new one's name and factor are not guessed.
ALTER TABLE denom_metadata ALTER base_denom DROP NOT NULL, ALTER factor DROP NOT NULL;

-- Seeded this once, so that edits last.
CREATE TEMPORARY TABLE seed (denom, base_denom, factor, coingecko_id) ON COMMIT DROP AS VALUES
    ('ulava', 'lava', 1e6, 'lava-network'),
    ('uatom', 'atom', 1e6, 'cosmos'),
    ('uosmo', 'osmo', 1e6, 'osmosis'),
    ('ujuno', 'juno', 1e6, 'juno-network'),
    ('ustars', 'stars', 1e6, 'stargaze'),
    ('uakt', 'akt', 1e6, 'akash-network'),
    ('uhuahua', 'huahua', 1e6, 'chihuahua-token'),
    ('uevmos', 'evmos', 1e18, 'evmos'),
    ('inj', 'inj', 1e18, 'injective-protocol'),
    ('aevmos', 'evmos', 1e18, 'evmos'),
    ('basecro', 'cro', 1e8, 'crypto-com-chain'),
    ('uscrt', 'scrt', 1e6, 'secret'),
    ('uiris', 'iris', 1e6, 'iris-network'),
    ('uregen', 'regen', 1e6, 'regen'),
    ('uion', 'ion', 1e6, 'ion'),
    ('nanolike', 'like', 1e9, 'likecoin'),
    ('uaxl', 'axl', 1e6, 'axelar'),
    ('uband', 'band', 1e6, 'band-protocol'),
    ('ubld', 'bld', 1e6, 'agoric'),
    ('ucmdx', 'cmdx', 1e6, 'comdex'),
    ('ucre', 'cre', 1e6, 'crescent-network'),
    ('uxprt', 'xprt', 1e6, 'persistence'),
    ('uusdc', 'usdc', 1e6, 'usd-coin'),
    ('unit-move', 'move', 1e7, 'movement'),
    -- A test token that reached mainnet's reward pools.
    ('ibc/E3FCBEDDBAC500B1BAB90395C7D1E4F33D9B9ECFE82A16ED7D7D141A0152323F', 'test', 1, NULL);

INSERT INTO denoms (denom) SELECT denom FROM seed ON CONFLICT DO NOTHING;
INSERT INTO denom_metadata (denom_id, base_denom, factor, coingecko_id, suppress)
SELECT d.id, s.base_denom, s.factor, s.coingecko_id, s.base_denom IS NOT DISTINCT FROM 'test'
FROM denoms d LEFT JOIN seed s USING (denom)
ON CONFLICT DO NOTHING;
