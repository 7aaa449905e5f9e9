-- +goose Up

-- The large tables have no foreign keys, which would double the cost of a write: one transaction
-- writes all of a wallet's rows. The comments that start with @ are for the GraphQL sidecar.

-- +goose StatementBegin
DO $$ BEGIN
    IF to_regnamespace('signals') IS NULL THEN CREATE SCHEMA signals; END IF;
END $$;
-- +goose StatementEnd

CREATE TABLE signals.wallets (
    wallet text COLLATE "C" NOT NULL,
    chain text COLLATE "C" NOT NULL,
    label text NOT NULL DEFAULT '',
    state text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'syncing', 'synced', 'failed', 'blacklisted')),
    reason text NOT NULL DEFAULT '',
    added_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    synced_at timestamptz,
    action_count bigint NOT NULL DEFAULT 0,
    tx_count bigint NOT NULL DEFAULT 0,
    -- Set when an operator lifts a blacklisting, so that the transaction limit does not bring it back.
    unlimited boolean NOT NULL DEFAULT false,

    -- Older history that is wanted; a worker turns it into a range to refill.
    since timestamptz,
    refill_from bigint NOT NULL DEFAULT 0,
    refill_to bigint NOT NULL DEFAULT -1,
    -- Blocks that a stand-in read, to be read again by a provider of this quality.
    recheck_from bigint NOT NULL DEFAULT 0,
    recheck_to bigint NOT NULL DEFAULT -1,
    recheck_quality smallint NOT NULL DEFAULT 0,
    reindex text NOT NULL DEFAULT '' CHECK (reindex IN ('', 'running', 'waiting', 'retrying')),
    reindex_since timestamptz,
    reindex_request text NOT NULL DEFAULT '',

    -- Webhooks and resyncs count up; a run that reaches the head has served those it saw.
    requests bigint NOT NULL DEFAULT 0,
    served bigint NOT NULL DEFAULT 0,
    announced_block bigint NOT NULL DEFAULT 0,
    announced_at timestamptz,

    token_accounts text[] NOT NULL DEFAULT '{}',
    -- Grows with each change to the cursor, so that a worker with a stale one cannot commit.
    version bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (wallet, chain)
) WITH (fillfactor = 70);
CREATE INDEX wallets_reindex ON signals.wallets (reindex, wallet, chain) WHERE reindex <> '';

-- +goose StatementBegin
CREATE FUNCTION signals.lower_wallet() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.wallet := lower(NEW.wallet);
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER lower_wallet BEFORE INSERT ON signals.wallets FOR EACH ROW
    WHEN (NEW.chain LIKE 'evm:%' AND NEW.wallet <> lower(NEW.wallet)) EXECUTE FUNCTION signals.lower_wallet();

CREATE TABLE signals.checkpoints (
    wallet text COLLATE "C" NOT NULL,
    chain text COLLATE "C" NOT NULL,
    last_block bigint NOT NULL,
    first_block bigint,
    PRIMARY KEY (wallet, chain)
) WITH (fillfactor = 70);

-- The blocks that have been read, and how much of them the source could see.
CREATE TABLE signals.wallet_ranges (
    wallet text COLLATE "C" NOT NULL,
    chain text COLLATE "C" NOT NULL,
    from_block bigint NOT NULL,
    to_block bigint NOT NULL,
    quality smallint NOT NULL,
    PRIMARY KEY (wallet, chain, from_block)
);

CREATE TABLE signals.actions (
    id text COLLATE "C" PRIMARY KEY,
    chain text COLLATE "C" NOT NULL,
    wallet text COLLATE "C" NOT NULL,
    tx_hash text COLLATE "C" NOT NULL,
    block bigint NOT NULL,
    tx_index integer,
    block_time timestamptz NOT NULL,
    token text COLLATE "C" NOT NULL,
    kind text NOT NULL CHECK (kind IN ('move', 'fee')),
    amount numeric(78, 0) NOT NULL CHECK (amount <> 'NaN'),
    decimals smallint NOT NULL CHECK (decimals BETWEEN 0 AND 255),
    usd_value numeric CHECK (usd_value >= 0 AND usd_value < 'Infinity'),
    symbol text NOT NULL DEFAULT '',
    spam boolean NOT NULL DEFAULT false
);
CREATE INDEX actions_by_block ON signals.actions (wallet, chain, block);
CREATE INDEX actions_unpriced ON signals.actions (chain, wallet) WHERE usd_value IS NULL;
CREATE INDEX actions_spam ON signals.actions (wallet, chain, token) WHERE spam;

CREATE TABLE signals.signals (
    id text COLLATE "C" PRIMARY KEY,
    chain text COLLATE "C" NOT NULL,
    wallet text COLLATE "C" NOT NULL,
    block bigint NOT NULL,
    type text NOT NULL CHECK (type IN ('BUY', 'SELL', 'SWAP')),
    block_time timestamptz NOT NULL DEFAULT 'epoch',
    -- Of the legs, to tell a changed signal from one that was only derived again.
    digest bigint NOT NULL DEFAULT 0
);
CREATE INDEX signals_by_block ON signals.signals (wallet, chain, block);

CREATE TABLE signals.signal_actions (
    signal_id text COLLATE "C" NOT NULL,
    action_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (signal_id, action_id)
);

CREATE TABLE signals.token_lots (
    action_id text COLLATE "C" PRIMARY KEY,
    lots jsonb NOT NULL,
    realized_usd numeric,
    wallet text COLLATE "C" NOT NULL DEFAULT '',
    chain text COLLATE "C" NOT NULL DEFAULT '',
    token text COLLATE "C" NOT NULL DEFAULT '',
    block bigint NOT NULL DEFAULT 0,
    ordinal integer NOT NULL DEFAULT 0,
    opened boolean NOT NULL DEFAULT false,
    uncovered numeric NOT NULL DEFAULT 0,
    -- The position after the action, from which derivation resumes.
    acquired numeric NOT NULL DEFAULT 0,
    held numeric NOT NULL DEFAULT 0,
    held_cost_usd numeric
);
-- Acquired never falls, so this one order finds both the latest position and the oldest open lot.
CREATE INDEX token_lots_in_order ON signals.token_lots (wallet, chain, token, acquired, block, ordinal);

CREATE TABLE signals.performance (
    wallet text COLLATE "C" NOT NULL,
    token text COLLATE "C" NOT NULL,
    chain text COLLATE "C" NOT NULL,
    block bigint NOT NULL,
    realized_usd numeric,
    realized_pct numeric,
    cost_usd numeric,
    oversold boolean NOT NULL DEFAULT false,
    block_time timestamptz NOT NULL DEFAULT 'epoch',
    PRIMARY KEY (wallet, chain, block, token)
);

CREATE VIEW signals.positions AS
SELECT l.wallet, l.chain, l.token, a.symbol, a.decimals, l.held AS amount, l.held_cost_usd AS cost_usd, l.acquired
FROM (
    SELECT DISTINCT ON (wallet, chain, token) wallet, chain, token, action_id, held, held_cost_usd, acquired
    FROM signals.token_lots
    ORDER BY wallet DESC, chain DESC, token DESC, acquired DESC, block DESC, ordinal DESC
) l JOIN signals.actions a ON a.id = l.action_id;

-- The configured allow and deny lists, which overrule actions.spam.
CREATE TABLE signals.token_rules (
    chain text COLLATE "C" NOT NULL,
    token text COLLATE "C" NOT NULL,
    spam boolean NOT NULL,
    PRIMARY KEY (chain, token)
);

CREATE TABLE signals.token_prices (
    chain text COLLATE "C" NOT NULL,
    token text COLLATE "C" NOT NULL,
    at timestamptz NOT NULL,
    usd numeric,
    misses integer NOT NULL DEFAULT 0,
    asked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (chain, token, at)
);

CREATE TABLE signals.wallet_polls (
    chain text PRIMARY KEY,
    last_wallet text NOT NULL
);

CREATE TABLE signals.outbox (
    consumer text COLLATE "C" NOT NULL,
    wallet text COLLATE "C" NOT NULL,
    chain text COLLATE "C" NOT NULL,
    seq bigint GENERATED ALWAYS AS IDENTITY,
    id text NOT NULL,
    body bytea NOT NULL,
    dead boolean NOT NULL DEFAULT false,
    PRIMARY KEY (consumer, wallet, chain, seq)
);

COMMENT ON TABLE signals.outbox IS '@omit';
COMMENT ON TABLE signals.wallet_polls IS '@omit';
COMMENT ON TABLE signals.actions IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
COMMENT ON TABLE signals.checkpoints IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
COMMENT ON TABLE signals.signals IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
COMMENT ON TABLE signals.performance IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
COMMENT ON TABLE signals.token_lots IS '@foreignKey (action_id) references signals.actions (id)';
COMMENT ON TABLE signals.signal_actions IS E'@foreignKey (signal_id) references signals.signals (id)\n@foreignKey (action_id) references signals.actions (id)';
