-- Each provider's month, with its quality scores averaged over relays.
CREATE OR REPLACE VIEW provider_monthly AS
SELECT date_trunc('month', date::timestamp)::date          AS month,
       provider,
       count(DISTINCT chain_id)                            AS chains,
       sum(cu)                                             AS cu,
       sum(relays)                                         AS relays,
       sum(qos_avail_w) / nullif(sum(qos_weight), 0)       AS qos_avail,
       sum(qos_latency_w) / nullif(sum(qos_weight), 0)     AS qos_latency,
       sum(qos_sync_w) / nullif(sum(qos_weight), 0)        AS qos_sync
FROM mv_relay_daily
GROUP BY 1, provider;
