-- +goose Up
-- +goose StatementBegin
DO $$
BEGIN
    -- lava-indexer's table stays as it is, keys and all: rewriting it would take hours.
    IF to_regclass(format('%I.relay_payments', current_schema())) IS NOT NULL THEN
        RETURN;
    END IF;
    CREATE TABLE relay_payments (
        block_height   bigint      NOT NULL,
        tx_hash        bytea       NOT NULL,
        event_idx      integer     NOT NULL,
        record_idx     smallint    NOT NULL,
        timestamp      timestamptz NOT NULL,
        provider_id    integer     NOT NULL,
        chain_id       integer     NOT NULL,
        cu             bigint      NOT NULL,
        relay_number   integer     NOT NULL,
        qos_avail      real,
        qos_latency    real,
        qos_sync       real,
        ex_qos_avail   real,
        ex_qos_latency real,
        ex_qos_sync    real
    );
    -- The hash adds nothing to uniqueness and would make the index four times as large.
    -- Foreign keys would halve the speed of COPY. The comment gives both to GraphQL.
    CREATE UNIQUE INDEX relay_payments_position_key ON relay_payments (block_height, event_idx, record_idx);
    ALTER TABLE relay_payments REPLICA IDENTITY USING INDEX relay_payments_position_key;
    CREATE INDEX idx_relay_payments_ts_brin ON relay_payments USING brin (block_height, timestamp) WITH (pages_per_range = 32);
    COMMENT ON TABLE relay_payments IS E'@primaryKey block_height,tx_hash,event_idx,record_idx\n@foreignKey (provider_id) references providers (id)\n@foreignKey (chain_id) references chains (id)';
END
$$;
-- +goose StatementEnd

-- What mv_relay_daily shows. Sums of reals are kept in double precision, which cannot overflow.
CREATE TABLE relay_daily_totals (
    date               date    NOT NULL,
    chain_id           integer NOT NULL,
    provider_id        integer NOT NULL,
    first_height       bigint  NOT NULL,
    last_height        bigint  NOT NULL,
    relays             bigint  NOT NULL,
    qos_weight         bigint  NOT NULL,
    qos_count          bigint  NOT NULL,
    ex_qos_weight      bigint  NOT NULL,
    ex_qos_count       bigint  NOT NULL,
    qos_avail_w        double precision,
    qos_latency_w      double precision,
    qos_sync_w         double precision,
    ex_qos_avail_w     double precision,
    ex_qos_latency_w   double precision,
    ex_qos_sync_w      double precision,
    qos_avail_sum      double precision,
    qos_latency_sum    double precision,
    qos_sync_sum       double precision,
    ex_qos_avail_sum   double precision,
    ex_qos_latency_sum double precision,
    ex_qos_sync_sum    double precision,
    cu                 numeric NOT NULL,
    qos_cu             numeric NOT NULL,
    PRIMARY KEY (date, chain_id, provider_id)
) WITH (fillfactor = 70);
CREATE INDEX idx_relay_daily_totals_chain ON relay_daily_totals (chain_id, date);
CREATE INDEX idx_relay_daily_totals_provider ON relay_daily_totals (provider_id, date);
COMMENT ON TABLE relay_daily_totals IS '@omit';

-- Holds a row while stored payments are still to be added to the totals.
CREATE TABLE relay_daily_build (
    first_height bigint PRIMARY KEY,
    next_height  bigint NOT NULL,
    last_height  bigint NOT NULL
);
COMMENT ON TABLE relay_daily_build IS '@omit';
