-- +goose Up

-- A row for every token that any wallet has held. All wallets share it.
CREATE TABLE signals.current_prices (
    chain text COLLATE "C" NOT NULL,
    token text COLLATE "C" NOT NULL,
    usd numeric CHECK (usd > 0 AND usd < 'Infinity'),
    -- The time of the service's own sample.
    priced_at timestamptz,

    -- Whether anyone still holds it, and when its price is next asked for.
    held boolean NOT NULL DEFAULT true,
    due_at timestamptz NOT NULL DEFAULT 'epoch',
    misses integer NOT NULL DEFAULT 0,
    -- The days on which it was held, those whose prices have been asked for, and when to ask for the rest.
    first_day date NOT NULL DEFAULT current_date,
    last_day date NOT NULL DEFAULT current_date,
    filled_from date,
    filled_to date,
    fill_at timestamptz NOT NULL DEFAULT 'epoch',
    PRIMARY KEY (chain, token)
) WITH (fillfactor = 70);

-- The price at the end of a day in UTC.
CREATE TABLE signals.daily_prices (
    chain text COLLATE "C" NOT NULL,
    token text COLLATE "C" NOT NULL,
    day date NOT NULL,
    usd numeric NOT NULL CHECK (usd > 0 AND usd < 'Infinity'),
    PRIMARY KEY (chain, token, day)
);

-- Base units in whole tokens, or NULL for a token whose decimals are unknown.
CREATE FUNCTION signals.whole_tokens(amount numeric, chain text, token text, symbol text, decimals smallint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN decimals > 0 OR symbol <> '' OR token = 'native' OR chain = 'solana' THEN trim_scale(amount * ('1e-' || decimals::text)::numeric) END;

-- The sum of totals. Where one of them is unknown, a sum of nothing is unknown too.
CREATE FUNCTION signals.known_sum(total numeric, any_unknown boolean) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN any_unknown THEN nullif(total, 0) ELSE coalesce(total, 0) END;

CREATE OR REPLACE VIEW signals.positions AS
SELECT l.wallet, l.chain, l.token, a.symbol, a.decimals, l.held AS amount, l.held_cost_usd AS cost_usd, l.acquired,
    a.quantity, p.usd AS price_usd, p.priced_at,
    CASE l.held WHEN 0 THEN 0 ELSE trim_scale(round(a.quantity * p.usd, 18)) END AS value_usd,
    CASE l.held WHEN 0 THEN 0 ELSE trim_scale(round(a.quantity * p.usd, 18) - l.held_cost_usd) END AS unrealized_usd
FROM (
    SELECT DISTINCT ON (wallet, chain, token) wallet, chain, token, action_id, held, held_cost_usd, acquired
    FROM signals.token_lots
    ORDER BY wallet DESC, chain DESC, token DESC, acquired DESC, block DESC, ordinal DESC
) l
LEFT JOIN signals.current_prices p USING (chain, token),
LATERAL (
    SELECT symbol, decimals, signals.whole_tokens(l.held, chain, token, symbol, decimals) AS quantity
    FROM signals.ledger_entries WHERE id = l.action_id LIMIT 1) a;

-- A total is the sum of what is known, and is unknown only if all its parts are.
CREATE VIEW signals.wallet_values AS
SELECT w.wallet, w.chain, w.owner, w.label, held.*, sold.*, moved.*
FROM signals.wallets w,
LATERAL (
    SELECT CASE count(*) WHEN 0 THEN 0 ELSE sum(value_usd) END AS value_usd,
        CASE count(*) WHEN 0 THEN 0 ELSE sum(cost_usd) END AS cost_usd,
        CASE count(*) WHEN 0 THEN 0 ELSE sum(unrealized_usd) END AS unrealized_usd,
        min(priced_at) AS priced_at,
        count(*) AS holdings,
        count(*) - count(value_usd) AS unpriced_holdings,
        coalesce(sum(cost_usd) FILTER (WHERE value_usd IS NULL), 0) AS unpriced_cost_usd,
        count(*) - count(cost_usd) AS uncosted_holdings,
        coalesce(sum(value_usd) FILTER (WHERE cost_usd IS NULL), 0) AS uncosted_value_usd
    FROM signals.positions WHERE wallet = w.wallet AND chain = w.chain AND amount > 0) held,
LATERAL (
    SELECT CASE count(*) WHEN 0 THEN 0 ELSE sum(realized_usd) END AS realized_usd,
        count(*) - count(realized_usd) AS unpriced,
        count(*) FILTER (WHERE oversold) AS oversold
    FROM signals.performance WHERE wallet = w.wallet AND chain = w.chain) sold,
LATERAL (
    SELECT signals.known_sum(sum(value_usd) FILTER (WHERE fee), bool_or(value_usd IS NULL AND fee)) AS fees_usd,
        signals.known_sum(sum(value_usd) FILTER (WHERE opened), bool_or(value_usd IS NULL AND opened)) AS money_in_usd,
        signals.known_sum(sum(value_usd) FILTER (WHERE NOT opened AND NOT fee), bool_or(value_usd IS NULL AND NOT opened AND NOT fee)) AS money_out_usd,
        count(*) FILTER (WHERE value_usd IS NULL AND fee) AS unpriced_fees,
        count(*) FILTER (WHERE value_usd IS NULL AND NOT fee) AS unpriced_transfers
    FROM (SELECT value_usd, opened, nature = 'fee' AS fee FROM signals.token_lots WHERE wallet = w.wallet AND chain = w.chain AND nature <> 'trade') l) moved;

CREATE VIEW signals.owner_values AS
SELECT owner, count(*) AS wallets,
    signals.known_sum(sum(value_usd), bool_or(value_usd IS NULL)) AS value_usd,
    signals.known_sum(sum(cost_usd), bool_or(cost_usd IS NULL)) AS cost_usd,
    signals.known_sum(sum(unrealized_usd), bool_or(unrealized_usd IS NULL)) AS unrealized_usd,
    min(priced_at) AS priced_at,
    sum(holdings)::bigint AS holdings,
    sum(unpriced_holdings)::bigint AS unpriced_holdings,
    sum(unpriced_cost_usd) AS unpriced_cost_usd,
    sum(uncosted_holdings)::bigint AS uncosted_holdings,
    sum(uncosted_value_usd) AS uncosted_value_usd,
    signals.known_sum(sum(realized_usd), bool_or(realized_usd IS NULL)) AS realized_usd,
    sum(unpriced)::bigint AS unpriced,
    sum(oversold)::bigint AS oversold,
    signals.known_sum(sum(fees_usd), bool_or(fees_usd IS NULL)) AS fees_usd,
    signals.known_sum(sum(money_in_usd), bool_or(money_in_usd IS NULL)) AS money_in_usd,
    signals.known_sum(sum(money_out_usd), bool_or(money_out_usd IS NULL)) AS money_out_usd,
    sum(unpriced_fees)::bigint AS unpriced_fees,
    sum(unpriced_transfers)::bigint AS unpriced_transfers
FROM signals.wallet_values WHERE owner <> '' GROUP BY owner;

-- What was held at the end of each day in UTC, at that day's price. Today has the current prices.
CREATE VIEW signals.wallet_daily_values AS
SELECT w.wallet, w.chain, w.owner, days.*
FROM signals.wallets w, LATERAL (
    WITH closes AS MATERIALIZED (
        SELECT DISTINCT ON (token, day) token, (block_time AT TIME ZONE 'UTC')::date AS day, held, action_id
        FROM signals.token_lots WHERE wallet = w.wallet AND chain = w.chain AND block_time > 'epoch'
        ORDER BY token, day, acquired DESC, block DESC, ordinal DESC
    ), stretches AS (
        SELECT *, lead(day, 1, today + 1) OVER (PARTITION BY token ORDER BY day) - day AS days
        FROM closes, CAST(now() AT TIME ZONE 'UTC' AS date) today
    ), valued AS (
        SELECT s.day + n AS day, true AS held, round(a.quantity * CASE s.day + n
            WHEN today THEN (SELECT usd FROM signals.current_prices WHERE chain = w.chain AND token = s.token)
            ELSE (SELECT usd FROM signals.daily_prices p WHERE chain = w.chain AND token = s.token AND p.day = s.day + n) END, 18) AS usd
        FROM stretches s,
        LATERAL (SELECT signals.whole_tokens(s.held, chain, token, symbol, decimals) AS quantity FROM signals.ledger_entries WHERE id = s.action_id LIMIT 1) a,
        generate_series(0, s.days - 1) n
        WHERE s.held > 0
        UNION ALL
        SELECT first + n, NULL, NULL FROM (SELECT min(day) FROM closes) f(first), generate_series(0, (now() AT TIME ZONE 'UTC')::date - first) n)
    SELECT day, CASE count(held) WHEN 0 THEN 0 ELSE trim_scale(sum(usd)) END AS value_usd,
        count(held) AS holdings, count(held) - count(usd) AS unpriced_holdings
    FROM valued GROUP BY day) days;

CREATE VIEW signals.owner_daily_values AS
SELECT owner, day, signals.known_sum(sum(value_usd), bool_or(value_usd IS NULL)) AS value_usd,
    sum(holdings)::bigint AS holdings, sum(unpriced_holdings)::bigint AS unpriced_holdings
FROM signals.wallet_daily_values WHERE owner <> '' GROUP BY owner, day;

-- A commit only notes its wallets here. A job brings the three tables below up to date from that.
CREATE TABLE signals.wallet_changes (wallet text COLLATE "C" NOT NULL, chain text COLLATE "C" NOT NULL);
INSERT INTO signals.wallet_changes SELECT wallet, chain FROM signals.wallets;

-- What lists are sorted by. The arrays are the holdings, so that a new price needs no look at the ledger.
CREATE TABLE signals.wallet_totals (
    wallet text COLLATE "C" NOT NULL,
    chain text COLLATE "C" NOT NULL,
    tokens text[] COLLATE "C" NOT NULL,
    quantities numeric[] NOT NULL,
    costs numeric[] NOT NULL,
    realized_usd numeric,
    unpriced bigint NOT NULL,
    oversold bigint NOT NULL,
    value_usd numeric,
    unrealized_usd numeric,
    unpriced_holdings bigint NOT NULL,
    uncosted_holdings bigint NOT NULL,
    PRIMARY KEY (wallet, chain)
) WITH (fillfactor = 70);

-- A row for each period in which the wallet traded.
CREATE TABLE signals.wallet_rankings (
    wallet text COLLATE "C" NOT NULL,
    chain text COLLATE "C" NOT NULL,
    period text COLLATE "C" NOT NULL,
    owner text COLLATE "C" NOT NULL,
    gain_usd numeric,
    volume_usd numeric,
    trades bigint NOT NULL,
    wins bigint NOT NULL,
    losses bigint NOT NULL,
    unpriced_trades bigint NOT NULL,
    win_rate numeric GENERATED ALWAYS AS (trim_scale(round(wins::numeric / nullif(wins + losses, 0), 4))) STORED,
    -- When its oldest trade leaves the period.
    expires_at timestamptz,
    PRIMARY KEY (wallet, chain, period)
);
CREATE INDEX wallet_rankings_by_gain ON signals.wallet_rankings (period, gain_usd);
CREATE INDEX wallet_rankings_by_volume ON signals.wallet_rankings (period, volume_usd);
CREATE INDEX wallet_rankings_by_trades ON signals.wallet_rankings (period, trades, gain_usd);
CREATE INDEX wallet_rankings_by_win_rate ON signals.wallet_rankings (period, win_rate, trades, gain_usd);
CREATE INDEX wallet_rankings_by_owner ON signals.wallet_rankings (owner) WHERE owner <> '';
CREATE INDEX wallet_rankings_by_expiry ON signals.wallet_rankings (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE signals.owner_rankings (
    owner text COLLATE "C" NOT NULL,
    period text COLLATE "C" NOT NULL,
    gain_usd numeric,
    volume_usd numeric,
    trades bigint NOT NULL,
    wins bigint NOT NULL,
    losses bigint NOT NULL,
    unpriced_trades bigint NOT NULL,
    win_rate numeric GENERATED ALWAYS AS (trim_scale(round(wins::numeric / nullif(wins + losses, 0), 4))) STORED,
    PRIMARY KEY (owner, period)
);
CREATE INDEX owner_rankings_by_gain ON signals.owner_rankings (period, gain_usd);
CREATE INDEX owner_rankings_by_volume ON signals.owner_rankings (period, volume_usd);
CREATE INDEX owner_rankings_by_trades ON signals.owner_rankings (period, trades, gain_usd);
CREATE INDEX owner_rankings_by_win_rate ON signals.owner_rankings (period, win_rate, trades, gain_usd);

CREATE INDEX signals_by_time ON signals.signals (block_time);

COMMENT ON FUNCTION signals.whole_tokens IS '@omit';
COMMENT ON FUNCTION signals.known_sum IS '@omit';
COMMENT ON TABLE signals.wallet_changes IS '@omit';
COMMENT ON TABLE signals.wallet_totals IS '@omit';
COMMENT ON COLUMN signals.wallet_rankings.expires_at IS '@omit';
COMMENT ON COLUMN signals.current_prices.due_at IS '@omit';
COMMENT ON COLUMN signals.current_prices.misses IS '@omit';
COMMENT ON COLUMN signals.current_prices.filled_from IS '@omit';
COMMENT ON COLUMN signals.current_prices.filled_to IS '@omit';
COMMENT ON COLUMN signals.current_prices.fill_at IS '@omit';
COMMENT ON VIEW signals.wallet_values IS E'@primaryKey wallet,chain\n@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
COMMENT ON VIEW signals.owner_values IS '@primaryKey owner';
COMMENT ON VIEW signals.wallet_daily_values IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
COMMENT ON TABLE signals.wallet_rankings IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
