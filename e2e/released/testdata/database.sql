SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA app;
CREATE SCHEMA signals;
CREATE TYPE app.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE app.chains (
    id integer NOT NULL,
    name text NOT NULL
);
CREATE TABLE app.providers (
    id integer NOT NULL,
    addr text NOT NULL
);
CREATE TABLE app.relay_daily_totals (
    date date NOT NULL,
    chain_id integer NOT NULL,
    provider_id integer NOT NULL,
    first_height bigint NOT NULL,
    last_height bigint NOT NULL,
    relays bigint NOT NULL,
    qos_weight bigint NOT NULL,
    qos_count bigint NOT NULL,
    ex_qos_weight bigint NOT NULL,
    ex_qos_count bigint NOT NULL,
    qos_avail_w double precision,
    qos_latency_w double precision,
    qos_sync_w double precision,
    ex_qos_avail_w double precision,
    ex_qos_latency_w double precision,
    ex_qos_sync_w double precision,
    qos_avail_sum double precision,
    qos_latency_sum double precision,
    qos_sync_sum double precision,
    ex_qos_avail_sum double precision,
    ex_qos_latency_sum double precision,
    ex_qos_sync_sum double precision,
    cu numeric NOT NULL,
    qos_cu numeric NOT NULL
)
WITH (fillfactor='70');
COMMENT ON TABLE app.relay_daily_totals IS '@omit';
CREATE VIEW app.mv_relay_daily AS
 SELECT t.date,
    c.name AS chain_id,
    p.addr AS provider,
    t.cu,
    (t.relays)::numeric AS relays,
    t.qos_sync_w,
    t.qos_avail_w,
    t.qos_latency_w,
    (t.qos_weight)::numeric AS qos_weight,
    t.qos_cu,
    (
        CASE
            WHEN (t.qos_sync_sum > ('340282340000000000000000000000000000000'::numeric)::double precision) THEN ('340282340000000000000000000000000000000'::numeric)::double precision
            ELSE t.qos_sync_sum
        END)::real AS qos_sync_sum,
    (
        CASE
            WHEN (t.qos_avail_sum > ('340282340000000000000000000000000000000'::numeric)::double precision) THEN ('340282340000000000000000000000000000000'::numeric)::double precision
            ELSE t.qos_avail_sum
        END)::real AS qos_avail_sum,
    (
        CASE
            WHEN (t.qos_latency_sum > ('340282340000000000000000000000000000000'::numeric)::double precision) THEN ('340282340000000000000000000000000000000'::numeric)::double precision
            ELSE t.qos_latency_sum
        END)::real AS qos_latency_sum,
    (t.qos_count)::numeric AS qos_count,
    t.ex_qos_sync_w,
    t.ex_qos_avail_w,
    t.ex_qos_latency_w,
    (t.ex_qos_weight)::numeric AS ex_qos_weight,
    (
        CASE
            WHEN (t.ex_qos_sync_sum > ('340282340000000000000000000000000000000'::numeric)::double precision) THEN ('340282340000000000000000000000000000000'::numeric)::double precision
            ELSE t.ex_qos_sync_sum
        END)::real AS ex_qos_sync_sum,
    (
        CASE
            WHEN (t.ex_qos_avail_sum > ('340282340000000000000000000000000000000'::numeric)::double precision) THEN ('340282340000000000000000000000000000000'::numeric)::double precision
            ELSE t.ex_qos_avail_sum
        END)::real AS ex_qos_avail_sum,
    (
        CASE
            WHEN (t.ex_qos_latency_sum > ('340282340000000000000000000000000000000'::numeric)::double precision) THEN ('340282340000000000000000000000000000000'::numeric)::double precision
            ELSE t.ex_qos_latency_sum
        END)::real AS ex_qos_latency_sum,
    (t.ex_qos_count)::numeric AS ex_qos_count
   FROM ((app.relay_daily_totals t
     LEFT JOIN app.chains c ON ((c.id = t.chain_id)))
     LEFT JOIN app.providers p ON ((p.id = t.provider_id)));
CREATE FUNCTION app.mv_relay_dailies() RETURNS SETOF app.mv_relay_daily
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT mv_relay_daily.date,
     mv_relay_daily.chain_id,
     mv_relay_daily.provider,
     mv_relay_daily.cu,
     mv_relay_daily.relays,
     mv_relay_daily.qos_sync_w,
     mv_relay_daily.qos_avail_w,
     mv_relay_daily.qos_latency_w,
     mv_relay_daily.qos_weight,
     mv_relay_daily.qos_cu,
     mv_relay_daily.qos_sync_sum,
     mv_relay_daily.qos_avail_sum,
     mv_relay_daily.qos_latency_sum,
     mv_relay_daily.qos_count,
     mv_relay_daily.ex_qos_sync_w,
     mv_relay_daily.ex_qos_avail_w,
     mv_relay_daily.ex_qos_latency_w,
     mv_relay_daily.ex_qos_weight,
     mv_relay_daily.ex_qos_sync_sum,
     mv_relay_daily.ex_qos_avail_sum,
     mv_relay_daily.ex_qos_latency_sum,
     mv_relay_daily.ex_qos_count
    FROM app.mv_relay_daily;
END;
COMMENT ON FUNCTION app.mv_relay_dailies() IS '@sortable
@filterable';
CREATE FUNCTION app.river_job_state_in_bitmask(bitmask bit, state app.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
CREATE FUNCTION signals.lower_wallet() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.wallet := lower(NEW.wallet);
    RETURN NEW;
END $$;
CREATE TABLE app.aggregate_jobs (
    name text NOT NULL,
    sql text NOT NULL,
    schedule text NOT NULL,
    runner text NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    error text,
    CONSTRAINT aggregate_jobs_runner_check CHECK ((runner = ANY (ARRAY['pg_cron'::text, 'river'::text])))
);
COMMENT ON TABLE app.aggregate_jobs IS '@omit';
CREATE TABLE app.basalt_aggregates_versions (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
COMMENT ON TABLE app.basalt_aggregates_versions IS '@omit';
ALTER TABLE app.basalt_aggregates_versions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME app.basalt_aggregates_versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE app.basalt_declared_versions (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
COMMENT ON TABLE app.basalt_declared_versions IS '@omit';
ALTER TABLE app.basalt_declared_versions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME app.basalt_declared_versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE app.basalt_indexer_versions (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
COMMENT ON TABLE app.basalt_indexer_versions IS '@omit';
ALTER TABLE app.basalt_indexer_versions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME app.basalt_indexer_versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE app.basalt_payments_versions (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
COMMENT ON TABLE app.basalt_payments_versions IS '@omit';
ALTER TABLE app.basalt_payments_versions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME app.basalt_payments_versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE app.basalt_wallets_versions (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
COMMENT ON TABLE app.basalt_wallets_versions IS '@omit';
ALTER TABLE app.basalt_wallets_versions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME app.basalt_wallets_versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW app.chain_daily AS
 SELECT mv_relay_daily.date,
    mv_relay_daily.chain_id,
    count(*) AS providers,
    sum(mv_relay_daily.cu) AS cu,
    sum(mv_relay_daily.relays) AS relays
   FROM app.mv_relay_daily
  GROUP BY mv_relay_daily.date, mv_relay_daily.chain_id;
ALTER TABLE app.chains ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME app.chains_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE app.event_words (
    id integer NOT NULL,
    word text NOT NULL
);
ALTER TABLE app.event_words ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME app.event_words_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE app.indexer_anomalies (
    block_height bigint NOT NULL,
    tx_hash bytea NOT NULL,
    event_idx integer NOT NULL,
    record_idx smallint NOT NULL,
    "timestamp" timestamp with time zone NOT NULL,
    handler text NOT NULL,
    field text NOT NULL,
    reason text NOT NULL,
    value text NOT NULL
);
ALTER TABLE ONLY app.indexer_anomalies REPLICA IDENTITY FULL;
CREATE TABLE app.indexer_chain (
    only_row boolean DEFAULT true NOT NULL,
    chain_id text NOT NULL,
    CONSTRAINT indexer_chain_only_row_check CHECK (only_row)
);
COMMENT ON TABLE app.indexer_chain IS '@omit';
CREATE TABLE app.indexer_declarations (
    name text NOT NULL,
    revision integer NOT NULL,
    declaration jsonb NOT NULL
);
COMMENT ON TABLE app.indexer_declarations IS '@omit';
CREATE TABLE app.indexer_failures (
    handler text NOT NULL,
    height bigint NOT NULL,
    reason text NOT NULL,
    retries integer DEFAULT 0 NOT NULL,
    first_seen_at timestamp with time zone DEFAULT now() NOT NULL,
    last_seen_at timestamp with time zone DEFAULT now() NOT NULL,
    permanent boolean DEFAULT false NOT NULL,
    max_retries_reached_at timestamp with time zone,
    class text DEFAULT 'inherited'::text NOT NULL,
    replies jsonb DEFAULT '[]'::jsonb NOT NULL,
    queued boolean DEFAULT false NOT NULL,
    dismissed_at timestamp with time zone
);
CREATE TABLE app.indexer_ranges (
    handler text NOT NULL,
    from_height bigint NOT NULL,
    to_height bigint NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT indexer_ranges_check CHECK ((to_height >= from_height))
);
CREATE TABLE app.indexer_runs (
    id bigint NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    last_heartbeat timestamp with time zone DEFAULT now() NOT NULL,
    ended_at timestamp with time zone,
    blocks_indexed bigint DEFAULT 0 NOT NULL,
    rows_written bigint DEFAULT 0 NOT NULL,
    end_reason text
);
CREATE SEQUENCE app.indexer_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE app.indexer_runs_id_seq OWNED BY app.indexer_runs.id;
CREATE TABLE app.job_schedules (
    name text NOT NULL,
    fired_at timestamp with time zone NOT NULL
);
COMMENT ON TABLE app.job_schedules IS '@omit';
CREATE VIEW app.provider_monthly AS
 SELECT (date_trunc('month'::text, (mv_relay_daily.date)::timestamp without time zone))::date AS month,
    mv_relay_daily.provider,
    count(DISTINCT mv_relay_daily.chain_id) AS chains,
    sum(mv_relay_daily.cu) AS cu,
    sum(mv_relay_daily.relays) AS relays,
    (sum(mv_relay_daily.qos_avail_w) / (NULLIF(sum(mv_relay_daily.qos_weight), (0)::numeric))::double precision) AS qos_avail,
    (sum(mv_relay_daily.qos_latency_w) / (NULLIF(sum(mv_relay_daily.qos_weight), (0)::numeric))::double precision) AS qos_latency,
    (sum(mv_relay_daily.qos_sync_w) / (NULLIF(sum(mv_relay_daily.qos_weight), (0)::numeric))::double precision) AS qos_sync
   FROM app.mv_relay_daily
  GROUP BY ((date_trunc('month'::text, (mv_relay_daily.date)::timestamp without time zone))::date), mv_relay_daily.provider;
ALTER TABLE app.providers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME app.providers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE app.relay_daily_build (
    first_height bigint NOT NULL,
    next_height bigint NOT NULL,
    last_height bigint NOT NULL
);
COMMENT ON TABLE app.relay_daily_build IS '@omit';
CREATE TABLE app.relay_payments (
    block_height bigint NOT NULL,
    tx_hash bytea NOT NULL,
    event_idx integer NOT NULL,
    record_idx smallint NOT NULL,
    "timestamp" timestamp with time zone NOT NULL,
    provider_id integer NOT NULL,
    chain_id integer NOT NULL,
    cu bigint NOT NULL,
    relay_number integer NOT NULL,
    qos_avail real,
    qos_latency real,
    qos_sync real,
    ex_qos_avail real,
    ex_qos_latency real,
    ex_qos_sync real
);
COMMENT ON TABLE app.relay_payments IS '@primaryKey block_height,tx_hash,event_idx,record_idx
@foreignKey (provider_id) references providers (id)
@foreignKey (chain_id) references chains (id)';
CREATE TABLE app.river_job (
    id bigint NOT NULL,
    state app.river_job_state DEFAULT 'available'::app.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::app.river_job_state, 'completed'::app.river_job_state, 'discarded'::app.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::app.river_job_state, 'completed'::app.river_job_state, 'discarded'::app.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE app.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE app.river_job_id_seq OWNED BY app.river_job.id;
CREATE UNLOGGED TABLE app.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE app.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE app.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE app.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE app.river_notification_id_seq OWNED BY app.river_notification.id;
CREATE TABLE app.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE app.transfers (
    block_height bigint NOT NULL,
    tx_hash bytea NOT NULL,
    event_idx integer NOT NULL,
    record_idx smallint NOT NULL,
    "timestamp" timestamp with time zone NOT NULL,
    event_type text NOT NULL,
    tx_code bigint,
    recipient text,
    sender text
);
CREATE TABLE signals.actions (
    id text NOT NULL COLLATE pg_catalog."C",
    chain text NOT NULL COLLATE pg_catalog."C",
    wallet text NOT NULL COLLATE pg_catalog."C",
    tx_hash text NOT NULL COLLATE pg_catalog."C",
    block bigint NOT NULL,
    tx_index integer,
    block_time timestamp with time zone NOT NULL,
    token text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    amount numeric(78,0) NOT NULL,
    decimals smallint NOT NULL,
    usd_value numeric,
    symbol text DEFAULT ''::text NOT NULL,
    spam boolean DEFAULT false NOT NULL,
    CONSTRAINT actions_amount_check CHECK ((amount <> 'NaN'::numeric)),
    CONSTRAINT actions_decimals_check CHECK (((decimals >= 0) AND (decimals <= 255))),
    CONSTRAINT actions_kind_check CHECK ((kind = ANY (ARRAY['move'::text, 'fee'::text]))),
    CONSTRAINT actions_usd_value_check CHECK (((usd_value >= (0)::numeric) AND (usd_value < 'Infinity'::numeric)))
);
COMMENT ON TABLE signals.actions IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
CREATE TABLE signals.checkpoints (
    wallet text NOT NULL COLLATE pg_catalog."C",
    chain text NOT NULL COLLATE pg_catalog."C",
    last_block bigint NOT NULL,
    first_block bigint
)
WITH (fillfactor='70');
COMMENT ON TABLE signals.checkpoints IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
CREATE TABLE signals.outbox (
    consumer text NOT NULL COLLATE pg_catalog."C",
    wallet text NOT NULL COLLATE pg_catalog."C",
    chain text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    id text NOT NULL,
    body bytea NOT NULL,
    dead boolean DEFAULT false NOT NULL
);
COMMENT ON TABLE signals.outbox IS '@omit';
ALTER TABLE signals.outbox ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signals.outbox_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE signals.performance (
    wallet text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    chain text NOT NULL COLLATE pg_catalog."C",
    block bigint NOT NULL,
    realized_usd numeric,
    realized_pct numeric,
    cost_usd numeric,
    oversold boolean DEFAULT false NOT NULL,
    block_time timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL
);
COMMENT ON TABLE signals.performance IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
CREATE TABLE signals.token_lots (
    action_id text NOT NULL COLLATE pg_catalog."C",
    lots jsonb NOT NULL,
    realized_usd numeric,
    wallet text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    chain text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    token text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    block bigint DEFAULT 0 NOT NULL,
    ordinal integer DEFAULT 0 NOT NULL,
    opened boolean DEFAULT false NOT NULL,
    uncovered numeric DEFAULT 0 NOT NULL,
    acquired numeric DEFAULT 0 NOT NULL,
    held numeric DEFAULT 0 NOT NULL,
    held_cost_usd numeric
);
COMMENT ON TABLE signals.token_lots IS '@foreignKey (action_id) references signals.actions (id)';
CREATE VIEW signals.positions AS
 SELECT l.wallet,
    l.chain,
    l.token,
    a.symbol,
    a.decimals,
    l.held AS amount,
    l.held_cost_usd AS cost_usd,
    l.acquired
   FROM (( SELECT DISTINCT ON (token_lots.wallet, token_lots.chain, token_lots.token) token_lots.wallet,
            token_lots.chain,
            token_lots.token,
            token_lots.action_id,
            token_lots.held,
            token_lots.held_cost_usd,
            token_lots.acquired
           FROM signals.token_lots
          ORDER BY token_lots.wallet DESC, token_lots.chain DESC, token_lots.token DESC, token_lots.acquired DESC, token_lots.block DESC, token_lots.ordinal DESC) l
     JOIN signals.actions a ON ((a.id = l.action_id)));
CREATE TABLE signals.signal_actions (
    signal_id text NOT NULL COLLATE pg_catalog."C",
    action_id text NOT NULL COLLATE pg_catalog."C"
);
COMMENT ON TABLE signals.signal_actions IS '@foreignKey (signal_id) references signals.signals (id)
@foreignKey (action_id) references signals.actions (id)';
CREATE TABLE signals.signals (
    id text NOT NULL COLLATE pg_catalog."C",
    chain text NOT NULL COLLATE pg_catalog."C",
    wallet text NOT NULL COLLATE pg_catalog."C",
    block bigint NOT NULL,
    type text NOT NULL,
    block_time timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    digest bigint DEFAULT 0 NOT NULL,
    CONSTRAINT signals_type_check CHECK ((type = ANY (ARRAY['BUY'::text, 'SELL'::text, 'SWAP'::text])))
);
COMMENT ON TABLE signals.signals IS '@foreignKey (wallet, chain) references signals.wallets (wallet, chain)';
CREATE TABLE signals.token_prices (
    chain text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL,
    usd numeric,
    misses integer DEFAULT 0 NOT NULL,
    asked_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE signals.token_rules (
    chain text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    spam boolean NOT NULL
);
CREATE TABLE signals.wallet_polls (
    chain text NOT NULL,
    last_wallet text NOT NULL
);
COMMENT ON TABLE signals.wallet_polls IS '@omit';
CREATE TABLE signals.wallet_ranges (
    wallet text NOT NULL COLLATE pg_catalog."C",
    chain text NOT NULL COLLATE pg_catalog."C",
    from_block bigint NOT NULL,
    to_block bigint NOT NULL,
    quality smallint NOT NULL
);
CREATE TABLE signals.wallets (
    wallet text NOT NULL COLLATE pg_catalog."C",
    chain text NOT NULL COLLATE pg_catalog."C",
    label text DEFAULT ''::text NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    added_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    synced_at timestamp with time zone,
    action_count bigint DEFAULT 0 NOT NULL,
    tx_count bigint DEFAULT 0 NOT NULL,
    unlimited boolean DEFAULT false NOT NULL,
    since timestamp with time zone,
    refill_from bigint DEFAULT 0 NOT NULL,
    refill_to bigint DEFAULT '-1'::integer NOT NULL,
    recheck_from bigint DEFAULT 0 NOT NULL,
    recheck_to bigint DEFAULT '-1'::integer NOT NULL,
    recheck_quality smallint DEFAULT 0 NOT NULL,
    reindex text DEFAULT ''::text NOT NULL,
    reindex_since timestamp with time zone,
    reindex_request text DEFAULT ''::text NOT NULL,
    requests bigint DEFAULT 0 NOT NULL,
    served bigint DEFAULT 0 NOT NULL,
    announced_block bigint DEFAULT 0 NOT NULL,
    announced_at timestamp with time zone,
    token_accounts text[] DEFAULT '{}'::text[] NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    CONSTRAINT wallets_reindex_check CHECK ((reindex = ANY (ARRAY[''::text, 'running'::text, 'waiting'::text, 'retrying'::text]))),
    CONSTRAINT wallets_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'syncing'::text, 'synced'::text, 'failed'::text, 'blacklisted'::text])))
)
WITH (fillfactor='70');
ALTER TABLE ONLY app.indexer_runs ALTER COLUMN id SET DEFAULT nextval('app.indexer_runs_id_seq'::regclass);
ALTER TABLE ONLY app.river_job ALTER COLUMN id SET DEFAULT nextval('app.river_job_id_seq'::regclass);
ALTER TABLE ONLY app.river_notification ALTER COLUMN id SET DEFAULT nextval('app.river_notification_id_seq'::regclass);
COPY app.aggregate_jobs (name, sql, schedule, runner, started_at, finished_at, error) FROM stdin;
\.
COPY app.basalt_aggregates_versions (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-26 12:47:50.050413
2	1	t	2026-12-26 12:47:50.055864
\.
COPY app.basalt_declared_versions (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-26 12:47:50.006048
2	1	t	2026-12-26 12:47:50.01049
\.
COPY app.basalt_indexer_versions (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-26 12:47:49.351839
2	1	t	2026-12-26 12:47:49.360158
\.
COPY app.basalt_payments_versions (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-26 12:47:49.980994
2	1	t	2026-12-26 12:47:49.9895
\.
COPY app.basalt_wallets_versions (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-26 12:47:49.528836
2	1	t	2026-12-26 12:47:49.535011
\.
COPY app.chains (id, name) FROM stdin;
1	AXELAR
2	BASE
3	COSMOSHUB
4	ETH1
5	MOVEMENT
6	NEAR
7	OPTM
8	SOLANA
9	APT1
10	ARBITRUM
11	FVM
12	EVMOS
13	OSMOSIS
14	POLYGON
15	CELO
16	SONIC
\.
COPY app.event_words (id, word) FROM stdin;
\.
COPY app.indexer_anomalies (block_height, tx_hash, event_idx, record_idx, "timestamp", handler, field, reason, value) FROM stdin;
\.
COPY app.indexer_chain (only_row, chain_id) FROM stdin;
t	lava-sim-1
\.
COPY app.indexer_declarations (name, revision, declaration) FROM stdin;
transfers	1	{"types": ["transfer"], "columns": {"sender": {"key": "sender", "type": "text"}, "recipient": {"key": "recipient", "type": "text"}}, "tx_only": true, "suffixed": false}
\.
COPY app.indexer_failures (handler, height, reason, retries, first_seen_at, last_seen_at, permanent, max_retries_reached_at, class, replies, queued, dismissed_at) FROM stdin;
lava_relay_payment	11	127.0.0.1:34679: http 502	1	2026-12-26 12:47:50.239292+00	2026-12-26 12:47:50.239292+00	t	2026-12-26 12:47:50.239292+00	server_error	[{"at": "2026-12-26T12:47:50.239209712Z", "class": "server_error", "message": "http 502", "endpoint": "127.0.0.1:34679"}]	f	\N
transfers	11	127.0.0.1:34679: http 502	1	2026-12-26 12:47:50.239292+00	2026-12-26 12:47:50.239292+00	t	2026-12-26 12:47:50.239292+00	server_error	[{"at": "2026-12-26T12:47:50.239209712Z", "class": "server_error", "message": "http 502", "endpoint": "127.0.0.1:34679"}]	f	\N
lava_relay_payment	20	127.0.0.1:34679: http 502	1	2026-12-26 12:47:50.257295+00	2026-12-26 12:47:50.257295+00	t	2026-12-26 12:47:50.257295+00	server_error	[{"at": "2026-12-26T12:47:50.257208407Z", "class": "server_error", "message": "http 502", "endpoint": "127.0.0.1:34679"}]	f	2026-12-26 12:47:50.373454+00
transfers	20	127.0.0.1:34679: http 502	1	2026-12-26 12:47:50.257295+00	2026-12-26 12:47:50.257295+00	t	2026-12-26 12:47:50.257295+00	server_error	[{"at": "2026-12-26T12:47:50.257208407Z", "class": "server_error", "message": "http 502", "endpoint": "127.0.0.1:34679"}]	f	2026-12-26 12:47:50.375591+00
\.
COPY app.indexer_ranges (handler, from_height, to_height, updated_at) FROM stdin;
lava_relay_payment	1	10	2026-12-26 12:47:50.269581+00
lava_relay_payment	12	19	2026-12-26 12:47:50.269581+00
lava_relay_payment	21	30	2026-12-26 12:47:50.269581+00
transfers	1	10	2026-12-26 12:47:50.269581+00
transfers	12	19	2026-12-26 12:47:50.269581+00
transfers	21	30	2026-12-26 12:47:50.269581+00
\.
COPY app.indexer_runs (id, started_at, last_heartbeat, ended_at, blocks_indexed, rows_written, end_reason) FROM stdin;
1	2026-12-26 12:47:50.167896+00	2026-12-26 12:47:50.308212+00	2026-12-26 12:47:50.308212+00	28	144	graceful
\.
COPY app.job_schedules (name, fired_at) FROM stdin;
wallet_prices evm:1	2026-12-26 12:47:50.128258+00
wallet_sweep evm:1	2026-12-26 12:47:50.132009+00
\.
COPY app.providers (id, addr) FROM stdin;
1	lava@10t9u9efaqyemnsalpyz5fy4zksn02a6np5rp7k
2	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
3	lava@1eqp2q0pmyqpltxmu2etvk8nytklctlyvvvwaqs
4	lava@1rqyvmrmn7vk088dzeysumtjxf8u29nx4z7xv80
5	lava@1xvwhc3yqdd0yslsa7fg3n87gygwvepegjse8yr
6	lava@14zd6dqc9jxzl8zud847vfzvr2wl0kkawxuvzh4
7	lava@1z9v0xlqy75xu4qd89qkdw03r4czpsc52uhuc3d
8	lava@1dq29n829twyc3yg7dpqsfdwm3avrte026kxyn4
9	lava@1ejfj9zuz0q4my4gfjurzj6dkqzd3v9rx2d25nu
\.
COPY app.relay_daily_build (first_height, next_height, last_height) FROM stdin;
\.
COPY app.relay_daily_totals (date, chain_id, provider_id, first_height, last_height, relays, qos_weight, qos_count, ex_qos_weight, ex_qos_count, qos_avail_w, qos_latency_w, qos_sync_w, ex_qos_avail_w, ex_qos_latency_w, ex_qos_sync_w, qos_avail_sum, qos_latency_sum, qos_sync_sum, ex_qos_avail_sum, ex_qos_latency_sum, ex_qos_sync_sum, cu, qos_cu) FROM stdin;
2024-01-17	6	4	24	30	900	900	2	900	2	640.0834858417511	90.81740453839302	510.0072920322418	746.306312084198	1060.6155037879944	25301.83811187744	1.4224077463150024	0.20181645452976227	1.1333495378494263	1.6584584712982178	2.3569233417510986	56.2263069152832	18000	18000
2024-01-17	4	5	24	30	888	888	2	888	2	888	93.22658622264862	888	685.285765171051	1185.0874071121216	18079.075881958008	2	0.20996978878974915	2	1.5434364080429077	2.6691157817840576	40.7186393737793	23088	23088
2024-01-17	1	5	24	30	182	182	2	0	0	145.15230333805084	121.91726553440094	182	\N	\N	\N	1.5950802564620972	1.3397501707077026	2	\N	\N	\N	4914	4914
2024-01-17	7	3	26	29	764	764	3	764	3	119.85938465595245	375.3455059081316	582.9740550518036	509.2744493484497	200.56893515586853	8123.9983859062195	1.148654468357563	1.204839214682579	2.2364351749420166	1.6633301973342896	1.2526738047599792	27.138835430145264	12328	12328
2024-01-17	2	3	26	29	1045	1045	4	701	3	971.8776216506958	298.60290302336216	832.1580093502998	241.6027061343193	502.86178651452065	6090.825490951538	3.4118510484695435	1.523801838979125	3.4105692207813263	1.4334127008914948	1.8774629980325699	35.85483694076538	20079	20079
2024-01-17	7	5	1	1	432	432	0	432	1	84.43020629882812	263.1502733230591	0	325.7406978607178	143.1779351234436	8021.566680908203	\N	\N	\N	0.754029393196106	0.3314304053783417	18.56844139099121	9072	0
2024-01-17	11	5	1	12	622	622	2	201	1	498.3903503417969	158.6038773059845	622	99.82010471820831	28.457301557064056	3756.719244003296	1.706390380859375	0.408866286277771	2	0.4966174364089966	0.14157861471176147	18.69014549255371	14822	14822
2024-01-17	6	5	1	30	1396	1396	3	956	2	833.7496070861816	1221.689828634262	1251.0786590576172	616.5316026210785	1099.06480884552	11295.356586456299	1.7751211524009705	2.6314483284950256	2.670633316040039	1.289815068244934	2.2992987632751465	23.63045310974121	34384	34384
2024-01-17	9	6	1	1	92	92	1	92	1	92	56.76413559913635	92	46.68678593635559	5.858372241258621	1042.473964691162	1	0.617001473903656	1	0.5074650645256042	0.06367795914411545	11.331238746643066	1840	1840
2024-01-17	8	6	1	1	56	56	1	56	1	56	34.68223237991333	56	45.15372371673584	40.86975383758545	664.8245620727539	1	0.619325578212738	1	0.8063164949417114	0.7298170328140259	11.871867179870605	672	672
2024-01-17	11	6	1	1	134	134	1	134	1	134	18.711045622825623	134	133.42184340953827	99.98312783241272	3012.152530670166	1	0.13963466882705688	1	0.9956853985786438	0.7461427450180054	22.478750228881836	3350	3350
2024-01-17	10	6	1	1	14	14	1	0	0	14	1.1237588226795197	14	\N	\N	\N	1	0.0802684873342514	1	\N	\N	\N	294	294
2024-01-17	5	1	3	28	819	819	3	819	3	250.67257475852966	39.42817985638976	819	88.0847457870841	1173.7162102460861	8463.125490188599	0.9182145595550537	0.14442556723952293	3	0.32265474647283554	4.299326777458191	31.000459671020508	11466	11466
2024-01-17	3	2	3	28	1395	1395	3	273	1	710.3036836981773	952.8669390678406	1122	178.97362858057022	103.8185683786869	6719.660099029541	1.3928507566452026	2.1290524005889893	3	0.6555810570716858	0.3802877962589264	24.614139556884766	39909	32538
2024-01-17	1	2	3	28	1389	1389	8	1089	6	1389	1199.1146580576897	1389	1021.5518989115953	563.116652302444	30974.43360543251	8	5.130769789218903	8	3.539858177304268	1.7334087118506432	98.25990986824036	19185	19185
2024-01-17	8	3	4	26	334	334	2	334	2	334	264.461873292923	334	114.19266471266747	112.22989255189896	156.2171706855297	2	1.5343639850616455	2	0.9665304124355316	0.48929721117019653	2.407029837369919	9140	9140
2024-01-17	4	3	4	26	1690	1198	3	732	3	1127.5646273493767	366.7290165796876	563.8336513340473	466.61476561427116	613.7031517028809	12849.58625459671	2.8457435369491577	1.1573586910963058	1.532721072435379	1.7952370345592499	2.71518075466156	47.594579219818115	32639	22514
2024-01-17	13	7	7	7	667	667	2	229	1	667	188.25456357002258	243.04694554582238	64.56724542379379	18.40343876183033	3447.83202457428	2	0.5845358371734619	0.5721820183098316	0.28195303678512573	0.08036436140537262	15.056035041809082	9856	9856
2024-01-17	10	7	7	17	898	898	4	898	5	743.582562327385	610.6879898309708	755	224.60940557718277	1148.8455598056316	6913.711643338203	3.4768744111061096	1.8321235179901123	4	0.9243105724453926	5.3178737461566925	36.09848916530609	18515	16799
2024-01-17	14	7	7	17	586	426	3	252	1	426	121.07745587825775	426	18.833529978990555	64.58326721191406	2486.4574699401855	3	0.9796565771102905	3	0.07473623007535934	0.2562828063964844	9.866894721984863	9111	6711
2024-01-17	3	7	7	16	766	766	3	61	1	766	306.5778826735914	710.2910383939743	2.4279429018497467	3.492284119129181	310.18852186203003	3	1.3358814306557178	2.799608051776886	0.039802342653274536	0.05725055932998657	5.085057735443115	15991	15991
2024-01-17	8	1	8	26	1007	680	1	372	1	347.27659779787064	354.34015929698944	372	316.1068825721741	651.4136137962341	8144.373962402344	0.10558225214481354	0.732227087020874	1	0.8497496843338013	1.7511118650436401	21.893478393554688	10686	3720
2024-01-17	12	2	8	21	1672	1352	7	967	7	1203.7080862522125	764.6313070654869	1254.4607635736465	482.5915627479553	905.7115220203996	20745.254843711853	6.374648988246918	3.5329558104276657	6.2104813158512115	3.564361333847046	5.6713086143136024	146.77813625335693	34682	26924
2024-01-17	8	2	9	13	667	667	1	667	2	667	209.80526611208916	56.47463124990463	375.12935903668404	1178.5019116401672	10651.486030340195	1	0.25427505373954773	0.20387953519821167	1.0819918811321259	3.477098822593689	28.36266779899597	13176	4986
2024-01-17	3	5	12	12	365	365	1	365	1	365	229.76535767316818	365	291.9407853484154	727.766255736351	6799.359331130981	1	0.6294941306114197	1	0.7998377680778503	1.9938801527023315	18.628381729125977	9490	9490
2024-01-17	5	5	12	12	465	465	2	294	1	418.62864661216736	113.2493288218975	465	175.93263065814972	276.7281736135483	8590.371940612793	1.8422743082046509	0.6135796755552292	2	0.5984103083610535	0.9412522912025452	29.218952178955078	8322	8322
2024-01-17	13	5	12	12	443	443	1	443	1	443	315.3066629767418	443	184.30382031202316	526.6957412958145	7660.983720779419	1	0.7117531895637512	1	0.4160357117652893	1.1889294385910034	17.29341697692871	12847	12847
2024-01-17	4	8	14	17	892	892	2	892	2	324.8613189458847	223.66897809505463	892	272.58094000816345	661.8148589134216	22064.362335205078	0.7283886075019836	0.5014999508857727	2	0.6111680269241333	1.4838898181915283	49.47166442871094	8920	8920
2024-01-17	6	8	14	17	1496	1496	4	694	2	1496	1029.3109521269798	1366.4049315452576	231.49845111370087	1078.3038501739502	18827.94673538208	4	2.8354474902153015	3.6768202781677246	0.6671425104141235	3.107503890991211	54.259212493896484	22440	22440
2024-01-17	15	1	14	17	504	504	2	504	4	376.4596361517906	296.1679867506027	73.98157608509064	358.2947462797165	466.61097317934036	7917.593475341797	0.09641247987747192	1.7650871276855469	1.1042026281356812	3.022410035133362	3.0638651251792908	72.95368957519531	8938	2278
2024-01-17	1	7	16	16	362	362	1	362	1	74.42026606202126	358.43493819236755	362	322.19406294822693	447.60282468795776	4885.273849487305	0.20558084547519684	0.9901517629623413	1	0.8900388479232788	1.2364718914031982	13.495231628417969	10136	10136
2024-01-17	16	7	16	16	483	483	0	483	1	483	175.6497701704502	0	18.269730281084776	868.5494910478592	2027.0897498130798	\N	\N	\N	0.03782552853226662	1.7982391119003296	4.196873188018799	5313	0
2024-01-17	12	9	21	21	350	350	2	237	1	311.0013779401779	107.83369268476963	350	236.825441300869	338.17861247062683	3194.8993463516235	1.6548794507980347	0.7525753527879715	2	0.9992634654045105	1.4269139766693115	13.48058795928955	7598	7598
2024-01-17	1	9	21	21	117	117	2	0	0	117	42.20052790641785	117	\N	\N	\N	2	1.1266429126262665	2	\N	\N	\N	3246	3246
\.
COPY app.relay_payments (block_height, tx_hash, event_idx, record_idx, "timestamp", provider_id, chain_id, cu, relay_number, qos_avail, qos_latency, qos_sync, ex_qos_avail, ex_qos_latency, ex_qos_sync) FROM stdin;
24	\\x1ff9945756b78d491c303fb2c3627604e4888c410116bc4a9276cd5d6228b129	19	0	2024-01-17 15:05:45.819181+00	4	6	9000	450	0.7112039	0.10090823	0.56667477	0.82922924	1.1784617	28.113153
24	\\xba9f9a3ad75f589cf890ed7bf434bb4169689f5e0b3ab09f70bee527293a2b13	29	0	2024-01-17 15:05:45.819181+00	5	6	11472	478	0.69337237	0.8401653	1	0.64490753	1.1496494	11.815227
24	\\xba9f9a3ad75f589cf890ed7bf434bb4169689f5e0b3ab09f70bee527293a2b13	31	1	2024-01-17 15:05:45.819181+00	5	4	11544	444	1	0.104984894	1	0.7717182	1.3345579	20.35932
24	\\xba9f9a3ad75f589cf890ed7bf434bb4169689f5e0b3ab09f70bee527293a2b13	32	2	2024-01-17 15:05:45.819181+00	5	1	2457	91	0.7975401	0.6698751	1	\N	\N	\N
26	\\xd1fcaa6c3afc3ca4d77512a1325e41487eb8021ccca6b1a551fa540f3f049e44	28	0	2024-01-17 15:06:15.522394+00	1	8	3270	327	\N	\N	\N	\N	\N	\N
26	\\x09763f3c3be5376f213bac55cdb9826b7bcca241aa8f786e3c5e0b41cec4597c	38	0	2024-01-17 15:06:15.522394+00	3	7	8694	414	0.08236771	0.6987442	1	0.72061765	0.15750557	12.911624
26	\\x09763f3c3be5376f213bac55cdb9826b7bcca241aa8f786e3c5e0b41cec4597c	39	1	2024-01-17 15:06:15.522394+00	3	4	4466	203	1	0.6746658	0.29341528	0.292802	0.98600316	6.6560407
26	\\x09763f3c3be5376f213bac55cdb9826b7bcca241aa8f786e3c5e0b41cec4597c	40	2	2024-01-17 15:06:15.522394+00	3	2	2856	238	0.8121928	0.26654002	1	0.44585875	0.13139911	10.501003
26	\\x09763f3c3be5376f213bac55cdb9826b7bcca241aa8f786e3c5e0b41cec4597c	41	3	2024-01-17 15:06:15.522394+00	3	8	7868	281	1	0.80324817	1	0.2761691	0.37849623	0.12563416
28	\\xe89b2ff08219e0a381c1948f5ef7f534fad3e21d9bccae1baef62953fc4afcc8	19	0	2024-01-17 15:06:45.884181+00	1	5	3822	273	0.30607152	0.048141856	1	0.10755158	1.4331089	10.333487
28	\\x8a70e726b84de0dda5ca733426052ad4fda753bc0a8e184ad66f5ac2576d7bf4	29	0	2024-01-17 15:06:45.884181+00	2	3	10846	374	0.4642836	0.70968413	1	\N	\N	\N
28	\\x8a70e726b84de0dda5ca733426052ad4fda753bc0a8e184ad66f5ac2576d7bf4	30	1	2024-01-17 15:06:45.884181+00	2	1	247	13	1	0.38120508	1	0.2150331	0.04310227	3.3793619
28	\\x8a70e726b84de0dda5ca733426052ad4fda753bc0a8e184ad66f5ac2576d7bf4	31	2	2024-01-17 15:06:45.884181+00	2	1	4550	350	1	0.8974054	1	0.9649196	0.53470063	29.373941
29	\\xe8a4898f59ad83c0656f4885743c7ac440ec29692393fb0a0190557ef1881d66	19	0	2024-01-17 15:07:00.286877+00	3	2	10976	392	1	0.43779302	0.46731338	0.20365107	1.0829229	5.5808864
29	\\xe8a4898f59ad83c0656f4885743c7ac440ec29692393fb0a0190557ef1881d66	20	1	2024-01-17 15:07:00.286877+00	3	7	2830	283	0.06628676	0.24146782	0.39876342	0.6841528	0.28696924	8.450754
29	\\xe8a4898f59ad83c0656f4885743c7ac440ec29692393fb0a0190557ef1881d66	21	2	2024-01-17 15:07:00.286877+00	3	2	1775	71	0.59965825	0.7998013	0.94325584	0.7839029	0.66314095	19.772947
29	\\xe8a4898f59ad83c0656f4885743c7ac440ec29692393fb0a0190557ef1881d66	22	3	2024-01-17 15:07:00.286877+00	3	2	4472	344	1	0.019667512	1	\N	\N	\N
29	\\xe8a4898f59ad83c0656f4885743c7ac440ec29692393fb0a0190557ef1881d66	23	4	2024-01-17 15:07:00.286877+00	3	7	804	67	1	0.26462722	0.83767176	0.25855976	0.808199	5.7764573
30	\\x702b7a599f7146870f12b1d7e2dd7d3219849cd700ae30bffbafc6dc46d98ad2	19	0	2024-01-17 15:07:15.607457+00	4	6	9000	450	0.7112039	0.10090823	0.56667477	0.82922924	1.1784617	28.113153
30	\\xa7047459abbd696981e5981eae007eb69828b50f477f805a58b57bd90eda2cef	29	0	2024-01-17 15:07:15.607457+00	5	6	11472	478	0.69337237	0.8401653	1	0.64490753	1.1496494	11.815227
30	\\xa7047459abbd696981e5981eae007eb69828b50f477f805a58b57bd90eda2cef	31	1	2024-01-17 15:07:15.607457+00	5	4	11544	444	1	0.104984894	1	0.7717182	1.3345579	20.35932
30	\\xa7047459abbd696981e5981eae007eb69828b50f477f805a58b57bd90eda2cef	32	2	2024-01-17 15:07:15.607457+00	5	1	2457	91	0.7975401	0.6698751	1	\N	\N	\N
1	\\x6f398c847d530bee6785678c2e3496e310203aa17fe052923135dcd9f1e1e39a	19	0	2024-01-17 15:00:00+00	5	7	9072	432	0.19544029	0.60914415	0	0.7540294	0.3314304	18.568441
1	\\x6f398c847d530bee6785678c2e3496e310203aa17fe052923135dcd9f1e1e39a	20	1	2024-01-17 15:00:00+00	5	11	12209	421	0.7063904	0.3473716	1	\N	\N	\N
1	\\x6f398c847d530bee6785678c2e3496e310203aa17fe052923135dcd9f1e1e39a	21	2	2024-01-17 15:00:00+00	5	6	11440	440	0.3883764	0.9511177	0.6706333	\N	\N	\N
1	\\x32d54d87fb4508c08c160953494a103d945fb41c08040b51c8e87917dea10cd8	31	0	2024-01-17 15:00:00+00	6	9	1840	92	1	0.6170015	1	0.50746506	0.06367796	11.331239
1	\\x32d54d87fb4508c08c160953494a103d945fb41c08040b51c8e87917dea10cd8	32	1	2024-01-17 15:00:00+00	6	8	672	56	1	0.6193256	1	0.8063165	0.72981703	11.871867
1	\\x32d54d87fb4508c08c160953494a103d945fb41c08040b51c8e87917dea10cd8	33	2	2024-01-17 15:00:00+00	6	11	3350	134	1	0.13963467	1	0.9956854	0.74614275	22.47875
1	\\x32d54d87fb4508c08c160953494a103d945fb41c08040b51c8e87917dea10cd8	34	3	2024-01-17 15:00:00+00	6	10	294	14	1	0.08026849	1	\N	\N	\N
3	\\x12a3dda092e5c3cbb5da016d0d49f4e548499efd55af3eb5605de4f267da1296	19	0	2024-01-17 15:00:30.659269+00	1	5	3822	273	0.30607152	0.048141856	1	0.10755158	1.4331089	10.333487
3	\\x69aca0fe97f5374540f922513c870fa89c591e81554adabb70397705742e0f44	29	0	2024-01-17 15:00:30.659269+00	2	3	10846	374	0.4642836	0.70968413	1	\N	\N	\N
3	\\x69aca0fe97f5374540f922513c870fa89c591e81554adabb70397705742e0f44	30	1	2024-01-17 15:00:30.659269+00	2	1	247	13	1	0.38120508	1	0.2150331	0.04310227	3.3793619
3	\\x69aca0fe97f5374540f922513c870fa89c591e81554adabb70397705742e0f44	31	2	2024-01-17 15:00:30.659269+00	2	1	4550	350	1	0.8974054	1	0.9649196	0.53470063	29.373941
4	\\x9b4489b271582385cdc636611840ec1730d45b0eae170f4de9a746f374a544a8	19	0	2024-01-17 15:00:45.039419+00	2	3	7371	273	0.6936905	0.5736313	0	0.65558106	0.3802878	24.61414
4	\\xf5c648c5e46c296c309fbe292d010554e41e41d416b569eaa0194d84a326a795	29	0	2024-01-17 15:00:45.039419+00	3	8	1272	53	1	0.7311158	1	0.6903613	0.11080098	2.2813957
4	\\xf5c648c5e46c296c309fbe292d010554e41e41d416b569eaa0194d84a326a795	30	1	2024-01-17 15:00:45.039419+00	3	4	3405	227	1	0.09927531	0	0.62079227	1.448895	11.533715
4	\\xf5c648c5e46c296c309fbe292d010554e41e41d416b569eaa0194d84a326a795	31	2	2024-01-17 15:00:45.039419+00	3	4	816	34	0.29853174	0.8382412	0	\N	\N	\N
4	\\xf5c648c5e46c296c309fbe292d010554e41e41d416b569eaa0194d84a326a795	32	3	2024-01-17 15:00:45.039419+00	3	4	5904	492	\N	\N	\N	\N	\N	\N
4	\\xf5c648c5e46c296c309fbe292d010554e41e41d416b569eaa0194d84a326a795	33	4	2024-01-17 15:00:45.039419+00	3	4	7248	302	0.84574354	0.22913204	0.2393058	0.88164276	0.28028262	29.404823
7	\\x888fcf76b8d1ad8192ab4a26dedd6f12ad8a87f9c5f810e2e30d68af3681b23b	19	0	2024-01-17 15:01:30.95609+00	7	13	5038	229	1	0.32426858	0.03621425	0.28195304	0.08036436	15.056035
7	\\x888fcf76b8d1ad8192ab4a26dedd6f12ad8a87f9c5f810e2e30d68af3681b23b	20	1	2024-01-17 15:01:30.95609+00	7	10	6351	219	0.7886042	0.9409639	1	0.21604398	1.473152	0.32000196
7	\\x888fcf76b8d1ad8192ab4a26dedd6f12ad8a87f9c5f810e2e30d68af3681b23b	21	2	2024-01-17 15:01:30.95609+00	7	10	1716	143	0.41393822	0.91776365	0	0.23985414	0.2625567	14.287096
7	\\x888fcf76b8d1ad8192ab4a26dedd6f12ad8a87f9c5f810e2e30d68af3681b23b	22	3	2024-01-17 15:01:30.95609+00	7	14	432	27	1	0.28491795	1	\N	\N	\N
7	\\x888fcf76b8d1ad8192ab4a26dedd6f12ad8a87f9c5f810e2e30d68af3681b23b	23	4	2024-01-17 15:01:30.95609+00	7	14	2499	147	1	0.5875187	1	\N	\N	\N
7	\\x888fcf76b8d1ad8192ab4a26dedd6f12ad8a87f9c5f810e2e30d68af3681b23b	24	5	2024-01-17 15:01:30.95609+00	7	3	5560	278	1	0.9612142	0.79960805	\N	\N	\N
7	\\x888fcf76b8d1ad8192ab4a26dedd6f12ad8a87f9c5f810e2e30d68af3681b23b	25	6	2024-01-17 15:01:30.95609+00	7	13	4818	438	1	0.26026726	0.53596777	\N	\N	\N
8	\\x2d562e7303fa99de854082ba29a2919738e7daca4471b0724911574ef536d0d5	19	0	2024-01-17 15:01:45.728059+00	1	8	3696	308	1	0.2660769	0	\N	\N	\N
8	\\x2d562e7303fa99de854082ba29a2919738e7daca4471b0724911574ef536d0d5	20	1	2024-01-17 15:01:45.728059+00	1	8	3720	372	0.10558225	0.7322271	1	0.8497497	1.7511119	21.893478
8	\\xd1d65db129cdd29a680a6f5ad05614552a0bee4d5a07de00859b2d48a210ef19	37	0	2024-01-17 15:01:45.728059+00	7	3	9821	427	1	0.04509737	1	\N	\N	\N
8	\\xa081c9b9a920692df2c1a8fab3eeae3596a9da2bd444e907d44b37fad8ff2322	47	0	2024-01-17 15:01:45.728059+00	2	12	1972	68	1	0.2182766	0.3996108	0.8611398	0.745823	15.7544365
8	\\xa081c9b9a920692df2c1a8fab3eeae3596a9da2bd444e907d44b37fad8ff2322	48	1	2024-01-17 15:01:45.728059+00	2	12	78	3	1	0.6186797	0	0.19962806	0.587959	21.608835
8	\\xa081c9b9a920692df2c1a8fab3eeae3596a9da2bd444e907d44b37fad8ff2322	49	2	2024-01-17 15:01:45.728059+00	2	12	4828	284	0.93826	0.41709328	0.8108705	0.44104886	1.8359326	19.558567
9	\\xb66a2c696a43fe5312cbb7d84f8679d48e7ef99bf49431fc23cd2a17d6acb5de	31	0	2024-01-17 15:02:00.681808+00	2	1	561	51	1	0.4064023	1	\N	\N	\N
9	\\xb66a2c696a43fe5312cbb7d84f8679d48e7ef99bf49431fc23cd2a17d6acb5de	32	1	2024-01-17 15:02:00.681808+00	2	8	8190	390	1	0.35736173	0	0.66741246	1.9057127	24.734753
9	\\xb66a2c696a43fe5312cbb7d84f8679d48e7ef99bf49431fc23cd2a17d6acb5de	33	2	2024-01-17 15:02:00.681808+00	2	1	4233	249	1	0.8885361	1	\N	\N	\N
9	\\xb66a2c696a43fe5312cbb7d84f8679d48e7ef99bf49431fc23cd2a17d6acb5de	34	3	2024-01-17 15:02:00.681808+00	2	12	7680	320	\N	\N	\N	\N	\N	\N
12	\\x8d601858f3df86bbd659ad60f023d37271418357e24825fab30a0fa5c4d3cc28	19	0	2024-01-17 15:02:45.37667+00	5	3	9490	365	1	0.62949413	1	0.79983777	1.9938802	18.628382
12	\\x8d601858f3df86bbd659ad60f023d37271418357e24825fab30a0fa5c4d3cc28	20	1	2024-01-17 15:02:45.37667+00	5	5	2736	171	1	0.5458788	1	\N	\N	\N
12	\\x8d601858f3df86bbd659ad60f023d37271418357e24825fab30a0fa5c4d3cc28	21	2	2024-01-17 15:02:45.37667+00	5	5	5586	294	0.8422743	0.06770085	1	0.5984103	0.9412523	29.218952
12	\\x8d601858f3df86bbd659ad60f023d37271418357e24825fab30a0fa5c4d3cc28	22	3	2024-01-17 15:02:45.37667+00	5	11	2613	201	1	0.06149468	1	0.49661744	0.14157861	18.690145
12	\\x8d601858f3df86bbd659ad60f023d37271418357e24825fab30a0fa5c4d3cc28	23	4	2024-01-17 15:02:45.37667+00	5	13	12847	443	1	0.7117532	1	0.4160357	1.1889294	17.293417
12	\\xa5cfbfd9a7222d2647bf4e66135fdf839cf5d23d4531e14cd0ad428470a2618c	33	0	2024-01-17 15:02:45.37667+00	3	4	10800	432	1	0.25356084	1	\N	\N	\N
13	\\x3638e661e162fe2393f381735bcbe54b7c81f20d34d5f22593b318d025594113	19	0	2024-01-17 15:03:00.191414+00	2	12	100	5	1	0.28672415	1	0.71046203	1.0955796	29.574903
13	\\x3638e661e162fe2393f381735bcbe54b7c81f20d34d5f22593b318d025594113	20	1	2024-01-17 15:03:00.191414+00	2	8	4986	277	1	0.25427505	0.20387954	0.41457942	1.5713861	3.6279151
13	\\x3638e661e162fe2393f381735bcbe54b7c81f20d34d5f22593b318d025594113	21	2	2024-01-17 15:03:00.191414+00	2	12	6174	294	1	0.39416307	1	0.7543172	0.27576667	26.53409
14	\\x1b6dbae70aaac2cba5546a22159a8a4586a9d685ba3ab4bcbee223c0bec96e96	19	0	2024-01-17 15:03:15.18134+00	8	4	4460	446	0.3641943	0.25074998	1	0.305584	0.7419449	24.735832
14	\\x1b6dbae70aaac2cba5546a22159a8a4586a9d685ba3ab4bcbee223c0bec96e96	20	1	2024-01-17 15:03:15.18134+00	8	6	5205	347	1	0.99725455	1	0.33357126	1.553752	27.129606
14	\\x1b6dbae70aaac2cba5546a22159a8a4586a9d685ba3ab4bcbee223c0bec96e96	21	2	2024-01-17 15:03:15.18134+00	8	6	6015	401	1	0.4204692	0.83841014	\N	\N	\N
14	\\xc9e191c4b74b2bda0a9f8c92af17df5e7474e25155c25ed4801ea8d50498ad98	31	0	2024-01-17 15:03:15.18134+00	1	15	1139	67	0.04820624	0.88254356	0.5521013	0.851064	0.42459354	23.639149
14	\\xc9e191c4b74b2bda0a9f8c92af17df5e7474e25155c25ed4801ea8d50498ad98	32	1	2024-01-17 15:03:15.18134+00	1	15	3330	185	1	0.48083013	0	0.660141	1.107339	12.837696
14	\\x6c2d0945536479e7097499f39c1d9cebe9c1333e560a7c7adeccbdf7457c30c2	42	0	2024-01-17 15:03:15.18134+00	7	10	2184	78	0.8441351	0.10805291	1	0.057947185	0.94791895	5.5730996
14	\\x6c2d0945536479e7097499f39c1d9cebe9c1333e560a7c7adeccbdf7457c30c2	43	1	2024-01-17 15:03:15.18134+00	7	14	1200	80	\N	\N	\N	\N	\N	\N
16	\\xc9eeed2a7f8dcdcf435cef8931ae21a51a0bc5edd3aad8d730d3861a75b6b118	19	0	2024-01-17 15:03:45.746298+00	7	3	610	61	1	0.32956988	1	0.039802343	0.05725056	5.0850577
16	\\xc9eeed2a7f8dcdcf435cef8931ae21a51a0bc5edd3aad8d730d3861a75b6b118	20	1	2024-01-17 15:03:45.746298+00	7	1	10136	362	0.20558085	0.99015176	1	0.89003885	1.2364719	13.495232
16	\\xc9eeed2a7f8dcdcf435cef8931ae21a51a0bc5edd3aad8d730d3861a75b6b118	21	2	2024-01-17 15:03:45.746298+00	7	16	5313	483	1	0.36366412	0	0.03782553	1.7982391	4.196873
16	\\xc9eeed2a7f8dcdcf435cef8931ae21a51a0bc5edd3aad8d730d3861a75b6b118	22	3	2024-01-17 15:03:45.746298+00	7	10	6080	380	1	0.6750538	1	0.35251808	1.6863271	10.345192
16	\\xc9eeed2a7f8dcdcf435cef8931ae21a51a0bc5edd3aad8d730d3861a75b6b118	23	4	2024-01-17 15:03:45.746298+00	7	14	3780	252	1	0.107219934	1	0.07473623	0.2562828	9.866895
16	\\xe4c484f60604d7d2cb9f86cf316d41e3e22101f0269262422883b90e2606eb3c	45	0	2024-01-17 15:03:45.746298+00	2	12	6496	232	0.43638897	0.8603597	1	0.16183263	1.0180361	22.331556
16	\\xe4c484f60604d7d2cb9f86cf316d41e3e22101f0269262422883b90e2606eb3c	46	1	2024-01-17 15:03:45.746298+00	2	12	2349	81	1	0.6895841	1	0.43593276	0.11221156	11.415748
17	\\x3debbf062032cf1795b90e8527716a74189cd2d37ebf2df6d902a6179d19aa71	19	0	2024-01-17 15:04:00.431602+00	8	4	4460	446	0.3641943	0.25074998	1	0.305584	0.7419449	24.735832
17	\\x3debbf062032cf1795b90e8527716a74189cd2d37ebf2df6d902a6179d19aa71	20	1	2024-01-17 15:04:00.431602+00	8	6	5205	347	1	0.99725455	1	0.33357126	1.553752	27.129606
17	\\x3debbf062032cf1795b90e8527716a74189cd2d37ebf2df6d902a6179d19aa71	21	2	2024-01-17 15:04:00.431602+00	8	6	6015	401	1	0.4204692	0.83841014	\N	\N	\N
17	\\x912f24fc8ce67d78866923ddb1355071ca32317e227f8a70eb85d1c5a39b3679	31	0	2024-01-17 15:04:00.431602+00	1	15	1139	67	0.04820624	0.88254356	0.5521013	0.851064	0.42459354	23.639149
17	\\x912f24fc8ce67d78866923ddb1355071ca32317e227f8a70eb85d1c5a39b3679	32	1	2024-01-17 15:04:00.431602+00	1	15	3330	185	1	0.48083013	0	0.660141	1.107339	12.837696
17	\\xf93b669dd850cb15058352515435e1231ddcfad4789fd94a1d3b7cf013541104	42	0	2024-01-17 15:04:00.431602+00	7	10	2184	78	0.8441351	0.10805291	1	0.057947185	0.94791895	5.5730996
17	\\xf93b669dd850cb15058352515435e1231ddcfad4789fd94a1d3b7cf013541104	43	1	2024-01-17 15:04:00.431602+00	7	14	1200	80	\N	\N	\N	\N	\N	\N
18	\\x5b2b975ffcbba818d0a1ad9fed77f192e185a77ee63e0d586f927794892a5c1e	19	0	2024-01-17 15:04:15.087572+00	1	5	3822	273	0.30607152	0.048141856	1	0.10755158	1.4331089	10.333487
18	\\x55daafdbcee01fe997fb76488f5c150e39c515ebb28a5bde995a823242d094bf	29	0	2024-01-17 15:04:15.087572+00	2	3	10846	374	0.4642836	0.70968413	1	\N	\N	\N
18	\\x55daafdbcee01fe997fb76488f5c150e39c515ebb28a5bde995a823242d094bf	30	1	2024-01-17 15:04:15.087572+00	2	1	247	13	1	0.38120508	1	0.2150331	0.04310227	3.3793619
18	\\x55daafdbcee01fe997fb76488f5c150e39c515ebb28a5bde995a823242d094bf	31	2	2024-01-17 15:04:15.087572+00	2	1	4550	350	1	0.8974054	1	0.9649196	0.53470063	29.373941
21	\\xd6dbda0217857431e58491b0523b1fe2065a4aabd226b785d73d32fccbb4f81c	31	0	2024-01-17 15:05:00.516397+00	9	12	2147	113	0.65487945	0.56876343	1	\N	\N	\N
21	\\xd6dbda0217857431e58491b0523b1fe2065a4aabd226b785d73d32fccbb4f81c	32	1	2024-01-17 15:05:00.516397+00	9	1	110	5	1	0.7848923	1	\N	\N	\N
21	\\xd6dbda0217857431e58491b0523b1fe2065a4aabd226b785d73d32fccbb4f81c	33	2	2024-01-17 15:05:00.516397+00	9	1	3136	112	1	0.3417506	1	\N	\N	\N
21	\\xd6dbda0217857431e58491b0523b1fe2065a4aabd226b785d73d32fccbb4f81c	34	3	2024-01-17 15:05:00.516397+00	9	12	5451	237	1	0.18381192	1	0.99926347	1.426914	13.480588
21	\\x9025291045a71b4b666c16eef0a088a44bc335a9dbd0bf9a8d03276800c281b7	44	0	2024-01-17 15:05:00.516397+00	2	12	5005	385	1	0.6667549	1	\N	\N	\N
\.
COPY app.river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) FROM stdin;
2	available	0	32767	\N	2026-12-26 12:47:50.134717+00	\N	2026-12-26 12:47:50.134717+00	1	{"chain": "evm:1"}	\N	\N	wallet_sweep	{"subject": "evm:1"}	wallet_evm_1	{}	\\x0c5904f10a231b4501484b467af12ef616a1f31440c5b0866a7d82b1fea8f42b	11110001
3	available	0	32767	\N	2026-12-26 12:47:50.134242+00	\N	2026-12-26 12:47:50.134242+00	1	{"chain": "evm:1"}	\N	\N	wallet_prices	{"subject": "evm:1"}	wallet_evm_1	{}	\\x50a8de592b704a09830fecf582e8cfac7c92dd3de45df52c550722ab75548127	11110001
1	completed	1	32767	2026-12-26 12:47:50.146354+00	2026-12-26 12:47:49.60338+00	2026-12-26 12:47:50.216219+00	2026-12-26 12:47:49.60338+00	1	{"chain": "evm:1", "wallet": "0x43cd71e9c3adc34e51043901bb470b8d614cfe2a"}	{indexer_2026_12_26T12_47_50_064099}	\N	wallet_sync	{"subject": "0x43cd71e9c3adc34e51043901bb470b8d614cfe2a on evm:1"}	wallet_evm_1	{}	\\xa56ea2959a28cd5fc7274ea49491e149fc2ecf44adeea778ba51083d30052ea7	11110001
4	available	0	32767	\N	2026-12-26 12:47:50.220069+00	\N	2026-12-26 12:47:50.220069+00	2	{"chain": "evm:1", "wallet": "0x43cd71e9c3adc34e51043901bb470b8d614cfe2a", "consumer": "app"}	\N	\N	wallet_notify	{"subject": "0x43cd71e9c3adc34e51043901bb470b8d614cfe2a on evm:1 to app"}	notify_app	{}	\\xdde603cfae47ea530a671e907d5d269b254806af6784448178ec7add3b3309e4	11110001
5	available	0	32767	\N	2026-12-26 12:47:50.441177+00	\N	2026-12-26 12:47:50.441177+00	1	{"chain": "evm:1", "wallet": "0xf824124054e84154db862f44fcaf943f6ee30d4f"}	\N	\N	wallet_sync	{"subject": "0xf824124054e84154db862f44fcaf943f6ee30d4f on evm:1"}	wallet_evm_1	{}	\\x681045b5bd2df6ee28bc0e8914c7ebfb1cfba127e3bbed9569be31127d183a09	11110001
\.
COPY app.river_leader (elected_at, expires_at, leader_id, name) FROM stdin;
\.
COPY app.river_migration (line, version, created_at) FROM stdin;
main	1	2026-12-26 12:47:49.393402+00
main	2	2026-12-26 12:47:49.399391+00
main	3	2026-12-26 12:47:49.43093+00
main	4	2026-12-26 12:47:49.438075+00
main	5	2026-12-26 12:47:49.449741+00
main	6	2026-12-26 12:47:49.48145+00
main	7	2026-12-26 12:47:49.494813+00
main	8	2026-12-26 12:47:49.517876+00
\.
COPY app.river_notification (id, created_at, payload, topic) FROM stdin;
\.
COPY app.river_queue (name, created_at, metadata, paused_at, updated_at) FROM stdin;
notify_app	2026-12-26 12:47:50.08602+00	{}	\N	2026-12-26 12:47:50.08602+00
wallet_rebuild	2026-12-26 12:47:50.093566+00	{}	\N	2026-12-26 12:47:50.093566+00
wallet_reindex	2026-12-26 12:47:50.101778+00	{}	\N	2026-12-26 12:47:50.101778+00
wallet_evm_1	2026-12-26 12:47:50.103905+00	{}	\N	2026-12-26 12:47:50.103905+00
\.
COPY app.transfers (block_height, tx_hash, event_idx, record_idx, "timestamp", event_type, tx_code, recipient, sender) FROM stdin;
24	\\x1ff9945756b78d491c303fb2c3627604e4888c410116bc4a9276cd5d6228b129	13	0	2024-01-17 15:05:45.819181+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1rqyvmrmn7vk088dzeysumtjxf8u29nx4z7xv80
24	\\xba9f9a3ad75f589cf890ed7bf434bb4169689f5e0b3ab09f70bee527293a2b13	23	0	2024-01-17 15:05:45.819181+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1xvwhc3yqdd0yslsa7fg3n87gygwvepegjse8yr
26	\\x828b150d8372af9f1f495b6cc3944352d223ab9bf7c04faf194e9395167d4a1b	13	0	2024-01-17 15:06:15.522394+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1j5avmp54x9gn9h87ja2l3am0qdpleh5gumlzqm
26	\\xd1fcaa6c3afc3ca4d77512a1325e41487eb8021ccca6b1a551fa540f3f049e44	22	0	2024-01-17 15:06:15.522394+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@10t9u9efaqyemnsalpyz5fy4zksn02a6np5rp7k
26	\\x09763f3c3be5376f213bac55cdb9826b7bcca241aa8f786e3c5e0b41cec4597c	32	0	2024-01-17 15:06:15.522394+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1eqp2q0pmyqpltxmu2etvk8nytklctlyvvvwaqs
28	\\xe89b2ff08219e0a381c1948f5ef7f534fad3e21d9bccae1baef62953fc4afcc8	13	0	2024-01-17 15:06:45.884181+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@10t9u9efaqyemnsalpyz5fy4zksn02a6np5rp7k
28	\\x8a70e726b84de0dda5ca733426052ad4fda753bc0a8e184ad66f5ac2576d7bf4	23	0	2024-01-17 15:06:45.884181+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
28	\\xd3e48207bcd5b1bc3961ccc9ba9eda2e042f7e2b35e122f5eab662ce98a9aec4	35	0	2024-01-17 15:06:45.884181+00	transfer	1	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@12cv3apg4ljprrjc8vrnygujrespk643ezc7fj7
29	\\xe8a4898f59ad83c0656f4885743c7ac440ec29692393fb0a0190557ef1881d66	13	0	2024-01-17 15:07:00.286877+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1eqp2q0pmyqpltxmu2etvk8nytklctlyvvvwaqs
30	\\x702b7a599f7146870f12b1d7e2dd7d3219849cd700ae30bffbafc6dc46d98ad2	13	0	2024-01-17 15:07:15.607457+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1rqyvmrmn7vk088dzeysumtjxf8u29nx4z7xv80
30	\\xa7047459abbd696981e5981eae007eb69828b50f477f805a58b57bd90eda2cef	23	0	2024-01-17 15:07:15.607457+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1xvwhc3yqdd0yslsa7fg3n87gygwvepegjse8yr
1	\\x6f398c847d530bee6785678c2e3496e310203aa17fe052923135dcd9f1e1e39a	13	0	2024-01-17 15:00:00+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1xvwhc3yqdd0yslsa7fg3n87gygwvepegjse8yr
1	\\x32d54d87fb4508c08c160953494a103d945fb41c08040b51c8e87917dea10cd8	25	0	2024-01-17 15:00:00+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@14zd6dqc9jxzl8zud847vfzvr2wl0kkawxuvzh4
1	\\x54db096cf574fce92700e6daef95881caf6e940e63c2c738eee61f0973a94e1a	38	0	2024-01-17 15:00:00+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1f6klzk5pjrjj7n3q0ny5av4epmru9jycvrdcnx
3	\\x12a3dda092e5c3cbb5da016d0d49f4e548499efd55af3eb5605de4f267da1296	13	0	2024-01-17 15:00:30.659269+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@10t9u9efaqyemnsalpyz5fy4zksn02a6np5rp7k
3	\\x69aca0fe97f5374540f922513c870fa89c591e81554adabb70397705742e0f44	23	0	2024-01-17 15:00:30.659269+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
3	\\x66c5c7525f2d9c2e4eda64b93e524c77c3759d7e6fbc1d6295ea1e94b5e25be4	35	0	2024-01-17 15:00:30.659269+00	transfer	1	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@12cv3apg4ljprrjc8vrnygujrespk643ezc7fj7
4	\\x9b4489b271582385cdc636611840ec1730d45b0eae170f4de9a746f374a544a8	13	0	2024-01-17 15:00:45.039419+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
4	\\xf5c648c5e46c296c309fbe292d010554e41e41d416b569eaa0194d84a326a795	23	0	2024-01-17 15:00:45.039419+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1eqp2q0pmyqpltxmu2etvk8nytklctlyvvvwaqs
4	\\x25355c8a87bcf0554f0eda174ad819827e3bf364d4bac499af61eba7b60ed976	37	0	2024-01-17 15:00:45.039419+00	transfer	1	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1su6fce7nurleucjsnskh5ue42k8cusnpl3dx7s
7	\\x888fcf76b8d1ad8192ab4a26dedd6f12ad8a87f9c5f810e2e30d68af3681b23b	13	0	2024-01-17 15:01:30.95609+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1z9v0xlqy75xu4qd89qkdw03r4czpsc52uhuc3d
8	\\x2d562e7303fa99de854082ba29a2919738e7daca4471b0724911574ef536d0d5	13	0	2024-01-17 15:01:45.728059+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@10t9u9efaqyemnsalpyz5fy4zksn02a6np5rp7k
8	\\x6f4ae52a820e5d1848c53c91fead3114f9326e7335d51eb0bfc425f40b928444	24	0	2024-01-17 15:01:45.728059+00	transfer	1	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@12cv3apg4ljprrjc8vrnygujrespk643ezc7fj7
8	\\xd1d65db129cdd29a680a6f5ad05614552a0bee4d5a07de00859b2d48a210ef19	31	0	2024-01-17 15:01:45.728059+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1z9v0xlqy75xu4qd89qkdw03r4czpsc52uhuc3d
8	\\xa081c9b9a920692df2c1a8fab3eeae3596a9da2bd444e907d44b37fad8ff2322	41	0	2024-01-17 15:01:45.728059+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
9	\\xd0a9f91abc8d6f86c9635b83656c9eabf6f1ab6126fb9d5ca0997a0fc83694c2	13	0	2024-01-17 15:02:00.681808+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1jprcv8x0c4y9pjrrexseq0pjm6pe8eyf37y7ma
9	\\xd0a9f91abc8d6f86c9635b83656c9eabf6f1ab6126fb9d5ca0997a0fc83694c2	21	0	2024-01-17 15:02:00.681808+00	transfer	0	lava@1j5avmp54x9gn9h87ja2l3am0qdpleh5gumlzqm	lava@1jprcv8x0c4y9pjrrexseq0pjm6pe8eyf37y7ma
9	\\xb66a2c696a43fe5312cbb7d84f8679d48e7ef99bf49431fc23cd2a17d6acb5de	25	0	2024-01-17 15:02:00.681808+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
12	\\x8d601858f3df86bbd659ad60f023d37271418357e24825fab30a0fa5c4d3cc28	13	0	2024-01-17 15:02:45.37667+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1xvwhc3yqdd0yslsa7fg3n87gygwvepegjse8yr
12	\\xa5cfbfd9a7222d2647bf4e66135fdf839cf5d23d4531e14cd0ad428470a2618c	27	0	2024-01-17 15:02:45.37667+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1eqp2q0pmyqpltxmu2etvk8nytklctlyvvvwaqs
13	\\x3638e661e162fe2393f381735bcbe54b7c81f20d34d5f22593b318d025594113	13	0	2024-01-17 15:03:00.191414+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
13	\\x441305dac9e3b98a273917ca694f63fb7569b478d88b8f3b2a3536779fcac2d6	25	0	2024-01-17 15:03:00.191414+00	transfer	1	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
14	\\x1b6dbae70aaac2cba5546a22159a8a4586a9d685ba3ab4bcbee223c0bec96e96	13	0	2024-01-17 15:03:15.18134+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1dq29n829twyc3yg7dpqsfdwm3avrte026kxyn4
14	\\xc9e191c4b74b2bda0a9f8c92af17df5e7474e25155c25ed4801ea8d50498ad98	25	0	2024-01-17 15:03:15.18134+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@10t9u9efaqyemnsalpyz5fy4zksn02a6np5rp7k
14	\\x6c2d0945536479e7097499f39c1d9cebe9c1333e560a7c7adeccbdf7457c30c2	36	0	2024-01-17 15:03:15.18134+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1z9v0xlqy75xu4qd89qkdw03r4czpsc52uhuc3d
16	\\xc9eeed2a7f8dcdcf435cef8931ae21a51a0bc5edd3aad8d730d3861a75b6b118	13	0	2024-01-17 15:03:45.746298+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1z9v0xlqy75xu4qd89qkdw03r4czpsc52uhuc3d
16	\\xec80deb9bdc3d97fa7a132366213bc500a1c55980337258c970c5d663bace7b3	27	0	2024-01-17 15:03:45.746298+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1jprcv8x0c4y9pjrrexseq0pjm6pe8eyf37y7ma
16	\\xec80deb9bdc3d97fa7a132366213bc500a1c55980337258c970c5d663bace7b3	35	0	2024-01-17 15:03:45.746298+00	transfer	0	lava@1ktdzevenvpgputeeyemggt2nywvt60wd2u38mz	lava@1jprcv8x0c4y9pjrrexseq0pjm6pe8eyf37y7ma
16	\\xe4c484f60604d7d2cb9f86cf316d41e3e22101f0269262422883b90e2606eb3c	39	0	2024-01-17 15:03:45.746298+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
17	\\x3debbf062032cf1795b90e8527716a74189cd2d37ebf2df6d902a6179d19aa71	13	0	2024-01-17 15:04:00.431602+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1dq29n829twyc3yg7dpqsfdwm3avrte026kxyn4
17	\\x912f24fc8ce67d78866923ddb1355071ca32317e227f8a70eb85d1c5a39b3679	25	0	2024-01-17 15:04:00.431602+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@10t9u9efaqyemnsalpyz5fy4zksn02a6np5rp7k
17	\\xf93b669dd850cb15058352515435e1231ddcfad4789fd94a1d3b7cf013541104	36	0	2024-01-17 15:04:00.431602+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1z9v0xlqy75xu4qd89qkdw03r4czpsc52uhuc3d
18	\\x5b2b975ffcbba818d0a1ad9fed77f192e185a77ee63e0d586f927794892a5c1e	13	0	2024-01-17 15:04:15.087572+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@10t9u9efaqyemnsalpyz5fy4zksn02a6np5rp7k
18	\\x55daafdbcee01fe997fb76488f5c150e39c515ebb28a5bde995a823242d094bf	23	0	2024-01-17 15:04:15.087572+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
18	\\x40be1d2993e1484f01832206e3e18f98b795805e333b0650554c4bbc47c4c504	35	0	2024-01-17 15:04:15.087572+00	transfer	1	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@12cv3apg4ljprrjc8vrnygujrespk643ezc7fj7
21	\\xa10aec762e7b0c64a1ac4d8d5f9401e956d78c8570764ffeee08ceff4f953704	13	0	2024-01-17 15:05:00.516397+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1jreryeghsrerefe9ldq7tuapg9vq2j9gjezldv
21	\\xa10aec762e7b0c64a1ac4d8d5f9401e956d78c8570764ffeee08ceff4f953704	21	0	2024-01-17 15:05:00.516397+00	transfer	0	lava@1f6klzk5pjrjj7n3q0ny5av4epmru9jycvrdcnx	lava@1jreryeghsrerefe9ldq7tuapg9vq2j9gjezldv
21	\\xd6dbda0217857431e58491b0523b1fe2065a4aabd226b785d73d32fccbb4f81c	25	0	2024-01-17 15:05:00.516397+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@1ejfj9zuz0q4my4gfjurzj6dkqzd3v9rx2d25nu
21	\\x9025291045a71b4b666c16eef0a088a44bc335a9dbd0bf9a8d03276800c281b7	38	0	2024-01-17 15:05:00.516397+00	transfer	0	lava@1ja6pu2gtgf3fzpplj2vrkadaej62hc36ampy2w	lava@15hgzavuypwlwcjfs0mu6vhpm5h5k9289rwefe4
\.
COPY signals.actions (id, chain, wallet, tx_hash, block, tx_index, block_time, token, kind, amount, decimals, usd_value, symbol, spam) FROM stdin;
8d33ab493a62e3b	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0xa1edd9d0b8b00ee184fc0f802191ef19a5ae17e8077eb6c00000000000000000	19999789	33	2025-05-31 23:17:48+00	native	move	1682301556406780757	18	4717.499999994203297618	ETH	f
418636acb0923ce	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0x832c1afff9286792383df24f5308965f69aec19064cf20210000000100000000	19999821	34	2025-05-31 23:24:12+00	native	fee	-131259692367192	18	0.368077647187137526	ETH	f
fd3da4b73479539	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0x832c1afff9286792383df24f5308965f69aec19064cf20210000000100000000	19999821	34	2025-05-31 23:24:12+00	0x185bef35e24861b850869d46ad2b7a474a2255a4	move	733547336936906948949	18	1881.339000001755089393	GALE	f
d2583ac4e396d26	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0x832c1afff9286792383df24f5308965f69aec19064cf20210000000100000000	19999821	34	2025-05-31 23:24:12+00	native	move	-672920622562712542	18	1886.999999997681989811	ETH	f
2bcdb6b121c6634	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0xeb016adda2cf6bfcd77c547e906f20f7968e4b128e4be6a60000000200000000	19999858	35	2025-05-31 23:31:36+00	0xd072fc935d02c1b894a39548a5d5afd062e573c2	move	1887000021	6	1887.000021	SIMUSD	f
520dd61921b5fd9	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0x000000000000000000000000000000000000000099606f400000000300000000	19999913	36	2025-05-31 23:42:36+00	native	fee	-264472901154084	18	0.742002242236873655	ETH	f
a9f29de8bb9af35	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0x000000000000000000000000000000000000000099606f400000000300000000	19999913	36	2025-05-31 23:42:36+00	0x88bbd9eb70a0abd26fd24625cac52729437f8625	move	2386901	8	1503.9823554700895753	ONYX	f
5c344bcd29d0ec7	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0x000000000000000000000000000000000000000099606f400000000300000000	19999913	36	2025-05-31 23:42:36+00	0xd072fc935d02c1b894a39548a5d5afd062e573c2	move	-1509600085	6	1509.600085	SIMUSD	f
9e4c21332dd395e	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0xfea7a0dae81db0b1b855efc6b1634e487f4c27b24ea2a7b40000000400000000	19999925	37	2025-05-31 23:45:00+00	native	fee	-241534114017921	18	0.677645435112385141	ETH	f
3ada9b1c814a05c	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0xfea7a0dae81db0b1b855efc6b1634e487f4c27b24ea2a7b40000000400000000	19999925	37	2025-05-31 23:45:00+00	0x185bef35e24861b850869d46ad2b7a474a2255a4	move	-366773668468453474474	18	952.45551509554336918	GALE	f
280cb1ff83bb539	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0xfea7a0dae81db0b1b855efc6b1634e487f4c27b24ea2a7b40000000400000000	19999925	37	2025-05-31 23:45:00+00	native	move	338466601383038805	18	949.598148062024071088	ETH	f
e6c0fc480edd01e	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0xc669376f19f599fd303b9d149530a4e1927ebe1dd3cc29f10000000500000000	19999997	38	2025-05-31 23:59:24+00	native	fee	-216149012866890	18	0.606425276482594343	ETH	f
\.
COPY signals.checkpoints (wallet, chain, last_block, first_block) FROM stdin;
0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	20000000	0
\.
COPY signals.outbox (consumer, wallet, chain, seq, id, body, dead) FROM stdin;
app	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	1	msg_P2KN2YX5HKQHBBZICDUVGNEKJY	\\x7b2274797065223a2277616c6c65742e616374696f6e73222c2274696d657374616d70223a22323032362d31322d32365431323a34373a35302e3138323533323033345a222c2264617461223a7b2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c22616374696f6e73223a5b7b226964223a22386433336162343933613632653362222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307861316564643964306238623030656531383466633066383032313931656631396135616531376538303737656236633030303030303030303030303030303030222c22626c6f636b223a31393939393738392c2274785f696e646578223a33332c22626c6f636b5f74696d65223a22323032352d30352d33315432333a31373a34385a222c22746f6b656e223a226e6174697665222c2273796d626f6c223a22455448222c226b696e64223a226d6f7665222c22616d6f756e74223a2231363832333031353536343036373830373537222c22646563696d616c73223a31382c227175616e74697479223a22312e363832333031353536343036373830373537222c227573645f76616c7565223a22343731372e343939393939393934323033323937363138222c227370616d223a66616c73657d2c7b226964223a22343138363336616362303932336365222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307838333263316166666639323836373932333833646632346635333038393635663639616563313930363463663230323130303030303030313030303030303030222c22626c6f636b223a31393939393832312c2274785f696e646578223a33342c22626c6f636b5f74696d65223a22323032352d30352d33315432333a32343a31325a222c22746f6b656e223a226e6174697665222c2273796d626f6c223a22455448222c226b696e64223a22666565222c22616d6f756e74223a222d313331323539363932333637313932222c22646563696d616c73223a31382c227175616e74697479223a222d302e303030313331323539363932333637313932222c227573645f76616c7565223a22302e333638303737363437313837313337353236222c227370616d223a66616c73657d2c7b226964223a22643235383361633465333936643236222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307838333263316166666639323836373932333833646632346635333038393635663639616563313930363463663230323130303030303030313030303030303030222c22626c6f636b223a31393939393832312c2274785f696e646578223a33342c22626c6f636b5f74696d65223a22323032352d30352d33315432333a32343a31325a222c22746f6b656e223a226e6174697665222c2273796d626f6c223a22455448222c226b696e64223a226d6f7665222c22616d6f756e74223a222d363732393230363232353632373132353432222c22646563696d616c73223a31382c227175616e74697479223a222d302e363732393230363232353632373132353432222c227573645f76616c7565223a22313838362e393939393939393937363831393839383131222c227370616d223a66616c73657d2c7b226964223a22666433646134623733343739353339222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307838333263316166666639323836373932333833646632346635333038393635663639616563313930363463663230323130303030303030313030303030303030222c22626c6f636b223a31393939393832312c2274785f696e646578223a33342c22626c6f636b5f74696d65223a22323032352d30352d33315432333a32343a31325a222c22746f6b656e223a22307831383562656633356532343836316238353038363964343661643262376134373461323235356134222c2273796d626f6c223a2247414c45222c226b696e64223a226d6f7665222c22616d6f756e74223a22373333353437333336393336393036393438393439222c22646563696d616c73223a31382c227175616e74697479223a223733332e353437333336393336393036393438393439222c227573645f76616c7565223a22313838312e333339303030303031373535303839333933222c227370616d223a66616c73657d2c7b226964223a22326263646236623132316336363334222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307865623031366164646132636636626663643737633534376539303666323066373936386534623132386534626536613630303030303030323030303030303030222c22626c6f636b223a31393939393835382c2274785f696e646578223a33352c22626c6f636b5f74696d65223a22323032352d30352d33315432333a33313a33365a222c22746f6b656e223a22307864303732666339333564303263316238393461333935343861356435616664303632653537336332222c2273796d626f6c223a2253494d555344222c226b696e64223a226d6f7665222c22616d6f756e74223a2231383837303030303231222c22646563696d616c73223a362c227175616e74697479223a22313838372e303030303231222c227573645f76616c7565223a22313838372e303030303231222c227370616d223a66616c73657d2c7b226964223a22353230646436313932316235666439222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307830303030303030303030303030303030303030303030303030303030303030303030303030303030393936303666343030303030303030333030303030303030222c22626c6f636b223a31393939393931332c2274785f696e646578223a33362c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34323a33365a222c22746f6b656e223a226e6174697665222c2273796d626f6c223a22455448222c226b696e64223a22666565222c22616d6f756e74223a222d323634343732393031313534303834222c22646563696d616c73223a31382c227175616e74697479223a222d302e303030323634343732393031313534303834222c227573645f76616c7565223a22302e373432303032323432323336383733363535222c227370616d223a66616c73657d2c7b226964223a22356333343462636432396430656337222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307830303030303030303030303030303030303030303030303030303030303030303030303030303030393936303666343030303030303030333030303030303030222c22626c6f636b223a31393939393931332c2274785f696e646578223a33362c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34323a33365a222c22746f6b656e223a22307864303732666339333564303263316238393461333935343861356435616664303632653537336332222c2273796d626f6c223a2253494d555344222c226b696e64223a226d6f7665222c22616d6f756e74223a222d31353039363030303835222c22646563696d616c73223a362c227175616e74697479223a222d313530392e363030303835222c227573645f76616c7565223a22313530392e363030303835222c227370616d223a66616c73657d2c7b226964223a22613966323964653862623961663335222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307830303030303030303030303030303030303030303030303030303030303030303030303030303030393936303666343030303030303030333030303030303030222c22626c6f636b223a31393939393931332c2274785f696e646578223a33362c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34323a33365a222c22746f6b656e223a22307838386262643965623730613061626432366664323436323563616335323732393433376638363235222c2273796d626f6c223a224f4e5958222c226b696e64223a226d6f7665222c22616d6f756e74223a2232333836393031222c22646563696d616c73223a382c227175616e74697479223a22302e3032333836393031222c227573645f76616c7565223a22313530332e39383233353534373030383935373533222c227370616d223a66616c73657d2c7b226964223a22323830636231666638336262353339222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307866656137613064616538316462306231623835356566633662313633346534383766346332376232346561326137623430303030303030343030303030303030222c22626c6f636b223a31393939393932352c2274785f696e646578223a33372c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34353a30305a222c22746f6b656e223a226e6174697665222c2273796d626f6c223a22455448222c226b696e64223a226d6f7665222c22616d6f756e74223a22333338343636363031333833303338383035222c22646563696d616c73223a31382c227175616e74697479223a22302e333338343636363031333833303338383035222c227573645f76616c7565223a223934392e353938313438303632303234303731303838222c227370616d223a66616c73657d2c7b226964223a22336164613962316338313461303563222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307866656137613064616538316462306231623835356566633662313633346534383766346332376232346561326137623430303030303030343030303030303030222c22626c6f636b223a31393939393932352c2274785f696e646578223a33372c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34353a30305a222c22746f6b656e223a22307831383562656633356532343836316238353038363964343661643262376134373461323235356134222c2273796d626f6c223a2247414c45222c226b696e64223a226d6f7665222c22616d6f756e74223a222d333636373733363638343638343533343734343734222c22646563696d616c73223a31382c227175616e74697479223a222d3336362e373733363638343638343533343734343734222c227573645f76616c7565223a223935322e3435353531353039353534333336393138222c227370616d223a66616c73657d2c7b226964223a22396534633231333332646433393565222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307866656137613064616538316462306231623835356566633662313633346534383766346332376232346561326137623430303030303030343030303030303030222c22626c6f636b223a31393939393932352c2274785f696e646578223a33372c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34353a30305a222c22746f6b656e223a226e6174697665222c2273796d626f6c223a22455448222c226b696e64223a22666565222c22616d6f756e74223a222d323431353334313134303137393231222c22646563696d616c73223a31382c227175616e74697479223a222d302e303030323431353334313134303137393231222c227573645f76616c7565223a22302e363737363435343335313132333835313431222c227370616d223a66616c73657d2c7b226964223a22653663306663343830656464303165222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307863363639333736663139663539396664333033623964313439353330613465313932376562653164643363633239663130303030303030353030303030303030222c22626c6f636b223a31393939393939372c2274785f696e646578223a33382c22626c6f636b5f74696d65223a22323032352d30352d33315432333a35393a32345a222c22746f6b656e223a226e6174697665222c2273796d626f6c223a22455448222c226b696e64223a22666565222c22616d6f756e74223a222d323136313439303132383636383930222c22646563696d616c73223a31382c227175616e74697479223a222d302e3030303231363134393031323836363839222c227573645f76616c7565223a22302e363036343235323736343832353934333433222c227370616d223a66616c73657d5d2c2272656d6f766564223a5b5d7d7d	f
app	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	2	msg_4ON24HMNNLFE3RYZEY6HU7IT4F	\\x7b2274797065223a2277616c6c65742e7369676e616c73222c2274696d657374616d70223a22323032362d31322d32365431323a34373a35302e3230393537303634385a222c2264617461223a7b2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c227369676e616c73223a5b7b226368616e6765223a226e6577222c226964223a22353030656166613035616433383838222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c22626c6f636b223a31393939393738392c22626c6f636b5f74696d65223a22323032352d30352d33315432333a31373a34385a222c2274797065223a22425559222c22616374696f6e73223a5b7b226964223a22386433336162343933613632653362222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307861316564643964306238623030656531383466633066383032313931656631396135616531376538303737656236633030303030303030303030303030303030222c22626c6f636b223a31393939393738392c2274785f696e646578223a33332c22626c6f636b5f74696d65223a22323032352d30352d33315432333a31373a34385a222c22746f6b656e223a226e6174697665222c2273796d626f6c223a22455448222c226b696e64223a226d6f7665222c22616d6f756e74223a2231363832333031353536343036373830373537222c22646563696d616c73223a31382c227175616e74697479223a22312e363832333031353536343036373830373537222c227573645f76616c7565223a22343731372e343939393939393934323033323937363138222c227370616d223a66616c73657d5d7d2c7b226368616e6765223a226e6577222c226964223a22623939353365643861653735663434222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c22626c6f636b223a31393939393832312c22626c6f636b5f74696d65223a22323032352d30352d33315432333a32343a31325a222c2274797065223a2253574150222c22616374696f6e73223a5b7b226964223a22666433646134623733343739353339222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307838333263316166666639323836373932333833646632346635333038393635663639616563313930363463663230323130303030303030313030303030303030222c22626c6f636b223a31393939393832312c2274785f696e646578223a33342c22626c6f636b5f74696d65223a22323032352d30352d33315432333a32343a31325a222c22746f6b656e223a22307831383562656633356532343836316238353038363964343661643262376134373461323235356134222c2273796d626f6c223a2247414c45222c226b696e64223a226d6f7665222c22616d6f756e74223a22373333353437333336393336393036393438393439222c22646563696d616c73223a31382c227175616e74697479223a223733332e353437333336393336393036393438393439222c227573645f76616c7565223a22313838312e333339303030303031373535303839333933222c227370616d223a66616c73657d2c7b226964223a22643235383361633465333936643236222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307838333263316166666639323836373932333833646632346635333038393635663639616563313930363463663230323130303030303030313030303030303030222c22626c6f636b223a31393939393832312c2274785f696e646578223a33342c22626c6f636b5f74696d65223a22323032352d30352d33315432333a32343a31325a222c22746f6b656e223a226e6174697665222c2273796d626f6c223a22455448222c226b696e64223a226d6f7665222c22616d6f756e74223a222d363732393230363232353632373132353432222c22646563696d616c73223a31382c227175616e74697479223a222d302e363732393230363232353632373132353432222c227573645f76616c7565223a22313838362e393939393939393937363831393839383131222c227370616d223a66616c73657d5d7d2c7b226368616e6765223a226e6577222c226964223a22343161343361656332353034396439222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c22626c6f636b223a31393939393835382c22626c6f636b5f74696d65223a22323032352d30352d33315432333a33313a33365a222c2274797065223a22425559222c22616374696f6e73223a5b7b226964223a22326263646236623132316336363334222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307865623031366164646132636636626663643737633534376539303666323066373936386534623132386534626536613630303030303030323030303030303030222c22626c6f636b223a31393939393835382c2274785f696e646578223a33352c22626c6f636b5f74696d65223a22323032352d30352d33315432333a33313a33365a222c22746f6b656e223a22307864303732666339333564303263316238393461333935343861356435616664303632653537336332222c2273796d626f6c223a2253494d555344222c226b696e64223a226d6f7665222c22616d6f756e74223a2231383837303030303231222c22646563696d616c73223a362c227175616e74697479223a22313838372e303030303231222c227573645f76616c7565223a22313838372e303030303231222c227370616d223a66616c73657d5d7d2c7b226368616e6765223a226e6577222c226964223a22636436363635373632653535373063222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c22626c6f636b223a31393939393931332c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34323a33365a222c2274797065223a2253574150222c22616374696f6e73223a5b7b226964223a22613966323964653862623961663335222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307830303030303030303030303030303030303030303030303030303030303030303030303030303030393936303666343030303030303030333030303030303030222c22626c6f636b223a31393939393931332c2274785f696e646578223a33362c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34323a33365a222c22746f6b656e223a22307838386262643965623730613061626432366664323436323563616335323732393433376638363235222c2273796d626f6c223a224f4e5958222c226b696e64223a226d6f7665222c22616d6f756e74223a2232333836393031222c22646563696d616c73223a382c227175616e74697479223a22302e3032333836393031222c227573645f76616c7565223a22313530332e39383233353534373030383935373533222c227370616d223a66616c73657d2c7b226964223a22356333343462636432396430656337222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307830303030303030303030303030303030303030303030303030303030303030303030303030303030393936303666343030303030303030333030303030303030222c22626c6f636b223a31393939393931332c2274785f696e646578223a33362c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34323a33365a222c22746f6b656e223a22307864303732666339333564303263316238393461333935343861356435616664303632653537336332222c2273796d626f6c223a2253494d555344222c226b696e64223a226d6f7665222c22616d6f756e74223a222d31353039363030303835222c22646563696d616c73223a362c227175616e74697479223a222d313530392e363030303835222c227573645f76616c7565223a22313530392e363030303835222c227370616d223a66616c73657d5d7d2c7b226368616e6765223a226e6577222c226964223a22323238653438663963376636366661222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c22626c6f636b223a31393939393932352c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34353a30305a222c2274797065223a2253574150222c22616374696f6e73223a5b7b226964223a22323830636231666638336262353339222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307866656137613064616538316462306231623835356566633662313633346534383766346332376232346561326137623430303030303030343030303030303030222c22626c6f636b223a31393939393932352c2274785f696e646578223a33372c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34353a30305a222c22746f6b656e223a226e6174697665222c2273796d626f6c223a22455448222c226b696e64223a226d6f7665222c22616d6f756e74223a22333338343636363031333833303338383035222c22646563696d616c73223a31382c227175616e74697479223a22302e333338343636363031333833303338383035222c227573645f76616c7565223a223934392e353938313438303632303234303731303838222c227370616d223a66616c73657d2c7b226964223a22336164613962316338313461303563222c2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c2274785f68617368223a22307866656137613064616538316462306231623835356566633662313633346534383766346332376232346561326137623430303030303030343030303030303030222c22626c6f636b223a31393939393932352c2274785f696e646578223a33372c22626c6f636b5f74696d65223a22323032352d30352d33315432333a34353a30305a222c22746f6b656e223a22307831383562656633356532343836316238353038363964343661643262376134373461323235356134222c2273796d626f6c223a2247414c45222c226b696e64223a226d6f7665222c22616d6f756e74223a222d333636373733363638343638343533343734343734222c22646563696d616c73223a31382c227175616e74697479223a222d3336362e373733363638343638343533343734343734222c227573645f76616c7565223a223935322e3435353531353039353534333336393138222c227370616d223a66616c73657d5d7d5d7d7d	f
app	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	3	msg_UOV4CQOSSRHL6FUBYDS6CUYB6U	\\x7b2274797065223a2277616c6c65742e737461747573222c2274696d657374616d70223a22323032362d31322d32365431323a34373a35302e3231353832313833345a222c2264617461223a7b2277616c6c6574223a22307834336364373165396333616463333465353130343339303162623437306238643631346366653261222c22636861696e223a2265766d3a31222c226c6162656c223a225472656173757279222c227374617465223a2273796e636564222c22726561736f6e223a22222c2266697273745f626c6f636b223a302c226c6173745f626c6f636b223a32303030303030302c2273796e6365645f6174223a22323032362d31322d32365431323a34373a35302e3137313439345a222c227265696e646578696e67223a66616c73652c22616374696f6e73223a31322c227472616e73616374696f6e73223a362c227265616c697a65645f757364223a2231312e373836383632303534343431363634313434222c22756e707269636564223a302c226f766572736f6c64223a307d7d	f
\.
COPY signals.performance (wallet, token, chain, block, realized_usd, realized_pct, cost_usd, oversold, block_time) FROM stdin;
0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	native	evm:1	19999821	0.000000000000000001	0	1887.368077644869127336	f	2025-05-31 23:24:12+00
0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0xd072fc935d02c1b894a39548a5d5afd062e573c2	evm:1	19999913	0	0	1509.600085	f	2025-05-31 23:42:36+00
0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	native	evm:1	19999913	0.00036890875906997	0.049742742460079979	0.741633333477803685	f	2025-05-31 23:42:36+00
0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	0x185bef35e24861b850869d46ad2b7a474a2255a4	evm:1	19999925	11.786015094665824485	1.252939007234191114	940.669500000877544695	f	2025-05-31 23:45:00+00
0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	native	evm:1	19999925	0.000252282904936308	0.037243202727128752	0.677393152207448833	f	2025-05-31 23:45:00+00
0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	native	evm:1	19999997	0.00022576811183338	0.037243202727128697	0.606199508370760963	f	2025-05-31 23:59:24+00
\.
COPY signals.signal_actions (signal_id, action_id) FROM stdin;
500eafa05ad3888	8d33ab493a62e3b
b9953ed8ae75f44	fd3da4b73479539
b9953ed8ae75f44	d2583ac4e396d26
41a43aec25049d9	2bcdb6b121c6634
cd6665762e5570c	a9f29de8bb9af35
cd6665762e5570c	5c344bcd29d0ec7
228e48f9c7f66fa	280cb1ff83bb539
228e48f9c7f66fa	3ada9b1c814a05c
\.
COPY signals.signals (id, chain, wallet, block, type, block_time, digest) FROM stdin;
500eafa05ad3888	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	19999789	BUY	2025-05-31 23:17:48+00	459731608528137105
b9953ed8ae75f44	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	19999821	SWAP	2025-05-31 23:24:12+00	159271440369775983
41a43aec25049d9	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	19999858	BUY	2025-05-31 23:31:36+00	6242121287250675179
cd6665762e5570c	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	19999913	SWAP	2025-05-31 23:42:36+00	257859976504388477
228e48f9c7f66fa	evm:1	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	19999925	SWAP	2025-05-31 23:45:00+00	2549682456889419400
\.
COPY signals.token_lots (action_id, lots, realized_usd, wallet, chain, token, block, ordinal, opened, uncovered, acquired, held, held_cost_usd) FROM stdin;
8d33ab493a62e3b	[{"block": 19999789, "amount": "1682301556406780757", "cost_usd": "4717.499999994203297618", "action_id": "8d33ab493a62e3b"}]	0	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	native	19999789	0	t	0	1682301556406780757	1682301556406780757	4717.499999994203297618
fd3da4b73479539	[{"block": 19999821, "amount": "733547336936906948949", "cost_usd": "1881.339000001755089393", "action_id": "fd3da4b73479539"}]	0	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	0x185bef35e24861b850869d46ad2b7a474a2255a4	19999821	0	t	0	733547336936906948949	733547336936906948949	1881.339000001755089393
d2583ac4e396d26	[{"block": 19999789, "amount": "672920622562712542", "cost_usd": "1886.99999999768198981", "action_id": "8d33ab493a62e3b"}]	0.000000000000000001	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	native	19999821	1	f	0	1682301556406780757	1009380933844068215	2830.499999996521307808
418636acb0923ce	[{"block": 19999789, "amount": "131259692367192", "cost_usd": "0.368077647187137526", "action_id": "8d33ab493a62e3b"}]	0	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	native	19999821	2	f	0	1682301556406780757	1009249674151701023	2830.131922349334170282
2bcdb6b121c6634	[{"block": 19999858, "amount": "1887000021", "cost_usd": "1887.000021", "action_id": "2bcdb6b121c6634"}]	0	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	0xd072fc935d02c1b894a39548a5d5afd062e573c2	19999858	0	t	0	1887000021	1887000021	1887.000021
a9f29de8bb9af35	[{"block": 19999913, "amount": "2386901", "cost_usd": "1503.9823554700895753", "action_id": "a9f29de8bb9af35"}]	0	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	0x88bbd9eb70a0abd26fd24625cac52729437f8625	19999913	0	t	0	2386901	2386901	1503.9823554700895753
5c344bcd29d0ec7	[{"block": 19999858, "amount": "1509600085", "cost_usd": "1509.600085", "action_id": "2bcdb6b121c6634"}]	0	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	0xd072fc935d02c1b894a39548a5d5afd062e573c2	19999913	1	f	0	1887000021	377399936	377.399936
520dd61921b5fd9	[{"block": 19999789, "amount": "264472901154084", "cost_usd": "0.741633333477803685", "action_id": "8d33ab493a62e3b"}]	0.00036890875906997	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	native	19999913	2	f	0	1682301556406780757	1008985201250546939	2829.390289015856366597
280cb1ff83bb539	[{"block": 19999925, "amount": "338466601383038805", "cost_usd": "949.598148062024071088", "action_id": "280cb1ff83bb539"}]	0	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	native	19999925	0	t	0	2020768157789819562	1347451802633585744	3778.988437077880437685
3ada9b1c814a05c	[{"block": 19999821, "amount": "366773668468453474474", "cost_usd": "940.669500000877544695", "action_id": "fd3da4b73479539"}]	11.786015094665824485	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	0x185bef35e24861b850869d46ad2b7a474a2255a4	19999925	1	f	0	733547336936906948949	366773668468453474475	940.669500000877544698
9e4c21332dd395e	[{"block": 19999789, "amount": "241534114017921", "cost_usd": "0.677308523277990799", "action_id": "8d33ab493a62e3b"}]	0.000336911834394342	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	native	19999925	2	f	0	2020768157789819562	1347210268519567823	3778.311043925672988852
e6c0fc480edd01e	[{"block": 19999789, "amount": "216149012866890", "cost_usd": "0.606123773894756557", "action_id": "8d33ab493a62e3b"}]	0.000301502587837786	0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	native	19999997	0	f	0	2020768157789819562	1346994119506700933	3777.704844417302227889
\.
COPY signals.token_prices (chain, token, at, usd, misses, asked_at) FROM stdin;
evm:1	0x185bef35e24861b850869d46ad2b7a474a2255a4	2025-05-31 23:20:00+00	2.56471383	0	2026-12-26 12:47:50.169077+00
evm:1	0x185bef35e24861b850869d46ad2b7a474a2255a4	2025-05-31 23:45:00+00	2.59684813	0	2026-12-26 12:47:50.169077+00
evm:1	0x88bbd9eb70a0abd26fd24625cac52729437f8625	2025-05-31 23:40:00+00	63009.83390053	0	2026-12-26 12:47:50.169077+00
evm:1	0xd072fc935d02c1b894a39548a5d5afd062e573c2	2025-05-31 23:30:00+00	1.00000000	0	2026-12-26 12:47:50.169077+00
evm:1	0xd072fc935d02c1b894a39548a5d5afd062e573c2	2025-05-31 23:40:00+00	1.00000000	0	2026-12-26 12:47:50.169077+00
evm:1	native	2025-05-31 23:15:00+00	2804.19404121	0	2026-12-26 12:47:50.169077+00
evm:1	native	2025-05-31 23:20:00+00	2804.19404121	0	2026-12-26 12:47:50.169077+00
evm:1	native	2025-05-31 23:40:00+00	2805.58892423	0	2026-12-26 12:47:50.169077+00
evm:1	native	2025-05-31 23:45:00+00	2805.58892423	0	2026-12-26 12:47:50.169077+00
evm:1	native	2025-05-31 23:55:00+00	2805.58892423	0	2026-12-26 12:47:50.169077+00
\.
COPY signals.token_rules (chain, token, spam) FROM stdin;
\.
COPY signals.wallet_polls (chain, last_wallet) FROM stdin;
\.
COPY signals.wallet_ranges (wallet, chain, from_block, to_block, quality) FROM stdin;
0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	0	20000000	40
\.
COPY signals.wallets (wallet, chain, label, state, reason, added_at, synced_at, action_count, tx_count, unlimited, since, refill_from, refill_to, recheck_from, recheck_to, recheck_quality, reindex, reindex_since, reindex_request, requests, served, announced_block, announced_at, token_accounts, version) FROM stdin;
0x43cd71e9c3adc34e51043901bb470b8d614cfe2a	evm:1	Treasury	synced		2026-12-26 12:47:49.602644+00	2026-12-26 12:47:50.171494+00	12	6	f	\N	0	-1	1	0	0		\N		0	0	0	\N	{}	1
0xf824124054e84154db862f44fcaf943f6ee30d4f	evm:1		queued		2026-12-26 12:47:50.440339+00	\N	0	0	f	1970-01-01 00:00:00+00	0	-1	0	-1	0		\N		0	0	0	\N	{}	0
\.
SELECT pg_catalog.setval('app.basalt_aggregates_versions_id_seq', 2, true);
SELECT pg_catalog.setval('app.basalt_declared_versions_id_seq', 2, true);
SELECT pg_catalog.setval('app.basalt_indexer_versions_id_seq', 2, true);
SELECT pg_catalog.setval('app.basalt_payments_versions_id_seq', 2, true);
SELECT pg_catalog.setval('app.basalt_wallets_versions_id_seq', 2, true);
SELECT pg_catalog.setval('app.chains_id_seq', 16, true);
SELECT pg_catalog.setval('app.event_words_id_seq', 1, false);
SELECT pg_catalog.setval('app.indexer_runs_id_seq', 1, true);
SELECT pg_catalog.setval('app.providers_id_seq', 9, true);
SELECT pg_catalog.setval('app.river_job_id_seq', 5, true);
SELECT pg_catalog.setval('app.river_notification_id_seq', 1, false);
SELECT pg_catalog.setval('signals.outbox_seq_seq', 3, true);
ALTER TABLE ONLY app.aggregate_jobs
    ADD CONSTRAINT aggregate_jobs_pkey PRIMARY KEY (name);
ALTER TABLE ONLY app.basalt_aggregates_versions
    ADD CONSTRAINT basalt_aggregates_versions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.basalt_declared_versions
    ADD CONSTRAINT basalt_declared_versions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.basalt_indexer_versions
    ADD CONSTRAINT basalt_indexer_versions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.basalt_payments_versions
    ADD CONSTRAINT basalt_payments_versions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.basalt_wallets_versions
    ADD CONSTRAINT basalt_wallets_versions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.chains
    ADD CONSTRAINT chains_name_key UNIQUE (name);
ALTER TABLE ONLY app.chains
    ADD CONSTRAINT chains_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.event_words
    ADD CONSTRAINT event_words_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.event_words
    ADD CONSTRAINT event_words_word_key UNIQUE (word);
ALTER TABLE ONLY app.indexer_chain
    ADD CONSTRAINT indexer_chain_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY app.indexer_declarations
    ADD CONSTRAINT indexer_declarations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY app.indexer_failures
    ADD CONSTRAINT indexer_failures_pkey PRIMARY KEY (handler, height);
ALTER TABLE ONLY app.indexer_ranges
    ADD CONSTRAINT indexer_ranges_pkey PRIMARY KEY (handler, from_height);
ALTER TABLE ONLY app.indexer_runs
    ADD CONSTRAINT indexer_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.job_schedules
    ADD CONSTRAINT job_schedules_pkey PRIMARY KEY (name);
ALTER TABLE ONLY app.providers
    ADD CONSTRAINT providers_addr_key UNIQUE (addr);
ALTER TABLE ONLY app.providers
    ADD CONSTRAINT providers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.relay_daily_build
    ADD CONSTRAINT relay_daily_build_pkey PRIMARY KEY (first_height);
ALTER TABLE ONLY app.relay_daily_totals
    ADD CONSTRAINT relay_daily_totals_pkey PRIMARY KEY (date, chain_id, provider_id);
ALTER TABLE ONLY app.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY app.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY app.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY app.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY app.transfers
    ADD CONSTRAINT transfers_pkey PRIMARY KEY (block_height, event_idx, record_idx);
ALTER TABLE ONLY signals.actions
    ADD CONSTRAINT actions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY signals.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (wallet, chain);
ALTER TABLE ONLY signals.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (consumer, wallet, chain, seq);
ALTER TABLE ONLY signals.performance
    ADD CONSTRAINT performance_pkey PRIMARY KEY (wallet, chain, block, token);
ALTER TABLE ONLY signals.signal_actions
    ADD CONSTRAINT signal_actions_pkey PRIMARY KEY (signal_id, action_id);
ALTER TABLE ONLY signals.signals
    ADD CONSTRAINT signals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY signals.token_lots
    ADD CONSTRAINT token_lots_pkey PRIMARY KEY (action_id);
ALTER TABLE ONLY signals.token_prices
    ADD CONSTRAINT token_prices_pkey PRIMARY KEY (chain, token, at);
ALTER TABLE ONLY signals.token_rules
    ADD CONSTRAINT token_rules_pkey PRIMARY KEY (chain, token);
ALTER TABLE ONLY signals.wallet_polls
    ADD CONSTRAINT wallet_polls_pkey PRIMARY KEY (chain);
ALTER TABLE ONLY signals.wallet_ranges
    ADD CONSTRAINT wallet_ranges_pkey PRIMARY KEY (wallet, chain, from_block);
ALTER TABLE ONLY signals.wallets
    ADD CONSTRAINT wallets_pkey PRIMARY KEY (wallet, chain);
CREATE INDEX idx_indexer_anomalies_height ON app.indexer_anomalies USING btree (block_height, handler);
CREATE INDEX idx_indexer_failures_handler_permanent ON app.indexer_failures USING btree (handler, permanent);
CREATE INDEX idx_indexer_ranges_handler_to ON app.indexer_ranges USING btree (handler, to_height);
CREATE INDEX idx_indexer_runs_started ON app.indexer_runs USING btree (started_at DESC);
CREATE INDEX idx_relay_daily_totals_chain ON app.relay_daily_totals USING btree (chain_id, date);
CREATE INDEX idx_relay_daily_totals_provider ON app.relay_daily_totals USING btree (provider_id, date);
CREATE INDEX idx_relay_payments_ts_brin ON app.relay_payments USING brin (block_height, "timestamp") WITH (pages_per_range='32');
CREATE UNIQUE INDEX relay_payments_position_key ON app.relay_payments USING btree (block_height, event_idx, record_idx);
ALTER TABLE ONLY app.relay_payments REPLICA IDENTITY USING INDEX relay_payments_position_key;
CREATE INDEX river_job_args_index ON app.river_job USING gin (args);
CREATE INDEX river_job_dead ON app.river_job USING btree (kind, args) WHERE (state = ANY (ARRAY['cancelled'::app.river_job_state, 'discarded'::app.river_job_state]));
CREATE INDEX river_job_kind ON app.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON app.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON app.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON app.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON app.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND app.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON app.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON app.river_notification USING btree (topic, id);
CREATE INDEX actions_by_block ON signals.actions USING btree (wallet, chain, block);
CREATE INDEX actions_spam ON signals.actions USING btree (wallet, chain, token) WHERE spam;
CREATE INDEX actions_unpriced ON signals.actions USING btree (chain, wallet) WHERE (usd_value IS NULL);
CREATE INDEX signals_by_block ON signals.signals USING btree (wallet, chain, block);
CREATE INDEX token_lots_in_order ON signals.token_lots USING btree (wallet, chain, token, acquired, block, ordinal);
CREATE INDEX wallets_reindex ON signals.wallets USING btree (reindex, wallet, chain) WHERE (reindex <> ''::text);
CREATE TRIGGER lower_wallet BEFORE INSERT ON signals.wallets FOR EACH ROW WHEN (((new.chain ~~ 'evm:%'::text) AND (new.wallet <> lower(new.wallet)))) EXECUTE FUNCTION signals.lower_wallet();
