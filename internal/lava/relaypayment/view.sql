-- The reals are clamped, since the sum of two large ones is no real.
CREATE VIEW mv_relay_daily AS
SELECT t.date, c.name AS chain_id, p.addr AS provider, t.cu, t.relays::numeric AS relays,
    t.qos_sync_w, t.qos_avail_w, t.qos_latency_w, t.qos_weight::numeric AS qos_weight, t.qos_cu,
    (CASE WHEN t.qos_sync_sum > 3.4028234e38::float8 THEN 3.4028234e38::float8 ELSE t.qos_sync_sum END)::real AS qos_sync_sum,
    (CASE WHEN t.qos_avail_sum > 3.4028234e38::float8 THEN 3.4028234e38::float8 ELSE t.qos_avail_sum END)::real AS qos_avail_sum,
    (CASE WHEN t.qos_latency_sum > 3.4028234e38::float8 THEN 3.4028234e38::float8 ELSE t.qos_latency_sum END)::real AS qos_latency_sum,
    t.qos_count::numeric AS qos_count,
    t.ex_qos_sync_w, t.ex_qos_avail_w, t.ex_qos_latency_w, t.ex_qos_weight::numeric AS ex_qos_weight,
    (CASE WHEN t.ex_qos_sync_sum > 3.4028234e38::float8 THEN 3.4028234e38::float8 ELSE t.ex_qos_sync_sum END)::real AS ex_qos_sync_sum,
    (CASE WHEN t.ex_qos_avail_sum > 3.4028234e38::float8 THEN 3.4028234e38::float8 ELSE t.ex_qos_avail_sum END)::real AS ex_qos_avail_sum,
    (CASE WHEN t.ex_qos_latency_sum > 3.4028234e38::float8 THEN 3.4028234e38::float8 ELSE t.ex_qos_latency_sum END)::real AS ex_qos_latency_sum,
    t.ex_qos_count::numeric AS ex_qos_count
FROM relay_daily_totals t
-- Outer joins, so that a query which needs no name skips them.
LEFT JOIN chains c ON c.id = t.chain_id
LEFT JOIN providers p ON p.id = t.provider_id;

-- Gives GraphQL mvRelayDailies beside allMvRelayDailies. This form of body binds the view at once,
-- whatever the caller's search path.
CREATE FUNCTION mv_relay_dailies() RETURNS SETOF mv_relay_daily LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM mv_relay_daily;
END;
COMMENT ON FUNCTION mv_relay_dailies() IS E'@sortable\n@filterable';
