-- +goose Up

ALTER TABLE signals.wallets
    ADD COLUMN owner text COLLATE "C" NOT NULL DEFAULT '',
    -- The owner under which the derived rows were made. Only a rebuild changes it, under that owner's lock.
    ADD COLUMN booked_owner text COLLATE "C" NOT NULL DEFAULT '',
    -- Where an imported wallet waits to be read together with others.
    ADD COLUMN lane smallint;
CREATE INDEX wallets_in_lane ON signals.wallets (chain, lane, wallet) WHERE lane IS NOT NULL;
CREATE INDEX wallets_by_owner ON signals.wallets (owner, chain) WHERE owner <> '';
CREATE INDEX wallets_by_booked_owner ON signals.wallets (booked_owner, chain) WHERE booked_owner <> '';
DROP INDEX signals.wallets_rederiving;
UPDATE signals.wallets SET rederiving = true WHERE NOT rederiving;
CREATE INDEX wallets_rederiving ON signals.wallets (wallet, chain) WHERE rederiving OR owner <> booked_owner;

ALTER TABLE signals.actions ADD COLUMN counterparty text COLLATE "C";
ALTER TABLE signals.signals ADD COLUMN nature text NOT NULL DEFAULT '';
ALTER TABLE signals.token_lots
    ADD COLUMN nature text NOT NULL DEFAULT '',
    ADD COLUMN block_time timestamptz NOT NULL DEFAULT 'epoch',
    -- How much moved between the owner's wallets, and the cost or the proceeds of the rest.
    ADD COLUMN own_amount numeric NOT NULL DEFAULT 0,
    ADD COLUMN value_usd numeric,
    -- The entry's part of its block's row in performance.
    ADD COLUMN realized_avg_usd numeric,
    -- Set for the moves of an owned wallet, so that the owner's others find the transactions that they share with it.
    ADD COLUMN booked_owner text COLLATE "C";
CREATE INDEX token_lots_by_owner ON signals.token_lots (booked_owner, block) WHERE booked_owner IS NOT NULL;

CREATE OR REPLACE VIEW signals.ledger_entries AS
SELECT id, chain, wallet, tx_hash, block, tx_index, block_time, token, kind, amount, decimals, usd_value, symbol, spam, counterparty
FROM signals.actions
UNION ALL
SELECT id, chain, wallet, '' COLLATE "C", greatest(first_block - 1, 0), NULL, block_time, token, 'opening', amount, decimals, NULL, symbol, false,
    NULL::text COLLATE "C"
FROM signals.opening_lots;

-- What operators have said, apart from what was fetched. Of those with one kind and target, the newest that is not undone counts.
CREATE TABLE signals.wallet_corrections (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    wallet text COLLATE "C" NOT NULL,
    chain text COLLATE "C" NOT NULL,
    kind text NOT NULL CHECK (kind IN ('price', 'nature', 'ignore', 'spam', 'cost')),
    -- The target is an action's id, a token or a counterparty.
    scope text NOT NULL CHECK (scope IN ('action', 'token', 'counterparty')),
    target text COLLATE "C" NOT NULL,
    -- The price of a whole token, or the cost of amount base units.
    usd numeric CHECK (usd >= 0 AND usd < 'Infinity'),
    amount numeric(78, 0) CHECK (amount > 0),
    acquired_at timestamptz,
    nature text CHECK (nature IN ('trade', 'transfer', 'own_transfer', 'income')),
    spam boolean,
    note text NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    undone_at timestamptz,
    CHECK ((kind IN ('price', 'cost')) = (usd IS NOT NULL) AND (kind = 'cost') = (amount IS NOT NULL)
        AND (kind = 'nature') = (nature IS NOT NULL) AND (kind = 'spam') = (spam IS NOT NULL))
);
CREATE INDEX wallet_corrections_by_target ON signals.wallet_corrections (wallet, chain, target);

COMMENT ON COLUMN signals.wallets.booked_owner IS '@omit';
COMMENT ON COLUMN signals.token_lots.booked_owner IS '@omit';
COMMENT ON COLUMN signals.wallets.lane IS '@omit';
COMMENT ON TABLE signals.wallet_corrections IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
