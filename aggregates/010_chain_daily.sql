-- Traffic by day and chain. A plain view over the live rollup is always current.
CREATE OR REPLACE VIEW chain_daily AS
SELECT date, chain_id, count(*) AS providers, sum(cu) AS cu, sum(relays) AS relays
FROM mv_relay_daily
GROUP BY date, chain_id;
