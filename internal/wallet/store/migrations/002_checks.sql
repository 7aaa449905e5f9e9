-- +goose Up

-- A column that is added as true and then defaults to false marks the rows that exist, without rewriting them.
ALTER TABLE signals.wallets
    -- The derived rows follow older rules, and a rebuild is due.
    ADD COLUMN rederiving boolean NOT NULL DEFAULT true,
    -- The comparison with the chain's balances: whether one is owed, the last one, and why it could not be made.
    ADD COLUMN check_due boolean NOT NULL DEFAULT true,
    ADD COLUMN checked_at timestamptz,
    ADD COLUMN checked_block bigint,
    ADD COLUMN check_error text NOT NULL DEFAULT '',
    -- Blocks to be read once more, because a balance differs.
    ADD COLUMN refetch_from bigint NOT NULL DEFAULT 0,
    ADD COLUMN refetch_to bigint NOT NULL DEFAULT -1;
ALTER TABLE signals.wallets ALTER COLUMN rederiving SET DEFAULT false, ALTER COLUMN check_due SET DEFAULT false;
CREATE INDEX wallets_rederiving ON signals.wallets (wallet, chain) WHERE rederiving;

-- The price was stored without a look at its service's confidence.
ALTER TABLE signals.token_prices ADD COLUMN unreviewed boolean NOT NULL DEFAULT true;
ALTER TABLE signals.token_prices ALTER COLUMN unreviewed SET DEFAULT false;
CREATE INDEX token_prices_unreviewed ON signals.token_prices (chain, token, at) WHERE unreviewed AND usd IS NOT NULL AND token <> 'native';

-- The hashes of this checkpoint and of some earlier ones, oldest first.
ALTER TABLE signals.checkpoints ADD COLUMN block_hashes jsonb NOT NULL DEFAULT '[]';

ALTER TABLE signals.token_lots ADD COLUMN trade_usd numeric;

-- The stablecoins of the configuration, kept here so that every process derives the same rows.
CREATE TABLE signals.token_stablecoins (
    chain text COLLATE "C" NOT NULL,
    token text COLLATE "C" NOT NULL,
    PRIMARY KEY (chain, token)
);

-- What a wallet held before first_block, where its history begins.
CREATE TABLE signals.opening_lots (
    id text COLLATE "C" PRIMARY KEY,
    wallet text COLLATE "C" NOT NULL,
    chain text COLLATE "C" NOT NULL,
    token text COLLATE "C" NOT NULL,
    first_block bigint NOT NULL,
    block_time timestamptz NOT NULL,
    amount numeric(78, 0) NOT NULL CHECK (amount > 0),
    decimals smallint NOT NULL,
    symbol text NOT NULL,
    -- Worked back from a later balance, since no provider had the one at that block.
    inferred boolean NOT NULL,
    UNIQUE (wallet, chain, token)
);

-- The last comparison of each token's history with its balance on the chain.
CREATE TABLE signals.wallet_balances (
    wallet text COLLATE "C" NOT NULL,
    chain text COLLATE "C" NOT NULL,
    token text COLLATE "C" NOT NULL,
    symbol text NOT NULL,
    decimals smallint NOT NULL,
    block bigint NOT NULL,
    ledger_amount numeric NOT NULL,
    chain_amount numeric,
    forged boolean NOT NULL,

    -- The last block at which the two agreed, or -1.
    agreed_block bigint NOT NULL,
    refetching boolean NOT NULL,
    -- The first block for which the opening lot is settled, and the block that it was inferred from, if it was.
    opened_block bigint,
    inferred_block bigint,
    PRIMARY KEY (wallet, chain, token)
) WITH (fillfactor = 70);

-- All that the ledger books.
CREATE VIEW signals.ledger_entries AS
SELECT id, chain, wallet, tx_hash, block, tx_index, block_time, token, kind, amount, decimals, usd_value, symbol, spam
FROM signals.actions
UNION ALL
SELECT id, chain, wallet, '' COLLATE "C", greatest(first_block - 1, 0), NULL, block_time, token, 'opening', amount, decimals, NULL, symbol, false
FROM signals.opening_lots;

CREATE OR REPLACE VIEW signals.positions AS
SELECT l.wallet, l.chain, l.token, a.symbol, a.decimals, l.held AS amount, l.held_cost_usd AS cost_usd, l.acquired
FROM (
    SELECT DISTINCT ON (wallet, chain, token) wallet, chain, token, action_id, held, held_cost_usd, acquired
    FROM signals.token_lots
    ORDER BY wallet DESC, chain DESC, token DESC, acquired DESC, block DESC, ordinal DESC
) l, LATERAL (SELECT symbol, decimals FROM signals.ledger_entries WHERE id = l.action_id LIMIT 1) a;

COMMENT ON VIEW signals.ledger_entries IS '@omit';
COMMENT ON TABLE signals.token_stablecoins IS '@omit';
COMMENT ON TABLE signals.opening_lots IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
COMMENT ON TABLE signals.wallet_balances IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
