-- +goose Up
-- The part of relay_daily_totals whose payments have expired. A recount starts from it.
CREATE TABLE relay_daily_expired (LIKE relay_daily_totals, PRIMARY KEY (date, chain_id, provider_id));
COMMENT ON TABLE relay_daily_expired IS '@omit';
